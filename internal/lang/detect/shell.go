package detect

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// These stand in a word for what only running the script would tell.
const (
	unknownText = "\x00"
	// fileList is the output of a command that lists the project's files.
	fileList = "\x01"
)

// These bound the reading of scripts that call each other.
const (
	maxDepth    = 8
	maxCommands = 20_000
)

// step is a simple command, with what decides whether it can be a check.
type step struct {
	spec.Step
	// env has the literal variables that the source sets for the command.
	env map[string]string
	// obstacle is set if the step must not be taken.
	obstacle reason
	// launched is set if the command was started through a package manager.
	launched bool
}

// scope is the state of a shell that is being read.
type scope struct {
	// base is what each step starts from.
	base step
	// variables has every known variable, exported or not.
	variables map[string]string
	depth     int
}

func newScope(source, dir string) scope {
	return scope{base: step{Step: spec.Step{Source: source, Dir: dir}, env: map[string]string{}}, variables: map[string]string{}}
}

// child returns the scope of a subshell.
func (s scope) child() scope {
	s.base.env = maps.Clone(s.base.env)
	s.variables = maps.Clone(s.variables)
	s.depth++
	return s
}

func (s scope) export(variables map[string]string) {
	maps.Copy(s.variables, variables)
	maps.Copy(s.base.env, variables)
}

// reader breaks shell text into simple commands, and follows them into Makefiles and the repository's scripts.
type reader struct {
	top       spec.Project
	runners   []spec.Runner
	makefiles map[string]*makefile
	commands  int
}

func newReader(top spec.Project) *reader {
	return &reader{top: top, runners: lang.Runners(), makefiles: map[string]*makefile{}}
}

// script returns the commands of a script, in order. It takes both branches of a condition.
func (r *reader) script(script string, s scope) []step {
	if s.depth > maxDepth || r.commands > maxCommands {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		broken := s.base
		broken.Args = []string{text.ShellQuote(strings.SplitN(strings.TrimSpace(script), "\n", 2)[0])}
		broken.obstacle = unreadable
		return []step{broken}
	}
	s = s.child()
	return r.walk(file, &s)
}

func (r *reader) walk(root syntax.Node, s *scope) (steps []step) {
	inSubshell := func(statements []*syntax.Stmt, obstacle reason) {
		inner := s.child()
		if obstacle != "" {
			inner.base.obstacle = obstacle
		}
		for _, statement := range statements {
			steps = append(steps, r.walk(statement, &inner)...)
		}
	}
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			inSubshell(n.Stmts, "")
			return false
		case *syntax.CmdSubst:
			inSubshell(n.Stmts, "")
			return false
		case *syntax.BinaryCmd:
			if call, ok := n.Y.Cmd.(*syntax.CallExpr); ok && n.Op == syntax.OrStmt && isTrue(call) {
				inSubshell([]*syntax.Stmt{n.X}, mayFail)
				return false
			}
		case *syntax.WordIter:
			s.variables[n.Name.Value] = fileList
		case *syntax.DeclClause:
			assigned := s.assignments(n.Args)
			maps.Copy(s.variables, assigned)
			if n.Variant.Value == "export" {
				s.export(assigned)
			}
		case *syntax.CallExpr:
			steps = append(steps, r.call(n, s)...)
		}
		return true
	})
	return steps
}

func isTrue(call *syntax.CallExpr) bool {
	return len(call.Args) == 1 && (call.Args[0].Lit() == "true" || call.Args[0].Lit() == ":")
}

func (r *reader) call(call *syntax.CallExpr, s *scope) []step {
	r.commands++
	assigned := s.assignments(call.Assigns)
	var args []string
	for _, word := range call.Args {
		args = append(args, s.words(word)...)
	}
	switch {
	case len(args) == 0:
		maps.Copy(s.variables, assigned)
		return nil
	case (args[0] == "cd" || args[0] == "pushd") && len(args) == 2:
		// A folder that is computed is nearly always the top of the project, found from the script's own path.
		if !strings.ContainsAny(args[1], unknownText+fileList) {
			s.base.Dir = path.Join(s.base.Dir, spec.Unquote(args[1]))
		}
		return nil
	}
	inner := s.child()
	inner.export(assigned)
	return r.command(args, inner)
}

var (
	programFolder = regexp.MustCompile(`^'?(?:.*\x00|(?:.*/)?\.?bin)/([\w.-]+)'?$`)
	assignment    = regexp.MustCompile(`^\w+=`)
	shellShebang  = regexp.MustCompile(`^#!.*\b(?:ba|da|z)?sh\b`)
)

// command returns the steps that one command comes to.
func (r *reader) command(args []string, s scope) []step {
	current := s.base
	current.Args = args
	for len(current.Args) > 0 {
		if !r.top.Has(path.Join(current.Dir, spec.Unquote(current.Args[0]))) {
			current.Args[0] = programFolder.ReplaceAllString(current.Args[0], "$1")
		}
		if !r.unwrap(&current) {
			break
		}
	}
	if len(current.Args) == 0 {
		return nil
	}
	s.base = current
	s.depth++
	args = current.Args
	isShell := slices.Contains([]string{"sh", "bash", "source", "."}, args[0])
	operands := slices.DeleteFunc(slices.Clone(args[1:]), isFlag)
	switch {
	case args[0] == "make":
		if steps, found := r.make(args[1:], s); found {
			return steps
		}
	case isShell && len(args) > 2 && args[1] == "-c":
		return r.script(spec.Unquote(args[2]), s)
	case isShell && len(operands) > 0:
		if name := path.Join(current.Dir, spec.Unquote(operands[0])); r.top.Has(name) {
			return r.script(r.top.Read(name), s)
		}
	case strings.Contains(args[0], "/"):
		if name := path.Join(current.Dir, spec.Unquote(args[0])); r.isShellScript(name) {
			return r.script(r.top.Read(name), s)
		}
	}
	if current.obstacle == "" && strings.Contains(strings.Join(args, ""), unknownText) {
		current.obstacle = notLiteral
	}
	return []step{current}
}

func (r *reader) isShellScript(name string) bool {
	return r.top.Has(name) && (path.Ext(name) == ".sh" || shellShebang.MatchString(r.top.Read(name)))
}

// unwrap removes one launcher from the start of a step, and reports whether there was one.
func (r *reader) unwrap(s *step) bool {
	switch first := s.Args[0]; {
	case slices.Contains([]string{"env", "time", "exec", "xargs"}, first):
		s.Args = s.Args[1:]
		for len(s.Args) > 0 && isFlag(s.Args[0]) {
			s.Args = s.Args[1:]
		}
		if first == "xargs" && len(s.Args) > 0 {
			s.Args = append(slices.Clone(s.Args), fileList)
		}
		return true
	case assignment.MatchString(first):
		name, value, _ := strings.Cut(first, "=")
		s.env = maps.Clone(s.env)
		s.env[name] = value
		s.Args = s.Args[1:]
		return true
	}
	for _, runner := range r.runners {
		if runner.Unwrap == nil {
			continue
		}
		if inner, ok := runner.Unwrap(s.Step); ok && !slices.Equal(inner.Args, s.Args) {
			s.Step = inner
			s.launched = true
			return true
		}
	}
	return false
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func (s scope) assignments(assigns []*syntax.Assign) map[string]string {
	values := map[string]string{}
	for _, a := range assigns {
		switch {
		case a.Name == nil:
		case a.Value != nil:
			values[a.Name.Value] = s.expand(a.Value.Parts)
		case a.Naked:
			values[a.Name.Value] = s.lookUp(a.Name.Value)
		case a.Array != nil:
			values[a.Name.Value] = unknownText
		default:
			values[a.Name.Value] = ""
		}
	}
	return values
}

func (s scope) lookUp(name string) string {
	if value, known := s.variables[name]; known {
		return value
	}
	return unknownText
}

var plainPattern = regexp.MustCompile(`^[\w@%+=:,./*?-]+$`)

// words expands one word of a command. Each result is quoted if it needs that, apart from a pattern that was not quoted.
func (s scope) words(word *syntax.Word) (words []string) {
	value := s.expand(word.Parts)
	isQuoted := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, single := part.(*syntax.SglQuoted)
		_, double := part.(*syntax.DblQuoted)
		return single || double
	})
	switch {
	case value == "":
		return nil
	case value == fileList:
		return []string{fileList}
	case isQuoted || strings.Contains(word.Lit(), `\`):
		return []string{text.ShellQuote(value)}
	}
	for field := range strings.FieldsSeq(value) {
		if !plainPattern.MatchString(field) && field != fileList && field != "[" {
			field = text.ShellQuote(field)
		}
		words = append(words, field)
	}
	return words
}

var (
	listsFiles = regexp.MustCompile(`^(?:find|git ls-files|git diff|go list|ls) `)
	escaped    = regexp.MustCompile(`\\([^\w.])`)
)

func (s scope) expand(parts []syntax.WordPart) string {
	var value strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			value.WriteString(escaped.ReplaceAllString(p.Value, "$1"))
		case *syntax.SglQuoted:
			value.WriteString(p.Value)
		case *syntax.DblQuoted:
			value.WriteString(s.expand(p.Parts))
		case *syntax.ParamExp:
			value.WriteString(s.parameter(p))
		case *syntax.CmdSubst:
			var inner strings.Builder
			if len(p.Stmts) == 1 && syntax.NewPrinter().Print(&inner, p.Stmts[0]) == nil && listsFiles.MatchString(inner.String()) {
				value.WriteString(fileList)
			} else {
				value.WriteString(unknownText)
			}
		default:
			value.WriteString(unknownText)
		}
	}
	// Variables that double each other would otherwise fill the memory.
	if value.Len() > maxValueBytes {
		return unknownText
	}
	return value.String()
}

const maxValueBytes = 8 << 10

// parameter expands a variable, for a script that is given no arguments.
func (s scope) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Length || p.Excl || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return unknownText
	}
	value := s.lookUp(p.Param.Value)
	if len(p.Param.Value) == 1 && strings.Contains("@*123456789", p.Param.Value) {
		value = ""
	}
	switch {
	case p.Exp == nil:
		return value
	case !slices.Contains([]string{":-", "-", ":=", "="}, p.Exp.Op.String()):
		return unknownText
	case value != "" && value != unknownText:
		return value
	case p.Exp.Word == nil:
		return ""
	}
	return s.expand(p.Exp.Word.Parts)
}

// shown returns a step's command and source for a note.
func (s step) shown() string {
	const maxRunes = 60
	command := []rune(strings.NewReplacer(unknownText, "…", fileList, "…", hookCommand+" ", "").Replace(strings.Join(s.Args, " ")))
	if len(command) > maxRunes {
		command = append(command[:maxRunes], '…')
	}
	return "`" + string(command) + "` in " + s.Source
}
