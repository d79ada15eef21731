package testreport

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"bob/internal/lang/spec"
)

// stream writes text to a Stream in chunks of a size. It returns the report, and what was passed on.
func stream(text string, chunk int) (r Report, found bool, other string) {
	var rest strings.Builder
	s := NewStream(&rest)
	for part := range slices.Chunk([]byte(text), chunk) {
		_, _ = s.Write(part)
	}
	r, found = s.Report()
	return r, found, rest.String()
}

// events expands steps of "action [test [output]]" for the package p.
func events(steps ...string) string {
	var b strings.Builder
	for _, step := range steps {
		f := append(strings.SplitN(step, " ", 3), "", "")
		data, _ := json.Marshal(map[string]string{"Action": f[0], "Package": "p", "Test": f[1], "Output": f[2]})
		b.WriteString(string(data) + "\n")
	}
	return b.String()
}

func TestStreamReadsARealRun(t *testing.T) {
	for _, chunk := range []int{1, 77, 1 << 20} {
		r, found, other := stream(strings.ReplaceAll(fixture(t, "go.jsonl"), "example.com/x/", ""), chunk)
		if !found || other != "" {
			t.Errorf("found = %v, other = %q", found, other)
		}
		expect(t, r,
			"fail bad|TestA", "pass bad|TestA/good", "fail bad|TestA/wrong", "fail build|", "fail hang|TestA",
			"fail initp|", "fail main|", "pass main|TestA",
			"pass ok|FuzzF", "pass ok|FuzzF/seed#0", "pass ok|TestA", "pass ok|TestA/one", "skip ok|TestA/two", "skip ok|TestSkip",
			"pass panics|TestA", "fail panics|TestB", "fail setup|",
			"skip skips|TestA", "pass skips|TestB", "skip skips|TestB/sub", "fail vet|")
		expectOutput(t, r, "bad.TestA/wrong", "got 1, want 2")
		expectOutput(t, r, "build", "undefined: missing")
		expectOutput(t, r, "hang.TestA", "test timed out")
		expectOutput(t, r, "main", "leaked a goroutine")
		expectOutput(t, r, "setup", "no required module")
	}
}

func TestStreamReadsBuildFailuresOutsideTheJSON(t *testing.T) {
	r, _, _ := stream(fixture(t, "go-text-build.jsonl"), 100)
	expect(t, r, "fail example.com/x/build|", "skip example.com/x/ok|TestSkip")
	r, _, _ = stream("FAIL\tq [setup failed]\n"+events("pass"), 100)
	expect(t, r, "fail q|")
}

func TestStreamEndings(t *testing.T) {
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"killed in a test":     {events("start", "run TestA"), []string{"fail p|TestA"}},
		"killed between tests": {events("run TestA", "fail TestA"), []string{"fail p|", "fail p|TestA"}},
		"killed, then rerun":   {events("start", "run TestA", "start", "run TestA", "pass TestA", "pass"), []string{"fail p|TestA", "pass p|TestA"}},
		"exit 0 in a test":     {events("run TestA", "pass"), []string{"fail p|TestA"}},
		"fails once in two":    {events("run TestA", "fail TestA", "run TestA", "pass TestA", "fail"), []string{"fail p|TestA", "pass p|TestA"}},
		"crash after failure":  {events("run TestA", "fail TestA", "output  panic: late", "fail"), []string{"fail p|", "fail p|TestA"}},
		"benchmark":            {events("run BenchmarkA", "pass"), nil},
		"no final newline":     {strings.TrimSpace(events("run TestA", "pass TestA", "pass")), []string{"pass p|TestA"}},
		"build failure alone":  {`{"ImportPath":"q [q.test]","Action":"build-fail"}`, []string{"fail q|"}},
		"hostile name":         {events("fail Test\x1b[2JA\nB", "fail"), []string{"fail p|TestA B"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, _, _ := stream(c.input, 50)
			expect(t, r, c.want...)
		})
	}
}

func TestStreamPassesOtherLinesOn(t *testing.T) {
	noise := "make: hello\n" + `{"action":"pass","package":"p"}` + "\n" + strings.Repeat("x", 3*maxLineBytes) + "\nFAIL\tp [build failed]\n{broken"
	if r, found, other := stream(noise, 4096); found || r != nil || other != noise {
		t.Errorf("found = %v, report = %v, and %d of %d bytes were passed on", found, r, len(other), len(noise))
	}
	r, _, _ := stream(strings.Repeat("x", 3*maxLineBytes)+"\n"+events("run TestA", "pass TestA", "pass"), 4096)
	expect(t, r, "pass p|TestA")
}

func TestStreamKeepsHeadAndTail(t *testing.T) {
	flood := strings.Repeat(events("output TestA é\x1b[31m noise\n"), 5000)
	r, _, _ := stream(events("run TestA", "output TestA first\n")+flood+events("output TestA last\n", "fail TestA", "fail"), 4096)
	expect(t, r, "fail p|TestA")
	if out := r[0].Output; !strings.HasPrefix(out, "first") || !strings.HasSuffix(out, "last") || strings.Contains(out, "\x1b") {
		t.Errorf("output = %q", out)
	}
}

func TestAReportThatOverflowedNeverLooksClean(t *testing.T) {
	r := Report{Test(spec.Overflow)}
	expect(t, Compare(r, r).Failing, "fail "+spec.Overflow.Suite+"|")
}
