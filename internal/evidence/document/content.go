package document

import (
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
)

const (
	// minArticleBytes is the size below which the readability library's choice of content is only a guess.
	minArticleBytes = 500

	// The readability library visits a node again for each of its ancestors and cannot be cancelled, so it is
	// not run on a page that exceeds these limits.
	maxElements = 30_000
	maxEffort   = 30 << 20
)

var (
	// Each of these lists holds both element names and ARIA roles.
	boilerplateTags = strings.Fields("nav aside footer dialog navigation banner contentinfo complementary search")
	contentTags     = strings.Fields("main article")
	factTags        = strings.Fields("table pre dl ul ol figure h1")
)

// keepMainContent removes what surrounds a page's main content. The readability library finds that content, but
// its output is not used, because it drops tables, lists and short sections, and rewrites the rest.
func keepMainContent(page *html.Node) {
	effort := removeHidden(page, 0)
	if effort > maxEffort {
		return
	}
	parser := readability.NewParser()
	parser.MaxElemsToParse = maxElements
	article, err := parser.ParseDocument(page, nil)
	if err != nil || article.Node == nil {
		return
	}
	t := trimmer{chosen: map[string]bool{}, sizes: map[*html.Node]textSize{}}
	for n := range article.Node.Descendants() {
		if n.Type == html.TextNode {
			t.chosen[strings.TrimSpace(n.Data)] = true
		}
	}
	all := t.measure(page, false)
	// If the library left out much prose, the page is not an article but perhaps a discussion or a reference.
	isArticle := all.chosen >= minArticleBytes && all.chosen >= 2*all.prose
	t.trim(page, isArticle)
}

// removeHidden removes hidden nodes, so that they cannot be mistaken for the content. It estimates the readability
// library's work on the rest, as each node's size times its depth.
func removeHidden(n *html.Node, depth int) (effort int) {
	for _, child := range slices.Collect(n.ChildNodes()) {
		if isHidden(child) {
			n.RemoveChild(child)
		} else {
			effort += depth*(len(child.Data)+16) + removeHidden(child, depth+1)
		}
	}
	return effort
}

// trimmer removes the parts of a page that are not its content.
type trimmer struct {
	// chosen holds the texts that the readability library kept.
	chosen map[string]bool
	sizes  map[*html.Node]textSize
}

// textSize counts the bytes of text under a node.
type textSize struct {
	all, chosen, linked int
	// prose counts text that was not chosen and is in neither a link nor boilerplate.
	prose int
	// substantial is set if the node holds a table, a list or the like, or is marked as content.
	substantial bool
}

func (s textSize) isMostlyLinks() bool { return 2*s.linked >= s.all }

// measure records and returns the size of n. The flag linked says that n is inside a link.
func (t trimmer) measure(n *html.Node, linked bool) (s textSize) {
	if n.Type == html.TextNode {
		words := strings.TrimSpace(n.Data)
		s.all = len(words)
		if linked {
			s.linked = s.all
		}
		if t.chosen[words] {
			s.chosen = s.all
		} else {
			s.prose = s.all - s.linked
		}
		return s
	}
	for child := range n.ChildNodes() {
		c := t.measure(child, linked || n.Data == "a")
		s.all += c.all
		s.chosen += c.chosen
		s.linked += c.linked
		s.prose += c.prose
		s.substantial = s.substantial || c.substantial
	}
	holdsFacts := hasTagOrRole(n, factTags) && (n.Data == "table" || n.Data == "h1" || !s.isMostlyLinks())
	s.substantial = s.substantial || hasTagOrRole(n, contentTags) || holdsFacts
	if isBoilerplate(n, s) {
		s.prose = 0
		s.substantial = false
	}
	t.sizes[n] = s
	return s
}

// trim empties the boilerplate under n. If strict is set, it also empties the blocks that the readability
// library left out, unless they are substantial.
func (t trimmer) trim(n *html.Node, strict bool) {
	var blocks []*html.Node
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && child.Data != "head" {
			blocks = append(blocks, child)
		}
	}
	leftOut := func(i int) bool {
		s := t.sizes[blocks[i]]
		return 10*s.chosen < s.all
	}
	rescued := func(i int) bool { return 0 <= i && i < len(blocks) && leftOut(i) && t.sizes[blocks[i]].substantial }
	for i, block := range blocks {
		s := t.sizes[block]
		// A block next to a table may hold its heading or its units.
		besideKept := (rescued(i-1) || rescued(i+1)) && !s.isMostlyLinks()
		dispensable := strict && leftOut(i) && !s.substantial && !besideKept && !isInline(block)
		if isBoilerplate(block, s) || dispensable {
			// An empty block stays, so that the words on either side do not join.
			block.FirstChild = nil
			block.LastChild = nil
		} else {
			t.trim(block, strict && !leftOut(i) && !hasTagOrRole(block, contentTags) && !hasTagOrRole(block, factTags) && block.Data != "p")
		}
	}
}

// isBoilerplate reports whether n is navigation, a footer or the like. Some sites put notes in an aside, so one
// that is inside the content counts only if it is mostly links.
func isBoilerplate(n *html.Node, s textSize) bool {
	return hasTagOrRole(n, boilerplateTags) && (s.isMostlyLinks() || 2*s.chosen < s.all && !hasAncestor(n, contentTags))
}

func isInline(n *html.Node) bool {
	return slices.Contains(inlineTags, n.Data) || slices.Contains([]string{"sup", "sub", "del", "s"}, n.Data)
}

func hasAncestor(n *html.Node, names []string) bool {
	return n.Parent != nil && (hasTagOrRole(n.Parent, names) || hasAncestor(n.Parent, names))
}

// hasTagOrRole reports whether the name or the role of n is one of names.
func hasTagOrRole(n *html.Node, names []string) bool {
	hasRole := func(a html.Attribute) bool { return a.Key == "role" && slices.Contains(names, a.Val) }
	return slices.Contains(names, n.Data) || slices.ContainsFunc(n.Attr, hasRole)
}
