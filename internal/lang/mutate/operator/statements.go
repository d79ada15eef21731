package operator

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/syntax"
)

var returnKeyword = regexp.MustCompile(`(?:^|[\s;{)])return\b *(\S)`)

// alterReturns proposes wrong values for the return statements of a line.
func (f *File) alterReturns(line syntax.Span) {
	for _, m := range f.Matches(returnKeyword, 1, line) {
		f.AlterResult(f.Trim(syntax.Range(m.From, f.End(m.From, ";"+f.rules.ValueStops))))
	}
}

// mutateShortBodies finds the results and effects that have no line or keyword of their own.
func (f *File) mutateShortBodies() {
	for _, d := range f.Functions {
		switch body := syntax.Range(d.Body, d.To); {
		case f.At(d.Body) != '{' && strings.HasSuffix(f.Mask[:f.Previous(d.Body)+1], "=>"):
			f.AlterResult(body)
		case !f.IsOneLine(body):
		case f.At(d.Body) == '{':
			f.dropEffect(f.Trim(syntax.Range(d.Body+1, d.To-1)))
		case f.At(d.Body) == ':':
			f.dropEffect(f.Trim(syntax.Range(d.Body+1, d.To)))
		}
	}
}

// AlterResult asks the language's rules for wrong values in place of one that a function returns.
func (f *File) AlterResult(value syntax.Span) {
	if f.rules.WrongResult != nil && value.From < value.To && f.IsChanged(value.From) && !f.spared[value.From] {
		f.rules.WrongResult(f, value)
	}
}

var (
	resultType = regexp.MustCompile(`\)\s*(?:->|:)\s*([^\s(].*?|\(.*\))\s*(?:=>\s*|\bwhere\b(?s:.*))?$`)
	closure    = regexp.MustCompile(`=>\s*\{|\bfunction\b|\|\s*(?:->.*)?\{|\basync\s+(?:move\s+)?\{`)
)

// TrailingResultType returns the result type that follows the parameters of the function around an offset.
// It returns "" if there is none, or if the offset may be in a closure.
func (f *File) TrailingResultType(at int) string {
	d := f.FunctionAt(at)
	m := resultType.FindStringSubmatch(f.MaskOf(syntax.Range(d.From, d.Body)))
	if m == nil || closure.MatchString(f.MaskOf(syntax.Range(d.Body, at))) && f.Around(at) != d.Body {
		return ""
	}
	return m[1]
}

// DynamicResults makes wrong results in a language where a function's result type may be undeclared.
type DynamicResults struct {
	// ByType has the form of a wrong value, for some declared types.
	ByType map[string]string
	// Zero is the form that gives the empty value of whatever class the value has: 0, "", [] or false.
	Zero string
	// Null is put before a value, to return the language's null in its place.
	Null string
}

var (
	looksBoolean = regexp.MustCompile(`^(?:!|not )|[=!]==?| (?:[<>]=?|is|in|instanceof) `)
	hasBranches  = regexp.MustCompile(`\?|\b(?:if|lambda|and|or|for)\b|=>|\|\||&&`)
	trivialValue = regexp.MustCompile(`^(?:None|null|undefined|(?i:true|false)|[\d.]+|["'] *["']|\[\]|\{\}|NotImplemented)$`)
)

// Propose is a [Rules.WrongResult].
func (r DynamicResults) Propose(f *File, value syntax.Span) {
	code := f.MaskOf(value)
	switch typed := r.ByType[f.TrailingResultType(value.From)]; {
	case trivialValue.MatchString(code):
	case !f.IsOneLine(value):
		f.Insert(value.From, r.Null, Doubtful)
	case typed != "":
		f.Replace(value, typed, Sure)
	case looksBoolean.MatchString(code) && !hasBranches.MatchString(code):
		f.Replace(value, f.negation(), Sure)
	default:
		f.Replace(value, r.Zero, Sure)
		f.Insert(value.From, r.Null, Doubtful+Likely)
	}
}

// operand is a name and one member, index or call. A * or + after it repeats the latter.
const operand = `[\w$#]+(?:(?:\??\.|::)[\w$#]+|\[.*\]|\(.*\))`

var (
	call      = regexp.MustCompile(`^(?:await )?` + operand + `*!?\(.*\)(?:\.await)?\??;?$`)
	store     = regexp.MustCompile(`^(?:\*?` + operand + `+ =|\*?` + operand + `* [-+*/|&^%]=|del|delete) .*[^,]$`)
	notEffect = regexp.MustCompile(`^(?:if|elif|for|while|switch|return|yield|not|super|print|await\()\b`)
)

// dropEffect proposes to drop a line that is one call whose result is unused, or one store that declares nothing.
func (f *File) dropEffect(line syntax.Span) {
	code := f.MaskOf(line)
	if f.rules.Drop == nil || !call.MatchString(code) && !store.MatchString(code) {
		return
	}
	if notEffect.MatchString(code) || !f.StartsStatement(line.From) {
		return
	}
	end := f.Trim(syntax.Range(line.From, f.End(line.From, ";"))).To
	fillsLine := end == line.To || f.At(end) == ';' && end+1 == line.To
	if !fillsLine {
		return
	}
	if form := f.rules.Drop(f, line); form != "" {
		f.Drop(line, form)
	}
}

// Drop proposes to disable a statement by a form. That is risky in a loop, which the statement may be what ends.
func (f *File) Drop(statement syntax.Span, form string) {
	cost := Likely
	if slices.ContainsFunc(f.enclosingHeads(statement.From), isOpenLoop) {
		cost = Risky
	}
	f.Replace(statement, form, cost)
}

// StartsStatement reports whether a statement starts at an offset.
func (f *File) StartsStatement(at int) bool {
	if f.rules.StartsStatement != nil {
		return f.rules.StartsStatement(f, at)
	}
	return f.FollowsDelimiter(at)
}

// FollowsDelimiter reports whether an offset is in a block, and after a semicolon or a brace.
func (f *File) FollowsDelimiter(at int) bool {
	previous := f.Previous(at)
	return !f.IsAt(f.Around(at), "([") && (previous < 0 || f.IsAt(previous, ";{}"))
}
