package scaffold

import (
	"regexp"
	"slices"
	"strings"
)

var requirementFiles = []string{
	"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt",
	"requirements-test.txt", "requirements_test.txt", "test-requirements.txt", "requirements/dev.txt", "requirements/test.txt",
}

func (p project) python() (stack, bool) {
	const pytest = ".venv/bin/python -m pytest"
	return stack{
		Name:   "pytest",
		Setup:  p.pythonSetup(),
		Test:   pytest + " --continue-on-collection-errors --junitxml=" + junitFile,
		Report: junitFile,
		Paths:  `"src/**", "tests/**"`,
		Check:  pytest + " tests/test_duration.py",
	}, p.has("pyproject.toml", "setup.py", "pytest.ini", "conftest.py") || p.has(requirementFiles...) || p.holds("test_*.py", "tests/test_*.py")
}

func (p project) pythonSetup() []string {
	manifest := p.read("pyproject.toml")
	extras := forTests(manifest, "project.optional-dependencies")
	groups := forTests(manifest, "dependency-groups")
	if p.has("uv.lock") {
		return []string{"uv sync" + each(" --extra ", extras) + each(" --group ", groups), "uv pip install --python .venv pytest"}
	}
	setup := []string{"python3 -m venv .venv"}
	const pip = ".venv/bin/python -m pip install -q"
	if len(groups) > 0 {
		setup = append(setup, pip+" 'pip>=25.1'") // for --group
	}
	files := slices.DeleteFunc(slices.Clone(requirementFiles), func(name string) bool { return !p.has(name) })
	install := pip + " pytest" + each(" -r ", files) + each(" --group ", groups)
	switch {
	case len(extras) > 0:
		install += " -e '.[" + strings.Join(extras, ",") + "]'"
	case table(manifest, "project")+table(manifest, "build-system") != "" || p.has("setup.py"):
		install += " -e ."
	}
	return append(setup, install)
}

// table is the text of one table of a TOML file.
func table(toml, name string) string {
	return regexp.MustCompile(`(?ms)^\[` + regexp.QuoteMeta(name) + `\].*?(^\[|\z)`).FindString(toml)
}

// forTests lists the keys of a table that are the usual homes of what tests need.
// They may also stand in the table above it, with dots.
func forTests(toml, name string) (keys []string) {
	find := func(text, prefix string) {
		for _, match := range regexp.MustCompile(`(?m)^[ \t]*`+regexp.QuoteMeta(prefix)+`"?(dev|tests?|testing)"?[ \t]*=`).FindAllStringSubmatch(text, -1) {
			keys = append(keys, match[1])
		}
	}
	find(table(toml, name), "")
	if above, rest, nested := strings.Cut(name, "."); nested {
		find(table(toml, above), rest+".")
	}
	return keys
}

func each(flag string, values []string) string {
	return strings.Join(append([]string{""}, values...), flag)
}
