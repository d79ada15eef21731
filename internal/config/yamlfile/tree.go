package yamlfile

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

func (k kind) String() string {
	return [...]string{"empty", "a single value", "a list", "a map"}[k]
}

// node is YAML with aliases and merge keys resolved. An alias shares the node
// of its anchor, so nodes do not change once built.
type node struct {
	kind kind
	line int
	// text is a scalar as it is written, so that 1.10 does not become 1.1.
	text string
	// form says how a scalar is written: in quotes, as a number, as a boolean and so on.
	form token.Type
	// comment follows an unquoted scalar. It is nil if there is none.
	comment *comment
	// entries are the items of a list or the fields of a map.
	entries []entry
}

type entry struct {
	key  string // empty in a list
	line int
	// column is where the key or the item starts.
	column int
	value  *node
}

// nodeBytes is what each value adds to the expanded size, besides its text.
const nodeBytes = 16

type anchor struct {
	node *node
	size int
}

type builder struct {
	// lines are those of the source.
	lines   []string
	anchors map[string]anchor
	// size is the size so far, with every alias written out.
	size int
	// problem is the first problem found.
	problem *Problem
}

func buildTree(body ast.Node, source string) (*node, *Problem) {
	b := builder{lines: strings.Split(source, "\n"), anchors: map[string]anchor{}}
	top := b.build(body)
	return top, b.problem
}

func (b *builder) fail(line int, format string, args ...any) {
	if b.problem == nil {
		b.problem = problemf(line, format, args...)
	}
}

func (b *builder) grow(line, size int) {
	b.size += size
	if b.size > maxExpandedBytes {
		b.fail(line, "with its aliases written out the file is over %d MiB; repeat less", maxExpandedBytes>>20)
	}
}

func (b *builder) build(source ast.Node) *node {
	if source == nil || b.problem != nil {
		return &node{}
	}
	tk := source.GetToken()
	n := &node{line: tk.Position.Line}
	switch source := source.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		before := b.size
		n = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = anchor{n, b.size - before}
		return n
	case *ast.AliasNode:
		return b.alias(source.Value.GetToken().Value, n.line)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.TagNode: // The tag is !!str, since checkTokens refuses all others.
		*n = *b.build(source.Value)
		n.form = token.DoubleQuoteType
		return n
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range source.Values {
			value := b.build(item)
			position := item.GetToken().Position
			n.entries = append(n.entries, entry{line: position.Line, column: position.Column, value: value})
		}
	case *ast.MappingNode:
		n.kind = mapping
		n.entries = b.fields(source.Values)
	case *ast.LiteralNode:
		n.kind = scalar
		n.text = source.Value.Value
		n.form = tk.Type
	default:
		n.kind = scalar
		n.text = tk.Value
		n.form = tk.Type
		n.comment = commentAfter(tk, b.lines)
	}
	b.grow(n.line, nodeBytes+len(n.text))
	return n
}

func (b *builder) alias(name string, line int) *node {
	target, ok := b.anchors[name]
	if !ok {
		b.fail(line, "YAML reads text that starts with * as an alias, and no anchor above has this name; put a glob in quotes")
		return &node{}
	}
	b.grow(line, target.size)
	return target.node
}

// fields lists a map's own entries, then those that it merges in with <<.
func (b *builder) fields(pairs []*ast.MappingValueNode) []entry {
	var own, merged []entry
	for _, pair := range pairs {
		key := b.build(pair.Key)
		value := b.build(pair.Value)
		line := pair.Key.GetToken().Position.Line
		if pair.Key.IsMergeKey() {
			merged = append(merged, b.merge(value, line)...)
		} else {
			own = append(own, entry{key.text, line, pair.Key.GetToken().Position.Column, value})
		}
	}
	if len(merged) == 0 {
		return own
	}
	taken := map[string]bool{}
	for _, e := range own {
		taken[e.key] = true
	}
	for _, e := range merged {
		if !taken[e.key] {
			taken[e.key] = true
			own = append(own, e)
		}
	}
	return own
}

func (b *builder) merge(source *node, line int) []entry {
	if source.kind == mapping {
		return source.entries
	}
	if source.kind != list || slices.ContainsFunc(source.entries, func(e entry) bool { return e.value.kind != mapping }) {
		b.fail(line, "<< merges only maps; give it the alias of a map, or a list of them")
		return nil
	}
	var all []entry
	for _, item := range source.entries {
		all = append(all, item.value.entries...)
	}
	return all
}
