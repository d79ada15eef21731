package gate

import "slices"

// filter returns a new slice of the items for which keep is true.
func filter[S ~[]E, E any](items S, keep func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return !keep(item) })
}

// every reports whether all items satisfy a condition.
func every[S ~[]E, E any](items S, condition func(E) bool) bool {
	return !slices.ContainsFunc(items, func(item E) bool { return !condition(item) })
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
