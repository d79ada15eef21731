package mutate

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// Slip is a kind of fault that a programmer might make. Other mutants have none, and look planted.
type Slip string

// The slips.
const (
	Comparison Slip = "comparison"
	Logic      Slip = "logic"
	Arithmetic Slip = "arithmetic"
	Condition  Slip = "condition"
	Constant   Slip = "constant"
)

func slipOf(operator string) Slip {
	switch {
	case strings.ContainsAny(operator, "+-*/%"):
		return Arithmetic
	case strings.ContainsAny(operator, "<>="):
		return Comparison
	}
	return Logic
}

// Slips returns at most n mutants for a reviewer to find, drawn evenly from the
// kinds. It leaves out those that are likely to change nothing.
func Slips(files []File, seed uint64, n int) (drawn []Mutant) {
	random := rand.New(rand.NewPCG(seed, 0))
	byKind := map[Slip][]candidate{}
	var kinds []Slip
	for _, f := range files {
		for _, c := range candidates(f) {
			if c.slip != "" && c.cost < doubtful {
				byKind[c.slip] = append(byKind[c.slip], c)
				if len(byKind[c.slip]) == 1 {
					kinds = append(kinds, c.slip)
				}
			}
		}
	}
	for len(kinds) > 0 && len(drawn) < n {
		k := random.IntN(len(kinds))
		pool := byKind[kinds[k]]
		i := random.IntN(len(pool))
		drawn = append(drawn, pool[i].mutant())
		byKind[kinds[k]] = slices.Delete(pool, i, i+1)
		if len(pool) == 1 {
			kinds = slices.Delete(kinds, k, k+1)
		}
	}
	return drawn
}
