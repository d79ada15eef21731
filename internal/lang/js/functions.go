package js

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/syntax"
)

const (
	identifier = `([\pL_$#][\pL\pN_$]*)`
	generics   = `(?:<(?:[^<>;]|=>|<(?:[^<>;]|<[^<>;]*>)*>)*>\s*)?`
)

var (
	functionHead = regexp.MustCompile(identifier + `\s*` + generics + `\(`)
	// boundHead has groups for the name of a typed variable, for any other name, and for the keyword "function".
	boundHead = regexp.MustCompile(`(?:\b(?:const|let|var)\s+` + identifier + `\s*:(?:[^=;\n]|=>)+=|` +
		identifier + `(?:\s*[=:]|: *[\w.<>\[\]]+ =))` +
		`\s*(?:async\b\s*)?(?:(function\b[\s*]*[\w$]*\s*)?` + generics + `\(|[\w$]+\s*=>)`)
	testCall = regexp.MustCompile(`\b[xf]?(?:it|test)(?:\.\w+)*\s*[(` + "`]")
	keywords = strings.Fields("if for while switch catch with function return await async super")
	// notDeclared matches what precedes a call, or a function that goes by another name.
	notDeclared  = regexp.MustCompile(`(?:[.?!&|+]|\b(?:extends|case|new|await)\s|[=:]\s*(?:async\s+)?function\b\s*\*?)\s*$`)
	decoratorEnd = regexp.MustCompile(`@[\w$.]+$`)
	typeHead     = regexp.MustCompile(`\b(?:interface|type) \w[^{};\n]*$`)
	unescape     = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, "\\`", "`")
)

// finder finds the functions of one file.
type finder struct{ *syntax.Code }

func functions(code *syntax.Code) []syntax.Definition {
	c := finder{code}
	return slices.Concat(c.declaredFunctions(), c.boundFunctions(), c.namedTests())
}

func define(name string, from, body, to int) syntax.Definition {
	return syntax.Definition{Name: name, Span: syntax.Range(from, to), Body: body}
}

// declaredFunctions finds declarations and methods: a name, parameters and a block.
func (c finder) declaredFunctions() (all []syntax.Definition) {
	for _, m := range functionHead.FindAllStringSubmatchIndex(c.Mask, -1) {
		name := c.Mask[m[2]:m[3]]
		body := c.afterSignature(m[1] - 1)
		if c.At(body) == '{' && !slices.Contains(keywords, name) && !notDeclared.MatchString(c.Mask[max(0, m[0]-40):m[0]]) {
			all = append(all, define(name, c.withDecorators(m[0]), body, c.Skip(body)))
		}
	}
	return all
}

// boundFunctions finds arrows and function expressions that are given a name.
func (c finder) boundFunctions() (all []syntax.Definition) {
	for _, m := range boundHead.FindAllStringSubmatchIndex(c.Mask, -1) {
		name := c.Mask[max(m[2], m[4]):max(m[3], m[5])]
		body := m[1] - len("=>")
		if c.Mask[m[1]-1] == '(' {
			body = c.afterSignature(m[1] - 1)
		}
		if strings.HasPrefix(c.Mask[body:], "=>") {
			body = c.Next(body + len("=>"))
		} else if m[6] < 0 || c.At(body) != '{' {
			continue
		}
		end := c.Skip(body)
		if c.At(body) != '{' {
			end = c.Trim(syntax.Range(body, c.End(body, ",;"))).To
			// "type F = () => T" and "f: () => T;" only describe a function.
			member := m[4] >= 0 && c.At(c.Next(m[5])) == ':'
			if strings.HasSuffix(c.Mask[:m[0]], "type ") || member && (c.At(end) == ';' || c.inType(m[0])) {
				continue
			}
		}
		all = append(all, define(name, c.withDecorators(m[0]), body, end))
	}
	return all
}

// inType reports whether an offset is among parameters, or the members of a type.
func (c finder) inType(i int) bool {
	open := c.Around(i)
	return open >= 0 && (c.Mask[open] == '(' || typeHead.MatchString(c.Mask[max(0, open-200):open]))
}

// afterSignature returns the offset after the parameters that open at i, and any result type.
func (c finder) afterSignature(i int) int {
	i = c.Next(c.Skip(i))
	if c.At(i) != ':' {
		return i
	}
	angles := 0
	for ; i < len(c.Mask); i = c.Skip(i) {
		switch b := c.Mask[i]; {
		case b == '<':
			angles++
		case b == '>' && c.Mask[i-1] != '=':
			angles--
		case c.IsAt(i, ";)]}"), angles == 0 && c.IsAt(i, "=,"), angles == 0 && b == '{' && !c.opensObjectType(i):
			return i
		}
	}
	return i
}

// opensObjectType reports whether a brace in a result type is part of that type, and not the start of the body.
func (c finder) opensObjectType(brace int) bool {
	return c.IsAt(c.Previous(brace), ":|&?") || strings.HasSuffix(c.Mask[:brace], " is ")
}

// withDecorators returns the start of a function, moved back over lines of decorators.
func (c finder) withDecorators(from int) int {
	for {
		end := c.Previous(c.LineStart(from)) + 1
		if c.At(end-1) == ')' {
			end = c.Opener(end - 1)
		}
		name := decoratorEnd.FindString(c.Mask[max(0, end-80):end])
		if name == "" {
			return from
		}
		from = end - len(name)
	}
}

// namedTests finds calls such as it("title", ...), and names them by their title.
func (c finder) namedTests() (all []syntax.Definition) {
	for _, m := range testCall.FindAllStringIndex(c.Mask, -1) {
		open := m[1] - 1
		if c.Mask[open] == '`' { // as in test.each`table`("title", ...)
			open += strings.IndexByte(c.Mask[open+1:], '`') + 2
		} else if c.At(c.Skip(open)) == '(' { // as in test.each(table)("title", ...)
			open = c.Skip(open)
		}
		if c.At(open) != '(' {
			continue
		}
		from := c.Next(open + 1)
		if !c.IsAt(from, "\"'`") {
			continue
		}
		to := from + 1 + strings.IndexByte(c.Mask[from+1:], c.Mask[from])
		// Without a second argument, it is the method test of a regular expression.
		if to > from && c.At(c.Next(to+1)) == ',' {
			all = append(all, define(unescape.Replace(c.Text[from+1:to]), m[0], to+1, c.Skip(open)))
		}
	}
	return all
}
