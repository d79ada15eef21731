package document

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

var (
	unseen    = strings.Fields("script style template noscript svg iframe")
	inline    = strings.Fields("a abbr b bdi cite code data dfn em font i ins kbd mark q samp small span strong time tt u var wbr")
	concealed = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	space     = regexp.MustCompile(`\s+`)
	blank     = regexp.MustCompile(` *\n\s*`)
)

// fromHTML returns what a reader of the page would see, a line for each block.
func fromHTML(data []byte) (string, error) {
	// A page that names no encoding would be judged by its first kilobyte alone.
	decoded, err := charset.NewReader(bytes.NewReader(data), map[bool]string{true: "text/html; charset=utf-8"}[utf8.Valid(data)])
	if err != nil {
		return "", err
	}
	page, err := html.Parse(decoded)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	write(&b, page, false)
	return strings.Trim(blank.ReplaceAllString(b.String(), "\n"), " \n\uFEFF"), nil
}

func write(b *strings.Builder, n *html.Node, pre bool) {
	before, after := "\n", "\n"
	switch {
	case n.Type == html.TextNode && pre:
		b.WriteString(n.Data)
		return
	case n.Type == html.TextNode:
		b.WriteString(space.ReplaceAllString(n.Data, " "))
		return
	case n.Type == html.CommentNode || slices.Contains(unseen, n.Data) || slices.ContainsFunc(n.Attr, hides):
		return
	case slices.Contains(inline, n.Data):
		before, after = "", ""
	// Where these ran into the text around them, a number would change.
	case n.Data == "td" || n.Data == "th":
		before, after = "", " | "
	case n.Data == "sup":
		before, after = "^", ""
	case n.Data == "sub":
		before, after = "_", ""
	case n.Data == "del" || n.Data == "s":
		before, after = "[struck out: ", "]"
	}
	b.WriteString(before)
	for child := range n.ChildNodes() {
		write(b, child, pre || n.Data == "pre")
	}
	b.WriteString(after)
}

func hides(a html.Attribute) bool {
	return a.Key == "hidden" || a.Key == "style" && concealed.MatchString(a.Val)
}
