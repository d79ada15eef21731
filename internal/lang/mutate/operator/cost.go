package operator

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/syntax"
)

// Cost orders mutants: the higher it is, the likelier that the mutant's test run is wasted.
type Cost int

const (
	// Sure is the cost of a mutant that compiles, and changes a result.
	Sure Cost = 0
	// Branching is the cost of one that compiles, and takes the other branch.
	Branching Cost = 6
	// Likely is the cost of one that may change nothing that a test should see.
	Likely Cost = 10
	// Doubtful is the cost of one that may not compile, or may crash.
	Doubtful Cost = 30
	// Risky is the cost of one that may never end.
	Risky Cost = 80
	// LastResort is the cost of one at a boundary or on an error path, which honest tests often miss.
	LastResort Cost = 1000
)

// These patterns guess a line's purpose from words that many languages use. They affect only the order of mutants.
var (
	raisesError = regexp.MustCompile(`^(?:.*[:{)] *)?(?:raise|throw|panic!?\(|bail!|log\.Fatal)|\bErr\(.*\)[;,]?$|` +
		`\breturn\b.*(?:, (?:\w*[eE]rr\w*\b|errors\.|fmt\.Errorf))|\breturn (?:Err|err\w*$|errors\.|fmt\.Errorf)`)
	handlesError = regexp.MustCompile(`\b\w*[eE]rr\w* != nil|^(?:\} *)?(?:except|catch)\b|^(?:if let )?Err\(`)
	branchHead   = regexp.MustCompile(`^(?:\} *)?(?:else )?(?:if|elif|else|case)\b`)
	loopHead     = regexp.MustCompile(`^(?:'?\w+: *)?(?:\} *)?(?:while|loop)\b|^for\b(?:.*;|[^:=]*\{$|.*[<>!=]= )`)
	openLoop     = regexp.MustCompile(`^(?:'?\w+: *)?(?:while|loop|do)\b|^for\b(?: *\( *;|[^;:]*\{$)`)
	forEach      = regexp.MustCompile(`^for\b.*\b(?:in|of|range)\b`)
	stepping     = regexp.MustCompile(`^[\w.]+ *(?:[-+*/]=|\+\+|--)`)
	// guard matches a check for something that the code after it would crash on.
	guard = regexp.MustCompile(`\b(?:nil|None|null|undefined|typeof|instanceof|isinstance|hasattr|isArray|ok|is_some|is_none)\b`)
	// incidental matches code that affects speed, locking or printing, but no result.
	incidental = regexp.MustCompile(
		`(?i)sleep|timeout|capacity|reserve|\bgrow\(|\bmake\(|lock\(|close\(|flush\(|\.(?:done|wait)\(|cache|\bprint|^defer\b`)
	insideIndex = regexp.MustCompile(`[\w)\]]\[[^\]]*$`)
)

// lineCost returns what a line's purpose adds to the cost of its edits.
func (f *File) lineCost(s syntax.Span) (total Cost) {
	line := f.MaskOf(s)
	next := f.MaskOf(f.Line(f.LineAt(f.Next(s.To))))
	heads := f.enclosingHeads(s.From)
	for _, extra := range []struct {
		applies bool
		cost    Cost
	}{
		{raisesError.MatchString(line) || handlesError.MatchString(line) || slices.ContainsFunc(heads, handlesError.MatchString), LastResort},
		// A check that fails on the main path gives an error, not a wrong value.
		{branchHead.MatchString(line) && raisesError.MatchString(next), LastResort / 2},
		{loopHead.MatchString(line) && !forEach.MatchString(line), Risky},
		{stepping.MatchString(line) && slices.ContainsFunc(heads, isOpenLoop), Risky},
		{incidental.MatchString(line), Risky},
		{guard.MatchString(line) && !strings.HasPrefix(line, "return"), Doubtful},
		{f.FunctionAt(s.From).Name == "", Likely},
		{slices.ContainsFunc(heads, branchHead.MatchString), Likely},
	} {
		if extra.applies {
			total += extra.cost
		}
	}
	return total
}

// positionCost returns what an edit's position in its line adds to its cost.
func (f *File) positionCost(edit, line syntax.Span) (total Cost) {
	if insideIndex.MatchString(f.MaskOf(syntax.Range(line.From, edit.From))) {
		total += Doubtful
	}
	if f.rules.ExtraCost != nil {
		total += f.rules.ExtraCost(f, edit, line)
	}
	return total
}

// isOpenLoop reports whether a line starts a loop that only its body can end.
func isOpenLoop(head string) bool { return openLoop.MatchString(head) && !forEach.MatchString(head) }

// maxHeadDistance is how many lines back the head of a block is looked for.
const maxHeadDistance = 60

// enclosingHeads returns the first lines of the blocks that an offset is in.
// It finds them by indentation, which works in any language.
func (f *File) enclosingHeads(at int) (heads []string) {
	indent := func(line syntax.Span) int { return line.From - f.LineStart(line.From) }
	start := f.LineAt(at)
	depth := indent(f.Line(start))
	for n := start - 1; n > max(0, start-maxHeadDistance) && depth > 0; n-- {
		if line := f.Line(n); line.From < line.To && indent(line) < depth {
			heads = append(heads, f.MaskOf(line))
			depth = indent(line)
		}
	}
	return heads
}
