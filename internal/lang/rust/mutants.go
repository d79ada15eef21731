package rust

import (
	"regexp"
	"strings"

	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

var mutants = operator.Rules{
	Zones: []operator.Zone{
		// These are logging, errors and assertions.
		{Pattern: `\b(?:\w+::)?(?:debug|info|warn|error|trace|log|dbg|eprintln|eprint|\w*span)!\(`},
		{Pattern: `(?:\bErr|\.(?:expect|context|with_context|map_err|ok_or|ok_or_else))\(`},
		{Pattern: `\b(?:panic|bail|anyhow|ensure|unreachable|unimplemented|todo|\w*assert\w*)!\(`},
		{Pattern: `\bDisplay for \w*Error\w*[^{]*\{`},
		// These are attributes, macros and imports.
		{Pattern: `#!?\[|\b(?:cfg|env|include\w*)!\(|\bmacro_rules!\s*\w+\s*[({]`},
		{Pattern: `\b(?:use|extern)\b`, Stops: ";{"},
		// These are types.
		{Pattern: `\b(?:(?:fn|trait|type|dyn)\s|impl[\s<]|where\b)`, Stops: "{;="},
		{Pattern: `\b(?:struct|union)\s+\w[^{(;]*[{(]`},
		{Pattern: `\b(?:let|const|static)\s+(?:mut\s+)?\w+(\s*:[^:])`, Stops: "=;"},
		{Pattern: `::<|\w<[^ ]`, Stops: ">"},
	},
	WholeFile: func(f *operator.File) {
		for _, item := range testItems(f.Code) {
			f.Spare(item)
		}
		alterTails(f)
	},
	Swap:        swap,
	Condition:   condition,
	WrongResult: wrongResult,
	// A return may be the arm of a match.
	ValueStops: ",",
	Drop: func(f *operator.File, statement syntax.Span) string {
		// Without a semicolon, the expression is the value of its block.
		if f.At(statement.To-1) != ';' {
			return ""
		}
		return "if false { § }"
	},
	// What precedes => is a pattern.
	ExtraCost: func(f *operator.File, edit, line syntax.Span) operator.Cost {
		if strings.Contains(f.MaskOf(syntax.Range(edit.To, line.To)), "=>") {
			return operator.Doubtful
		}
		return 0
	},
}

func swap(f *operator.File, at syntax.Span, with string) string {
	switch op := f.MaskOf(at); {
	case (op == "&&" || op == "||") && strings.Contains(f.MaskOf(f.WholeLine(at.From)), "if let"):
		return ""
	case op == "+":
		// A difference of unsigned numbers would overflow.
		return "*"
	}
	return with
}

// condition returns what an "if" tests, unless it binds a pattern or guards the arm of a match.
func condition(f *operator.File, from int, line syntax.Span) syntax.Span {
	test := syntax.Range(from, f.Find(from, "{;,"))
	binds := strings.Contains(f.MaskOf(syntax.Range(from, line.To)), "let ")
	if binds || f.At(test.To) != '{' || strings.Contains(f.MaskOf(test), "=>") {
		return syntax.Span{}
	}
	return test
}

// wrongValues give, for a type, a wrong value that is made from the right one, v.
var wrongValues = []struct {
	types *regexp.Regexp
	wrong string
}{
	// Unlike v + 1, this cannot overflow.
	{regexp.MustCompile(`^[iu](?:\d+|size)$`), "v ^ 1"},
	{regexp.MustCompile(`^f(?:32|64)$`), "v + 1.0"},
	{regexp.MustCompile(`^bool$`), "!v"},
	{regexp.MustCompile(`^char$`), "if v == 'X' { 'Y' } else { 'X' }"},
	{regexp.MustCompile(`^String$`), `v + "X"`},
	{regexp.MustCompile(`^&(?:'\w+ )?(?:str|\[.*[^\d]\])$`), "&v[..0]"},
	{regexp.MustCompile(`^Vec<`), "v.into_iter().skip(1).collect()"},
	{regexp.MustCompile(`^Option<`), "v.filter(|_| false)"},
	{regexp.MustCompile(`^(?:\w+::)*Ordering$`), "v.reverse()"},
	{regexp.MustCompile(`^(?:\w+::)*(?:(?:Hash|BTree)(?:Map|Set)<|VecDeque<|PathBuf$|Duration$|Cow<)`), "{ let _ = v; Default::default() }"},
}

var (
	resultOf       = regexp.MustCompile(`^(?:\w+::)*Result<([^,<>]+|[^,<>]+<[^<>]*>)(?:,.*)?>$`)
	errorOrTrivial = regexp.MustCompile(`^(?:Err\(|None$|true$|false$|return\b|\w+!\(\)$)`)
)

// wrongValue returns the entry of wrongValues for a type, or "".
func wrongValue(declared string) string {
	for _, v := range wrongValues {
		if v.types.MatchString(declared) {
			return v.wrong
		}
	}
	return ""
}

func wrongResult(f *operator.File, value syntax.Span) {
	declared := f.TrailingResultType(value.From)
	if declared == "" || strings.Contains(declared, "impl ") || errorOrTrivial.MatchString(f.MaskOf(value)) {
		return
	}
	wrong := wrongValue(declared)
	returnEarly := "if true { return Default::default(); } "
	if m := resultOf.FindStringSubmatch(declared); m != nil && wrongValue(m[1]) != "" {
		wrong = "v.map(|v| " + wrongValue(m[1]) + ")"
		returnEarly = "if true { return Ok(Default::default()); } "
	}
	switch {
	case wrong != "" && f.IsOneLine(value):
		// Naming the type keeps collect(), sum() and into() inferable.
		f.Replace(value, "{ let v: "+declared+" = §; "+wrong+" }", operator.Sure)
	case !f.StartsStatement(value.From):
	case wrong != "" && !strings.Contains(declared, "Ordering"):
		f.Insert(value.From, returnEarly, operator.Likely)
	case !strings.Contains(declared, "Result") && declared[0] != '&':
		// The type may have no default.
		f.Insert(value.From, returnEarly, 2*operator.LastResort)
	}
}

var continuesBlock = regexp.MustCompile(`^(?:else\b|[.?;=])`)

// alterTails proposes wrong values for the expression that each function ends in.
func alterTails(f *operator.File) {
	for _, d := range f.Functions {
		from := d.Body + 1
		end := f.Previous(d.To-1) + 1
		for i := from; i < end; {
			stop := f.Find(i, ";{")
			i = f.Skip(stop)
			if i < end && (f.At(stop) == ';' || !continuesBlock.MatchString(f.Mask[f.Next(i):])) {
				from = i
			}
		}
		if from < end && f.At(end-1) != ';' {
			f.AlterResult(f.Trim(syntax.Range(from, end)))
		}
	}
}
