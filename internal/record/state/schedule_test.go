package state_test

import (
	"slices"
	"testing"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

func TestAMergeFreesItsSlot(t *testing.T) {
	loose := []board.Sprint{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d"}, {ID: "e"}}
	chain := append([]board.Sprint{{ID: "a2", Needs: []string{"a"}}, {ID: "a3", Needs: []string{"a2"}}}, loose...)
	for name, c := range map[string]struct {
		sprints       []board.Sprint
		slots         int
		merging, want []string
	}{
		"for the next sprint":                  {loose, 2, []string{"a"}, []string{"b", "c"}},
		"but not the only slot":                {loose, 1, []string{"a"}, nil},
		"until the merges fall behind":         {loose, 2, []string{"a", "b"}, []string{"c"}},
		"and then no work runs further ahead":  {loose, 2, []string{"a", "b", "c"}, nil},
		"unless the longest path will need it": {chain, 2, []string{"a"}, []string{"b"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := state.Fold("run", []journal.Entry{{Event: journal.RunStarted{Board: board.Board{Sprints: c.sprints}}}})
			for _, id := range c.merging {
				r.Apply(journal.Entry{Sprint: id, Event: journal.RoundStarted{Round: 1}})
				r.Apply(journal.Entry{Sprint: id, Event: journal.SprintMerged{Commit: id}})
			}
			started := map[bool][]string{}
			for _, s := range r.Starts(nil, c.slots, time.Now()) {
				started[s.IntegrationOnly] = append(started[s.IntegrationOnly], s.Sprint.ID)
			}
			if !slices.Equal(started[true], c.merging) || !slices.Equal(started[false], c.want) {
				t.Errorf("merges of %v and slots for %v, not %v and %v", started[true], started[false], c.merging, c.want)
			}
		})
	}
}
