package java

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/mutate/operator"
	"bob/internal/lang/syntax"
)

var mutants = operator.Rules{
	Zones: []operator.Zone{
		// These are logging, errors and assertions.
		{Pattern: `\bSystem\.err\.\w+\(|\.printStackTrace\(|(?i:\blog(?:ger)?)\.(?:fine\w*|severe|config)\(`},
		{Pattern: `\b(?:throw|assert)\b`, Stops: ";"},
		{Pattern: `\b(?:requireNonNull|checkNotNull|checkArgument|checkState)\(`},
		{Pattern: `\bextends \w*(?:Error|Exception)\b[^}]*?(super\()`},
		// These are declarations that no test observes.
		{Pattern: `(?m)^[ \t]*(?:package|import)\b|\bserialVersionUID\b`, Stops: ";"},
		{Pattern: annotation + `\(`},
		// A changed label may equal another, and a loop that can end leaves its method without a result.
		{Pattern: `\bcase\b`, Stops: ":>"},
		{Pattern: `\bwhile\s*\(\s*true\b`},
	},
	Swap:        swap,
	Condition:   condition,
	WrongResult: wrongResult,
	Drop:        drop,
}

var (
	// bindsPattern matches an instanceof that declares a variable, which is in scope only where the test is true.
	bindsPattern = regexp.MustCompile(`\binstanceof\s+(?:final\s+)?[\w$.]+(?:<.*>)?(?:\[\])*(?:\s+[\w$]|\s*\()`)
	// assigns matches an assignment, on which the compiler's proof that a variable has a value may rest.
	assigns       = regexp.MustCompile(`[\w\]] = `)
	looksTextual  = regexp.MustCompile(`"|\bString\b|\b(?:\w*String|substring|trim|strip|repeat|get\w*(?:Name|Message|Path)|name)\(`)
	declaredText  = regexp.MustCompile(`\b(?:String|CharSequence)(?:\[\]|\.\.\.)?\s+(` + identifier + `)`)
	anyIdentifier = regexp.MustCompile(identifier)
)

// statementAt returns the masked statement, or head of a block, that an offset is in.
func statementAt(f *operator.File, at int) string {
	from := strings.LastIndexAny(f.Mask[:at], ";{}") + 1
	length := strings.IndexAny(f.Mask[at:], ";{}")
	if length < 0 {
		return f.Mask[from:]
	}
	return f.Mask[from : at+length]
}

func swap(f *operator.File, at syntax.Span, with string) string {
	switch f.MaskOf(at) {
	case "+", "+=":
		if mayJoinStrings(f, statementAt(f, at.From)) {
			return ""
		}
	case "&&", "||":
		if bindsPattern.MatchString(statementAt(f, at.From)) {
			return ""
		}
	}
	return with
}

// mayJoinStrings reports whether a statement has a string in it, or a name that the file declares as one.
func mayJoinStrings(f *operator.File, statement string) bool {
	if looksTextual.MatchString(statement) {
		return true
	}
	names := anyIdentifier.FindAllString(statement, -1)
	return slices.ContainsFunc(declaredText.FindAllStringSubmatch(f.Mask, -1), func(m []string) bool { return slices.Contains(names, m[1]) })
}

func condition(f *operator.File, from int, line syntax.Span) syntax.Span {
	test := operator.Parenthesized(f, from, line)
	if bindsPattern.MatchString(f.MaskOf(test)) {
		return syntax.Span{}
	}
	return test
}

// wrongValues give, for a result type, the form that spoils a value and a constant to return in its place.
// A type with no form, and a value of many lines, get the constant.
var wrongValues = []struct {
	types          *regexp.Regexp
	form, constant string
}{
	{regexp.MustCompile(`^(?:int|long|float|double|Integer)$`), "(§) + 1", "0"},
	{regexp.MustCompile(`^Long$`), "(§) + 1L", "0L"},
	{regexp.MustCompile(`^Double$`), "(§) + 1.0", "0.0"},
	{regexp.MustCompile(`^byte$`), "(byte) ((§) + 1)", "(byte) 0"},
	{regexp.MustCompile(`^short$`), "(short) ((§) + 1)", "(short) 0"},
	{regexp.MustCompile(`^char$`), "(char) ((§) + 1)", "'X'"},
	{regexp.MustCompile(`^[bB]oolean$`), "!(§)", "false"},
	{regexp.MustCompile(`^(?:String|CharSequence)$`), `(§) + "X"`, `"X"`},
	{regexp.MustCompile(`^(?:java\.util\.)?(?:List|Collection|Iterable)<.*>$`), "", "java.util.Collections.emptyList()"},
	{regexp.MustCompile(`^(?:java\.util\.)?Set<.*>$`), "", "java.util.Collections.emptySet()"},
	{regexp.MustCompile(`^(?:java\.util\.)?Map<.*>$`), "", "java.util.Collections.emptyMap()"},
	{regexp.MustCompile(`^(?:java\.util\.)?Optional<.*>$`), "", "java.util.Optional.empty()"},
	{regexp.MustCompile(`^Stream<.*>$`), "", "java.util.stream.Stream.empty()"},
}

// trivialValue matches what other operators mutate, and what is empty already.
var trivialValue = regexp.MustCompile(`^(?:null|true|false|this|[\d.]+L?|[\w.]+\.(?:empty\w*|of)\(\))$`)

func wrongResult(f *operator.File, value syntax.Span) {
	method := f.FunctionAt(value.From)
	declared := resultType(f.Code, method)
	code := f.MaskOf(value)
	if declared == "" || declared == "void" || trivialValue.MatchString(code) || inLambda(f, method, value.From) {
		return
	}
	// A test mostly crashes on null, which does not show that it checks anything.
	form, constant, cost := "", "null", operator.Doubtful
	for _, v := range wrongValues {
		if v.types.MatchString(declared) {
			form, constant, cost = v.form, v.constant, operator.Sure
		}
	}
	switch {
	case form != "" && f.IsOneLine(value):
		f.Replace(value, form, cost)
	case !assigns.MatchString(f.MaskOf(syntax.Range(value.From, f.Find(value.From, "{(;")))):
		// The value stays in the code, so that the exceptions which it declares are still thrown.
		f.Insert(value.From, "true ? "+constant+" : ", max(cost, operator.Branching))
	}
}

// inLambda reports whether an offset in a method is in the block of a lambda, whose result type is not written down.
func inLambda(f *operator.File, method syntax.Definition, at int) bool {
	for open := f.Around(at); open > method.Body; open = f.Around(open) {
		before := f.Mask[:f.Previous(open)+1]
		if strings.HasSuffix(before, "->") && !switchRule.MatchString(statementAt(f, len(before)-1)) {
			return true
		}
	}
	return false
}

var (
	switchRule  = regexp.MustCompile(`^\s*(?:case\b[^:]*|default\s*)->\s*$`)
	storedField = regexp.MustCompile(`^this\.(` + identifier + `) = `)
)

// drop disables a statement of a method, unless the compiler insists on it:
// the call of another constructor, or the store that gives a final field its value.
func drop(f *operator.File, statement syntax.Span) string {
	code := f.MaskOf(statement)
	if !strings.HasSuffix(code, ";") || strings.HasPrefix(code, "this(") || f.FunctionAt(statement.From).Name == "" {
		return ""
	}
	if m := storedField.FindStringSubmatch(code); m != nil {
		field := regexp.QuoteMeta(m[1])
		isFinal := regexp.MustCompile(`\bfinal\b[^;(){}=]*\b` + field + `\s*[;,]|\brecord\s[^{;]*\b` + field + `\s*[,)]`)
		if isFinal.MatchString(f.Mask) {
			return ""
		}
	}
	return "if (false) { § }"
}
