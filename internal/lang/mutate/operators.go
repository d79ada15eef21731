package mutate

import (
	"strconv"
	"strings"

	"bob/internal/lang"
)

type swap struct {
	with string
	cost cost
}

var swaps = map[string][]swap{
	"==": {{"!=", turns}}, "!=": {{"==", turns}}, "===": {{"!==", turns}}, "!==": {{"===", turns}},
	"<": {{">=", turns}, {"<=", last}}, ">": {{"<=", turns}, {">=", last}},
	"<=": {{">", turns}, {"<", last}}, ">=": {{"<", turns}, {">", last}},
	"&&": {{"||", 2 * likely}}, "||": {{"&&", 2 * likely}}, "and": {{"or", 2 * likely}}, "or": {{"and", 2 * likely}},
	"+": {{"-", likely}}, "-": {{"+", likely}}, "*": {{"+", likely}}, "/": {{"*", likely}}, "//": {{"*", likely}}, "%": {{"/", likely}},
	"+=": {{"-=", likely}}, "-=": {{"+=", likely}}, "*=": {{"+=", likely}}, "/=": {{"*=", likely}},
	"++": {{"--", likely}}, "--": {{"++", likely}},
}

var (
	operator   = re(`[-+*/%<>=!&|^]+|\b(?:and|or)\b`)
	operandEnd = re(`[\pL\pN_$)\]"'?` + "`]$")
	keywordEnd = re(`\b(?:return|move|in|case|else|yield|for|mut|if|print|lambda|import|function)$|\d[eE]$`)
	numeric    = re(`\b(?:\d|len\(|length\b)`)
	textual    = re("[\"'`]|(?i)str|path|name|text")
)

func (f *file) operators(line lang.Span) {
	for _, m := range f.matches(operator, 0, line) {
		op := f.mask(m)
		left := f.mask(f.Trim(span(line.From, m.From)))
		before := f.At(m.From-1) == ' '
		after := f.At(m.To) <= ' '
		// Elsewhere a tight < is a generic's, and a tight - may be JSX's.
		tight := !before && !after && (f.Language == lang.Go || f.Language == lang.Python)
		binary := before && after || tight || op == "++" || op == "--"
		if !binary || !operandEnd.MatchString(left) || keywordEnd.MatchString(left) {
			continue
		}
		if f.Language == lang.Rust && (op == "&&" || op == "||") && strings.Contains(f.mask(line), "if let") {
			continue
		}
		for _, s := range swaps[op] {
			if strings.ContainsAny(op, "+-*/%") && op != "++" && op != "--" {
				near := f.mask(span(max(line.From, m.From-12), min(line.To, m.To+12)))
				if strings.ContainsAny(f.mask(line), "\"'`") && strings.ContainsAny(op, "+/%") && !numeric.MatchString(near) {
					continue // it joins or formats text
				}
				if !numeric.MatchString(near) && (op[0] == '+' || textual.MatchString(near)) {
					s.cost += doubtful
				}
				if f.Language == lang.Rust && op == "+" {
					s.with = "*" // an unsigned difference overflows
				}
			}
			f.slip = slipOf(op)
			f.propose(m, s.with, s.cost)
		}
	}
}

var (
	ifKeyword    = re(`\b(?:if|elif)\b`)
	pythonInline = re(`\s(?:else|for|if)\b`)
	// A comparison is negated by swapping its operator.
	comparison = re(`^[^&|]*(?:[=!]==?| [<>]=? )[^&|]*$`)
	compound   = re(`\b(?:and|or)\b|=>`)
)

// conditions negates what an if tests. Go's are found in its syntax tree.
func (f *file) conditions(line lang.Span) {
	for _, m := range f.matches(ifKeyword, 0, line) {
		from := f.Next(m.To)
		switch {
		case from >= line.To:
		case f.Language == lang.Script && f.At(from) == '(':
			f.negate(span(from+1, f.Skip(from)-1))
		case f.Language == lang.Rust && !strings.Contains(f.mask(span(from, line.To)), "let "):
			if test := span(from, f.Find(from, "{;,")); f.At(test.To) == '{' && !strings.Contains(f.mask(test), "=>") {
				f.negate(test)
			}
		case f.Language == lang.Python:
			test := span(from, f.End(from, ":"))
			if ends := f.matches(pythonInline, 0, test); len(ends) > 0 {
				test.To = ends[0].From
			}
			if strings.Count(f.mask(test), "(") == strings.Count(f.mask(test), ")") && f.At(test.To+1) != '=' {
				f.negate(test)
			}
		}
	}
}

func (f *file) negate(test lang.Span) {
	test = f.Trim(test)
	if test.From == test.To || comparison.MatchString(f.mask(test)) && !compound.MatchString(f.mask(test)) {
		return
	}
	if f.Language == lang.Python {
		f.propose(test, "not (§)", turns)
	} else {
		f.propose(test, "!(§)", turns)
	}
}

var (
	flips    = map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}
	constant = re(`(?:^|[^\w$.]|\.\.)(true|false|True|False|\d[\w.]*)`)
	number   = re(`^(0|[1-9]\d{0,14})(?:\.\d+|\.\..*|_?[iuf]\d+|usize|n)?$`)
)

func (f *file) constants(line lang.Span) {
	for _, m := range f.matches(constant, 1, line) {
		if flipped, ok := flips[f.mask(m)]; ok {
			f.propose(m, flipped, likely)
		} else if digits := number.FindStringSubmatch(f.mask(m)); digits != nil {
			n, _ := strconv.Atoi(digits[1])
			other := n - 1 // since 255+1 does not fit a byte
			if n < 2 {
				other = n + 1
			}
			f.propose(span(m.From, m.From+len(digits[1])), strconv.Itoa(other), likely+likely/2)
		}
	}
}

func (f *file) texts() {
	for _, inside := range f.Strings {
		f.propose(span(inside.From-1, inside.From), "§X", likely+likely/2)
	}
}
