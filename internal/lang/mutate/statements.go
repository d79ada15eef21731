package mutate

import (
	"slices"
	"strings"

	"bob/internal/lang"
)

var (
	returnKeyword = re(`(?:^|[\s;{)])return\b *(\S)`)
	looksBoolean  = re(`^(?:!|not )|[=!]==?| (?:[<>]=?|is|in|instanceof) `)
	branches      = re(`\?|\b(?:if|lambda|and|or|for)\b|=>|\|\||&&`)
	nothing       = re(`^(?:None|null|undefined|(?i:true|false)|[\d.]+|["'] *["']|\[\]|\{\}|NotImplemented)$`)
	resultType    = re(`\)\s*(?:->|:)\s*([^\s(].*?|\(.*\))\s*(?:=>\s*|\bwhere\b(?s:.*))?$`)
	closure       = re(`=>\s*\{|\bfunction\b|\|\s*(?:->.*)?\{|\basync\s+(?:move\s+)?\{`)
)

// wrongValues spoil an expression of a declared type, in Python and TypeScript.
var wrongValues = map[string]string{
	"int": "(§) + 1", "float": "(§) + 1", "number": "(§) + 1", "str": `(§) + "X"`, "string": `(§) + "X"`, "bool": "not (§)", "boolean": "!(§)",
}

func (f *file) returns(line lang.Span) {
	stops := ";"
	if f.Language == lang.Rust {
		stops = ";," // it may be the arm of a match
	}
	for _, m := range f.matches(returnKeyword, 1, line) {
		f.wrongResult(f.Trim(span(m.From, f.End(m.From, stops))))
	}
}

// shortBodies finds the results and effects that have no line or keyword of their own.
func (f *file) shortBodies() {
	for _, d := range f.functions {
		switch body := span(d.Body, d.To); {
		case f.At(d.Body) != '{' && strings.HasSuffix(f.Mask[:f.Previous(d.Body)+1], "=>"):
			f.wrongResult(body)
		case !f.oneLine(body):
		case f.At(d.Body) == '{':
			f.effects(f.Trim(span(d.Body+1, d.To-1)))
		case f.At(d.Body) == ':':
			f.effects(f.Trim(span(d.Body+1, d.To)))
		}
	}
}

// declaredResult is the type that a return at an offset must give, if that is known.
func (f *file) declaredResult(at int) string {
	d := f.functionAt(at)
	m := resultType.FindStringSubmatch(f.mask(span(d.From, d.Body)))
	if m == nil || closure.MatchString(f.mask(span(d.Body, at))) && f.Around(at) != d.Body {
		return ""
	}
	return m[1]
}

// wrongResult makes a function give something other than value.
func (f *file) wrongResult(value lang.Span) {
	if value.From == value.To || !f.changed[f.LineAt(value.From)] || f.spared[value.From] {
		return
	}
	declared := f.declaredResult(value.From)
	code := f.mask(value)
	if f.Language == lang.Rust {
		f.rustResult(value, declared)
		return
	}
	// Without a type, the value's own class gives its zero: 0, "", [] or false.
	zero := "(§).__class__()"
	none := "None if True else "
	negated := "not (§)"
	if f.Language == lang.Script {
		zero = "(§)?.constructor()"
		none = "true ? undefined : "
		negated = "!(§)"
	}
	if f.typed {
		none = "true ? undefined as never : "
	}
	switch {
	case nothing.MatchString(code):
	case !f.oneLine(value):
		f.propose(span(value.From, value.From), none, doubtful)
	case wrongValues[declared] != "":
		f.propose(value, wrongValues[declared], sure)
	case looksBoolean.MatchString(code) && !branches.MatchString(code):
		f.propose(value, negated, sure)
	default:
		f.propose(value, zero, sure)
		f.propose(span(value.From, value.From), none, doubtful+likely)
	}
}

var (
	target    = `[\w$#]+(?:(?:\??\.|::)[\w$#]+|\[.*\]|\(.*\))`
	call      = re(`^(?:await )?` + target + `*!?\(.*\)(?:\.await)?\??;?$`)
	store     = re(`^(?:\*?` + target + `+ =|\*?` + target + `* [-+*/|&^%]=|del|delete) .*[^,]$`)
	notEffect = re(`^(?:if|elif|for|while|switch|return|yield|not|super|print|await\()\b`)
)

// effects drops a call whose result is unused, or a store that declares nothing.
func (f *file) effects(line lang.Span) {
	code := f.mask(line)
	if !call.MatchString(code) && !store.MatchString(code) || notEffect.MatchString(code) || !f.startsStatement(line.From) {
		return
	}
	end := f.Trim(span(line.From, f.End(line.From, ";"))).To
	switch closed := f.At(end) == ';'; {
	case end != line.To && (!closed || end+1 != line.To):
	case f.Language == lang.Python:
		f.drop(line, "pass")
	case f.Language == lang.Rust && closed: // else it is the block's value
		f.drop(line, "if false { § }")
	case f.Language == lang.Script:
		f.drop(line, "if (0) { § }")
	}
}

// drop proposes to do without a statement. In a loop, that may be what ends it.
func (f *file) drop(statement lang.Span, form string) {
	c := likely
	if slices.ContainsFunc(f.heads(statement.From), isOpenLoop) {
		c = risky
	}
	f.propose(statement, form, c)
}

var danglingBranch = re(`^\s*(?:\} *)?(?:if|else)\b[^{;]*$`)

func (f *file) startsStatement(at int) bool {
	previous := f.Previous(at)
	around := f.At(f.Around(at))
	switch {
	case f.Language == lang.Python:
		return around == 0 && f.At(previous) != '\\'
	case around == '(' || around == '[':
		return false
	case f.Language == lang.Script && previous >= 0 && !danglingBranch.MatchString(f.mask(f.Line(f.LineAt(previous)))):
		return strings.IndexByte("=>&|?:.,+-*", f.At(previous)) < 0
	}
	return previous < 0 || strings.IndexByte(";{}", f.At(previous)) >= 0
}
