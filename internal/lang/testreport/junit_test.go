package testreport

import (
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func parse(t *testing.T, files ...string) Report {
	t.Helper()
	var readers []io.Reader
	for _, file := range files {
		readers = append(readers, strings.NewReader(file))
	}
	r, err := ParseJUnit(readers...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestJUnitOfRealRunners(t *testing.T) {
	for runner, want := range map[string][]string{
		"pytest": {
			"skip pytest|test_off", "pass test_a.TestK|test_method", "fail test_a|test_bad", "pass test_a|test_ok", "skip test_a|test_skip",
			"fail test_a|test_teardown", "pass test_a|test_x[1-2]", "pass test_a|test_x[a/b.c]", "skip test_a|test_xfail", "fail test_broken|",
		},
		"jest": {
			"fail j/b.test.js|", "pass |math adds", "fail |math breaks", "pass |math deep a/b [1]", "skip |math later", "pass |math twin", "pass |math twin",
		},
		"vitest": {
			"pass v/a.test.js|math > adds", "fail v/a.test.js|math > breaks", "pass v/a.test.js|math > deep > a/b [1]",
			"skip v/a.test.js|math > later", "pass v/a.test.js|math > twin", "pass v/a.test.js|math > twin", "fail v/b.test.js|",
		},
		"node": {
			"fail b.test.js|", "pass hooked|fine", "pass math > deep|a/b [1]", "pass math|adds", "fail math|breaks", "skip math|later",
			"pass math|twin", "pass math|twin", "pass parent|child", "skip |todo", "pass top|child",
		},
		"mocha": {
			"pass Mocha Tests|alone", `fail math hooked|"before all" hook for "hidden"`, "pass math|adds", "fail math|breaks",
			"fail math|crashes", "skip math|later",
		},
		"ctest":   {"pass |adds", "fail |breaks", "fail |crashes", "skip |later"},
		"nextest": {"pass demo|tests::adds", "fail demo|tests::breaks"},
		"surefire": {
			"pass demo.MathTest|adds", "fail demo.MathTest|breaks", "pass demo.MathTest|each(int)[1]",
			"pass demo.MathTest|each(int)[2]", "skip demo.MathTest|later",
		},
		"gotestsum": {
			"fail bad|TestA", "pass bad|TestA/good", "fail bad|TestA/wrong", "fail build|", "fail main|", "pass main|TestA",
			"pass ok|FuzzF", "pass ok|FuzzF/seed#0", "pass ok|TestA", "pass ok|TestA/one", "skip ok|TestA/two", "skip ok|TestSkip",
		},
	} {
		t.Run(runner, func(t *testing.T) {
			file := strings.TrimSpace(strings.ReplaceAll(fixture(t, "junit/"+runner+".xml"), "example.com/x/", ""))
			expect(t, parse(t, file), want...)
			for end := 0; end < len(file); end += 37 {
				if _, err := ParseJUnit(strings.NewReader(file[:end])); err == nil {
					t.Fatalf("the first %d bytes were accepted", end)
				}
			}
		})
	}
	expectOutput(t, parse(t, fixture(t, "junit/pytest.xml")), "test_broken", "No module named 'absent'")
	expectOutput(t, parse(t, fixture(t, "junit/ctest.xml")), "breaks", "Assertion `n != 2' failed")
}

func TestJestsOwnReport(t *testing.T) {
	file := strings.TrimSpace(fixture(t, "junit/jest.json"))
	r := parse(t, file)
	expect(t, r,
		"pass a.test.js|math > adds", "fail a.test.js|math > breaks", "fail a.test.js|math > crashes", "skip a.test.js|math > later",
		"skip a.test.js|math > some day", "fail b.test.js|", "fail c.test.js|", "pass c.test.js|fine")
	expectOutput(t, r, "b.test.js", "Cannot find module 'absent'")
	for _, test := range r {
		if test.Name != "" && test.Crashed() != strings.Contains(test.Name, "crash") {
			t.Errorf("%s: Crashed = %v", test.Name, test.Crashed())
		}
	}
	for _, bad := range []string{file[:len(file)-1], "{}", strings.Replace(file, `"wasInterrupted":false`, `"wasInterrupted":true`, 1)} {
		if r, err := ParseJUnit(strings.NewReader(bad)); err == nil {
			t.Errorf("accepted as %v", r)
		}
	}
}

func TestCTestsTestsAreFoundInTheirFiles(t *testing.T) {
	for name, want := range map[string]bool{"parse_tests": true, "Parser.Empty": true, "print_tests": false, "Parser.Full": false} {
		if got := (Test{Name: name}).IsDefinedIn("tests/parse_tests.cpp", "TEST(Parser, Empty) {}"); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestJUnitFailuresOutsideAnyCase(t *testing.T) {
	const ok = `<testcase classname="c" name="a"/>`
	expect(t, parse(t, `<testsuite name="s" errors="1">`+ok+`</testsuite>`), "pass c|a", "fail s|")
	expect(t, parse(t, `<testsuite name="s"><error message="hook"/>`+ok+`</testsuite>`), "pass c|a", "fail s|")
	expect(t, parse(t, `<testsuites>`+ok+`<!-- pass 1 --><!-- fail 1 --></testsuites>`), "fail |", "pass c|a")
	expect(t, parse(t, `<testsuite>`+ok+`</testsuite><testsuite><testcase classname="c" name="a"><error/></testcase></testsuite>`), "pass c|a", "fail c|a")
}

func TestJUnitCasesThatDidNotRun(t *testing.T) {
	expect(t, parse(t,
		`<testsuite name="s"><testcase name="off" status="notrun"/><testcase time="0"/></testsuite>`,
		`<testsuites><testcase classname="test" name="/my src/helper.js"/></testsuites>`,
	), "skip s|off")
}

func TestJUnitEncodings(t *testing.T) {
	file := func(charset, name string) string {
		return `<?xml version="1.0" encoding="` + charset + `"?><testsuite name="s"><testcase name="` + name + `"/></testsuite>`
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file("UTF-16", "café"))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{wide, "\uFEFF" + file("UTF-8", "café"), file("ISO-8859-1", "caf\xe9"), file("UTF-8", "caf\x07é")} {
		expect(t, parse(t, text), "pass s|café")
	}
}

func TestJUnitRefusesAHugeFile(t *testing.T) {
	if r, err := ParseJUnit(strings.NewReader("<testsuite/>" + strings.Repeat(" ", maxJUnitBytes))); err == nil {
		t.Errorf("accepted as %v", r)
	}
}

func TestJUnitRefuses(t *testing.T) {
	for name, text := range map[string]string{
		"text":            "all tests passed",
		"other XML":       "<html/>",
		"unknown charset": `<?xml version="1.0" encoding="x"?><testsuite/>`,
		"entities":        `<!DOCTYPE a [<!ENTITY e "x">]><testsuite name="&e;"/>`,
		"cut second root": `<testsuite/><testsuite>`,
		"deep":            strings.Repeat("<testsuite>", 100) + strings.Repeat("</testsuite>", 100),
		"very deep":       strings.Repeat("<testsuite>", 100_000),
	} {
		if r, err := ParseJUnit(strings.NewReader("<testsuite/>"), strings.NewReader(text)); err == nil {
			t.Errorf("%s: accepted as %v", name, r)
		}
	}
}
