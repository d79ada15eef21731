package python

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

var lintConfigs = []spec.LintConfig{
	{Glob: "**/{,.}{ruff.toml,mypy.ini,pylintrc,pylintrc.toml,pyrightconfig.json,ty.toml,pyrefly.toml}"},
	{Glob: "**/{.flake8,.isort.cfg,.pydocstyle,.pydocstyle.ini,.style.yapf,.yapfignore,.bandit,.pyre_configuration}"},
	// These would be imported in place of the tool.
	{Glob: "{ruff,mypy,flake8,pylint,black,isort,pyright}{.py,/__main__.py}"},
	{Glob: "**/pyproject.toml", Part: spec.TOMLPart(
		"tool.ruff", "tool.mypy", "tool.pyright", "tool.basedpyright", "tool.ty", "tool.pyrefly", "tool.black", "tool.isort",
		"tool.pylint", "tool.flake8", "tool.pydocstyle", "tool.bandit", "tool.codespell", "tool.typos", "tool.yapf",
		"tool.autopep8", "tool.vulture", "tool.deptry", "tool.importlinter", "tool.pydantic-mypy",
	)},
	{Glob: "**/{setup.cfg,tox.ini}", Part: iniLintSettings},
}

// iniLintHeading includes DEFAULT, from which every other section inherits.
var iniLintHeading = regexp.MustCompile(
	`^\[(?:tool:)?(?:DEFAULT|flake8|mypy|isort|pycodestyle|pep8|pydocstyle|pylint|yapf|codespell|bandit|doc8|importlinter)\b`)

// iniLintSettings returns the linters' sections of an INI file, without comments and empty lines.
func iniLintSettings(content string) string {
	sections, _ := spec.SplitSections(content, iniLintHeading)
	var settings strings.Builder
	for line := range strings.Lines(sections) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != ';' {
			settings.WriteString(line + "\n")
		}
	}
	return settings.String()
}

var taskFiles = []spec.TaskFile{
	{Runners: []string{"tox"}, Glob: "**/tox.{ini,toml}"},
	{Runners: []string{"nox"}, Glob: "**/noxfile.py"},
	{Runners: []string{"invoke", "inv"}, Glob: "{tasks.py,invoke.yaml}"},
	{Runners: []string{"hatch"}, Glob: "**/hatch.toml"},
	{Runners: []string{"tox", "hatch", "pdm", "poe", "task"}, Glob: "**/pyproject.toml", Restore: restoreTasks},
}

var (
	taskTables   = spec.TOMLPart("tool.tox", "tool.hatch.envs", "tool.pdm.scripts", "tool.poe", "tool.taskipy")
	tasksHeading = regexp.MustCompile(`^\[+tool\.(?:tox|hatch\.envs|pdm\.scripts|poe|taskipy)\b`)
)

// restoreTasks returns a pyproject.toml with the tasks of an older one. If they cannot be told apart, it returns the older one.
func restoreTasks(content, old string) string {
	if taskTables(content) == taskTables(old) {
		return content
	}
	tasks, _ := spec.SplitSections(old, tasksHeading)
	_, rest := spec.SplitSections(content, tasksHeading)
	if restored := rest + "\n" + tasks; taskTables(restored) == taskTables(old) {
		return restored
	}
	return old
}

// pins returns the part of a pyproject.toml that a lock depends on: the standard keys, and some of the package manager's own.
func pins(own ...string) func(string) string {
	standard := []string{"project.dependencies", "project.optional-dependencies", "project.requires-python", "dependency-groups"}
	return spec.TOMLPart(append(standard, own...)...)
}

// launcher matches the variables and the program through which a setup may run a tool, and the tool's folder.
const launcher = `(?:\w+=\S* +)*(?:[\w./$~-]*python[\d.]* -m |pipx run |uvx |uv tool run )?[\w./$~-]*`

// findTools finds a package manager that a detected setup has installed.
const findTools = `PATH="$HOME/.tools/bin:$PATH"`

var lockers = []spec.Locker{
	{
		Manifest: "pyproject.toml",
		Lock:     "uv.lock",
		Pins:     pins("project.name", "project.version", "tool.uv"),
		Program:  "uv",
		Update:   "uv lock",
		Thaw:     findTools + "; unset UV_LOCKED UV_FROZEN",
		Frozen:   regexp.MustCompile(`\buv sync\b[^;&|\n]* --(?:locked|frozen)\b`),
		Unfreeze: spec.RewriteCommands(launcher+`\buv (?:sync|lock|export)\b`, ` --(?:locked|frozen|check)\b|UV_(?:LOCKED|FROZEN)=\S* +`, ""),
	},
	{
		Manifest: "pyproject.toml",
		Lock:     "poetry.lock",
		Pins:     pins("tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group", "tool.poetry.source", "tool.poetry.extras"),
		Program:  "poetry",
		Thaw:     findTools,
		// Poetry 1 upgrades everything unless it gets --no-update, and Poetry 2 refuses that flag.
		Update: "poetry lock $(poetry lock --help | grep -om1 -e --no-update)",
		Unfreeze: spec.RewriteCommands(launcher+`\bpoetry (?:install|sync|check)\b`,
			`^(?s)(.*?\bpoetry) ((?:install|sync|check)\b.*)`, "$1 lock $$($1 lock --help | grep -om1 -e --no-update) && $1 $2"),
	},
	{
		Manifest: "pyproject.toml",
		Lock:     "pdm.lock",
		Pins:     pins("tool.pdm.dev-dependencies", "tool.pdm.source", "tool.pdm.resolution"),
		Program:  "pdm",
		Update:   "pdm lock --check || pdm lock --update-reuse",
	},
	{
		Manifest: "Pipfile",
		Lock:     "Pipfile.lock",
		Pins:     spec.TOMLPart("packages", "dev-packages", "source", "requires"),
		Program:  "pipenv",
		Thaw:     findTools,
		Update:   "pipenv verify || pipenv lock",
	},
}
