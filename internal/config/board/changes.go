package board

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// Equal reports whether two boards are the same once they are stored.
func Equal(a, b Board) bool {
	if a.Fingerprint() != b.Fingerprint() {
		return false
	}
	a.Project = b.Project
	return reflect.DeepEqual(a, b)
}

// Changes describes for the user how one board differs from another. It returns "" if they are the same.
func Changes(old, updated Board) string {
	var added, changed, dropped []string
	before := indexByID(old.Sprints)
	after := indexByID(updated.Sprints)
	for _, s := range updated.Sprints {
		if i, kept := before[s.ID]; !kept {
			added = append(added, s.ID)
		} else if !reflect.DeepEqual(s, old.Sprints[i]) {
			changed = append(changed, fmt.Sprintf("%s (%s)", s.ID, differences(old.Sprints[i], s)))
		}
	}
	for _, s := range old.Sprints {
		if _, kept := after[s.ID]; !kept {
			dropped = append(dropped, s.ID)
		}
	}
	old.Sprints = nil
	updated.Sprints = nil
	if !Equal(old, updated) {
		changed = append(changed, "the top level")
	}

	var parts []string
	describe := func(verb string, ids []string) {
		if len(ids) > 0 {
			parts = append(parts, verb+" "+text.List(ids, 10))
		}
	}
	describe("added", added)
	describe("changed", changed)
	describe("dropped", dropped)
	return strings.Join(parts, "; ")
}

// differences lists each criterion that was removed, and then the names of the fields that differ.
func differences(old, updated Sprint) string {
	var parts []string
	for _, c := range old.Done {
		if !slices.Contains(updated.Done, c) {
			parts = append(parts, fmt.Sprintf("took out `%s: %s`", c.Means, text.Line(c.Text, 80)))
		}
	}
	before := reflect.ValueOf(old)
	after := reflect.ValueOf(updated)
	for i := range before.NumField() {
		name, _, _ := strings.Cut(before.Type().Field(i).Tag.Get("json"), ",")
		if !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, ", ")
}
