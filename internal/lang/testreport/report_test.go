package testreport

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/lang/spec"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// expect checks r against lines of "outcome suite|name".
func expect(t *testing.T, r Report, want ...string) {
	t.Helper()
	var got []string
	for _, test := range r {
		got = append(got, string(test.Outcome)+" "+test.Suite+"|"+test.Name)
		if test.Outcome != Failed && test.Output != "" || len(test.Output) > spec.MaxExcerptBytes+10 {
			t.Errorf("%s (%s) keeps %d bytes of output", test.ID(), test.Outcome, len(test.Output))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func expectOutput(t *testing.T, r Report, id, want string) {
	t.Helper()
	i := slices.IndexFunc(r, func(test Test) bool { return test.ID() == id })
	if i < 0 || !strings.Contains(r[i].Output, want) {
		t.Errorf("the output of %s lacks %q in %v", id, want, r)
	}
}

func TestFunc(t *testing.T) {
	for name, want := range map[string]string{
		"TestFoo": "TestFoo", "TestFoo/a[1]/b": "TestFoo", "FuzzF/seed#0": "FuzzF",
		"test_x[1-2]": "test_x", "test_x[a/b > c]": "test_x",
		"each(int)[1]": "each", "adds(TestInfo)": "adds", "tests::deep::adds": "adds",
		"math > deep > a/b [1]": "a/b [1]", "GET /users": "GET /users", "": "",
	} {
		if got := (Test{Name: name}).Func(); got != want {
			t.Errorf("Func of %q = %q, want %q", name, got, want)
		}
	}
}

func TestCountLeavesOutWholeSuites(t *testing.T) {
	r := Report{{Suite: "p", Outcome: Failed}, {Suite: "p", Name: "TestA", Outcome: Failed}, {Name: "b", Outcome: Passed}}
	if got := r.Count(Failed); got != 1 {
		t.Errorf("Count(Failed) = %d, want 1", got)
	}
}
