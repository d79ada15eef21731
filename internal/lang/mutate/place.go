package mutate

import (
	"slices"
	"strings"

	"bob/internal/lang"
)

var (
	failure = re(`^(?:.*[:{)] *)?(?:raise|throw|panic!?\(|bail!|log\.Fatal)|\bErr\(.*\)[;,]?$|` +
		`\breturn\b.*(?:, (?:\w*[eE]rr\w*\b|errors\.|fmt\.Errorf))|\breturn (?:Err|err\w*$|errors\.|fmt\.Errorf)`)
	handler  = re(`\b\w*[eE]rr\w* != nil|^(?:\} *)?(?:except|catch)\b|^(?:if let )?Err\(`)
	branch   = re(`^(?:\} *)?(?:else )?(?:if|elif|else|case)\b`)
	loopHead = re(`^(?:'?\w+: *)?(?:\} *)?(?:while|loop)\b|^for\b(?:.*;|[^:=]*\{$|.*[<>!=]= )`)
	openLoop = re(`^(?:'?\w+: *)?(?:while|loop|do)\b|^for\b(?: *\( *;|[^;:]*\{$)`)
	forEach  = re(`^for\b.*\b(?:in|of|range)\b`)
	stepping = re(`^[\w.]+ *(?:[-+*/]=|\+\+|--)`)
	// What a condition guards against, the code after it would crash on.
	guard = re(`\b(?:nil|None|null|undefined|typeof|instanceof|isinstance|hasattr|isArray|ok|is_some|is_none)\b`)
	// Changing these slows, blocks or talks, but gives no other result.
	incidental = re(`(?i)sleep|timeout|capacity|reserve|\bgrow\(|\bmake\(|lock\(|close\(|flush\(|\.(?:done|wait)\(|cache|\bprint|^defer\b`)
	index      = re(`[\w)\]]\[[^\]]*$`)
)

type surcharge struct {
	applies bool
	cost    cost
}

func sum(all []surcharge) (c cost) {
	for _, s := range all {
		if s.applies {
			c += s.cost
		}
	}
	return c
}

// lineCost is what a line's purpose adds to the cost of its edits.
func (f *file) lineCost(s lang.Span) cost {
	line := f.mask(s)
	next := f.mask(f.Line(f.LineAt(f.Next(s.To))))
	heads := f.heads(s.From)
	return sum([]surcharge{
		{failure.MatchString(line) || handler.MatchString(line) || slices.ContainsFunc(heads, handler.MatchString), last},
		// A check that fails on the main path gives an error, not a wrong value.
		{branch.MatchString(line) && failure.MatchString(next), last / 2},
		{loopHead.MatchString(line) && !forEach.MatchString(line), risky},
		{stepping.MatchString(line) && slices.ContainsFunc(heads, isOpenLoop), risky},
		{incidental.MatchString(line), risky},
		{guard.MatchString(line) && !strings.HasPrefix(line, "return"), doubtful},
		{f.functionAt(s.From).Name == "", likely},
		{slices.ContainsFunc(heads, branch.MatchString), likely},
	})
}

// spotCost is what an edit's place in its line adds to its cost.
func (f *file) spotCost(e edit, line lang.Span) cost {
	return sum([]surcharge{
		{index.MatchString(f.mask(span(line.From, e.From))), doubtful},
		{f.Language == lang.Rust && strings.Contains(f.mask(span(e.To, line.To)), "=>"), doubtful}, // a pattern
	})
}

func isOpenLoop(head string) bool { return openLoop.MatchString(head) && !forEach.MatchString(head) }

// farthestHead is how many lines back the head of a block is looked for.
const farthestHead = 60

// heads are the first lines of the blocks that an offset is in. They are found
// by indentation, which all the languages share.
func (f *file) heads(at int) (all []string) {
	indent := func(line lang.Span) int { return line.From - f.wholeLine(line.From).From }
	start := f.LineAt(at)
	depth := indent(f.Line(start))
	for n := start - 1; n > max(0, start-farthestHead) && depth > 0; n-- {
		if line := f.Line(n); line.From < line.To && indent(line) < depth {
			all, depth = append(all, f.mask(line)), indent(line)
		}
	}
	return all
}
