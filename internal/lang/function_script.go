package lang

import (
	"regexp"
	"slices"
	"strings"
)

const (
	scriptName = `([\pL_$#][\pL\pN_$]*)`
	generics   = `(?:<(?:[^<>;]|=>|<(?:[^<>;]|<[^<>;]*>)*>)*>\s*)?`
)

var (
	scriptHead  = regexp.MustCompile(scriptName + `\s*` + generics + `\(`)
	scriptBound = regexp.MustCompile(`(?:\b(?:const|let|var)\s+` + scriptName + `\s*:(?:[^=;\n]|=>)+=|` + scriptName + `(?:\s*[=:]|: *[\w.<>\[\]]+ =))` +
		`\s*(?:async\b\s*)?(?:(function\b[\s*]*[\w$]*\s*)?` + generics + `\(|[\w$]+\s*=>)`)
	scriptTest     = regexp.MustCompile(`\b[xf]?(?:it|test)(?:\.\w+)*\s*[(` + "`]")
	scriptKeywords = strings.Fields("if for while switch catch with function return await async super")
	// After these comes a call, or a function that goes by another name.
	notDeclared  = regexp.MustCompile(`(?:[.?!&|+]|\b(?:extends|case|new|await)\s|[=:]\s*(?:async\s+)?function\b\s*\*?)\s*$`)
	decoratorEnd = regexp.MustCompile(`@[\w$.]+$`)
	typeHead     = regexp.MustCompile(`\b(?:interface|type) \w[^{};\n]*$`)
	unescape     = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, "\\`", "`")
)

// scriptFunctions finds declarations and methods: a name, parameters and a block.
func (c *Code) scriptFunctions() (all []Definition) {
	for _, m := range scriptHead.FindAllStringSubmatchIndex(c.Mask, -1) {
		name := c.Mask[m[2]:m[3]]
		body := c.afterSignature(m[1] - 1)
		if c.At(body) == '{' && !slices.Contains(scriptKeywords, name) && !notDeclared.MatchString(c.Mask[max(0, m[0]-40):m[0]]) {
			all = append(all, Definition{name, Span{c.withDecorators(m[0]), c.Skip(body)}, body})
		}
	}
	return all
}

// boundFunctions finds arrows and function expressions that are given a name.
func (c *Code) boundFunctions() (all []Definition) {
	for _, m := range scriptBound.FindAllStringSubmatchIndex(c.Mask, -1) {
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
			end = c.Trim(Span{body, c.End(body, ",;")}).To
			// "type F = () => T" and "f: () => T;" only describe a function.
			member := m[4] >= 0 && c.At(c.Next(m[5])) == ':'
			if strings.HasSuffix(c.Mask[:m[0]], "type ") || member && (c.At(end) == ';' || c.inType(m[0])) {
				continue
			}
		}
		all = append(all, Definition{name, Span{c.withDecorators(m[0]), end}, body})
	}
	return all
}

// inType reports whether an offset is among parameters, or the members of a type.
func (c *Code) inType(i int) bool {
	open := c.Around(i)
	return open >= 0 && (c.Mask[open] == '(' || typeHead.MatchString(c.Mask[max(0, open-200):open]))
}

// afterSignature skips the parameters that open at i, and any result type.
func (c *Code) afterSignature(i int) int {
	i = c.Next(c.Skip(i))
	if c.At(i) != ':' {
		return i
	}
	for angles := 0; i < len(c.Mask); i = c.Skip(i) {
		switch b := c.Mask[i]; {
		case b == '<':
			angles++
		case b == '>' && c.Mask[i-1] != '=':
			angles--
		case strings.IndexByte(";)]}", b) >= 0, angles == 0 && (b == '=' || b == ','),
			angles == 0 && b == '{' && strings.IndexByte(":|&?", c.At(c.Previous(i))) < 0 && !strings.HasSuffix(c.Mask[:i], " is "): // else an object type
			return i
		}
	}
	return i
}

// withDecorators moves the start of a function back over lines of decorators.
func (c *Code) withDecorators(from int) int {
	for {
		end := c.Previous(c.lines[c.LineAt(from)-1]) + 1
		if c.At(end-1) == ')' {
			end = min(end, c.partners[end-1])
		}
		name := decoratorEnd.FindString(c.Mask[max(0, end-80):end])
		if name == "" {
			return from
		}
		from = end - len(name)
	}
}

func (c *Code) scriptTests() (all []Definition) {
	for _, m := range scriptTest.FindAllStringIndex(c.Mask, -1) {
		open := m[1] - 1
		if c.Mask[open] == '`' { // test.each`table`("title", ...)
			open += strings.IndexByte(c.Mask[open+1:], '`') + 2
		} else if c.At(c.Skip(open)) == '(' { // test.each(table)("title", ...)
			open = c.Skip(open)
		}
		if c.At(open) != '(' {
			continue
		}
		from := c.Next(open + 1)
		if strings.IndexByte("\"'`", c.At(from)) < 0 {
			continue
		}
		to := from + 1 + strings.IndexByte(c.Mask[from+1:], c.Mask[from])
		// Without a second argument, it is a regular expression's test.
		if to > from && c.At(c.Next(to+1)) == ',' {
			all = append(all, Definition{unescape.Replace(c.Text[from+1 : to]), Span{m[0], c.Skip(open)}, to + 1})
		}
	}
	return all
}
