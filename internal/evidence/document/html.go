package document

import (
	"bytes"
	"io"
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"bob/internal/base/text"
)

const (
	maxTitleWidth   = 300
	struckOutPrefix = "[struck out: "
)

var (
	invisibleTags = strings.Fields("script style template noscript svg iframe")
	inlineTags    = strings.Fields("a abbr b bdi cite code data dfn em font i ins kbd mark q samp small span strong time tt u var wbr")
	hidingStyle   = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	whitespace    = regexp.MustCompile(`\s+`)
	lineBreak     = regexp.MustCompile(` *\n\s*`)
)

// fromHTML returns the text that a reader of the page would see. If trim is not nil, it first removes parts
// of the page.
func fromHTML(data []byte, charsetName string, trim func(*html.Node)) (d Document, err error) {
	page, err := html.Parse(decodeHTML(data, charsetName))
	if err != nil {
		return d, err
	}
	for n := range page.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" {
			d.Title = text.Line(textOf(n), maxTitleWidth)
			break
		}
	}
	if trim != nil {
		trim(page)
	}
	d.Text = textOf(page)
	return d, nil
}

// decodeHTML decodes a page by the charset that its server named or, failing that, by the one in its meta tag.
func decodeHTML(data []byte, charsetName string) io.Reader {
	// The library examines only the first kilobyte, and would read UTF-8 that starts with plain ASCII as Windows-1252.
	if declared, _ := charset.Lookup(charsetName); declared == nil && utf8.Valid(data) {
		charsetName = "utf-8"
	}
	contentType := mime.FormatMediaType("text/html", map[string]string{"charset": charsetName})
	declared, _, _ := charset.DetermineEncoding(data, contentType)
	return text.NewReaderAs(bytes.NewReader(data), declared)
}

// textOf returns the visible text under n, with one line for each block.
func textOf(n *html.Node) string {
	var b strings.Builder
	writeText(&b, n, false)
	return strings.Trim(lineBreak.ReplaceAllString(b.String(), "\n"), " \n")
}

// writeText appends the visible text under n to b. Inside a pre element, it keeps the spacing.
func writeText(b *strings.Builder, n *html.Node, pre bool) {
	before := "\n"
	after := "\n"
	switch {
	case n.Type == html.TextNode && pre:
		b.WriteString(n.Data)
		return
	case n.Type == html.TextNode:
		b.WriteString(whitespace.ReplaceAllString(n.Data, " "))
		return
	case isHidden(n):
		return
	case slices.Contains(inlineTags, n.Data):
		before = ""
		after = ""
	// The following elements get separators, because a number would change if they ran into the text around
	// them.
	case n.Data == "td" || n.Data == "th":
		before = ""
		after = " | "
	case n.Data == "sup":
		before = "^"
		after = ""
	case n.Data == "sub":
		before = "_"
		after = ""
	case n.Data == "del" || n.Data == "s":
		before = struckOutPrefix
		after = "]"
	}
	b.WriteString(before)
	for child := range n.ChildNodes() {
		writeText(b, child, pre || n.Data == "pre")
	}
	b.WriteString(after)
}

func isHidden(n *html.Node) bool {
	if n.Type == html.ElementNode {
		return slices.Contains(invisibleTags, n.Data) || slices.ContainsFunc(n.Attr, isHidingAttribute)
	}
	return n.Type == html.CommentNode
}

func isHidingAttribute(a html.Attribute) bool {
	return a.Key == "hidden" || a.Key == "style" && hidingStyle.MatchString(a.Val)
}
