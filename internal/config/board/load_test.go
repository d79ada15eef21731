package board

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/config/project"
	"bob/internal/config/yamlfile"
)

const valid = `test: go test ./...
sprints:
  - id: parser
    goal: Parse durations.
    paths: [parser]
    done:
      - run: go test ./parser
  - id: printer
    goal: Print them.
    needs: [parser]
    paths: [printer]
    done:
      - claim: It prints.
`

func loadText(t *testing.T, text string) (Board, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "board.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

// problems loads a board that must be invalid, and returns each of its problems as "LINE: message".
func problems(t *testing.T, text string) []string {
	t.Helper()
	_, err := loadText(t, text)
	e, ok := errors.AsType[*yamlfile.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *yamlfile.Error", err)
	}
	var lines []string
	for _, p := range e.Problems {
		lines = append(lines, fmt.Sprintf("%d: %s", p.Line, p.Message))
	}
	return lines
}

func TestLoad(t *testing.T) {
	got, err := loadText(t, `
setup: npm ci
test: true
test_report: out/*.xml
e2e: |
  ./smoke.sh
corpora: []
sprints:
  - &first
    id: 1
    goal: One.
    paths: "*.{go,md}"
    done: [run: true, claim: It holds., manual: It reads well.]
  - <<: *first
    id: two
    needs: 1
    kind: refactor
    changes_tests: ["test_x[1", old_test.go]
`)
	first := Sprint{ID: "1", Goal: "One.", Paths: []string{"*.{go,md}"}, Kind: Feature,
		Done: []Criterion{{Means: Run, Text: "true"}, {Means: Claim, Text: "It holds."}, {Means: Manual, Text: "It reads well."}}}
	second := first
	second.ID = "two"
	second.Needs = []string{"1"}
	second.Kind = Refactor
	second.ChangesTests = []string{"test_x[1", "old_test.go"}
	want := Board{Project: project.Project{Setup: "npm ci", Test: "true", TestReport: "out/*.xml"}, E2E: "./smoke.sh", Sprints: []Sprint{first, second}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}
	if s, ok := got.Sprint("two"); !ok || s.Kind != Refactor {
		t.Errorf("Sprint(two) = %+v, %v", s, ok)
	}
	if _, ok := got.Sprint("three"); ok {
		t.Error("found a sprint that is not on the board")
	}
}

func TestDirIsResolved(t *testing.T) {
	got, err := loadText(t, `
dir: ./services/api/
test: make test
test_report: out/*.xml
e2e: ./smoke.sh
sprints:
  - id: one
    goal: One.
    paths: ["**"]
    exempt: big.png
    changes_tests: TestOld
    done: [run: make one, claim: It holds.]
    held_out: [run: make unseen]
`)
	const cd = "cd services/api || exit; "
	want := Board{
		Dir: "services/api", Project: project.Project{Test: cd + "make test", TestReport: "services/api/out/*.xml"}, E2E: cd + "./smoke.sh",
		Sprints: []Sprint{{
			ID: "one", Goal: "One.", Kind: Feature, ChangesTests: []string{"TestOld"},
			Paths:   []string{"services/api/**"},
			Exempt:  []string{"services/api/big.png"},
			Done:    []Criterion{{Means: Run, Text: cd + "make one"}, {Means: Claim, Text: "It holds."}},
			HeldOut: []HeldOut{{Run: cd + "make unseen"}},
		}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestDocumentedExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../../docs/board.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if _, err := loadText(t, example); err != nil {
		t.Error(err)
	}
}

func TestEachMistakeGetsOneMessage(t *testing.T) {
	const test, claim = "test: go test ./...", "\n      - claim: It prints."
	for _, c := range []struct{ old, new, want string }{
		{test, "Test: x", `1: the file has the unknown field "Test"; did you mean "test"?`},
		{test, "test: [a, b]", "1: test is a list, not a single value"},
		{test, test + "\ntest: x", "2: test is given twice, first on line 1"},
		{test, test + "\ncorpora: [~/no-such-notes]", `2: corpora has "~/no-such-notes", which is not a folder here`},
		{test, test + "\ncorpora: [., ./]", "2: corpora has two folders named"},
		{test, test + "\ntest_report: /tmp/r.xml", `2: test_report has the absolute path "/tmp/r.xml"`},
		{test, test + "\ndir: ../api", `2: dir has "../api"; name one folder`},
		{test, test + "\ndir: /srv/api", `2: dir has "/srv/api"; name one folder`},
		{test, test + "\ndir: services/*", `2: dir has "services/*"; name one folder`},
		{test, test + "\ndir: ./-P", `2: dir has "./-P"; name one folder`},
		{valid, test + "\nsprints: []", "2: sprints is empty"},
		{valid, "- a", "1: the file is a list, not a map"},
		{valid, test + "\nsprints:\n  - parser", "3: sprints is a single value, not a map"},
		{"id: printer\n    ", "", "8: sprints.id is missing"},
		{"id: printer", "id: a/b", `8: sprint "a/b": id cannot name a branch`},
		{"id: printer", "id: -f", `8: sprint "-f": id cannot name a branch`},
		{"id: printer", "id: é", `8: sprint "é": id cannot name a branch`},
		{"id: printer", "id: " + strings.Repeat("x", 65), `8: sprint "` + strings.Repeat("x", 65) + `": id cannot name`},
		{"id: printer", "id: Integration", `8: sprint "Integration": id is reserved`},
		{"id: printer", "id: Parser", `8: sprint "Parser": id is already used on line 3`},
		{"Print them.", `" "`, `9: sprint "printer": goal is empty`},
		{"needs: [parser]", "needs: parsre", `10: sprint "printer": needs names the unknown sprint "parsre"; did you mean "parser"?`},
		{"needs: [parser]", "needs: [printer]", `10: sprint "printer": needs makes a cycle, "printer" -> "printer"`},
		{"paths: [parser]", "paths: [parser]\n    needs: printer", `6: sprint "parser": needs makes a cycle, "parser" -> "printer" -> "parser"`},
		{"needs: [parser]", "kind: doc", `10: sprint "printer": kind names the unknown kind "doc"; did you mean "docs"?`},
		{"paths: [printer]", "", `8: sprint "printer": paths is missing`},
		{"paths: [printer]", "path: [a]", `11: sprint "printer" has the unknown field "path"; did you mean "paths"?`},
		{"[printer]", "[]", `11: sprint "printer": paths is empty`},
		{"[printer]", `[""]`, `11: sprint "printer": paths is empty`},
		{"[printer]", "a, b", `11: sprint "printer": paths is one text with a comma`},
		{"[printer]", "[~/a]", `11: sprint "printer": paths has the absolute path`},
		{"[printer]", "\n      - a\n      - a/../../b", `13: sprint "printer": paths has ".."`},
		{"[printer]", `['src\*.go']`, `11: sprint "printer": paths has a backslash`},
		{"[printer]", `["!a"]`, `11: sprint "printer": paths has "!a", but a glob cannot exclude`},
		{"[printer]", `["a[b"]`, `11: sprint "printer": paths has the malformed glob "a[b"`},
		{claim, " []", `12: sprint "printer": done has nothing that bob can verify`},
		{"    done:" + claim, "", `8: sprint "printer": done has nothing that bob can verify`},
		{"claim:", "manual:", `12: sprint "printer": done has nothing that bob can verify`},
		{"claim: It prints.", "{}", `13: sprint "printer": done has a criterion without exactly one`},
		{"claim: It prints.", "go test", `13: sprint "printer": done has a criterion without exactly one`},
		{"claim: It prints.", "{run: a, claim: b}", `13: sprint "printer": done has a criterion without exactly one`},
		{"claim: It prints.", "run:", `13: sprint "printer": done.run is empty`},
		{"claim:", "clam:", `13: sprint "printer": done has the unknown field "clam"; did you mean "claim"?`},
	} {
		t.Run(c.want, func(t *testing.T) {
			got := problems(t, strings.Replace(valid, c.old, c.new, 1))
			if len(got) != 1 || !strings.HasPrefix(got[0], c.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestMistakesAreReportedTogether(t *testing.T) {
	text := strings.NewReplacer("test: go test ./...", "test: []", "[parser]", "[/x]", "claim", "manual").Replace(valid)
	var lines []string
	for _, p := range problems(t, text) {
		line, _, _ := strings.Cut(p, ":")
		lines = append(lines, line)
	}
	if got := strings.Join(lines, " "); got != "1 5 10 12" {
		t.Errorf("problems on lines %s, want 1 5 10 12", got)
	}
}

func TestChangesAreDescribed(t *testing.T) {
	before, err := loadText(t, valid)
	if err != nil {
		t.Fatal(err)
	}
	edit := strings.NewReplacer("id: printer", "id: writer", "go test ./parser", "true", "go test ./...", "make")
	after, err := loadText(t, edit.Replace(valid))
	if err != nil {
		t.Fatal(err)
	}
	const want = "added writer; changed parser (took out `run: go test ./parser`, done), the top level; dropped printer"
	if got := Changes(before, after); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Changes(before, before); got != "" {
		t.Errorf("a board differs from itself: %q", got)
	}
}

func TestLargestBoard(t *testing.T) {
	testkit.Slow(t)
	chain := func(n int) string {
		var sprints []json.RawMessage
		for i := range n {
			needs := fmt.Sprintf(`["s%d"]`, i+1)
			if i == n-1 {
				needs = "[]"
			}
			sprints = append(sprints, fmt.Appendf(nil, `{"id":"s%d","goal":"g","needs":%s,"paths":["a"],"done":[{"run":"x"}]}`, i, needs))
		}
		text, err := json.MarshalIndent(sprints, " ", " ")
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("{\n \"test\": \"x\",\n \"sprints\": %s\n}", text)
	}
	b, err := loadText(t, chain(maxSprints))
	if err != nil {
		t.Fatal(err)
	}
	if order := b.Order(); len(order) != maxSprints || order[0].ID != "s9999" {
		t.Errorf("%d sprints, starting with %s", len(order), order[0].ID)
	}
	if got := problems(t, chain(maxSprints+1)); !strings.HasPrefix(got[0], "3: sprints has 10001 entries") {
		t.Errorf("got %q", got)
	}
}
