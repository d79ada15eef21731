package testreport

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// The real runners' tests are named for whether they check or crash.
func TestCrashedInJUnitReports(t *testing.T) {
	for _, runner := range []string{"pytest", "jest", "vitest", "node"} {
		r, err := ParseJUnit(strings.NewReader(fixture(t, "crashes/"+runner+".xml")))
		if err != nil || r.Count(Failed) < 5 {
			t.Fatalf("%s: %d failures, %v", runner, r.Count(Failed), err)
		}
		for _, test := range r {
			if test.Crashed() != strings.Contains(test.Name, "crash") || DidNotBuild(test.Output) {
				t.Errorf("%s, %s: Crashed = %v, DidNotBuild = %v for\n%s", runner, test.Name, test.Crashed(), DidNotBuild(test.Output), test.Output)
			}
		}
	}
}

func TestCrashedInStreams(t *testing.T) {
	for file, want := range map[string][]string{
		"crashes/go.jsonl": {"x/hang.TestA", "x/index.TestA", "x/index.TestA/sub"},
		"cargo/serial.txt": {"cargo.b", "cargo.tests::divides", "cargo.tests::indexes", "cargo.tests::overflows", "cargo.tests::slices"},
	} {
		r, _, _ := stream(fixture(t, file), 100)
		var got []string
		for _, test := range r {
			if test.Crashed() {
				got = append(got, test.ID())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestCrashedIsFalseWhenUnsure(t *testing.T) {
	for _, output := range []string{
		"",
		"a_test.go:9: got 0 items, want 1\n--- FAIL: TestA (0.00s)\npanic: runtime error: index out of range",
		"Error: expected 200 \"OK\", got 404\n    at a.test.js:3:9",
		"Error: ParseIntError { kind: InvalidDigit }",
	} {
		if (Test{Outcome: Failed, Output: output}).Crashed() {
			t.Errorf("%q counts as a crash", output)
		}
	}
}

func TestDidNotBuildOnRealTools(t *testing.T) {
	for dir, want := range map[string]bool{"builds": true, "cargo": false, "crashes": false} {
		files, err := os.ReadDir("testdata/" + dir)
		if err != nil || len(files) == 0 {
			t.Fatalf("no fixtures: %v", err)
		}
		for _, file := range files {
			output := fixture(t, dir+"/"+file.Name())
			if DidNotBuild(output) != want || DidNotBuild(strings.ReplaceAll(output, "\n", "\r\n")) != want {
				t.Errorf("%s/%s: want %v", dir, file.Name(), want)
			}
		}
	}
}

func TestParsingAtRunTimeIsNoBuildFailure(t *testing.T) {
	for _, output := range []string{
		"undefined:1\n{\n ^\n\nSyntaxError: Expected property name or '}' in JSON at position 1\n    at a.js:1:6",
		"  File \"a.py\", line 2, in f\n    eval(s)\n  File \"<string>\", line 1\n    (\n    ^\nSyntaxError: '(' was never closed",
		"    a_test.go:4: x.go:1:2: expected 'package'",
	} {
		if DidNotBuild(output) {
			t.Errorf("%q counts as one", output)
		}
	}
}
