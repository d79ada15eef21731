package codemap

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// languageOf is the reader for a file's declarations, or nil.
func languageOf(name string) func(text string) []declaration {
	switch path.Ext(name) {
	case ".go":
		return goDeclarations
	case ".py", ".pyi":
		return python().declarations
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return script().declarations
	case ".rs":
		return rust().declarations
	case ".java":
		return java().declarations
	}
	return nil
}

// language finds declarations by how a line starts, and takes indentation for
// nesting. Each pattern has a group for the name.
type language struct {
	owner    *regexp.Regexp // a type, which may hold methods
	impl     *regexp.Regexp // holds methods but declares nothing; optional
	function *regexp.Regexp // optional
	value    *regexp.Regexp // optional
	method   *regexp.Regexp
	prose    *regexp.Regexp // comments and strings that span lines
	private  func(line, name string, k kind) bool
}

const (
	blockComment = `(?ms)^[ \t]*/\*.*?\*/`
	scriptPrefix = `^(?:(?:export|default|declare|abstract|async) )*`
	rustPrefix   = `^(?:pub(?:\([^)]*\))? )?(?:(?:const|async|unsafe|extern "\w+") )*`
	javaPrefix   = `^(?:(?:public|protected|private|static|final|abstract|sealed|default|synchronized) )*`
)

var (
	python = sync.OnceValue(func() language {
		return language{
			owner:    regexp.MustCompile(`^class (\w+)`),
			function: regexp.MustCompile(`^(?:async )?def (\w+)`),
			value:    regexp.MustCompile(`^([A-Z]\w*)(?::[^=]+)? ?=`),
			method:   regexp.MustCompile(`^(?:async )?def (\w+)`),
			prose:    regexp.MustCompile(`(?s)""".*?"""|'''.*?'''`),
			private:  func(_, name string, _ kind) bool { return strings.HasPrefix(name, "_") && name != "__init__" },
		}
	})
	script = sync.OnceValue(func() language {
		return language{
			owner: regexp.MustCompile(scriptPrefix + `(?:class|interface|(?:const )?enum|type) ([\w$]+)`),
			function: regexp.MustCompile(scriptPrefix + `function\*? \*?([\w$]+)|` +
				scriptPrefix + `(?:const |let |var |(?:module\.)?exports\.)([\w$]+)(?::[^=]+)? = (?:async )?(?:function\b|\(.*=>|\($|[\w$]+ =>)`),
			value:  regexp.MustCompile(`^(?:export (?:declare )?(?:const|let|var) |(?:module\.)?exports\.)([\w$]+)`),
			method: regexp.MustCompile(`^(?:(?:public|protected|private|static|override|abstract|async|get|set) )*\*?(#?[\w$]+)(?:<.*>)? ?\(`),
			prose:  regexp.MustCompile(blockComment),
			private: func(line, name string, k kind) bool {
				if k == method {
					return strings.HasPrefix(line, "private ") || strings.ContainsAny(name[:1], "#_")
				}
				return !strings.Contains(line, "export")
			},
		}
	})
	rust = sync.OnceValue(func() language {
		return language{
			owner:    regexp.MustCompile(rustPrefix + `(?:struct|enum|trait|union|type) (\w+)`),
			impl:     regexp.MustCompile(`^(?:unsafe )?impl(?:<.*?>)? (?:.* for )?&?(?:\w+::)*(\w+)`),
			function: regexp.MustCompile(rustPrefix + `fn (\w+)|^macro_rules! (\w+)`),
			value:    regexp.MustCompile(rustPrefix + `(?:const|static(?: mut)?) (\w+):|` + rustPrefix + `mod (\w+);`),
			method:   regexp.MustCompile(rustPrefix + `fn (\w+)`),
			prose:    regexp.MustCompile(blockComment),
			private:  func(line, _ string, _ kind) bool { return !strings.HasPrefix(line, "pub") },
		}
	})
	java = sync.OnceValue(func() language {
		return language{
			owner:   regexp.MustCompile(javaPrefix + `(?:class|@?interface|enum|record) (\w+)`),
			method:  regexp.MustCompile(javaPrefix + `(?:<.*> )?[\w.]+(?:<.*>)?(?:\[\])* (\w+)\(`),
			prose:   regexp.MustCompile(blockComment),
			private: func(line, _ string, _ kind) bool { return strings.HasPrefix(line, "private ") },
		}
	})
)

func (l language) declarations(text string) []declaration {
	var (
		found  []declaration
		owner  declaration // of the block that the line is in
		margin int         // of that block's members
	)
	lines := strings.Split(l.prose.ReplaceAllString(text, ""), "\n")
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		if line == "" || len(line) > 4*maxWidth || aside.MatchString(line) { // long lines are minified
			continue
		}
		declare := func(name string, k kind) declaration {
			return declaration{name: name, signature: heading(lines[i:], k), kind: k, private: l.private(line, name, k)}
		}
		if indent := len(raw) - len(strings.TrimLeft(raw, " \t")); indent > 0 {
			if margin == 0 || indent < margin {
				margin = indent
			}
			if owner.name == "" || indent > margin {
				continue
			}
			if name := nameIn(line, l.method); name != "" {
				d := declare(name, method)
				d.name = owner.name + "." + name
				d.private = d.private || owner.private
				d.signature = strings.Replace(d.signature, name, d.name, 1)
				found = append(found, d)
			}
			continue
		}
		owner = declaration{name: nameIn(line, l.impl)}
		margin = 0
		if name := nameIn(line, l.owner); name != "" {
			owner = declare(name, typeOrFunc)
			found = append(found, owner)
		} else if name := nameIn(line, l.function); name != "" {
			found = append(found, declare(name, typeOrFunc))
		} else if name := nameIn(line, l.value); name != "" && name != "TYPE_CHECKING" { // an idiom of Python's imports
			found = append(found, declare(name, value))
		}
	}
	return found
}

// aside is a line that neither declares anything nor ends a block.
var aside = regexp.MustCompile(`^(?://|#[ \[!]|#$|[{)]|where\b)`)

func nameIn(line string, pattern *regexp.Regexp) string {
	if pattern == nil {
		return ""
	}
	groups := pattern.FindStringSubmatch(line)
	if groups == nil {
		return ""
	}
	return strings.Join(groups[1:], "") // of the alternatives, only one has matched
}

var (
	lineComment = regexp.MustCompile(`\s(?:#|//) .*`)
	boilerplate = regexp.MustCompile(`^(?:(?:export|declare|public|pub|def|fn|function) )+`)
)

// heading is the declaration that starts lines, up to its body or value.
func heading(lines []string, k kind) string {
	var text string
	for _, line := range lines[:min(len(lines), 12)] {
		text += " " + strings.TrimSpace(lineComment.ReplaceAllString(line[:min(len(line), 4*maxWidth)], ""))
		if strings.Count(text, "(") <= strings.Count(text, ")") {
			break
		}
	}
	depth := 0
	for i, c := range text {
		if c == '(' {
			depth++
		} else if c == ')' {
			depth--
		} else if depth == 0 && (c == '{' || c == '=' && (k == value || strings.HasPrefix(text[i:], "=>"))) {
			text = text[:i]
			break
		}
	}
	return boilerplate.ReplaceAllString(strings.Trim(text, " :;="), "")
}
