package js

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// call is a request to run a script.
type call struct {
	pkg    *nodePackage
	script string
	// prefix is as in [step], and args go to the script's last command.
	prefix, args []string
	// callers are the scripts that lead to the call.
	callers []string
}

// maxCallDepth ends the expansion of scripts that call each other.
const maxCallDepth = 10

// steps returns what a script of a package runs, in order.
func (w *workspace) steps(p *nodePackage, script string) []step {
	return w.expand(call{pkg: p, script: script})
}

// expand returns the steps of a script, and of its pre and post scripts.
func (w *workspace) expand(c call) []step {
	if !c.pkg.hasScript(c.script) || len(c.callers) > maxCallDepth {
		return nil
	}
	hook := func(name string) []step {
		return w.expandText(call{pkg: c.pkg, script: name, prefix: c.prefix, callers: c.callers}, false)
	}
	before, after := hook("pre"+c.script), hook("post"+c.script)
	return slices.Concat(before, w.expandText(c, len(before)+len(after) > 0), after)
}

// expandText returns the steps of a script's own text.
func (w *workspace) expandText(c call, hasHooks bool) (steps []step) {
	base := step{pkg: c.pkg, dir: c.pkg.dir, prefix: c.prefix, scripts: append(slices.Clip(c.callers), c.script), scriptArgs: c.args}
	commands, ok := splitCommands(c.pkg.Scripts[c.script])
	if !ok {
		base.isScript = true
		return []step{base}
	}
	base.isScript = len(commands) == 1 && !hasHooks && len(c.prefix) == 0
	for i, words := range commands {
		w.stepsLeft--
		if w.stepsLeft < 0 {
			break
		}
		if i == len(commands)-1 {
			words = slices.Concat(words, c.args)
		}
		switch {
		case words[0] == "cd" && len(words) == 2:
			base.dir = path.Join(base.dir, unquote(words[1]))
		case words[0] == "export":
			base.prefix = slices.Concat(words[1:], base.prefix)
		default:
			steps = append(steps, w.expandStep(newStep(base, words))...)
		}
	}
	return steps
}

// wrappers run the command that follows their own arguments.
var wrappers = []string{"cross-env", "env", "nyc", "c8", "istanbul", "dotenv", "dotenvx", "env-cmd", "npx", "bunx", "xvfb-run"}

// newStep divides a command into the prefix, the words and the tail of a step.
func newStep(s step, words []string) step {
	if i := slices.IndexFunc(words, shellOperator.MatchString); i > 0 {
		words, s.tail = words[:i], words[i:]
	}
	start := 0
	for start < len(words)-1 {
		next := wrappedCommand(words[start:])
		if next <= 0 {
			break
		}
		start += next
	}
	s.prefix, s.words = slices.Concat(s.prefix, words[:start]), words[start:]
	return s
}

// wrappedCommand returns the index of the command that the first of two or more words starts. It is at most 0 if there is none.
func wrappedCommand(words []string) int {
	program := programName(words[0])
	isCommand := func(word string) bool {
		name := programName(word)
		return name != "env" && (isKnownProgram(name) || slices.Contains(systemPrograms, name) || slices.Contains(wrappers, name))
	}
	switch {
	case assignment.MatchString(words[0]):
		return 1
	case slices.Contains(wrappers, program):
		return 1 + slices.IndexFunc(words[1:], isCommand)
	case program == "node":
		return slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "node_modules/") && isCommand(word) })
	case isManager(program) && words[1] == "exec":
		return 1 + slices.IndexFunc(words[1:], isCommand)
	}
	return 0
}

func isManager(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program)
}

// expandStep replaces a step that calls other scripts with their steps.
func (w *workspace) expandStep(s step) []step {
	program := s.program()
	switch {
	case len(s.tail) > 0 || s.starts("bun test"):
	case isManager(program):
		return w.expandManager(s)
	case s.starts("node --run") && len(s.words) > 2:
		return w.callFrom(s, unquote(s.words[2]), withoutFlags(s.words[3:], "--"))
	case slices.Contains([]string{"run-s", "run-p", "npm-run-all", "npm-run-all2"}, program):
		return w.callEach(s, operands(s.args()))
	case program == "concurrently" || program == "conc":
		return w.expandConcurrently(s)
	case program == "turbo" || s.starts("lerna run") || s.starts("nx run-many"):
		return w.expandTaskRunner(s)
	}
	return []step{s}
}

// callFrom returns the steps of a script that s calls in its own folder.
func (w *workspace) callFrom(s step, script string, args []string) []step {
	p := w.memberAt(s.dir)
	switch {
	case p != nil:
	case w.top.files.Has(s.dir + "/package.json"):
		w.separate = append(w.separate, s.dir)
		return nil
	default:
		p = s.pkg
	}
	steps := w.expand(call{pkg: p, script: script, prefix: s.prefix, args: args, callers: s.scripts})
	build := step{pkg: p, dir: p.dir, scripts: append(slices.Clip(s.scripts), script), isScript: true, scriptArgs: args}
	if len(steps) > 1 && len(s.prefix) == 0 && build.role() == roleBuild && !hasRole(steps, roleTests, roleCheck, roleRewrite) {
		// Nothing has to be taken out of this build, so it stays one step.
		return []step{build}
	}
	return steps
}

// callEach follows the tasks of npm-run-all.
// A task is a glob for the names of scripts, with : in place of /, and then arguments.
func (w *workspace) callEach(s step, tasks []string) (steps []step) {
	asPath := func(name string) string { return strings.ReplaceAll(name, ":", "/") }
	for _, task := range tasks {
		pattern, args, _ := strings.Cut(task, " ")
		for _, name := range scriptsInOrder(s.pkg) {
			if name != s.script() && doublestar.MatchUnvalidated(asPath(pattern), asPath(name)) {
				steps = append(steps, w.callFrom(s, name, withoutFlags(strings.Fields(args), "--"))...)
			}
		}
	}
	return steps
}

// callMatching follows pnpm to the scripts whose names match a regular expression.
func (w *workspace) callMatching(s step, expression string) (steps []step) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return []step{s}
	}
	for _, name := range scriptsInOrder(s.pkg) {
		if name != s.script() && pattern.MatchString(name) {
			steps = append(steps, w.callFrom(s, name, nil)...)
		}
	}
	return steps
}

// scriptsInOrder returns the names of a package's scripts in the order in which they are written.
func scriptsInOrder(p *nodePackage) []string {
	_, written, _ := strings.Cut(p.files.Read("package.json"), `"scripts"`)
	names := slices.Sorted(maps.Keys(p.Scripts))
	position := map[string]int{}
	for _, name := range names {
		position[name] = strings.Index(written, `"`+name+`":`)
	}
	slices.SortStableFunc(names, func(a, b string) int { return position[a] - position[b] })
	return names
}

// expandConcurrently follows the commands that concurrently runs, if all are short forms such as npm:lint:*.
// Any other may be a server that the tests need beside them.
func (w *workspace) expandConcurrently(s step) []step {
	args, _ := cutFlags(s.args(), true, "-n", "--names", "-c", "--prefix-colors", "-m", "--max-processes", "-p", "--prefix")
	var tasks []string
	for _, command := range operands(args) {
		manager, task, _ := strings.Cut(command, ":")
		if !isManager(manager) || strings.Contains(task, "(") || hasFlag(args, "-k", "--kill-others") {
			return []step{s}
		}
		tasks = append(tasks, task)
	}
	return w.callEach(s, tasks)
}

// expandManager follows a command of a package manager to the script that it runs.
func (w *workspace) expandManager(s step) []step {
	own, args := s.args(), []string(nil)
	if i := slices.Index(own, "--"); i >= 0 {
		own, args = own[:i], own[i+1:]
	}
	everywhere := []string{"-r", "--recursive", "-ws", "--ws", "--workspaces", "workspaces", "recursive"}
	toMembers := hasFlag(own, everywhere...)
	filterFlags := []string{"--filter", "-F", "--workspace", "workspace", "--include"}
	if s.program() == "npm" {
		filterFlags = append(filterFlags, "-w")
	}
	own, filters := cutFlags(withoutFlags(own, append(everywhere, "foreach", "run", "run-script")...), true, filterFlags...)
	own, excluded := cutFlags(own, true, "--exclude")
	for _, name := range excluded {
		filters = append(filters, "!"+name)
	}
	own, folders := cutFlags(own, true, "--prefix", "-C", "--dir", "--cwd")
	at := slices.IndexFunc(own, func(word string) bool { return !isFlag(word) })
	if at < 0 {
		return []step{s}
	}
	script := unquote(own[at])
	// npm takes the flags before -- for itself.
	for _, word := range own[at+1:] {
		if s.program() != "npm" || !isFlag(word) {
			args = append(args, word)
		}
	}
	if toMembers || len(filters) > 0 {
		s.fanOut = w.fanOut(call{script: script, args: args, callers: s.scripts}, filters)
		return []step{s}
	}
	called := s
	called.dir = path.Join(append([]string{s.dir}, folders...)...)
	switch {
	case called.dir != s.pkg.dir || s.pkg.Scripts[script] != "":
		return w.callFrom(called, script, args)
	case len(script) > 2 && strings.HasPrefix(script, "/") && strings.HasSuffix(script, "/"):
		return w.callMatching(s, script[1:len(script)-1])
	case isKnownProgram(script) && s.program() != "npm":
		s.words = append([]string{script}, args...)
	}
	return []step{s}
}

// expandTaskRunner follows Turborepo, Lerna and Nx, which run scripts in the members of a workspace.
func (w *workspace) expandTaskRunner(s step) (steps []step) {
	args, filters := cutFlags(withoutFlags(s.args(), "run", "run-many"), true, "--filter", "-F", "--scope")
	args, targets := cutFlags(args, true, "-t", "--target", "--targets")
	for _, script := range append(strings.Split(strings.Join(targets, ","), ","), operands(args)...) {
		if len(w.membersWith(script)) > 0 {
			each := s
			each.fanOut = w.fanOut(call{script: script, callers: s.scripts}, filters)
			steps = append(steps, each)
		}
	}
	if len(steps) == 0 {
		return []step{s}
	}
	if len(steps) > 1 {
		// The command runs all of the scripts, so it cannot stand for one of them.
		for i := range steps {
			steps[i].words, steps[i].isScript = nil, false
		}
	}
	return steps
}

// fanOut expands a call in the members that filters select by name or folder. Filters that select none are not understood,
// and then all members count.
func (w *workspace) fanOut(c call, filters []string) *fanOut {
	all := w.membersWith(c.script)
	members := slices.DeleteFunc(slices.Clone(all), func(p *nodePackage) bool { return !isSelected(filters, p.Name, p.dir) })
	if len(members) == 0 {
		members = all
	}
	f := &fanOut{script: c.script, toAll: len(members) == len(all)}
	for _, p := range members {
		c.pkg = p
		f.steps = append(f.steps, flatten(w.expand(c))...)
	}
	return f
}

// flatten replaces each fan-out with the steps of the members.
func flatten(steps []step) (flat []step) {
	for _, s := range steps {
		if s.fanOut != nil {
			flat = append(flat, s.fanOut.steps...)
		} else {
			flat = append(flat, s)
		}
	}
	return flat
}
