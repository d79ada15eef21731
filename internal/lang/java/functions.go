package java

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/syntax"
)

const (
	identifier = `[\pL_$][\pL\pN_$]*`
	annotation = `@[\pL\pN_$.]+`
)

var (
	nameAndParen = regexp.MustCompile(`(` + identifier + `)\s*\(`)
	// beforeBody matches what may come between a method's parameters and its body.
	beforeBody = regexp.MustCompile(`^(?:\s*\[\s*\])*\s*(?:throws\s[^{};()]*)?\{`)
	// statementKeywords are followed by parentheses and a block, as the name of a method is.
	statementKeywords = strings.Fields("if for while switch catch try synchronized")
	// notMethodHead matches what precedes the name of an anonymous class, or of a record.
	notMethodHead = regexp.MustCompile(`\bnew\s|\brecord\s*$|=`)
	modifier      = regexp.MustCompile(annotation +
		`|\b(?:public|protected|private|static|final|abstract|default|synchronized|native|strictfp)\b`)

	typeHead           = regexp.MustCompile(`\b(class|enum|record)\s+(` + identifier + `)`)
	compactConstructor = regexp.MustCompile(`(` + identifier + `)\s*\{`)
	namedLambda        = regexp.MustCompile(`(` + identifier + `)\s*=\s*(?:\([^()]*\)|` + identifier + `)\s*->`)
)

// functions returns the methods and constructors that have a body, also those of
// anonymous classes, and the lambdas that are assigned to a name.
func functions(c *syntax.Code) []syntax.Definition {
	// kinds maps the name of each type in the file to "class", "enum" or "record".
	kinds := map[string]string{}
	for _, m := range typeHead.FindAllStringSubmatch(c.Mask, -1) {
		kinds[m[2]] = m[1]
	}
	return slices.Concat(methods(c, kinds), compactConstructors(c, kinds), lambdas(c))
}

// methods finds each name that parameters and a block follow.
func methods(c *syntax.Code, kinds map[string]string) (all []syntax.Definition) {
	for _, m := range nameAndParen.FindAllStringSubmatchIndex(c.Mask, -1) {
		name := c.Mask[m[2]:m[3]]
		afterParameters := c.Skip(m[1] - 1)
		gap := beforeBody.FindString(c.Mask[afterParameters:])
		if gap == "" || slices.Contains(statementKeywords, name) {
			continue
		}
		from := declarationStart(c, m[0])
		head := plainHead(c, from, m[0])
		// An enum constant with a body has no result type either, but is not named after a type.
		hasResultType := head != "" && !strings.HasSuffix(head, ",")
		if notMethodHead.MatchString(head+" ") || !hasResultType && kinds[name] == "" {
			continue
		}
		body := afterParameters + len(gap) - 1
		all = append(all, syntax.Definition{Name: name, Span: syntax.Range(from, c.Skip(body)), Body: body})
	}
	return all
}

// compactConstructors finds the constructors of records that have no parameter list.
func compactConstructors(c *syntax.Code, kinds map[string]string) (all []syntax.Definition) {
	for _, m := range compactConstructor.FindAllStringSubmatchIndex(c.Mask, -1) {
		name := c.Mask[m[2]:m[3]]
		if kinds[name] != "record" {
			continue
		}
		if from := declarationStart(c, m[0]); plainHead(c, from, m[0]) == "" {
			body := m[1] - 1
			all = append(all, syntax.Definition{Name: name, Span: syntax.Range(from, c.Skip(body)), Body: body})
		}
	}
	return all
}

// lambdas finds the lambdas that are assigned to a field or variable.
func lambdas(c *syntax.Code) (all []syntax.Definition) {
	for _, m := range namedLambda.FindAllStringSubmatchIndex(c.Mask, -1) {
		body := c.Next(m[1])
		end := c.Skip(body)
		if c.At(body) != '{' {
			end = c.Trim(syntax.Range(body, c.Find(body, ";"))).To
		}
		all = append(all, syntax.Definition{Name: c.Mask[m[2]:m[3]], Span: syntax.Range(m[0], end), Body: body})
	}
	return all
}

// declarationStart returns the start of the declaration, statement or argument list that an offset is in.
// A declaration starts with its annotations.
func declarationStart(c *syntax.Code, at int) int {
	i := at - 1
	for i >= 0 && !c.IsAt(i, ";{}([") {
		i = c.Opener(i) - 1
	}
	return min(at, c.Next(i+1))
}

// plainHead returns what precedes a declared name, without annotations and modifiers.
// For a method, that is its type parameters and result type.
func plainHead(c *syntax.Code, from, name int) string {
	var head strings.Builder
	for i := from; i < name; i++ {
		if c.At(i) == '(' {
			head.WriteByte(' ')
			i = c.Skip(i) - 1
		} else {
			head.WriteByte(c.At(i))
		}
	}
	return strings.Join(strings.Fields(modifier.ReplaceAllString(head.String(), " ")), " ")
}

// resultType returns the type that a method declares. It returns "" for a constructor or a lambda.
func resultType(c *syntax.Code, d syntax.Definition) string {
	// The parameters are the last parentheses before the body.
	parameters := d.From + strings.LastIndexByte(c.Mask[d.From:max(d.From, d.Body)], ')')
	if parameters < d.From || c.At(c.Previous(d.Body)) == '>' {
		return ""
	}
	head := plainHead(c, d.From, c.Previous(c.Opener(parameters))+1-len(d.Name))
	// Type parameters, as in "<T> List<T>", are left out.
	depth := 0
	for i := 0; strings.HasPrefix(head, "<") && i < len(head); i++ {
		switch head[i] {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth == 0 {
			return strings.TrimSpace(head[i+1:])
		}
	}
	return head
}
