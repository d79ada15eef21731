package detect

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/project"
	"bob/internal/lang/spec"
)

// use is a step that runs a known tool.
type use struct {
	step
	part *part
	tool spec.Tool
	// args are the step's own arguments, without those that choose between checking and rewriting.
	args []string
	// rewrites is set if the step, as it is written, changes files.
	rewrites bool
}

// usesOf returns the uses of a tool that a step stands for. The nearest part above the step gets it, if that has a suite.
// Otherwise, as with hooks at the top of several projects, it goes to each part below that it covers or names.
func (d *detector) usesOf(s step) []use {
	var above, below []use
	for _, p := range d.parts {
		if contains(p.dir, s.Dir) {
			if u, ok := useOf(s, p); ok {
				above = []use{u}
			}
		} else if moved, ok := movedInto(s, p.dir); ok {
			if u, ok := useOf(moved, p); ok {
				below = append(below, u)
			}
		}
	}
	if len(below) == 0 || len(above) > 0 && above[0].part.Test != "" {
		return above
	}
	return below
}

// recognise returns the first use of a tool that a step stands for.
func (d *detector) recognise(s step) (use, bool) {
	if uses := d.usesOf(s); len(uses) > 0 {
		return uses[0], true
	}
	return use{}, false
}

// contains reports whether a folder is dir or lies below it.
func contains(dir, folder string) bool {
	return dir == "." && !strings.HasPrefix(folder, "..") && !path.IsAbs(folder) || strings.HasPrefix(folder+"/", dir+"/")
}

// movedInto returns a step of the top folder as it would be written in dir.
func movedInto(s step, dir string) (moved step, ok bool) {
	moved = s
	moved.Dir = dir
	moved.Args = slices.Clone(s.Args)
	for i, word := range s.Args {
		flag, value, joined := strings.Cut(word, "=")
		if !joined {
			flag, value = "", word
		}
		if rest, inside := strings.CutPrefix(path.Clean(value)+"/", dir+"/"); inside {
			moved.Args[i] = strings.TrimPrefix(flag+"="+path.Clean(rest), "=")
			ok = true
		}
		ok = ok || word == "." || word == fileList
	}
	isAction := s.Args[0] == hookCommand && s.Source != preCommitFile
	return moved, (ok || isAction) && s.Dir == "."
}

func useOf(s step, p *part) (use, bool) {
	for _, tool := range p.Tools {
		isHook := s.Args[0] == hookCommand && len(s.Args) > 1 && slices.Contains(tool.Hooks, s.Args[1])
		if !isHook && !s.Starts(tool.Command) {
			continue
		}
		args := s.Args[len(strings.Fields(tool.Command)):]
		if isHook {
			args = s.Args[2:]
			if s.Source != preCommitFile && !slices.ContainsFunc(args, func(word string) bool { return !isFlag(word) }) {
				args = append(slices.Clone(args), fileList)
			}
		}
		if len(args) > 0 && slices.Contains(append([]string{"--version", "-version", "--help"}, tool.OtherCommands...), args[0]) {
			continue
		}
		u := use{step: s, part: p, tool: tool}
		var modes []string
		if tool.Formatter != nil {
			modes = tool.Formatter.ModeFlags
			u.rewrites = slices.Contains(args, tool.Formatter.Write) ||
				tool.Formatter.Write == "" && !slices.ContainsFunc(args, func(word string) bool { return slices.Contains(modes, word) })
		}
		for _, word := range args {
			flag, _, _ := strings.Cut(word, "=")
			switch {
			case slices.Contains(tool.FixFlags, flag):
				u.rewrites = true
			case word == fileList:
				u.args = append(u.args, strings.Fields(tool.HookArgs)...)
			case strings.Contains(word, fileList):
				u.obstacle = cmp.Or(u.obstacle, notLiteral)
			case !slices.Contains(modes, flag):
				u.args = append(u.args, word)
			}
		}
		return u, true
	}
	return use{}, false
}

// coversAll reports whether the tool runs on the whole of its part.
func (u use) coversAll() bool {
	return u.Dir == u.part.dir && (slices.Contains(u.args, ".") || slices.Contains(u.args, "./..."))
}

// command returns the shell text that runs the tool in one mode, from the top of the repository.
func (u use) command(mode string, listsFiles bool, shared map[string]string) string {
	words := append(assignments(u.env, shared), cmp.Or(u.tool.Run, u.tool.Command))
	if mode != "" {
		words = append(words, mode)
	}
	command := strings.Join(append(words, u.args...), " ")
	if listsFiles {
		command = `files=$(` + command + `) && echo "$files" && test -z "$files"`
	}
	return u.part.inShell(u.Dir, command)
}

// assignments returns the variables of env that a command needs besides the shared ones, as shell words.
func assignments(env, shared map[string]string) (words []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if _, isShared := shared[name]; !isShared && isPortable(name, env[name]) {
			words = append(words, name+"="+text.ShellQuote(env[name]))
		}
	}
	return words
}

// addChecks turns the tasks' linters and formatters into checks and format. An earlier task takes precedence.
func (d *detector) addChecks(tasks []task) {
	var checking, rewriting, uses []use
	for _, t := range tasks {
		for _, s := range t.steps {
			for _, u := range d.usesOf(s) {
				switch {
				case u.obstacle != "":
				case u.rewrites:
					rewriting = append(rewriting, u)
				default:
					checking = append(checking, u)
				}
			}
		}
	}
	// What the project runs as a check comes before what must be turned into one.
	for _, u := range append(checking, rewriting...) {
		if isNew(u, uses) {
			uses = append(uses, u)
		}
	}
	for _, u := range uses {
		check := u.command("", false, d.result.Env)
		if f := u.tool.Formatter; f != nil {
			check = u.command(f.Check, f.ListsFiles, d.result.Env)
		}
		d.addCheck(u.part, u.tool.Name, check)
		u.part.install(u)
	}
	d.addFormatters(uses)
	for _, t := range tasks {
		d.addOwnCheck(t, uses)
	}
	d.noteHooks(tasks, uses)
}

// isNew reports whether a use adds to those that are taken. CI, a Makefile and a hook often repeat each other in other words,
// so a tool is taken from one file only, unless a later one runs it on more.
func isNew(u use, taken []use) bool {
	return !slices.ContainsFunc(taken, func(t use) bool {
		switch {
		case t.part != u.part || t.tool.Name != u.tool.Name:
			return false
		case t.Dir == u.Dir && slices.Equal(t.args, u.args):
			return true
		case t.Source == u.Source && t.rewrites == u.rewrites:
			return false
		}
		return t.coversAll() || !u.coversAll()
	})
}

func (d *detector) addFormatters(uses []use) {
	var chosen []use
	for _, u := range uses {
		same := slices.IndexFunc(chosen, func(c use) bool { return c.part == u.part && c.tool.Name == u.tool.Name })
		switch {
		case u.tool.Formatter == nil || u.part.Format != "":
		case same >= 0 && u.coversAll():
			chosen[same] = u
		case same < 0 || !chosen[same].coversAll():
			chosen = append(chosen, u)
		}
	}
	for _, u := range chosen {
		d.formats = append(d.formats, u.command(u.tool.Formatter.Write, false, d.result.Env))
	}
}

// maxNameLength leaves room for a number within the limit that bob.yaml sets.
const maxNameLength = 48

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// addCheck adds a check under a name that no other has.
func (d *detector) addCheck(p *part, name, run string) {
	if slices.ContainsFunc(d.result.Checks, func(c project.Check) bool { return c.Run == run }) {
		return
	}
	if p != nil && p.dir != "." && len(d.parts) > 1 {
		name = path.Base(p.dir) + "-" + name
	}
	name = cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-"), "check")
	name = name[:min(len(name), maxNameLength)]
	unique := name
	for n := 2; slices.ContainsFunc(d.result.Checks, func(c project.Check) bool { return c.Name == unique }); n++ {
		unique = fmt.Sprintf("%s-%d", name, n)
	}
	d.result.Checks = append(d.result.Checks, project.Check{Name: unique, Run: run})
}

// These classify the commands of a lint task that are not known tools, by their first words.
var (
	// glue does no harm, and judges nothing by itself.
	glue = regexp.MustCompile(`^(?:echo|printf|set|exit|true|false|:|cat|wc|sort|uniq|tr|cut|head|tail|tee|ls|read|dirname|basename|` +
		`pwd|command|which|type|shift|return|popd|test|\[|git (?:ls-files|rev-parse|status))(?: |$)|^find `)
	judges = regexp.MustCompile(`^(?:[ef]?grep|diff|cmp|git grep|git diff --check|(?:ba)?sh -n)(?: |$)`)
	// preparation is what setup does in its own way, or what only reports.
	preparation = regexp.MustCompile(`^(?:\S+ ){1,3}(?:install|sync|ci|download|venv|-*version)(?: |$)|^(?:pre-commit|prek|tox|source|\.) |` +
		`^` + hookCommand + ` \S*(?:checkout|setup|cache|toolchain|install|pre-commit|artifact)`)
	changesFiles = regexp.MustCompile(` -(?:exec|execdir|delete|ok|fprint\w*)\b`)
	// reachesOut matches a program's text if it may use the network, a secret or another program, or may write.
	reachesOut = regexp.MustCompile(`(?i)https?:|urllib|requests|socket|fetch\(|subprocess|child_process|os\.system|token|secret|write`)
)

// addOwnCheck takes a lint task whole if it has rules of the project's own, and every command in it is harmless.
// Otherwise it notes the commands that no check covers.
func (d *detector) addOwnCheck(t task, taken []use) {
	var left []step
	isSafe, hasRule, hasTool, hasTest := t.run != "", false, false, false
	for _, s := range t.steps {
		command := strings.Join(s.Args, " ")
		u, isTool := d.recognise(s)
		isSafe = isSafe && !s.launched
		switch {
		case isTool:
			hasTool = true
			isSafe = isSafe && !u.rewrites && u.obstacle == ""
			if u.obstacle != "" && !slices.ContainsFunc(taken, func(t use) bool { return t.tool.Name == u.tool.Name }) {
				d.skip(u.obstacle, s.shown())
			}
		case glue.MatchString(command) && !changesFiles.MatchString(command):
			hasTest = hasTest || s.obstacle == "" && (s.Args[0] == "test" || s.Args[0] == "[")
			isSafe = isSafe && (s.obstacle == "" || !s.InCI)
		case s.obstacle == "" && (judges.MatchString(command) || d.isOwnProgram(s)):
			hasRule = true
			left = append(left, s)
		default:
			isSafe = false
			isOtherAction := s.Args[0] == hookCommand && !lintName.MatchString(command)
			if !isOtherAction && !preparation.MatchString(command) && !runsTests(s) && !d.isCovered(s) {
				left = append(left, s)
			}
		}
	}
	if !t.isLint() || t.source == preCommitFile {
		return
	}
	if isSafe && (hasRule || hasTest && !hasTool) {
		d.addWhole(t, left)
		return
	}
	for _, s := range left {
		if !judges.MatchString(strings.Join(s.Args, " ")) || !hasTool {
			d.skip(cmp.Or(s.obstacle, unknownCommand), s.shown())
		}
	}
}

// addWhole makes a check of a task, unless other checks have all of its rules.
func (d *detector) addWhole(t task, rules []step) {
	isNew := len(rules) == 0
	for _, s := range rules {
		key := s.Dir + " " + strings.Join(s.Args, " ")
		isNew = isNew || !d.rules[key]
		d.rules[key] = true
	}
	if !isNew {
		return
	}
	run := t.run
	if words := assignments(t.steps[0].env, d.result.Env); len(words) > 0 && t.steps[0].InCI {
		run = "export " + strings.Join(words, " ") + "; " + run
	}
	home := &part{dir: "."}
	for _, p := range d.parts {
		if contains(p.dir, t.dir) && p.Shell != "" {
			home = p
		}
	}
	d.addCheck(home, t.name, home.inShell(t.dir, run))
}

// isOwnProgram reports whether a step runs a checking program of the repository that keeps to reading files.
func (d *detector) isOwnProgram(s step) bool {
	program := s.Args[0]
	if len(s.Args) > 1 && slices.Contains([]string{"python", "python3", "node", "perl", "ruby"}, program) {
		program = s.Args[1]
	}
	name := path.Join(s.Dir, spec.Unquote(program))
	return d.top.Has(name) && lintName.MatchString(path.Base(name)) && !reachesOut.MatchString(d.top.Read(name))
}

// isCovered reports whether a language has a check of its own for a step, as it has for "npm run lint".
func (d *detector) isCovered(s step) bool {
	words := slices.DeleteFunc(slices.Clone(s.Args), func(word string) bool { return isFlag(word) || word == fileList })
	return len(words) > 1 && slices.ContainsFunc(d.result.Checks, func(c project.Check) bool {
		return c.Name == words[len(words)-1] || strings.Contains(c.Run, strings.Join(words, " "))
	})
}

func (d *detector) noteHooks(tasks []task, taken []use) {
	for _, t := range tasks {
		isTaken := slices.ContainsFunc(t.steps, func(s step) bool {
			u, isTool := d.recognise(s)
			return d.isCovered(s) || isTool && slices.ContainsFunc(taken, func(t use) bool { return t.tool.Name == u.tool.Name })
		})
		if t.source == preCommitFile && !isTaken {
			d.skip(unknownHook, t.name)
		}
	}
}
