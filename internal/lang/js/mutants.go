package js

import (
	"regexp"

	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

var mutants = operator.Rules{
	Skip: regexp.MustCompile(`\.(?:d\.[cm]?ts|min\.js)$`),
	Zones: []operator.Zone{
		// These are errors and assertions.
		{Pattern: `\bthrow\b|\bassert[.(]\w*|\b(?:error|message)\s*:`, Stops: ";,"},
		{Pattern: `\bextends \w*Error\b[^}]*?(super\()`},
		// These are imports and decorators.
		{Pattern: `(?m)^[ \t]*(?:import\b|export\s+(?:type\b|\*|\{)|@\w)`, Stops: ";"},
		{Pattern: `\b(?:require|import)\(`},
		// These are types: declarations, those of variables and fields, casts, and type arguments.
		{Pattern: `\b(?:interface|declare)\s+\w[^{;\n]*\{`},
		{Pattern: `\btype\s+\w+\s*[=<]`, Stops: ";"},
		{Pattern: `\b(?:const|let|var|readonly|private|public|protected)\s+[\w$#]+[?!]?(\s*:)`, Stops: "=;"},
		{Pattern: `(?m)^\s*[\w$#]+\??(:.*(?:;|=\s))`, Stops: "=;"},
		{Pattern: `\b(?:as|satisfies)\s`, Stops: ",;"},
		{Pattern: `\w(<(?:[^<>;()\n]|<[^<>;\n]*>)*>)[(\[]`, Stops: "("},
	},
	WholeFile:       operator.SpareBareStrings,
	Condition:       operator.Parenthesized,
	WrongResult:     wrongResult,
	Drop:            func(*operator.File, syntax.Span) string { return "if (0) { § }" },
	StartsStatement: startsStatement,
}

var wrongByType = map[string]string{"number": "(§) + 1", "string": `(§) + "X"`, "boolean": "!(§)"}

func wrongResult(f *operator.File, value syntax.Span) {
	results := operator.DynamicResults{ByType: wrongByType, Zero: "(§)?.constructor()", Null: "true ? undefined : "}
	if isTypeScript(f.Path) {
		results.Null = "true ? undefined as never : "
	}
	results.Propose(f, value)
}

// bracelessBranch matches an if or else whose body is the next line.
var bracelessBranch = regexp.MustCompile(`^\s*(?:\} *)?(?:if|else)\b[^{;]*$`)

// startsStatement allows for semicolons being left out: a statement starts wherever no operator is left open.
func startsStatement(f *operator.File, at int) bool {
	previous := f.Previous(at)
	if previous < 0 || bracelessBranch.MatchString(f.MaskOf(f.Line(f.LineAt(previous)))) {
		return f.FollowsDelimiter(at)
	}
	return !f.IsAt(f.Around(at), "([") && !f.IsAt(previous, "=>&|?:.,+-*")
}
