package board

import "slices"

// Sprint finds a sprint by its id.
func (b Board) Sprint(id string) (Sprint, bool) {
	for _, s := range b.Sprints {
		if s.ID == id {
			return s, true
		}
	}
	return Sprint{}, false
}

// Order returns the sprints in the order in which they should start. The sprint with the longest chain of
// others waiting on it comes first, and ties keep the board's order. So every sprint comes after all those
// that it needs.
func (b Board) Order() []Sprint {
	sorted, _ := sortByNeeds(b.Sprints)
	waiting := make(map[string]int, len(sorted))
	for _, i := range slices.Backward(sorted) {
		s := b.Sprints[i]
		for _, need := range s.Needs {
			waiting[need] = max(waiting[need], waiting[s.ID]+1)
		}
	}
	order := slices.Clone(b.Sprints)
	slices.SortStableFunc(order, func(x, y Sprint) int { return waiting[y.ID] - waiting[x.ID] })
	return order
}

// CanOrder reports whether the board has sprints, with distinct ids, known needs and no cycle. It is for a
// board that did not come from Load.
func (b Board) CanOrder() bool {
	_, cycle := sortByNeeds(b.Sprints)
	index := indexByID(b.Sprints)
	for _, s := range b.Sprints {
		for _, need := range s.Needs {
			if _, known := index[need]; !known {
				return false
			}
		}
	}
	return len(b.Sprints) > 0 && len(index) == len(b.Sprints) && cycle == nil
}

// sortByNeeds returns the sprints' indexes, each after those that it needs. If that is impossible, it also
// returns the first cycle that it finds, in which each sprint needs the next and the last needs the first.
func sortByNeeds(sprints []Sprint) (sorted, cycle []int) {
	index := indexByID(sprints)
	entered := make([]bool, len(sprints))
	left := make([]bool, len(sprints))
	var trail []int
	var visit func(int)
	visit = func(i int) {
		if entered[i] {
			if !left[i] && cycle == nil {
				cycle = slices.Clone(trail[slices.Index(trail, i):])
			}
			return
		}
		entered[i] = true
		trail = append(trail, i)
		for _, need := range sprints[i].Needs {
			if j, known := index[need]; known {
				visit(j)
			}
		}
		left[i] = true
		trail = trail[:len(trail)-1]
		sorted = append(sorted, i)
	}
	for i := range sprints {
		visit(i)
	}
	return sorted, cycle
}

func indexByID(sprints []Sprint) map[string]int {
	index := make(map[string]int, len(sprints))
	for i, s := range sprints {
		index[s.ID] = i
	}
	return index
}
