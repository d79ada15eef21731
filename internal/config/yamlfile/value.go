package yamlfile

import (
	"slices"
	"strings"
)

// Value is one place in a file, which may be absent or empty.
type Value struct {
	report *report
	parent *Value
	node   *node
	key    string
	line   int
	title  string // stands for the path to the value in messages

	// Each place has one Value, which takes one message at most.
	children []*Value
	absent   []*Value // fields that were asked for in vain
	failed   bool
}

// absent is the node of a field that is not in the file.
var absent = &node{}

// Present says whether anything is written here. A null is not.
func (v *Value) Present() bool { return v.node.kind != null }

// IsMap says whether the value has fields.
func (v *Value) IsMap() bool { return v.node.kind == mapping }

// Line is where the value's name or list item starts, or else its parent.
func (v *Value) Line() int { return v.line }

// Key is the value's name in its map.
func (v *Value) Key() string { return v.key }

// Get is a field of a map.
func (v *Value) Get(key string) *Value {
	for _, fields := range [][]*Value{v.Fields(), v.absent} {
		if i := slices.IndexFunc(fields, func(field *Value) bool { return field.key == key }); i >= 0 {
			return fields[i]
		}
	}
	// What lacks because its parent is wrong needs no message of its own.
	field := &Value{report: v.report, parent: v, node: absent, key: key, line: v.line, failed: v.failed}
	v.absent = append(v.absent, field)
	return field
}

// Fields is the entries of a map, in the file's order.
func (v *Value) Fields() []*Value {
	return v.open(mapping, `write its fields as "name: value"`)
}

// Only refuses each field of a map that is not among known.
func (v *Value) Only(known ...string) {
	for _, field := range v.Fields() {
		if field.failed || slices.Contains(known, field.key) {
			continue
		}
		field.failed = true
		meant := v.unknown(field.line, "has the unknown field", field.key, known)
		if meant != "" && !v.Get(meant).Present() {
			v.Get(meant).failed = true // misspelt, so not also missing
		}
	}
}

// List is the items of a list.
func (v *Value) List() []*Value {
	return v.open(list, `start each item with "- "`)
}

// Texts is the items of a list of texts, for which a single text may stand.
func (v *Value) Texts() []*Value {
	if v.node.kind != scalar {
		return v.List()
	}
	if strings.Contains(v.node.text, ",") && !strings.Contains(v.node.text, "{") {
		v.Failf("is one text with a comma in it; write a list as [a, b]")
		return nil
	}
	return []*Value{v}
}

// is says whether the value is of the wanted kind, and refuses any other but null.
func (v *Value) is(want kind, mend string) bool {
	if v.Present() && v.node.kind != want {
		v.Failf("is %s, not %s; %s", v.node.kind, want, mend)
	}
	return v.node.kind == want
}

// open makes the children on first use.
func (v *Value) open(want kind, mend string) []*Value {
	if !v.is(want, mend) {
		return nil
	}
	if v.children != nil {
		return v.children
	}
	lines := map[string]int{}
	for _, e := range v.node.entries {
		child := &Value{report: v.report, parent: v, node: e.value, key: e.key, line: e.line}
		if first, twice := lines[e.key]; twice && want == mapping {
			child.Failf("is given twice, first on line %d; keep one", first)
			continue
		}
		lines[e.key] = e.line
		v.children = append(v.children, child)
	}
	return v.children
}
