package python

import (
	"fmt"
	"strings"
	"testing"
)

func TestVerboseOutput(t *testing.T) {
	heading := func(s string) string {
		return strings.Repeat("=", 70) + "\n" + s + "\n" + strings.Repeat("-", 70) + "\n"
	}
	const end = "\nRan 9 tests in 0.001s\n\nFAILED (failures=1)\n"
	for name, c := range map[string]struct{ output, want string }{
		"each outcome": {
			"test_a (m.T.test_a) ... ok\ntest_b (m.T.test_b)\nIt has a docstring. ... skipped 'no'\ntest_c (m.T.test_c) ... printed\nok\nFAIL\n" +
				"test_d (m.T.test_d) ... expected failure\n" + heading("FAIL: test_c (m.T.test_c)") + "AssertionError\n" + end,
			"m.T/test_a pass;m.T/test_b skip;m.T/test_c fail AssertionError;m.T/test_d skip;",
		},
		"subtests": {
			"test_a (m.T.test_a) ... \n  test_a (m.T.test_a) (i=1) ... FAIL\n" + heading("FAIL: test_a (m.T.test_a) (i=1)") + end,
			"m.T/test_a fail;",
		},
		"subtests before Python 3.11": {
			"test_a (m.T) ... test_b (m.T) ... ok\n" + heading("FAIL: test_a (m.T) (i=1)") + end,
			"m.T/test_a fail;m.T/test_b pass;",
		},
		"a module that cannot be imported": {
			"app.tests (unittest.loader._FailedTest.app.tests) ... ERROR\n" +
				heading("ERROR: app.tests (unittest.loader._FailedTest.app.tests)") + "ImportError\n" + end,
			"app.tests/ fail ImportError;",
		},
		"a class that cannot be set up": {
			"test_a (m.T.test_a) ... ok\nsetUpClass (m.U) ... ERROR\n" + heading("ERROR: setUpClass (m.U)") + end,
			"m.T/test_a pass;m.U/ fail;",
		},
		"a crash":    {"test_a (m.T.test_a) ... ok\ntest_b (m.T.test_b) ... ", "m.T/test_a pass;m.T/test_b fail The test started and never ended.;"},
		"without -v": {".F\n" + heading("FAIL: test_a (m.T.test_a)") + end, ""},
		"other text": {"test_a (some.words) in a log\n", ""},
	} {
		reader := newVerboseReader()
		for line := range strings.Lines(c.output) {
			reader.ReadLine([]byte(line))
		}
		tests, found := reader.Finish()
		got := ""
		for _, test := range tests {
			got += strings.TrimSpace(fmt.Sprintf("%s/%s %s %s", test.Suite, test.Name, test.Outcome, test.Output)) + ";"
		}
		if got != c.want || found != (c.want != "") {
			t.Errorf("%s: got %q, %v", name, got, found)
		}
	}
}
