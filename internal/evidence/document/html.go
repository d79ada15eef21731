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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bob/internal/base/text"
)

const (
	longestTitle = 300
	struckOut    = "[struck out: "
)

var (
	unseen    = strings.Fields("script style template noscript svg iframe")
	inline    = strings.Fields("a abbr b bdi cite code data dfn em font i ins kbd mark q samp small span strong time tt u var wbr")
	concealed = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	space     = regexp.MustCompile(`\s+`)
	blank     = regexp.MustCompile(` *\n\s*`)
)

// fromHTML returns what a reader of the page would see, after trim if there is one.
func fromHTML(data []byte, encoding string, trim func(*html.Node)) (d Document, err error) {
	page, err := html.Parse(decodeHTML(data, encoding))
	if err != nil {
		return d, err
	}
	for n := range page.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" {
			d.Title = text.Line(textOf(n), longestTitle)
			break
		}
	}
	if trim != nil {
		trim(page)
	}
	d.Text = textOf(page)
	return d, nil
}

func decodeHTML(data []byte, encoding string) io.Reader {
	// A page that names no encoding would be judged by its first kilobyte alone.
	if known, _ := charset.Lookup(encoding); known == nil && utf8.Valid(data) {
		encoding = "utf-8"
	}
	// A byte-order mark would otherwise be text, and put the head in the body.
	decoder, _, _ := charset.DetermineEncoding(data, mime.FormatMediaType("text/html", map[string]string{"charset": encoding}))
	return transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(decoder.NewDecoder()))
}

// text has a line for each block.
func textOf(n *html.Node) string {
	var b strings.Builder
	write(&b, n, false)
	return strings.Trim(blank.ReplaceAllString(b.String(), "\n"), " \n\uFEFF")
}

func write(b *strings.Builder, n *html.Node, pre bool) {
	before := "\n"
	after := "\n"
	switch {
	case n.Type == html.TextNode && pre:
		b.WriteString(n.Data)
		return
	case n.Type == html.TextNode:
		b.WriteString(space.ReplaceAllString(n.Data, " "))
		return
	case hidden(n):
		return
	case slices.Contains(inline, n.Data):
		before = ""
		after = ""
	// Where these ran into the text around them, a number would change.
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
		before = struckOut
		after = "]"
	}
	b.WriteString(before)
	for child := range n.ChildNodes() {
		write(b, child, pre || n.Data == "pre")
	}
	b.WriteString(after)
}

func hidden(n *html.Node) bool {
	return n.Type == html.CommentNode || n.Type == html.ElementNode && (slices.Contains(unseen, n.Data) || slices.ContainsFunc(n.Attr, hides))
}

func hides(a html.Attribute) bool {
	return a.Key == "hidden" || a.Key == "style" && concealed.MatchString(a.Val)
}
