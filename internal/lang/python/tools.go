package python

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

var (
	interpreter = regexp.MustCompile(`^python(?:3(?:\.\d+)?)?$`)
	// launcherOptions are the options of launchers that take a value.
	launcherOptions = []string{
		"--with", "--group", "--only-group", "--extra", "--python", "-p", "--from", "--package", "--env-file", "--spec",
		"--source", "--rcfile", "--omit", "--include", "-W", "-X",
	}
)

// unwrap removes a package manager, an interpreter's -m or coverage from the start of a step.
func unwrap(s spec.Step) (spec.Step, bool) {
	args := s.Args
	switch {
	case s.Starts("uv tool run"):
		args = args[3:]
	case len(args) > 1 && args[1] == "run" && slices.Contains([]string{"uv", "poetry", "pdm", "pipenv", "pipx", "rye"}, args[0]):
		args = args[2:]
	case s.Starts("uvx"):
		args = args[1:]
	case s.Starts("coverage run"):
		s.Args = append([]string{"python"}, args[2:]...)
		return s, true
	case s.Starts("pip3"):
		s.Args = append([]string{"pip"}, args[1:]...)
		return s, true
	case s.Starts("ruff") && len(args) > 1 && (args[1] == "." || args[1] == "--fix" || strings.Contains(args[1], "/")):
		// Older versions of ruff checked without being told to.
		s.Args = append([]string{"ruff", "check"}, args[1:]...)
		return s, true
	case len(args) > 0 && interpreter.MatchString(args[0]):
		i := slices.IndexFunc(args, func(word string) bool { return word == "-m" || word == "-Im" || strings.HasSuffix(word, ".py") })
		if i < 0 || !strings.HasPrefix(args[i], "-") {
			return s, false
		}
		s.Args = args[i+1:]
		return s, true
	default:
		return s, false
	}
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		switch {
		case args[0] == "-m":
		case args[0] == "--directory" || args[0] == "--project":
			if args[0] == "--directory" {
				s.Dir = strings.TrimPrefix(s.Dir+"/"+spec.Unquote(args[1]), "./")
			}
			args = args[1:]
		case slices.Contains(launcherOptions, args[0]):
			args = args[1:]
		}
		args = args[1:]
	}
	s.Args = slices.Clone(args)
	if len(args) > 0 {
		if program, pinned, found := strings.Cut(strings.Replace(args[0], "==", "@", 1), "@"); found {
			s.Args[0], s.Version = program, strings.TrimSuffix(pinned, "latest")
		}
	}
	return s, true
}

var fixesByDefault = regexp.MustCompile(`(?m)^\s*fix\s*=\s*true`)

func (e *environment) tools() []spec.Tool {
	formatter := func(check string, others ...string) *spec.Formatter {
		return &spec.Formatter{Check: check, ModeFlags: append(others, check, "--diff")}
	}
	tools := []spec.Tool{
		{
			Name: "ruff", Command: "ruff check", Hooks: []string{"ruff", "ruff-check", "astral-sh/ruff-action", "chartboost/ruff-action"},
			FixFlags:      []string{"--fix", "--fix-only", "--unsafe-fixes", "--exit-non-zero-on-fix", "--show-fixes", "--watch"},
			OtherCommands: []string{"format"},
		},
		{Name: "ruff-format", Command: "ruff format", Hooks: []string{"ruff-format"}, Formatter: formatter("--check", "--exit-non-zero-on-format")},
		{Name: "black", Command: "black", Hooks: []string{"black", "black-jupyter", "psf/black"}, Formatter: formatter("--check")},
		{Name: "isort", Command: "isort", Hooks: []string{"isort", "isort/isort-action"}, Formatter: formatter("--check-only", "--check", "-c")},
		{Name: "flake8", Command: "flake8", Hooks: []string{"flake8"}},
		{Name: "pylint", Command: "pylint", Hooks: []string{"pylint"}, HookArgs: "--recursive=y --ignore=.venv ."},
		{Name: "mypy", Command: "mypy", Hooks: []string{"mypy"}, FixFlags: []string{"--install-types", "--non-interactive"}},
		{Name: "pyright", Command: "pyright", Hooks: []string{"pyright", "jakebailey/pyright-action"}},
		{Name: "basedpyright", Command: "basedpyright"},
		{Name: "ty", Command: "ty check", Hooks: []string{"ty"}},
		{Name: "pyrefly", Command: "pyrefly check"},
		{Name: "pycodestyle", Command: "pycodestyle"},
		{Name: "pyflakes", Command: "pyflakes"},
		{Name: "pydocstyle", Command: "pydocstyle", Hooks: []string{"pydocstyle"}},
		{Name: "bandit", Command: "bandit"},
		{Name: "codespell", Command: "codespell", Hooks: []string{"codespell"}, FixFlags: []string{"-w", "--write-changes"}},
	}
	settings := e.p.Read("pyproject.toml") + e.p.Read("ruff.toml") + e.p.Read(".ruff.toml")
	for _, dir := range e.members {
		settings += e.p.Read(dir + "/pyproject.toml")
	}
	for i := range tools {
		t := &tools[i]
		program := strings.Fields(t.Command)[0]
		t.Install = func(s spec.Step) string { return e.install(program, s) }
		if t.HookArgs == "" {
			t.HookArgs = "."
		}
		switch {
		case t.Name == "ruff" && fixesByDefault.MatchString(settings):
			t.Run = "ruff check --no-fix"
		case t.Name == "flake8":
			t.Run = "flake8 --extend-exclude=.venv" + e.flake8Excludes()
		}
	}
	return tools
}

// flake8Excludes returns the project's own extend-exclude, which the flag would replace.
func (e *environment) flake8Excludes() string {
	var patterns []string
	for _, name := range []string{"setup.cfg", "tox.ini", ".flake8"} {
		section := parseINI(e.p.Read(name))["flake8"]
		patterns = append(patterns, splitNames(append(section["extend-exclude"], section["extend_exclude"]...))...)
	}
	return flagEach(",", patterns)
}

// install returns the line that installs a tool and its plugins, in the version that the project pins.
func (e *environment) install(program string, s spec.Step) (line string) {
	args := slices.DeleteFunc(slices.Clone(s.Packages), func(arg string) bool { return e.installed[packageName(arg)] })
	for i, arg := range args {
		if i > 0 && args[i-1] == "-r" {
			e.record(requirementsIn(e.p, arg, map[string]bool{}))
		}
	}
	e.record(args)
	for _, other := range e.installSteps() {
		for _, requirement := range operands(other) {
			name := packageName(requirement)
			isPlugin := strings.HasPrefix(name+"-", program+"-") || program == "mypy" && strings.HasPrefix(name, "types-")
			if isPlugin && !e.installed[name] {
				args = append(args, requirement)
				e.installed[name] = true
			}
		}
	}
	if !e.installed[program] {
		args = append(args, e.pinned(program, s.Version))
		e.installed[program] = true
	}
	if len(args) > 0 {
		line = e.pip + flagEach(" ", args)
	}
	if program == "pyright" {
		// pyright downloads itself when it first runs.
		return strings.TrimPrefix(line+" && pyright --version", " && ")
	}
	return line
}

// pinned returns the requirement for a tool that the chosen dependencies lack. Another version would judge by other rules.
func (e *environment) pinned(program, version string) string {
	if version != "" {
		return program + "==" + strings.TrimPrefix(version, "v")
	}
	locked := regexp.MustCompile(`(?m)^name = "` + program + `"\nversion = "([\w.]+)"`)
	if match := locked.FindStringSubmatch(e.p.Read("uv.lock") + e.p.Read("poetry.lock") + e.p.Read("pdm.lock")); match != nil {
		return program + "==" + match[1]
	}
	hook := regexp.MustCompile(`repo: \S+/(?:mirrors-)?` + program + `(?:-pre-commit\S*|\.git)?\s+rev: ["']?v?(\d+\.[\d.]+)`)
	if match := hook.FindStringSubmatch(e.p.Read(".pre-commit-config.yaml")); match != nil {
		return program + "==" + match[1]
	}
	for _, pattern := range []string{"*requirements*.txt", "requirements/*.txt"} {
		names, _ := fs.Glob(e.p.FS, pattern)
		for _, name := range names {
			for _, requirement := range requirementsIn(e.p, name, map[string]bool{}) {
				if packageName(requirement) == program {
					return requirement
				}
			}
		}
	}
	return program
}
