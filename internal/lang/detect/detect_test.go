package detect

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"bob/internal/lang/spec"
)

// describe returns a result with one fact on each line, each between "|" and "|" so that a case can anchor its text.
func describe(r Result) string {
	var lines []string
	add := func(field, value string) {
		for line := range strings.SplitSeq(value, "\n") {
			if line != "" {
				lines = append(lines, "|"+field+": "+line+"|")
			}
		}
	}
	add("stack", r.Stack)
	add("setup", r.Setup)
	add("test", r.Test)
	add("report", r.TestReport)
	add("format", r.Format)
	for _, c := range r.Checks {
		add("check "+c.Name, c.Run)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		add("env", name+"="+r.Env[name])
	}
	for _, s := range r.Services {
		add("service", string(s.Kind))
	}
	add("note", strings.Join(r.Notes, "\n"))
	return strings.Join(lines, "\n")
}

// TestRepositories reads testdata/repositories.txt. Each case starts with "=== name", and is a txtar archive whose comment has
// lines "+ text" for what the result must contain, and "- text" for what it must not.
func TestRepositories(t *testing.T) {
	content, err := os.ReadFile("testdata/repositories.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range strings.Split("\n"+string(content), "\n=== ")[1:] {
		name, rest, _ := strings.Cut(c, "\n")
		t.Run(name, func(t *testing.T) {
			archive := txtar.Parse([]byte(rest))
			files, err := txtar.FS(archive)
			if err != nil {
				t.Fatal(err)
			}
			got := describe(Project(files))
			for line := range strings.Lines(string(archive.Comment)) {
				sign, want, _ := strings.Cut(strings.TrimSpace(line), " ")
				if strings.Contains(got, want) != (sign == "+") {
					t.Errorf("%s %s", sign, want)
				}
			}
			if t.Failed() {
				t.Log("\n" + got)
			}
		})
	}
}

func TestEverySuiteRunsAndAnyFailureCounts(t *testing.T) {
	for _, c := range []struct {
		first string
		want  int
	}{{"true", 0}, {"false", 1}, {"exit 3", 1}, {"exit 5", 0}, {"false\ntrue", 1}, {"true # comment", 0}, {"false && true", 1}} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "it's $here"), 0o700); err != nil {
			t.Fatal(err)
		}
		d := &detector{parts: []*part{
			{Commands: spec.Commands{Test: c.first, Report: "a"}, dir: "it's $here", language: &spec.Language{}, runner: spec.Runner{NoTestsExit: 5}},
			{Commands: spec.Commands{Test: "touch ran"}, dir: ".", language: &spec.Language{}},
		}}
		d.joinSuites()
		shell := exec.Command("sh", "-ec", d.result.Test)
		shell.Dir = dir
		output, _ := shell.CombinedOutput()
		if _, err := os.Stat(filepath.Join(dir, "ran")); err != nil || shell.ProcessState.ExitCode() != c.want {
			t.Errorf("%s\nexited with %d: %s %v", d.result.Test, shell.ProcessState.ExitCode(), output, err)
		}
	}
}

func TestSuitesDoNotShareAReport(t *testing.T) {
	commands := spec.Commands{Test: "run " + spec.JUnitFile, Report: spec.JUnitFile}
	d := &detector{}
	for range 2 {
		d.parts = append(d.parts, &part{Commands: commands, dir: ".", language: &spec.Language{}})
	}
	d.joinSuites()
	if d.result.TestReport != "{bob-junit.xml,bob-junit-2.xml}" || !strings.Contains(d.result.Test, "run bob-junit-2.xml") {
		t.Errorf("got %+v", d.result)
	}
}

func TestEndlessFilesAreCutShort(t *testing.T) {
	doubling := "A0=xx\n"
	for i := range 60 {
		doubling += fmt.Sprintf("A%d=${A%d}${A%d}\n", i+1, i, i)
	}
	files := fstest.MapFS{
		"go.mod":          {},
		"scripts/lint.sh": {Data: []byte(doubling + "go vet ./...\nsh scripts/lint.sh\n")},
		"Makefile":        {Data: []byte(doubling + "B=$(B)\nlint: lint\n\tmake lint\n\techo $(A60) $(B) $( $\n")},
		".gitlab-ci.yml":  {Data: []byte("a: {extends: a, script: [make lint]}\n")},
	}
	if got := describe(Project(files)); !strings.Contains(got, "|check vet: go vet ./...|") {
		t.Error(got)
	}
}
