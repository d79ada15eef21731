package testreport

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/text"
)

func addSeeds(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
}

// checkReport checks what is true of every report, whatever it was read from.
func checkReport(t *testing.T, r Report) {
	for _, test := range r {
		if name := test.ID() + test.Func(); strings.Contains(name, "\n") || text.Sanitize(name+test.Output) != name+test.Output {
			t.Errorf("not clean text: %+q", test)
		}
		if !slices.Contains([]Outcome{Passed, Failed, Skipped}, test.Outcome) {
			t.Errorf("no outcome: %+q", test)
		}
	}
	if d := Compare(r, r); len(d.Broken)+len(d.Lost)+len(d.Failing)+len(d.Added) > 0 {
		t.Errorf("it differs from itself: %+q", d)
	}
	passed := slices.DeleteFunc(slices.Clone(r), func(test Test) bool { return test.Outcome != Passed })
	if lost := Compare(r, nil).Lost; len(lost) != len(passed) {
		t.Errorf("an empty run loses only %+q of %+q", lost, passed)
	}
}

func FuzzStream(f *testing.F) {
	addSeeds(f, "*.jsonl", "cargo/*")
	f.Fuzz(func(t *testing.T, output []byte) {
		whole, found, other := stream(string(output), len(output)+1)
		checkReport(t, whole)
		if !found && (len(whole) > 0 || other != string(output)) {
			t.Errorf("no runner was found, but there are the tests %+q, and the output %q", whole, other)
		}
		if cut, _, _ := stream(string(output), 7); !slices.Equal(cut, whole) {
			t.Errorf("in pieces it reads %+q, not %+q", cut, whole)
		}
		inOutput := func(sign string) bool { return bytes.Contains(output, []byte(sign)) }
		if !slices.ContainsFunc([]string{"pass", "ok", ".", `\u`}, inOutput) && whole.Count(Passed) > 0 {
			t.Errorf("nothing says that these passed: %+q", whole)
		}
	})
}

func FuzzJUnit(f *testing.F) {
	addSeeds(f, "*/*.xml")
	f.Fuzz(func(t *testing.T, file []byte) {
		whole, err := ParseJUnit(bytes.NewReader(file))
		if err != nil {
			return
		}
		checkReport(t, whole)
		// A file that is cut inside its one root must not read as a shorter report.
		if bytes.Count(file, []byte("<testsuite")) == 1 && bytes.Count(file, []byte(":testsuite")) == 0 {
			if cut, err := ParseJUnit(bytes.NewReader(file[:len(file)/2])); err == nil && !slices.Equal(cut, whole) {
				t.Errorf("half of it reads %+q, and all of it %+q", cut, whole)
			}
		}
	})
}
