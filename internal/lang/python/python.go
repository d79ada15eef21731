// Package python describes Python and its test runners. Start reading at [Language].
package python

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
	"bob/internal/lang/syntax"
)

// Language is Python.
var Language = spec.Language{
	Name:        "Python",
	Extensions:  []string{".py", ".pyi"},
	Tests:       []string{"**/{test_*,test,tests,conftest}.py"},
	TestHelpers: []string{"**/conftest.py"},
	NotCode:     []string{"**/*.pyi", "{setup,noxfile}.py"},
	Manifests: []string{
		"**/{pyproject.toml,setup.py,setup.cfg,Pipfile}",
		"runtime.txt",
		"**/{,*[-_.]}{requirements,constraints}*.txt",
		"**/{requirements,constraints}/*.txt",
	},
	Locks: []string{"poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock"},
	RunnerConfigs: []spec.RunnerConfig{
		{Glob: "**/{pytest.ini,.pytest.ini,pytest.toml,sitecustomize.py,usercustomize.py,*.pth}"},
		// These would be imported in place of the runner.
		{Glob: "{pytest.py,unittest.py,pytest/**,_pytest/**,unittest/**}"},
		{Glob: "**/{pyproject.toml,setup.cfg,tox.ini}", Part: pytestSettings},
	},
	ScriptExtensions: []string{".py"},

	Artifacts: []string{
		"__pycache__/", "*.py[co]", "*.egg-info/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/",
		".hypothesis/", ".tox/", ".coverage", ".venv/",
	},
	TopArtifacts: []string{"venv"},

	FindTestsByName: true,
	TestHeading:     `(?:async )?def test`,

	SensitiveCode: []string{
		`subprocess|os\.(?:system|remove|unlink|getenv|environ)|shutil\.`,
		`requests\.(?:get|post|put|delete|request|Session)|urllib|socket\.`,
	},

	Toolchain:       toolchain,
	VersionCommands: []string{"python3 --version", "pytest --version", "uv --version"},
	Compile:         func(name string) string { return "python3 -m py_compile " + text.ShellQuote("./"+name) },

	LintConfigs: lintConfigs,
	TaskFiles:   taskFiles,
	Lockers:     lockers,

	Syntax: &spec.Syntax{
		Lexicon: syntax.Lexicon{
			LineComment: "#",
			Layout:      syntax.Indented,
			Quotes: []syntax.Quote{
				{Open: `"""`, MultiLine: true},
				{Open: "'''", MultiLine: true},
				{Open: `"`, When: isFormatted, Field: formatField},
				{Open: "'", When: isFormatted, Field: formatField},
				{Open: `"`},
				{Open: "'"},
			},
		},
		Functions: functions,
		Outline:   outline,
		Mutants:   &mutants,
	},
	Diagnosis: diagnosis,
	Runners:   []spec.Runner{pytest, unittest},
}

var (
	formatPrefix  = regexp.MustCompile(`(?i)\b(?:[ft]r?|r[ft])$`)
	formatField   = regexp.MustCompile(`^\{(?:\{|[^{}\n]*\})`)
	pytestSection = regexp.MustCompile(`^\[.*(pytest|testenv)`)
)

func isFormatted(before []byte, _ string) bool {
	return formatPrefix.Match(before[max(0, len(before)-3):])
}

// pytestSettings returns the lines of a TOML or INI file that configure pytest or tox.
func pytestSettings(content string) string {
	var settings strings.Builder
	inSection := false
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "[") {
			inSection = pytestSection.MatchString(line)
		}
		line = strings.TrimSpace(line)
		// TOML also allows a dotted key, as in [tool] pytest.addopts = …. A plugin is registered under pytest11.
		if inSection && line != "" || strings.Contains(line, "pytest.") || strings.Contains(line, "pytest11") {
			settings.WriteString(line + "\n")
		}
	}
	return settings.String()
}
