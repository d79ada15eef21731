package project

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func mustParse(t *testing.T, yaml string) Project {
	t.Helper()
	p, err := Parse(FileName, []byte(yaml))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, yaml)
	}
	return p
}

const full = `setup: uv sync --locked
test: uv run pytest --junitxml=report.xml
test_report: report.xml
format: uv run ruff format .     # applied before the gates
checks:                          # in this order
  types: uv run mypy app
  lint: uv run ruff check .
env: {APP_ENV: test, PORT: 080, DEBUG: true, EMPTY: "", INDENT: "  "}
services:
  db: postgres
  api: {start: ./fake-api --port 9000, ready: "curl -sf localhost:9000/up"}
accept_baseline: true
`

func TestEveryFieldIsRead(t *testing.T) {
	want := Project{
		Setup: "uv sync --locked", Test: "uv run pytest --junitxml=report.xml", TestReport: "report.xml", Format: "uv run ruff format .",
		Checks:         []Check{{"types", "uv run mypy app"}, {"lint", "uv run ruff check ."}},
		Env:            map[string]string{"APP_ENV": "test", "PORT": "080", "DEBUG": "true", "EMPTY": "", "INDENT": "  "},
		Services:       []Service{{Name: "db", Kind: Postgres}, {Name: "api", Start: "./fake-api --port 9000", Ready: "curl -sf localhost:9000/up"}},
		AcceptBaseline: true,
	}
	for _, saved := range []string{full, "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n"), want.File("A remark.\ntest: evil"), want.YAML()} {
		if got := mustParse(t, saved); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v from:\n%s", got, saved)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for yaml, want := range map[string]string{
		"# nothing":                         "1: the file is empty",
		"test: x\ncheck: {a: b}":            `2: the file has the unknown field "check"; did you mean "checks"?`,
		"test: x\nsprints: []":              `2: the file has the unknown field "sprints"`,
		"checks: [make lint]":               "1: checks is a list, not a map",
		"checks:\n  lint:":                  "2: checks.lint is empty",
		"checks:\n  my lint: x":             `2: checks."my lint" has a name that bob cannot use`,
		"checks:\n  a: x\n  a: y":           "3: checks.a is given twice",
		"checks:\n  a: ! grep x":            "2: YAML reads text that starts with !",
		"checks:\n  a: grep -c x #b":        `2: checks.a is cut short at " #"`,
		"test: echo a #b":                   `1: test is cut short at " #"`,
		"env:\n  A-B: x":                    "2: env.A-B is not the name of a variable",
		"env:\n  COLOR: #fff":               "2: env.COLOR is empty",
		"env:\n  TITLE: Room #4":            `2: env.TITLE is cut short at " #"`,
		"services:\n  db: mysql":            "2: services.db is not a built-in service",
		"services:\n  api: {start: ./api}":  "2: services.api.ready is missing",
		"test: x\ntest_report: ../r.xml":    `2: test_report has ".."`,
		"test: x\naccept_baseline: perhaps": "2: accept_baseline names the unknown",
	} {
		if _, err := Parse(FileName, []byte(yaml)); err == nil || !strings.HasPrefix(err.Error(), FileName+":"+want) {
			t.Errorf("%q: got %v", yaml, err)
		}
	}
}

func TestOwnFieldsWin(t *testing.T) {
	defaults := mustParse(t, full)
	for own, edit := range map[string]func(*Project){
		"setup:":                 func(*Project) {},
		"test: own":              func(p *Project) { p.Test, p.TestReport = "own", "" },
		"test_report: own.xml":   func(p *Project) { p.TestReport = "own.xml" },
		"setup: ''\nformat: ''":  func(p *Project) { p.Setup, p.Format = "", "" },
		"checks: {}\nenv: {}":    func(p *Project) { p.Checks, p.Env = nil, nil },
		"services: {c: redis}":   func(p *Project) { p.Services = []Service{{Name: "c", Kind: Redis}} },
		"accept_baseline: false": func(p *Project) { p.AcceptBaseline = false },
	} {
		want := defaults
		edit(&want)
		// The project is written and read again, since that must keep what is switched off.
		p := mustParse(t, mustParse(t, own).File())
		if got := p.Over(defaults); got.Fingerprint() != want.Fingerprint() {
			t.Errorf("%q: got %s", own, got.Fingerprint())
		}
	}
}

func TestFolderOfAProject(t *testing.T) {
	p := mustParse(t, full)
	for _, dir := range []string{"", "api", "my services/it's"} {
		moved := p.In(dir)
		if moved.TestDir() != dir || !strings.HasPrefix(moved.TestReport, dir) || moved.Checks[1].Run != CommandIn(dir, p.Checks[1].Run) {
			t.Errorf("%q: got %+v", dir, moved)
		}
	}
	if !reflect.DeepEqual(p, mustParse(t, full)) {
		t.Errorf("the original changed to %+v", p)
	}
}

func FuzzWrittenTextIsReadBack(f *testing.F) {
	for _, s := range []string{
		"go test ./...", "true", "null", "a #b", "a: b", "a:", "! grep x", "* x", "- x", `test -z "$(gofmt -l .)"`, "a\n  b\n\nc", "a\tb",
		"a \nb", "'a'", "[a]", "{a}", "a\x1b[0m", "é ü", "cat <<EOF\n#1\nEOF", `a\b`, "a\n---\nb", "~", "1.10", "a, b", "a 'b", "a\u00a0", "a\r\nb",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		command := strings.TrimSpace(s)
		if command == "" || !utf8.ValidString(s) || strings.Contains(s, "\x00") {
			t.Skip()
		}
		want := Project{
			Setup: command, Test: command, Checks: []Check{{"a:b", command}, {"null", "x"}, {"1", "x"}}, Env: map[string]string{"A": s},
			Services: []Service{{Name: "api", Start: command, Ready: command}},
		}
		if got := mustParse(t, want.File(s)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v from:\n%s", got, want.File(s))
		}
	})
}
