package operator

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"bob/internal/lang/syntax"
)

// Slip is a kind of fault that a programmer might make. Other mutants have none, and look planted.
type Slip string

// The kinds of slip.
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

type swap struct {
	with string
	cost Cost
}

var swaps = map[string][]swap{
	"==": {{"!=", Branching}}, "!=": {{"==", Branching}}, "===": {{"!==", Branching}}, "!==": {{"===", Branching}},
	"<": {{">=", Branching}, {"<=", LastResort}}, ">": {{"<=", Branching}, {">=", LastResort}},
	"<=": {{">", Branching}, {"<", LastResort}}, ">=": {{"<", Branching}, {">", LastResort}},
	"&&": {{"||", 2 * Likely}}, "||": {{"&&", 2 * Likely}}, "and": {{"or", 2 * Likely}}, "or": {{"and", 2 * Likely}},
	"+": {{"-", Likely}}, "-": {{"+", Likely}}, "*": {{"+", Likely}}, "/": {{"*", Likely}}, "//": {{"*", Likely}}, "%": {{"/", Likely}},
	"+=": {{"-=", Likely}}, "-=": {{"+=", Likely}}, "*=": {{"+=", Likely}}, "/=": {{"*=", Likely}},
	"++": {{"--", Likely}}, "--": {{"++", Likely}},
}

var (
	anyOperator = regexp.MustCompile(`[-+*/%<>=!&|^]+|\b(?:and|or)\b`)
	operandEnd  = regexp.MustCompile(`[\pL\pN_$)\]"'?` + "`]$")
	keywordEnd  = regexp.MustCompile(`\b(?:return|move|in|case|else|yield|for|mut|if|print|lambda|import|function)$|\d[eE]$`)
	numeric     = regexp.MustCompile(`\b(?:\d|len\(|length\b)`)
	textual     = regexp.MustCompile("[\"'`]|(?i)str|path|name|text")
)

// swapOperators proposes another operator for each binary one in a line.
func (f *File) swapOperators(line syntax.Span) {
	for _, m := range f.Matches(anyOperator, 0, line) {
		if !f.isBinary(m, line) {
			continue
		}
		op := f.MaskOf(m)
		var doubt Cost
		near := f.MaskOf(syntax.Range(max(line.From, m.From-12), min(line.To, m.To+12)))
		if slipOf(op) == Arithmetic && !isStep(op) && !numeric.MatchString(near) {
			// With no number in sight, the operator may join or format text.
			if strings.ContainsAny(f.MaskOf(line), "\"'`") && strings.ContainsAny(op, "+/%") {
				continue
			}
			if op[0] == '+' || textual.MatchString(near) {
				doubt = Doubtful
			}
		}
		for _, s := range swaps[op] {
			if f.rules.Swap != nil {
				s.with = f.rules.Swap(f, m, s.with)
			}
			if s.with != "" {
				f.replaceAs(slipOf(op), m, s.with, s.cost+doubt)
			}
		}
	}
}

func isStep(operator string) bool { return operator == "++" || operator == "--" }

// isBinary reports whether an operator follows an operand, and is spaced as a binary operator or a step is.
func (f *File) isBinary(operator, line syntax.Span) bool {
	spaceBefore := f.At(operator.From-1) == ' '
	spaceAfter := f.At(operator.To) <= ' '
	tight := !spaceBefore && !spaceAfter && f.rules.TightOperators
	wellSpaced := spaceBefore && spaceAfter || tight || isStep(f.MaskOf(operator))
	left := f.MaskOf(f.Trim(syntax.Range(line.From, operator.From)))
	return wellSpaced && operandEnd.MatchString(left) && !keywordEnd.MatchString(left)
}

var (
	ifKeyword  = regexp.MustCompile(`\b(?:if|elif)\b`)
	comparison = regexp.MustCompile(`^[^&|]*(?:[=!]==?| [<>]=? )[^&|]*$`)
	compound   = regexp.MustCompile(`\b(?:and|or)\b|=>`)
)

// negateConditions proposes to negate what each "if" in a line tests.
func (f *File) negateConditions(line syntax.Span) {
	if f.rules.Condition == nil {
		return
	}
	for _, m := range f.Matches(ifKeyword, 0, line) {
		if from := f.Next(m.To); from < line.To {
			f.Negate(f.rules.Condition(f, from, line), Condition)
		}
	}
}

// Parenthesized is a [Rules.Condition] for languages that write "if (condition)".
func Parenthesized(f *File, from int, _ syntax.Span) syntax.Span {
	if f.At(from) != '(' {
		return syntax.Span{}
	}
	return syntax.Range(from+1, f.Skip(from)-1)
}

// Negate proposes to negate a condition. It leaves out a single comparison, which is negated by swapping its operator.
func (f *File) Negate(condition syntax.Span, slip Slip) {
	condition = f.Trim(condition)
	code := f.MaskOf(condition)
	if code == "" || comparison.MatchString(code) && !compound.MatchString(code) {
		return
	}
	f.replaceAs(slip, condition, f.negation(), Branching)
}

func (f *File) negation() string { return cmp.Or(f.rules.Negation, "!(§)") }

var (
	opposites = map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}
	constant  = regexp.MustCompile(`(?:^|[^\w$.]|\.\.)(true|false|True|False|\d[\w.]*)`)
	decimal   = regexp.MustCompile(`^(0|[1-9]\d{0,14})(?:\.\d+|\.\..*|_?[iuf]\d+|usize|n|L)?$`)
)

// alterConstants proposes to flip each boolean in a line, and to move each number by one.
func (f *File) alterConstants(line syntax.Span) {
	for _, m := range f.Matches(constant, 1, line) {
		if opposite, ok := opposites[f.MaskOf(m)]; ok {
			f.replaceAs(Constant, m, opposite, Likely)
		} else if digits := decimal.FindStringSubmatch(f.MaskOf(m)); digits != nil {
			n, _ := strconv.Atoi(digits[1])
			// Numbers go down where they can, since 255+1 does not fit a byte.
			other := n - 1
			if n < 2 {
				other = n + 1
			}
			f.replaceAs(Constant, syntax.Range(m.From, m.From+len(digits[1])), strconv.Itoa(other), Likely+Likely/2)
		}
	}
}

// alterStrings proposes to put a letter at the start of each string.
func (f *File) alterStrings() {
	for _, inside := range f.Strings {
		f.Replace(syntax.Range(inside.From-1, inside.From), "§X", Likely+Likely/2)
	}
}
