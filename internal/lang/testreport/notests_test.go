package testreport

import (
	"os"
	"strings"
	"testing"
)

// Each file is a real runner's output, named none-* if no test ran.
func TestRanNoTestsOnRealRunners(t *testing.T) {
	files, err := os.ReadDir("testdata/runs")
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	nothing := fixture(t, "runs/none-cargo.txt")
	for _, file := range files {
		output := fixture(t, "runs/"+file.Name())
		want := strings.HasPrefix(file.Name(), "none-")
		for form, text := range map[string]string{
			"as printed":          output,
			"with CRLF":           strings.ReplaceAll(output, "\n", "\r\n"),
			"after an empty run":  nothing + output,
			"before an empty run": output + "\n" + nothing,
		} {
			if got := RanNoTests(text); got != want {
				t.Errorf("%s %s: got %v", file.Name(), form, got)
			}
		}
	}
}

func TestRanNoTests(t *testing.T) {
	rule := strings.Repeat("-", 70)
	for output, want := range map[string]bool{
		"":                                    false,
		"ok\n":                                false,
		"0 errors, 0 warnings\n":              false,
		"grep found: no tests to run\n":       false,
		"ok 1 - a plain TAP line\n":           false,
		"\x1b[33m2 skipped\x1b[0m in 0.01s\n": true,
		"ok  \tp\t(cached) [no tests to run]": true,
		"FAIL\tp [build failed]\nFAIL\n":      true,
		"DONE 2 tests, 2 skipped in 0.1s\n":   true,
		"DONE 3 tests, 2 skipped in 0.1s\n":   false,
		"testing: warning: no tests to run\nPASS\nok  \tp\t0.002s\n":       true,
		"s.\n" + rule + "\nRan 1 test in 0.000s\n\nOK (skipped=1)\n":       false,
		"▶ util.js\n  ✔ adds (1ms)\n✔ util.js (2ms)\nℹ pass 1\nℹ fail 0\n": false,
	} {
		if got := RanNoTests(output); got != want {
			t.Errorf("RanNoTests(%q) = %v", output, got)
		}
	}
}
