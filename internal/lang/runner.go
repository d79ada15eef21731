package lang

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// steering says which files can decide how tests are run and judged, and which part of each.
var steering = []struct {
	files string
	part  func(content string) string
}{
	{"**/{pytest.ini,.pytest.ini,pytest.toml,sitecustomize.py,usercustomize.py,*.pth,nextest.toml,.npmrc,.mocharc*,.babelrc*,.cargo/config,.cargo/config.toml}", whole},
	{"**/{{jest,vitest,babel}.{config,setup,workspace},setupTests,setup-tests,test-setup}.*", whole},
	{"{pytest.py,unittest.py,pytest/**,_pytest/**,unittest/**}", whole}, // they would stand in for the runner
	{"**/package.json", packagePart},
	{"**/{pyproject.toml,setup.cfg,tox.ini}", pytestPart},
	{"**/Cargo.toml", func(s string) string { return strings.Join(cargoSetting.FindAllString(s, -1), "\n") }},
	{"**/vite.config.*", viteTest.FindString},
	{"**/" + makefiles, func(s string) string { return strings.Join(testRecipe.FindAllString(s, -1), "") }},
}

func whole(content string) string { return content }

// MaySteerTests reports whether a file of this name can have a RunnerPart.
func MaySteerTests(name string) bool { return steererOf(name) != nil }

// RunnerPart returns the part of a file that decides which tests run and how
// they are judged, or "" if it has none. A manifest's dependencies are not in it.
func RunnerPart(name, content string) string {
	if part := steererOf(name); part != nil && content != "" {
		return part(content)
	}
	return ""
}

func steererOf(name string) func(string) string {
	for _, s := range steering {
		if matches(name, s.files) {
			return s.part
		}
	}
	return nil
}

var (
	pytestSection = regexp.MustCompile(`^\[.*(pytest|testenv)`)
	cargoSetting  = regexp.MustCompile(`(?m)^\s*(harness|debug-assertions|overflow-checks)\s*=.*`)
	viteTest      = regexp.MustCompile(`(?s)\btest\s*:.*`)
	testRecipe    = regexp.MustCompile(`(?m)^[\w-]*(test|check)[\w-]*\s*:.*\n(?:[ \t].*\n?)*`)
)

func pytestPart(content string) string {
	var part strings.Builder
	in := false
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "[") {
			in = pytestSection.MatchString(line)
		}
		// TOML also allows a dotted key, as in [tool] pytest.addopts = ….
		if text := strings.TrimSpace(line); in && text != "" || strings.Contains(text, "pytest.") || strings.Contains(text, "pytest11") {
			part.WriteString(text + "\n")
		}
	}
	return part.String()
}

func packagePart(content string) string {
	var p struct {
		Scripts          map[string]string
		Jest, Mocha, Ava json.RawMessage
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(content, "\ufeff")), &p) != nil {
		return content
	}
	part := string(p.Jest) + string(p.Mocha) + string(p.Ava)
	for _, name := range slices.Sorted(maps.Keys(p.Scripts)) {
		if strings.Contains(name, "test") {
			part += name + p.Scripts[name]
		}
	}
	return part
}
