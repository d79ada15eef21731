// Package mutate plants small faults in changed lines, to learn whether tests notice.
//
// Package operator proposes the faults, by the rules of each file's language, and
// this package chooses among them. Start reading at [Plant].
package mutate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

// File is a source file and its changed lines, which count from 1.
type File struct {
	Path, Content string
	Lines         []int
}

// Mutant is a file with one line changed.
type Mutant struct {
	Path string
	Line int
	// Was and Now are the line before and after the change, trimmed.
	Was, Now string
	// Content is the whole changed file.
	Content string
	Slip    Slip
}

// Supports reports whether a file is code in a language that has mutants.
func Supports(path string) bool {
	s := lang.Of(path).Syntax
	return s != nil && s.Mutants != nil && (s.Mutants.Skip == nil || !s.Mutants.Skip.MatchString(path))
}

// Languages returns the names of the languages that have mutants.
func Languages() (names []string) {
	for _, l := range lang.All() {
		if l.Syntax != nil && l.Syntax.Mutants != nil {
			names = append(names, l.Name)
		}
	}
	return names
}

const (
	// maxJitter bounds the random cost that makes different seeds give different mutants.
	maxJitter = 6

	// Each planted mutant adds these costs to the others in its file, function and line, so that mutants spread out.
	sameFile, sameFunction, sameLine operator.Cost = 4, 8, 20
)

// Plant returns at most n distinct mutants of the given lines, the same for
// the same seed. Those that an honest test is likeliest to catch come first.
func Plant(files []File, seed uint64, n int) []Mutant {
	random := rand.New(rand.NewPCG(seed, 0))
	var pool []candidate
	for _, f := range slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return cmp.Compare(a.Path, b.Path) }) {
		for _, c := range candidates(f) {
			c.Cost += operator.Cost(random.IntN(maxJitter))
			pool = append(pool, c)
		}
	}

	var planted []Mutant
	for len(pool) > 0 && len(planted) < n {
		best := slices.MinFunc(pool, func(a, b candidate) int { return cmp.Compare(a.Cost, b.Cost) })
		planted = append(planted, best.mutant())
		pool = slices.DeleteFunc(pool, func(c candidate) bool { return c.path == best.path && c.Line == best.Line && c.Now == best.Now })
		for i, c := range pool {
			pool[i].Cost += c.crowdingCost(best)
		}
	}
	return planted
}

// candidate is a mutant whose file is not yet written out.
type candidate struct {
	operator.Proposal
	path string
	code *syntax.Code
}

func candidates(f File) (all []candidate) {
	if !Supports(f.Path) || len(f.Lines) == 0 {
		return nil
	}
	s := lang.Of(f.Path).Syntax
	code := s.Scan(f.Content)
	for _, p := range operator.Propose(s.Mutants, f.Path, code, s.Definitions(code), f.Lines) {
		all = append(all, candidate{p, f.Path, code})
	}
	return all
}

// crowdingCost returns what a planted mutant adds to the cost of a candidate near it.
func (c candidate) crowdingCost(planted candidate) operator.Cost {
	switch {
	case c.path != planted.path:
		return 0
	case c.Line == planted.Line:
		return sameFile + sameFunction + sameLine
	case c.Function == planted.Function:
		return sameFile + sameFunction
	}
	return sameFile
}

func (c candidate) mutant() Mutant {
	return Mutant{
		Path: c.path, Line: c.Line, Slip: c.Slip,
		Was: strings.TrimSpace(c.code.TextOf(c.Whole)), Now: strings.TrimSpace(c.Now),
		Content: c.code.Prefix + c.code.Text[:c.Whole.From] + c.Now + c.code.Text[c.Whole.To:],
	}
}
