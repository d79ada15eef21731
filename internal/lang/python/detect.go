package python

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

var requirementFiles = []string{
	"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt",
	"requirements-test.txt", "requirements_test.txt", "test-requirements.txt", "requirements/dev.txt", "requirements/test.txt",
}

func detect(p spec.Project) (spec.Commands, bool) {
	const command = ".venv/bin/python -m pytest"
	found := p.Has("pyproject.toml", "setup.py", "pytest.ini", "conftest.py") || p.Has(requirementFiles...) ||
		p.HasMatch("test_*.py", "tests/test_*.py")
	return spec.Commands{
		Name:         "pytest",
		Setup:        setupCommands(p),
		Test:         command + " --continue-on-collection-errors --junitxml=" + spec.JUnitFile,
		Report:       spec.JUnitFile,
		ExamplePaths: `"src/**", "tests/**"`,
		ExampleCheck: command + " tests/test_duration.py",
	}, found
}

// setupCommands returns the commands that install the project, its test dependencies and pytest in .venv.
func setupCommands(p spec.Project) []string {
	manifest := p.Read("pyproject.toml")
	extras := testKeys(manifest, "project.optional-dependencies")
	groups := testKeys(manifest, "dependency-groups")
	if p.Has("uv.lock") {
		sync := "uv sync" + flagEach(" --extra ", extras) + flagEach(" --group ", groups)
		return []string{sync, "uv pip install --python .venv pytest"}
	}
	setup := []string{"python3 -m venv .venv"}
	const pip = ".venv/bin/python -m pip install -q"
	if len(groups) > 0 {
		// Older versions of pip lack --group.
		setup = append(setup, pip+" 'pip>=25.1'")
	}
	files := slices.DeleteFunc(slices.Clone(requirementFiles), func(name string) bool { return !p.Has(name) })
	install := pip + " pytest" + flagEach(" -r ", files) + flagEach(" --group ", groups)
	switch {
	case len(extras) > 0:
		install += " -e '.[" + strings.Join(extras, ",") + "]'"
	case tomlTable(manifest, "project")+tomlTable(manifest, "build-system") != "" || p.Has("setup.py"):
		install += " -e ."
	}
	return append(setup, install)
}

// tomlTable returns the text of one table of a TOML file.
func tomlTable(toml, name string) string {
	return regexp.MustCompile(`(?ms)^\[` + regexp.QuoteMeta(name) + `\].*?(^\[|\z)`).FindString(toml)
}

// testKeys returns the keys of a table that usually list what tests need.
// They may also be dotted keys of the parent table.
func testKeys(toml, name string) (keys []string) {
	find := func(text, prefix string) {
		key := regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(prefix) + `"?(dev|tests?|testing)"?[ \t]*=`)
		for _, match := range key.FindAllStringSubmatch(text, -1) {
			keys = append(keys, match[1])
		}
	}
	find(tomlTable(toml, name), "")
	if above, rest, nested := strings.Cut(name, "."); nested {
		find(tomlTable(toml, above), rest+".")
	}
	return keys
}

// flagEach returns the values, each with the flag before it.
func flagEach(flag string, values []string) string {
	return strings.Join(append([]string{""}, values...), flag)
}
