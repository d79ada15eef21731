package board

import (
	"reflect"
	"strings"

	"bob/internal/plain"
)

// Changes says in words how one board differs from another.
func Changes(was, is Board) string {
	var added, changed, dropped, said []string
	before, after := indexByID(was.Sprints), indexByID(is.Sprints)
	for _, s := range is.Sprints {
		if i, kept := before[s.ID]; !kept {
			added = append(added, s.ID)
		} else if !reflect.DeepEqual(s, was.Sprints[i]) {
			changed = append(changed, s.ID)
		}
	}
	for _, s := range was.Sprints {
		if _, kept := after[s.ID]; !kept {
			dropped = append(dropped, s.ID)
		}
	}
	if was.Sprints, is.Sprints = nil, nil; !reflect.DeepEqual(was, is) {
		changed = append(changed, "the top level")
	}
	for i, ids := range [][]string{added, changed, dropped} {
		if len(ids) > 0 {
			said = append(said, []string{"added ", "changed ", "dropped "}[i]+plain.List(ids, 10))
		}
	}
	return strings.Join(said, "; ")
}
