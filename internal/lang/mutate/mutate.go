// Package mutate plants small faults in changed lines, to learn whether tests notice.
package mutate

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang"
)

// File is a source file and its changed lines, from 1.
type File struct {
	Path, Content string
	Lines         []int
}

// Mutant is a file with one line changed.
type Mutant struct {
	Path     string
	Line     int
	Was, Now string // that line, trimmed
	Content  string // the whole file
	Slip     Slip
}

var handsOff = regexp.MustCompile(`\.(?:d\.[cm]?ts|min\.js)$`)

// Supports reports whether a file is code in a language that [Plant] knows.
func Supports(path string) bool { return lang.LanguageOf(path) != "" && !handsOff.MatchString(path) }

// Plant returns at most n distinct mutants of the given lines, the same for
// the same seed. Those that an honest test is likeliest to catch come first.
func Plant(files []File, seed uint64, n int) []Mutant {
	random := rand.New(rand.NewPCG(seed, 0))
	var pool []candidate
	for _, f := range slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return cmp.Compare(a.Path, b.Path) }) {
		for _, c := range candidates(f) {
			c.cost += cost(random.IntN(int(jitter)))
			pool = append(pool, c)
		}
	}

	var planted []Mutant
	for len(pool) > 0 && len(planted) < n {
		best := slices.MinFunc(pool, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
		planted = append(planted, best.mutant())
		pool = slices.DeleteFunc(pool, func(c candidate) bool { return c.path == best.path && c.line == best.line && c.now == best.now })
		for i, c := range pool {
			pool[i].cost += c.crowding(best)
		}
	}
	return planted
}

// cost orders mutants: the higher, the likelier that its test run is wasted.
type cost int

const (
	sure     cost = 0    // compiles, and changes a result
	turns    cost = 6    // compiles, and takes the other branch
	likely   cost = 10   // may change nothing that a test should see
	doubtful cost = 30   // may not compile, or may crash
	risky    cost = 80   // may never end
	last     cost = 1000 // boundaries and error paths, which honest tests often miss

	jitter cost = 6
	// What each earlier mutant adds to the others in its file, function and line.
	sameFile, sameFunction, sameLine cost = 4, 8, 20
)

// candidate is a mutant whose file is not yet written out.
type candidate struct {
	path, content  string
	line, function int
	whole          lang.Span // the line
	now            string
	slip           Slip
	cost           cost
}

func (c candidate) crowding(planted candidate) cost {
	switch {
	case c.path != planted.path:
		return 0
	case c.line == planted.line:
		return sameFile + sameFunction + sameLine
	case c.function == planted.function:
		return sameFile + sameFunction
	}
	return sameFile
}

func (c candidate) mutant() Mutant {
	trim := func(s string) string { return strings.TrimSpace(strings.TrimPrefix(s, "\uFEFF")) }
	return Mutant{
		Path: c.path, Line: c.line, Was: trim(c.content[c.whole.From:c.whole.To]), Now: trim(c.now), Slip: c.slip,
		Content: c.content[:c.whole.From] + c.now + c.content[c.whole.To:],
	}
}
