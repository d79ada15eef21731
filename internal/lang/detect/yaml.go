package detect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// node is a value in another tool's YAML file, where most fields may have several shapes. A missing value is empty.
type node struct{ value any }

// readYAML returns a file's content. If the file is not YAML, it adds a note and returns an empty node.
func (d *detector) readYAML(name string) (n node) {
	if err := yaml.UnmarshalWithOptions([]byte(d.top.Read(name)), &n.value, yaml.AllowDuplicateMapKey()); err != nil {
		d.skip(unreadable, name)
		return node{}
	}
	return n
}

func (n node) exists() bool { return n.value != nil }

func (n node) get(keys ...string) node {
	for _, key := range keys {
		fields, _ := n.value.(map[string]any)
		n = node{fields[key]}
	}
	return n
}

func (n node) keys() []string {
	fields, _ := n.value.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

// text returns a scalar as text, and "" for anything else.
func (n node) text() string {
	switch n.value.(type) {
	case nil, map[string]any, []any:
		return ""
	}
	return fmt.Sprint(n.value)
}

// list returns the items of a list. Any other value is a list of one.
func (n node) list() (items []node) {
	values, isList := n.value.([]any)
	if !isList && n.exists() {
		return []node{n}
	}
	for _, value := range values {
		items = append(items, node{value})
	}
	return items
}

// texts returns the scalars of a list, and of the lists directly in it.
func (n node) texts() (texts []string) {
	for _, item := range n.list() {
		for _, inner := range item.list() {
			if inner.text() != "" {
				texts = append(texts, inner.text())
			}
		}
	}
	return texts
}

// variables reads a mapping of names to values, or a list of NAME=value.
func (n node) variables() map[string]string {
	variables := map[string]string{}
	for _, name := range n.keys() {
		variables[name] = n.get(name).text() + n.get(name, "value").text()
	}
	for _, line := range n.texts() {
		if name, value, found := strings.Cut(line, "="); found {
			variables[name] = value
		}
	}
	return variables
}
