package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

// makefile is the part of a Makefile that can be read without running it.
type makefile struct {
	name      string
	variables map[string]string
	rules     map[string]*rule
	// targets are in the order in which they are written.
	targets []string
}

type rule struct{ prerequisites, recipe []string }

var (
	makeVariable  = regexp.MustCompile(`^(?:export +|override +)?([\w.-]+)\s*(\?|\+|:{1,2}|!)?=\s*(.*)`)
	makeRule      = regexp.MustCompile(`^([\w./ -]+?)\s*::?([^=;]*)(?:;(.*))?$`)
	makeInclude   = regexp.MustCompile(`^-?include +([\w./-]+)\s*$`)
	makeCondition = regexp.MustCompile(`^\s*(?:ifn?eq|ifn?def|else|endif)\b`)
	continuation  = regexp.MustCompile(`\\\n\s*`)
)

// makefileIn returns the Makefile of a folder, or nil.
func (r *reader) makefileIn(dir string) *makefile {
	if m, known := r.makefiles[dir]; known {
		return m
	}
	r.makefiles[dir] = nil
	for _, name := range []string{"GNUmakefile", "Makefile", "makefile"} {
		if name = path.Join(dir, name); r.top.Has(name) {
			m := &makefile{name: name, variables: map[string]string{"MAKE": "make", "CURDIR": "."}, rules: map[string]*rule{}}
			for _, included := range m.parse(r.top.Read(name)) {
				m.parse(r.top.Read(path.Join(dir, included)))
			}
			r.makefiles[dir] = m
			break
		}
	}
	return r.makefiles[dir]
}

// parse adds the variables and rules of a file, and returns the files that it includes.
func (m *makefile) parse(content string) (includes []string) {
	var current []*rule
	for line := range strings.SplitSeq(continuation.ReplaceAllString(content, " "), "\n") {
		if recipe, isRecipe := strings.CutPrefix(line, "\t"); isRecipe {
			for _, r := range current {
				r.recipe = append(r.recipe, recipe)
			}
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" || makeCondition.MatchString(line) {
			continue
		}
		current = nil
		if match := makeVariable.FindStringSubmatch(line); match != nil {
			m.assign(match[1], match[2], match[3])
		} else if match := makeInclude.FindStringSubmatch(line); match != nil {
			includes = append(includes, match[1])
		} else if match := makeRule.FindStringSubmatch(line); match != nil {
			for target := range strings.FieldsSeq(match[1]) {
				if m.rules[target] == nil {
					m.rules[target] = &rule{}
					m.targets = append(m.targets, target)
				}
				r := m.rules[target]
				r.prerequisites = append(r.prerequisites, strings.Fields(match[2])...)
				r.recipe = append(r.recipe, match[3])
				current = append(current, r)
			}
		}
	}
	return includes
}

func (m *makefile) assign(name, operator, value string) {
	old, isSet := m.variables[name]
	switch {
	case operator == "+":
		m.variables[name] = old + " " + value
	case operator == "!":
		m.variables[name] = "$(shell " + value + ")"
	case operator != "?" || !isSet:
		m.variables[name] = value
	}
}

// unknownVariable is shell text for a value that cannot be known.
const unknownVariable = "${BOB_UNKNOWN}"

// expand turns a line of a recipe into shell text.
func (m *makefile) expand(line string, depth int) string {
	var shell strings.Builder
	for {
		before, after, found := strings.Cut(line, "$")
		shell.WriteString(before)
		if !found || after == "" {
			return shell.String()
		}
		end := referenceEnd(after)
		name := strings.Trim(after[:1], "({") + after[1:max(1, end-1)]
		line = after[end:]
		command, isShell := strings.CutPrefix(name, "shell ")
		value, isSet := m.variables[name]
		switch {
		case name == "$":
			shell.WriteString("$")
		case depth > maxDepth || shell.Len() > maxValueBytes:
			return unknownVariable
		case isShell:
			shell.WriteString("$(" + m.expand(command, depth+1) + ")")
		case isSet:
			shell.WriteString(m.expand(value, depth+1))
		case optionalVariable.MatchString(name):
		default:
			shell.WriteString(unknownVariable)
		}
	}
}

// optionalVariable matches the name of a variable that is left empty for the caller to set.
var optionalVariable = regexp.MustCompile(`^\w*(?:ARGS|FLAGS|OPTS|OPTIONS)$`)

// referenceEnd returns the length of the reference that follows a $.
func referenceEnd(s string) int {
	open := 0
	for i := range len(s) {
		switch s[i] {
		case '(', '{':
			open++
		case ')', '}':
			open--
		}
		if open <= 0 {
			return i + 1
		}
	}
	return len(s)
}

// make returns the steps of a call of make, and whether its Makefile has the targets.
func (r *reader) make(args []string, s scope) (steps []step, found bool) {
	var targets []string
	for i := 0; i < len(args); i++ {
		switch arg := spec.Unquote(args[i]); {
		case arg == "-f":
			return nil, false
		case arg == "-C" && i+1 < len(args):
			i++
			s.base.Dir = path.Join(s.base.Dir, spec.Unquote(args[i]))
		case !isFlag(arg) && !strings.Contains(arg, "=") && strings.Trim(arg, "0123456789") != "":
			targets = append(targets, arg)
		}
	}
	m := r.makefileIn(s.base.Dir)
	if m == nil || slices.ContainsFunc(targets, func(target string) bool { return m.rules[target] == nil }) {
		return nil, false
	}
	if first := slices.IndexFunc(m.targets, func(target string) bool { return target[0] != '.' }); len(targets) == 0 && first >= 0 {
		targets = m.targets[first : first+1]
	}
	done := map[string]bool{}
	for _, target := range targets {
		steps = append(steps, r.target(m, target, done, s)...)
	}
	return steps, true
}

func (r *reader) target(m *makefile, name string, done map[string]bool, s scope) (steps []step) {
	rule := m.rules[name]
	if rule == nil || done[name] {
		return nil
	}
	done[name] = true
	for prerequisite := range strings.FieldsSeq(m.expand(strings.Join(rule.prerequisites, " "), 0)) {
		steps = append(steps, r.target(m, prerequisite, done, s)...)
	}
	for _, line := range rule.recipe {
		line = m.expand(line, 0)
		command := strings.TrimLeft(line, "@-+ \t")
		inner := s
		if strings.Contains(line[:len(line)-len(command)], "-") {
			inner.base.obstacle = mayFail
		}
		steps = append(steps, r.script(command, inner)...)
	}
	return steps
}
