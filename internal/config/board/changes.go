package board

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// Changes says in words how one board differs from another.
func Changes(was, is Board) string {
	var added, changed, dropped, said []string
	before := indexByID(was.Sprints)
	after := indexByID(is.Sprints)
	for _, s := range is.Sprints {
		if i, kept := before[s.ID]; !kept {
			added = append(added, s.ID)
		} else if !reflect.DeepEqual(s, was.Sprints[i]) {
			changed = append(changed, fmt.Sprintf("%s (%s)", s.ID, differences(was.Sprints[i], s)))
		}
	}
	for _, s := range was.Sprints {
		if _, kept := after[s.ID]; !kept {
			dropped = append(dropped, s.ID)
		}
	}
	was.Sprints = nil
	is.Sprints = nil
	if !reflect.DeepEqual(was, is) {
		changed = append(changed, "the top level")
	}
	for i, ids := range [][]string{added, changed, dropped} {
		if len(ids) > 0 {
			said = append(said, []string{"added ", "changed ", "dropped "}[i]+text.List(ids, 10))
		}
	}
	return strings.Join(said, "; ")
}

// differences names the fields that differ, and first each criterion that is gone.
func differences(was, is Sprint) string {
	var said []string
	for _, c := range was.Done {
		if !slices.Contains(is.Done, c) {
			said = append(said, fmt.Sprintf("took out `%s: %s`", c.Means, text.Line(c.Text, 80)))
		}
	}
	before := reflect.ValueOf(was)
	after := reflect.ValueOf(is)
	for i := range before.NumField() {
		if name, _, _ := strings.Cut(before.Type().Field(i).Tag.Get("json"), ","); !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			said = append(said, name)
		}
	}
	return strings.Join(said, ", ")
}
