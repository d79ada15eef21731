package python

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

// activate puts the project's environment on PATH, where tests and scripts expect its programs. Every installer fills .venv.
const activate = ". .venv/bin/activate"

var (
	// developmentName matches the name of an extra or a group that tests and checks need.
	developmentName = regexp.MustCompile(`^(?:dev|develop|development|tests?|testing|lint|linting|typing|types|type-?check(?:ing)?|mypy)$`)
	documentation   = regexp.MustCompile(`(?i)docs?\b|release|publish|bench`)
	testFileName    = regexp.MustCompile(`^(?:requirements[-_./](?:base|common|dev|development|local|tests?|testing)|` +
		`(?:dev|tests?)[-_/]requirements|requirements)\.txt$`)
	localExtras = regexp.MustCompile(`^\.\[(.+)\]$`)
)

// environment is what setup installs.
type environment struct {
	p        spec.Project
	manifest table
	// members are the folders of a uv workspace, besides its top.
	members []string

	// extras, groups, files and packages say what to install besides the project's own dependencies.
	extras, groups, files, packages []string
	// installed has the normalised name of each package that those are known to contain.
	installed map[string]bool
	// pip is the command that adds a package.
	pip string
}

func newEnvironment(p spec.Project) *environment {
	e := &environment{p: p, manifest: readTOML(p, "pyproject.toml"), installed: map[string]bool{}, pip: "pip install -q"}
	workspace := e.manifest.get("tool", "uv", "workspace")
	for _, pattern := range workspace.get("members").texts() {
		names, _ := fs.Glob(p.FS, path.Join(pattern, "pyproject.toml"))
		for _, name := range names {
			isExcluded := slices.ContainsFunc(workspace.get("exclude").texts(), func(excluded string) bool {
				matches, _ := path.Match(path.Clean(excluded), path.Dir(name))
				return matches
			})
			if !isExcluded && path.Dir(name) != "." {
				e.members = append(e.members, path.Dir(name))
			}
		}
	}
	for _, dir := range append([]string{"."}, e.members...) {
		e.chooseFrom(p.Sub(dir))
	}
	if !e.usesUV() && !e.usesPoetry() {
		e.chooseFiles()
	}
	return e
}

func (e *environment) usesUV() bool {
	return e.p.Has("uv.lock") || len(e.members) > 0 || e.manifest.get("tool", "uv", "sources").exists()
}

func (e *environment) usesPoetry() bool {
	poetry := e.manifest.get("tool", "poetry")
	return !e.usesUV() && (e.p.Has("poetry.lock") || poetry.get("dependencies").exists() || poetry.get("group").exists())
}

func (e *environment) record(requirements []string) {
	for _, requirement := range requirements {
		e.installed[packageName(requirement)] = true
	}
}

func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// isNeeded reports whether an extra or a group is for development, by its name or by its having pytest.
func isNeeded(name string, requirements []string) bool {
	hasPytest := slices.ContainsFunc(requirements, func(requirement string) bool { return packageName(requirement) == "pytest" })
	return developmentName.MatchString(name) || hasPytest && !documentation.MatchString(name) && !strings.ContainsAny(name, "0123456789")
}

// chooseFrom selects the extras and groups of one manifest: those for development, and those that tox or CI asks for.
func (e *environment) chooseFrom(p spec.Project) {
	manifest := readTOML(p, "pyproject.toml")
	poetry := manifest.get("tool", "poetry")
	e.record(manifest.get("project", "dependencies").texts())
	e.record(parseINI(p.Read("setup.cfg"))["options"]["install_requires"])
	if e.usesUV() {
		e.record(manifest.get("tool", "uv", "dev-dependencies").texts())
	}
	e.record(slices.Concat(poetry.get("dependencies").keys(), poetry.get("dev-dependencies").keys()))

	tox, _ := readTox(p)
	askedExtras, askedGroups := tox.names(toxBase, "extras"), tox.names(toxBase, "dependency_groups")
	allExtras := false
	for _, s := range e.installSteps() {
		allExtras = allExtras || slices.Contains(s.Args, "--all-extras")
		askedExtras = append(askedExtras, splitNames(s.Values("--extra", "--extras", "-E"))...)
		askedGroups = append(askedGroups, splitNames(s.Values("--group", "--with"))...)
		for _, word := range s.Args {
			if match := localExtras.FindStringSubmatch(spec.Unquote(word)); match != nil {
				askedExtras = append(askedExtras, splitNames(match[1:])...)
			}
		}
	}
	// Where some extras or groups exclude each other, several jobs' choices cannot be merged.
	if manifest.get("tool", "uv", "conflicts").exists() {
		askedExtras, askedGroups, allExtras = nil, nil, false
	}
	wanted := func(name string, requirements []string, isAsked bool) bool {
		isWanted := isNeeded(name, requirements) || isAsked && !documentation.MatchString(name)
		if isWanted {
			e.record(requirements)
		}
		return isWanted
	}
	extras := extrasOf(p, manifest)
	for _, name := range slices.Sorted(maps.Keys(extras)) {
		if wanted(name, extras[name], allExtras || slices.Contains(askedExtras, name)) {
			e.extras = appendNew(e.extras, name)
		}
	}
	groups := manifest.get("dependency-groups")
	for _, name := range groups.keys() {
		if wanted(name, groupRequirements(groups, name, map[string]bool{}), slices.Contains(askedGroups, name)) {
			e.groups = appendNew(e.groups, name)
		}
	}
	for _, name := range poetry.get("group").keys() {
		group := poetry.get("group", name)
		if group.get("optional").value != true {
			e.record(group.get("dependencies").keys())
		} else if wanted(name, group.get("dependencies").keys(), slices.Contains(askedGroups, name)) {
			e.groups = appendNew(e.groups, name)
		}
	}
}

func splitNames(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}

// installSteps returns the commands with which CI installs packages in the project's folder.
func (e *environment) installSteps() []spec.Step {
	return slices.DeleteFunc(slices.Clone(e.p.Steps), func(s spec.Step) bool {
		installs := s.Starts("pip install") || s.Starts("uv pip install") || s.Starts("uv sync") || s.Starts("poetry install") ||
			s.Starts("poetry sync")
		return !installs || !s.InCI || s.Dir != "."
	})
}

// operands returns the requirements on a command line of pip.
func operands(s spec.Step) (requirements []string) {
	for i, word := range s.Args {
		word = spec.Unquote(word)
		isValue := i > 0 && slices.Contains([]string{"-r", "-c", "-e", "-i", "-f", "--requirement", "--constraint", "--group", "--python",
			"--only-binary", "--no-binary", "--upgrade-strategy"}, s.Args[i-1])
		if i > slices.Index(s.Args, "install") && !isValue && packageName(word) != "" && !strings.ContainsAny(word, "/@") {
			requirements = append(requirements, word)
		}
	}
	return requirements
}

// chooseFiles selects requirements files and single packages, for a project that pip installs.
func (e *environment) chooseFiles() {
	tox, _ := readTox(e.p)
	deps := tox.deps(toxBase, "")
	for i, arg := range deps {
		switch {
		case arg == "-r":
		case i > 0 && deps[i-1] == "-r":
			e.files = appendNew(e.files, arg)
		default:
			e.packages = appendNew(e.packages, arg)
		}
	}
	// tox's list is complete, or its own runs would fail.
	if len(deps) == 0 {
		for _, pattern := range []string{"*requirements*.txt", "requirements/*.txt", "test*/requirements.txt"} {
			names, _ := fs.Glob(e.p.FS, pattern)
			e.files = appendNew(e.files, slices.DeleteFunc(names, func(name string) bool { return !testFileName.MatchString(name) })...)
		}
		for _, s := range e.installSteps() {
			for _, name := range s.Values("-r", "--requirement") {
				// A job for the oldest versions, or for one version of Python, would clash with the others.
				if !documentation.MatchString(name) && !strings.ContainsAny(name, "0123456789") && !strings.Contains(name, "min") {
					e.files = appendNew(e.files, path.Clean(name))
				}
			}
			named := operands(s)
			if len(e.packages) == 0 && slices.ContainsFunc(named, func(r string) bool { return strings.HasPrefix(r, "pytest") }) {
				e.packages = named
			}
		}
	}
	hatch, pdm := e.manifest.get("tool", "hatch", "envs"), e.manifest.get("tool", "pdm", "dev-dependencies")
	for _, name := range []string{"default", "dev", "test", "tests", "testing", "hatch-test"} {
		for _, requirement := range slices.Concat(
			hatch.get(name, "dependencies").texts(), hatch.get(name, "extra-dependencies").texts(), pdm.get(name).texts(),
		) {
			if packageName(requirement) != "" && !strings.Contains(requirement, "{") {
				e.packages = appendNew(e.packages, requirement)
			}
		}
	}
	e.packages = appendNew(e.packages, e.manifest.get("tool", "uv", "dev-dependencies").texts()...)
	e.files = slices.DeleteFunc(e.files, func(name string) bool { return !e.p.Has(name) })
	e.record(e.packages)
	for _, name := range e.files {
		e.record(requirementsIn(e.p, name, map[string]bool{}))
	}
	pipfile := readTOML(e.p, "Pipfile")
	e.record(append(pipfile.get("packages").keys(), pipfile.get("dev-packages").keys()...))
}

// installTool returns a command that installs a package manager in the checkout's private home, apart from the project.
// It runs there too, since a version manager may refuse to start Python in the project's folder.
func installTool(requirement string) string {
	return "(cd && python3 -m venv .tools && .tools/bin/pip install -q " + text.ShellQuote(requirement) + ")"
}

// setup returns the commands that install the project and what its tests need, and then any of the runner's packages that
// are missing. A lock file is rewritten only if it does not match the manifest, as when a worker has added a dependency.
func (e *environment) setup(runner ...string) (lines []string) {
	runner = slices.DeleteFunc(runner, func(name string) bool { return e.installed[name] })
	e.record(runner)
	const create = "python3 -m venv .venv"
	switch {
	case e.usesUV():
		lines = e.uvSetup()
	case e.usesPoetry():
		// The user's Poetry may be too old for the lock file. The newest reads them all.
		install := "~/.tools/bin/poetry install -n" + flagEach(" --with ", e.groups) + flagEach(" -E ", e.extras)
		lines = []string{installTool("poetry" + e.manifest.get("tool", "poetry", "requires-poetry").text()), create, activate}
		if e.p.Has("poetry.lock") {
			lines = append(lines, install+" || { ~/.tools/bin/poetry lock -n && "+install+"; }")
		} else {
			lines = append(lines, install, "rm -f poetry.lock")
		}
	case e.p.Has("Pipfile.lock") && len(e.files) == 0:
		lines = []string{installTool("pipenv"), create, activate, "~/.tools/bin/pipenv install --dev"}
	case e.p.Has("Pipfile") && len(e.files) == 0:
		lines = []string{installTool("pipenv"), create, activate, "~/.tools/bin/pipenv install --dev --skip-lock"}
	default:
		lines = []string{create, activate}
		if len(e.groups) > 0 {
			// Older versions of pip lack --group.
			lines = append(lines, e.pip+" 'pip>=25.1'")
		}
		args := flagEach(" ", append(runner, e.packages...)) + flagEach(" -r ", e.files) + flagEach(" --group ", e.groups)
		return append(lines, e.pipSetup(args)...)
	}
	if len(runner) > 0 {
		lines = append(lines, e.pip+flagEach(" ", runner))
	}
	return lines
}

func (e *environment) uvSetup() []string {
	e.pip = "uv pip install -q"
	lines := []string{`PATH="$HOME/.tools/bin:$PATH"`, "uv --version >/dev/null 2>&1 || " + installTool("uv")}
	if required := e.manifest.get("tool", "uv", "required-version").text(); required != "" {
		if required[0] >= '0' && required[0] <= '9' {
			required = "==" + required
		}
		lines[1] = installTool("uv" + required)
	}
	// The dev group is installed by default, unless the project names other default groups.
	groups := slices.DeleteFunc(slices.Clone(e.groups), func(name string) bool {
		return name == "dev" && !e.manifest.get("tool", "uv", "default-groups").exists()
	})
	flags := flagEach(" --extra ", e.extras) + flagEach(" --group ", groups)
	if len(e.members) > 0 {
		flags = " --all-packages" + flags
	}
	if !e.p.Has("uv.lock") {
		return append(lines, "uv sync"+flags, "rm -f uv.lock", activate)
	}
	return append(lines, "uv sync --locked"+flags+" || uv sync"+flags, activate)
}

// pipSetup returns the lines that install args and the project itself.
func (e *environment) pipSetup(args string) (lines []string) {
	self := ""
	switch {
	case len(e.extras) > 0:
		self = " -e " + text.ShellQuote(".["+strings.Join(e.extras, ",")+"]")
	case e.manifest.get("project").exists() || e.manifest.get("build-system").exists() || e.p.Has("setup.py"):
		self = " -e ."
	}
	// With one hash, pip wants a hash for everything on the same command line.
	if slices.ContainsFunc(e.files, func(name string) bool { return strings.Contains(e.p.Read(name), "--hash=") }) {
		for _, name := range e.files {
			flag := flagEach(" -r ", []string{name})
			lines = append(lines, e.pip+flag)
			args = strings.Replace(args, flag, "", 1)
		}
	}
	if args+self == "" {
		return lines
	}
	install := e.pip + args + self
	// An application that names no build system may not be installable, and then only its dependencies are.
	if self != "" && !e.manifest.get("build-system").exists() && !e.p.Has("setup.py") {
		requirements := e.manifest.get("project", "dependencies").texts()
		for _, name := range e.extras {
			requirements = append(requirements, e.manifest.get("project", "optional-dependencies", name).texts()...)
		}
		if fallback := args + flagEach(" ", requirements); fallback != "" {
			install += " || " + e.pip + fallback
		}
	}
	return append(lines, install)
}

// flagEach returns the values as shell words, each with the flag before it.
func flagEach(flag string, values []string) (words string) {
	for _, value := range values {
		words += flag + text.ShellQuote(value)
	}
	return words
}
