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
	column int
	// title, if set, replaces the path to the value in messages.
	title string

	// children and absent keep the values that were handed out, so that each place has one Value and at most one problem.
	children []*Value
	// absent lists the fields that were asked for but are not in the file.
	absent []*Value
	failed bool
}

// absent is the node of a field that is not in the file.
var absent = &node{}

// Present reports whether anything other than a null is written here.
func (v *Value) Present() bool { return v.node.kind != null }

// IsMap reports whether the value is a map.
func (v *Value) IsMap() bool { return v.node.kind == mapping }

// Line returns the line on which the value's name or list item starts. For an absent value, that is its
// parent's line.
func (v *Value) Line() int { return v.line }

// Key returns the value's name in its map.
func (v *Value) Key() string { return v.key }

// Get returns a field of a map. It is never nil, even if the field is absent.
func (v *Value) Get(key string) *Value {
	for _, fields := range [][]*Value{v.Fields(), v.absent} {
		if i := slices.IndexFunc(fields, func(field *Value) bool { return field.key == key }); i >= 0 {
			return fields[i]
		}
	}
	// A field that is missing because its parent is wrong needs no message of its own.
	field := &Value{report: v.report, parent: v, node: absent, key: key, line: v.line, failed: v.failed}
	v.absent = append(v.absent, field)
	return field
}

// Fields returns the fields of a map, in the file's order.
func (v *Value) Fields() []*Value {
	return v.childValues(mapping, `write its fields as "name: value"`)
}

// Only records a problem for each field of a map that is not among known.
func (v *Value) Only(known ...string) {
	for _, field := range v.Fields() {
		if field.failed || slices.Contains(known, field.key) {
			continue
		}
		field.failed = true
		meant := v.reportUnknown(field.line, "has the unknown field", field.key, known)
		if meant != "" && !v.Get(meant).Present() {
			// The field is misspelt, so it must not also be reported as missing.
			v.Get(meant).failed = true
		}
	}
}

// List returns the items of a list.
func (v *Value) List() []*Value {
	return v.childValues(list, `start each item with "- "`)
}

// Texts returns the items of a list of texts. A single text counts as a list of one.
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

// expect reports whether the value is of the wanted kind. It records a problem for any other kind except null.
func (v *Value) expect(want kind, hint string) bool {
	if v.Present() && v.node.kind != want {
		v.Failf("is %s, not %s; %s", v.node.kind, want, hint)
	}
	return v.node.kind == want
}

// childValues returns the children of a list or map, and creates them on first use.
func (v *Value) childValues(want kind, hint string) []*Value {
	if !v.expect(want, hint) {
		return nil
	}
	if v.children != nil {
		return v.children
	}
	lines := map[string]int{}
	for _, e := range v.node.entries {
		child := &Value{report: v.report, parent: v, node: e.value, key: e.key, line: e.line, column: e.column}
		if first, twice := lines[e.key]; twice && want == mapping {
			child.Failf("is given twice, first on line %d; keep one", first)
			continue
		}
		lines[e.key] = e.line
		v.children = append(v.children, child)
	}
	return v.children
}
