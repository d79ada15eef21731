package mutate

import (
	"math/rand/v2"
	"slices"

	"bob/internal/lang/mutate/operator"
)

// Slip is a kind of fault that a programmer might make. It is empty for a mutant that looks planted.
type Slip = operator.Slip

// Slips returns at most n mutants for a critic to find, drawn evenly from the
// kinds. It leaves out those that are likely to change nothing.
func Slips(files []File, seed uint64, n int) (drawn []Mutant) {
	random := rand.New(rand.NewPCG(seed, 0))
	byKind := map[Slip][]candidate{}
	var kinds []Slip
	for _, f := range files {
		for _, c := range candidates(f) {
			if c.Slip != "" && c.Cost < operator.Doubtful {
				byKind[c.Slip] = append(byKind[c.Slip], c)
				if len(byKind[c.Slip]) == 1 {
					kinds = append(kinds, c.Slip)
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
