package document

import (
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
)

const (
	shortestArticle = 500 // bytes; below it, readability is guessing

	// Readability goes over a node again for each of its ancestors, and cannot be stopped.
	mostElements = 30_000
	mostEffort   = 30 << 20
)

var (
	// Each of these holds names of elements, and their roles.
	furniture = strings.Fields("nav aside footer dialog navigation banner contentinfo complementary search")
	content   = strings.Fields("main article")
	facts     = strings.Fields("table pre dl ul ol figure h1")
)

// keepContent removes what surrounds a page's main content. Readability finds
// that content, but its copy is not used: it drops tables, lists and short
// sections, and rewrites the rest.
func keepContent(page *html.Node) {
	if effort := prune(page, 0); effort > mostEffort {
		return
	}
	parser := readability.NewParser()
	parser.MaxElemsToParse = mostElements
	article, err := parser.ParseDocument(page, nil)
	if err != nil || article.Node == nil {
		return
	}
	t := trimmer{chosen: map[string]bool{}, sizes: map[*html.Node]size{}}
	for n := range article.Node.Descendants() {
		if n.Type == html.TextNode {
			t.chosen[strings.TrimSpace(n.Data)] = true
		}
	}
	all := t.measure(page, false)
	// Where much prose was left out, the page is no article: a thread, say, or a reference.
	t.trim(page, all.chosen >= shortestArticle && all.chosen >= 2*all.prose)
}

// prune removes what is hidden, lest it be taken for the content, and weighs the rest by its depth.
func prune(n *html.Node, depth int) (effort int) {
	for _, child := range slices.Collect(n.ChildNodes()) {
		if hidden(child) {
			n.RemoveChild(child)
		} else {
			effort += depth*(len(child.Data)+16) + prune(child, depth+1)
		}
	}
	return effort
}

type trimmer struct {
	chosen map[string]bool // the texts that readability kept
	sizes  map[*html.Node]size
}

// size is the bytes of text under a node.
type size struct {
	all, chosen, linked int
	prose               int  // neither chosen, nor in a link or furniture
	substance           bool // it holds facts, or is marked as content
}

func (s size) isLinks() bool { return 2*s.linked >= s.all }

func (t trimmer) measure(n *html.Node, linked bool) (s size) {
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
		s = size{s.all + c.all, s.chosen + c.chosen, s.linked + c.linked, s.prose + c.prose, s.substance || c.substance}
	}
	s.substance = s.substance || is(n, content) || is(n, facts) && (n.Data == "table" || n.Data == "h1" || !s.isLinks())
	if isFurniture(n, s) {
		s.prose = 0
		s.substance = false
	}
	t.sizes[n] = s
	return s
}

// trim removes furniture, and if strict, also the blocks without substance that readability left out.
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
	rescued := func(i int) bool { return 0 <= i && i < len(blocks) && leftOut(i) && t.sizes[blocks[i]].substance }
	for i, block := range blocks {
		s := t.sizes[block]
		// What stands beside a table may give its heading or its units.
		beside := (rescued(i-1) || rescued(i+1)) && !s.isLinks()
		if isFurniture(block, s) || strict && leftOut(i) && !s.substance && !beside && !isPhrase(block) {
			// An empty block stays, so that the words on either side do not join.
			block.FirstChild = nil
			block.LastChild = nil
		} else {
			t.trim(block, strict && !leftOut(i) && !is(block, content) && !is(block, facts) && block.Data != "p")
		}
	}
}

// isFurniture spares notes, which some sites put in an aside.
func isFurniture(n *html.Node, s size) bool {
	return is(n, furniture) && (s.isLinks() || 2*s.chosen < s.all && !within(n, content))
}

func isPhrase(n *html.Node) bool {
	return slices.Contains(inline, n.Data) || slices.Contains([]string{"sup", "sub", "del", "s"}, n.Data)
}

func within(n *html.Node, names []string) bool {
	return n.Parent != nil && (is(n.Parent, names) || within(n.Parent, names))
}

func is(n *html.Node, names []string) bool {
	return slices.Contains(names, n.Data) || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "role" && slices.Contains(names, a.Val) })
}
