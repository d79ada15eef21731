package syntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Declaration is a method, or something that a file declares at its top level. The code map lists them.
type Declaration struct {
	Name, Signature string
	Kind            Kind
	Private         bool
	// Test is set if the name is that of a test.
	Test bool
}

// Kind is what a declaration declares. The kinds that say most about a file come first.
type Kind int

// The kinds of declaration.
const (
	TypeOrFunc Kind = iota
	Method
	Value
)

// LinePatterns finds declarations by how a line starts, and takes indentation for nesting.
// The patterns are regular expressions, and may be empty. Those for declarations have a group for the name.
type LinePatterns struct {
	// Type declares a type, whose block may contain methods.
	Type string
	// Extension opens a block that contains methods but declares nothing.
	Extension string

	Function, Value, Method string

	// Skip matches a line that neither declares anything nor ends a block.
	Skip string
	// Boilerplate matches the first words of a signature, if they are not worth showing.
	Boilerplate string
	// TestName matches the name of a test.
	TestName string

	IsPrivate func(line, name string, kind Kind) bool
}

const (
	// maxOutlineLineBytes is exceeded only by minified code.
	maxOutlineLineBytes = 560
	maxSignatureLines   = 12
)

// Outline returns a function that lists a file's declarations. It compiles the patterns at its first call.
func (p LinePatterns) Outline() func(*Code) []Declaration {
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			pattern = `\z.` // matches nothing
		}
		return regexp.MustCompile(pattern)
	}
	compiled := sync.OnceValue(func() outliner {
		return outliner{
			types: compile(p.Type), extensions: compile(p.Extension), functions: compile(p.Function),
			values: compile(p.Value), methods: compile(p.Method), skip: compile(p.Skip),
			boilerplate: compile(p.Boilerplate), testName: compile(p.TestName), isPrivate: p.IsPrivate,
		}
	})
	return func(c *Code) []Declaration { return compiled().declarations(c) }
}

type outliner struct {
	types, extensions, functions, values, methods *regexp.Regexp
	skip, boilerplate, testName                   *regexp.Regexp
	isPrivate                                     func(line, name string, kind Kind) bool
}

func (o outliner) declarations(c *Code) []Declaration {
	var found []Declaration
	// owner is the type whose block the line is in, and margin is the indentation of that block's members.
	var owner Declaration
	var margin int
	lines := strings.Split(c.withoutProse(), "\n")
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		if line == "" || len(line) > maxOutlineLineBytes || line[0] == '{' || line[0] == ')' || o.skip.MatchString(line) {
			continue
		}
		declare := func(name string, kind Kind) Declaration {
			return Declaration{
				Name: name, Kind: kind, Signature: o.boilerplate.ReplaceAllString(signature(lines[i:], kind), ""),
				Private: o.isPrivate != nil && o.isPrivate(line, name, kind), Test: o.testName.MatchString(name),
			}
		}
		if indent := len(raw) - len(strings.TrimLeft(raw, " \t")); indent > 0 {
			if margin == 0 || indent < margin {
				margin = indent
			}
			if owner.Name == "" || indent > margin {
				continue
			}
			if name := nameIn(line, o.methods); name != "" {
				d := declare(name, Method)
				d.Name = owner.Name + "." + name
				d.Private = d.Private || owner.Private
				d.Test = owner.Test
				d.Signature = strings.Replace(d.Signature, name, d.Name, 1)
				found = append(found, d)
			}
			continue
		}
		owner = Declaration{Name: nameIn(line, o.extensions)}
		margin = 0
		if name := nameIn(line, o.types); name != "" {
			owner = declare(name, TypeOrFunc)
			found = append(found, owner)
		} else if name := nameIn(line, o.functions); name != "" {
			found = append(found, declare(name, TypeOrFunc))
		} else if name := nameIn(line, o.values); name != "" {
			found = append(found, declare(name, Value))
		}
	}
	return found
}

// withoutProse returns the text with its comments, and the literals that span lines, blanked.
func (c *Code) withoutProse() string {
	l := lexer{mask: []byte(c.Text)}
	multiLine := slices.DeleteFunc(slices.Clone(c.literals), func(s Span) bool { return !strings.Contains(c.TextOf(s), "\n") })
	for _, s := range slices.Concat(c.Comments, multiLine) {
		l.blank(s.From, s.To)
	}
	return string(l.mask)
}

// nameIn returns the name that a pattern finds in a line, or "". Only one of the pattern's groups may match.
func nameIn(line string, pattern *regexp.Regexp) string {
	groups := pattern.FindStringSubmatch(line)
	if groups == nil {
		return ""
	}
	return strings.Join(groups[1:], "")
}

// signature returns the declaration that starts lines, up to its body or value.
func signature(lines []string, kind Kind) string {
	var text string
	for _, line := range lines[:min(len(lines), maxSignatureLines)] {
		text += " " + strings.TrimSpace(line[:min(len(line), maxOutlineLineBytes)])
		if strings.Count(text, "(") <= strings.Count(text, ")") {
			break
		}
	}
	depth := 0
	for i, r := range text {
		startsBody := r == '{' || r == '=' && (kind == Value || strings.HasPrefix(text[i:], "=>"))
		if r == '(' {
			depth++
		} else if r == ')' {
			depth--
		} else if depth == 0 && startsBody {
			text = text[:i]
			break
		}
	}
	return strings.Trim(text, " :;=")
}
