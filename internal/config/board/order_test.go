package board

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// checkProperty checks a property on random boards, which are the same in every run. The property returns "" or what
// is wrong.
func checkProperty(t *testing.T, acyclic bool, property func([]Sprint) string) {
	t.Helper()
	boards := rapid.Custom(func(t *rapid.T) []Sprint {
		sprints := make([]Sprint, rapid.IntRange(1, 10).Draw(t, "sprints"))
		for i := range sprints {
			sprints[i].ID = strconv.Itoa(i)
			for _, j := range rapid.SliceOfN(rapid.IntRange(0, len(sprints)-1), 0, 3).Draw(t, "needs") {
				if !acyclic || j < i {
					sprints[i].Needs = append(sprints[i].Needs, strconv.Itoa(j))
				}
			}
		}
		return rapid.Permutation(sprints).Draw(t, "order")
	})
	for seed := range 1000 {
		sprints := boards.Example(seed)
		if fault := property(sprints); fault != "" {
			t.Fatalf("seed %d: %s in %v", seed, fault, sprints)
		}
	}
}

// chain returns the length of the longest chain of sprints waiting on id, by brute force up to a depth.
func chain(sprints []Sprint, id string, depth int) int {
	longest := 0
	for _, s := range sprints {
		if longest < depth && slices.Contains(s.Needs, id) {
			longest = max(longest, 1+chain(sprints, s.ID, depth-1))
		}
	}
	return longest
}

func TestOrderIsByLongestChainThenBoard(t *testing.T) {
	checkProperty(t, true, func(sprints []Sprint) string {
		order := Board{Sprints: sprints}.Order()
		onBoard := indexByID(sprints)
		inOrder := indexByID(order)
		if len(order) != len(sprints) || len(inOrder) != len(sprints) {
			return "a sprint is lost or repeated"
		}
		for i, s := range order {
			if slices.ContainsFunc(s.Needs, func(need string) bool { return inOrder[need] > i }) {
				return s.ID + " comes before a need"
			}
			if i == 0 {
				continue
			}
			before := order[i-1]
			lead := chain(sprints, before.ID, len(sprints)) - chain(sprints, s.ID, len(sprints))
			if lead < 0 || lead == 0 && onBoard[before.ID] > onBoard[s.ID] {
				return s.ID + " comes too late"
			}
		}
		return ""
	})
}

func TestCycleIsFoundExactlyWhenThereIsOne(t *testing.T) {
	for _, acyclic := range []bool{true, false} {
		checkProperty(t, acyclic, func(sprints []Sprint) string {
			_, cycle := sortByNeeds(sprints)
			// Only a cycle allows a chain with as many links as there are sprints.
			endless := slices.ContainsFunc(sprints, func(s Sprint) bool { return chain(sprints, s.ID, len(sprints)) == len(sprints) })
			if endless != (cycle != nil) {
				return "the wrong verdict"
			}
			for k, i := range cycle {
				if !slices.Contains(sprints[i].Needs, sprints[cycle[(k+1)%len(cycle)]].ID) {
					return "a link of the cycle that is no need"
				}
			}
			return ""
		})
	}
}
