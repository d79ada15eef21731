package python

import (
	"regexp"
	"strings"

	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

var mutants = operator.Rules{
	Skip: regexp.MustCompile(`\.pyi$`),
	Zones: []operator.Zone{
		// These are logging, errors and assertions.
		{Pattern: `\bprint\(.*\bsys\.stderr\b|\bsys\.stderr\.write\b`, Stops: ";"},
		{Pattern: `\b(?:raise|assert)\b`, Stops: ";"},
		{Pattern: `\bclass \w*(?:Error|Exception)\b.*\n(?:(?:[ \t].*|\r)?\n)*?.*(super\(\).__init__\()`},
		// These are imports, decorators and directives.
		{Pattern: `(?m)^[ \t]*(?:import\b|from\b|@|__\w+__\s*[+:]?=|if (?:__name__|(?:\w+\.)?TYPE_CHECKING)\b)`, Stops: ";"},
		// These are types.
		{Pattern: `(?m)^[ \t]*(?:class\b|type \w|\w+: TypeAlias)`, Stops: ":"},
		{Pattern: `(?m)^[ \t]*(?:self\.)?\w+(: *\S)`, Stops: "=,"},
		{Pattern: `\b(?:Literal|Optional|Union|Annotated|Callable|List|Dict|list|dict|tuple)\[|\b(?:TypeVar|NewType|ParamSpec)\(`},
		{Pattern: `\bcast\(\s*(.)`, Stops: ","},
	},
	WholeFile:      operator.SpareBareStrings,
	TightOperators: true,
	Condition:      condition,
	Negation:       "not (§)",
	WrongResult: operator.DynamicResults{
		ByType: map[string]string{"int": "(§) + 1", "float": "(§) + 1", "str": `(§) + "X"`, "bool": "not (§)"},
		Zero:   "(§).__class__()",
		Null:   "None if True else ",
	}.Propose,
	Drop: func(*operator.File, syntax.Span) string { return "pass" },
	StartsStatement: func(f *operator.File, at int) bool {
		return f.Around(at) < 0 && f.At(f.Previous(at)) != '\\'
	},
}

// inlineEnd matches what ends the condition of a conditional expression or a comprehension.
var inlineEnd = regexp.MustCompile(`\s(?:else|for|if)\b`)

// condition returns what an "if" tests, unless that is cut off within brackets or assigns with :=.
func condition(f *operator.File, from int, _ syntax.Span) syntax.Span {
	test := syntax.Range(from, f.End(from, ":"))
	if ends := f.Matches(inlineEnd, 0, test); len(ends) > 0 {
		test.To = ends[0].From
	}
	if strings.Count(f.MaskOf(test), "(") != strings.Count(f.MaskOf(test), ")") || f.At(test.To+1) == '=' {
		return syntax.Span{}
	}
	return test
}
