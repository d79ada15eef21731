package detect

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// task is something that a developer or CI runs as a whole: a CI step, a target, a script or a hook.
type task struct {
	name, source string
	// run is the shell text that runs the task in the folder dir. It is empty if only a task runner can run it.
	run, dir string
	steps    []step
}

// wordPattern matches a name in which one of the alternatives stands as a word.
func wordPattern(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^a-z])(?:` + alternatives + `)(?:$|[^a-z])`)
}

var (
	lintName = wordPattern(`\w*lint\w*|vet|checks?|type-?check\w*|typ(?:es?|ing)|style|static\w*|analy[sz]\w+|qa|quality|` +
		`\w*fmt\w*|format\w*|mypy|ruff|flake8?|black|isort|pep8|clippy`)
	testName = wordPattern(`(?:unit|py|run)?test(?:s|ing)?`)
	// otherName matches the name of a task that is about something else than the code, whatever other words it has.
	otherName = wordPattern(`install|deps|setup|update|upgrade|clean|docker|docs?|links?|deploy|publish|release|watch`)

	version = regexp.MustCompile(`^v?\d+(?:\.\d+)+\w*$`)
)

func (t task) isLint() bool { return lintName.MatchString(t.name) && !otherName.MatchString(t.name) }

func isWanted(name string) bool {
	return (lintName.MatchString(name) || testName.MatchString(name)) && !otherName.MatchString(name)
}

// localTasks returns the lint, format and test tasks that are defined in a folder.
func (d *detector) localTasks(dir string) (tasks []task) {
	add := func(name, source, run string) {
		tasks = append(tasks, task{name: name, source: source, run: run, dir: dir, steps: d.reader.script(run, newScope(source, dir))})
	}
	here := d.top.Sub(dir)
	for _, pattern := range []string{"scripts/*", "script/*", "bin/*", "tools/*", "hack/*", "ci/*", "*.sh"} {
		names, _ := fs.Glob(here.FS, pattern)
		for _, name := range names {
			stem := strings.TrimSuffix(path.Base(name), ".sh")
			if isWanted(stem) && d.reader.isShellScript(path.Join(dir, name)) {
				add(stem, path.Join(dir, name), "bash "+text.ShellQuote(name))
			}
		}
	}
	if m := d.reader.makefileIn(dir); m != nil {
		for _, target := range m.targets {
			if isWanted(target) && !strings.ContainsAny(target, "./") && !isFlag(target) {
				add(target, m.name, "make "+target)
			}
		}
	}
	for _, runner := range d.reader.runners {
		if runner.Scripts == nil {
			continue
		}
		for _, script := range runner.Scripts(here) {
			s := newScope(path.Join(dir, script.Source), path.Join(dir, script.Dir))
			s.base.Packages = script.Packages
			if isWanted(script.Name) {
				tasks = append(tasks, task{name: script.Name, source: s.base.Source, steps: d.reader.script(script.Text, s)})
			}
		}
	}
	return tasks
}

const (
	preCommitFile = ".pre-commit-config.yaml"
	// hookCommand is the first word of a step that stands for a pre-commit hook or a GitHub action, whose name follows.
	hookCommand = "bob:hook"
)

var (
	frozenRevision = regexp.MustCompile(`rev: *['"]?(\w{40})['"]? *# *(?:frozen: *)?(\S+)`)
	folderPattern  = regexp.MustCompile(`^\^([\w-]+(?:/[\w-]+)*)/(?:\.\*)?$`)
)

// hookTasks returns the hooks of pre-commit. pre-commit itself cannot be a check, because it fetches its hooks when it runs.
func (d *detector) hookTasks() (tasks []task) {
	versions := map[string]string{}
	for _, match := range frozenRevision.FindAllStringSubmatch(d.top.Read(preCommitFile), -1) {
		versions[match[1]] = match[2]
	}
	for _, repository := range d.readYAML(preCommitFile).get("repos").list() {
		revision := repository.get("rev").text()
		for _, hook := range repository.get("hooks").list() {
			stages := hook.get("stages").texts()
			if len(stages) > 0 && !slices.ContainsFunc(stages, regexp.MustCompile(`(?:commit|push)$`).MatchString) {
				continue
			}
			s := newScope(preCommitFile, ".")
			s.base.Version = version.FindString(revision) + version.FindString(versions[revision])
			s.base.Packages = hook.get("additional_dependencies").texts()
			id := hook.get("id").text()
			command := hookCommand + " " + text.ShellQuote(id)
			if repository.get("repo").text() == "local" {
				command = strings.TrimSpace(hook.get("entry").text())
			}
			for _, arg := range hook.get("args").texts() {
				command += " " + text.ShellQuote(arg)
			}
			folder := folderPattern.FindStringSubmatch(hook.get("files").text())
			switch {
			case hook.get("pass_filenames").text() == "false":
			case folder != nil && slices.Contains(d.folders, folder[1]) && !strings.Contains(command, "/"):
				s.base.Dir = folder[1]
				command += " $(git ls-files .)"
			case folder != nil:
				command += " " + folder[1]
			default:
				command += " $(git ls-files .)"
			}
			tasks = append(tasks, task{name: id, source: preCommitFile, steps: d.reader.script(command, s)})
		}
	}
	return tasks
}
