package testreport

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStreamReadsCargoHoweverItIsRun(t *testing.T) {
	for _, how := range []string{"stdout", "both", "serial", "nocapture", "show-output"} {
		t.Run(how, func(t *testing.T) {
			text := fixture(t, "cargo/"+how+".txt")
			r, found, other := stream(text, 7)
			if !found || other != text {
				t.Errorf("found = %v, and %d of %d bytes were passed on", found, len(other), len(text))
			}
			// Only a serial run names the test that kills its binary.
			r = slices.DeleteFunc(r, func(test Test) bool { return test.Name == "b" && test.Outcome == Failed })
			expect(t, r, "fail cargo|",
				"pass cargo|src/lib.rs - add", "fail cargo|src/lib.rs - add", "pass cargo|src/lib.rs - add", "pass cargo|src/lib.rs - add",
				"pass cargo|tests::adds", "fail cargo|tests::calm", "fail cargo|tests::divides", "fail cargo|tests::indexes",
				"pass cargo|tests::noisy", "fail cargo|tests::overflows", "pass cargo|tests::panics", "fail cargo|tests::slices",
				"skip cargo|tests::slow", "fail cargo|tests::unwraps", "fail cargo|tests::wrong", "pass cargo|whole")
			expectOutput(t, r, "cargo", "without its summary")
			expectOutput(t, r, "cargo.tests::wrong", "right: 3")
		})
	}
}

// binary is the output of a run that announces and sums up the given counts.
func binary(passed, failed int, body string) string {
	return fmt.Sprintf("\nrunning %d tests\n%s\ntest result: ok. %d passed; %d failed; 0 ignored; 0 measured; 0 filtered out\n", passed+failed, body, passed, failed)
}

func TestStreamBelievesOnlyWhatCargoSumsUp(t *testing.T) {
	const a, forged = "test a ... ok\n", "test forged ... ok\n"
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"no tests":          {binary(0, 0, ""), nil},
		"outside a run":     {forged + binary(1, 0, a) + forged, []string{"pass cargo|a"}},
		"inside a run":      {binary(1, 0, forged+a), []string{"fail cargo|"}},
		"a run in a run":    {binary(2, 0, a+binary(0, 0, "")+forged), []string{"fail cargo|"}},
		"a run in a report": {binary(0, 1, "test a ... FAILED\nfailures:\n---- a stdout ----\n"+binary(2, 0, a+forged)), []string{"fail cargo|a"}},
		"exit 0 in a test":  {"\nrunning 2 tests\n" + a, []string{"fail cargo|"}},
		"glued output":      {binary(2, 0, "xtest a ... yok\ntest b ... look\nout\nok\n"), []string{"pass cargo|a", "pass cargo|b"}},
		"colour and CRLF":   {strings.ReplaceAll(binary(1, 0, "test a ... \x1b[32mok\x1b(B\x1b[m\n"), "\n", "\r\n"), []string{"pass cargo|a"}},
		"a crate's doctest": {binary(1, 0, "test src/lib.rs - (line 3) ... ok\n"), []string{"pass cargo|src/lib.rs"}},
		"beside Go":         {binary(1, 0, a) + events("run TestA", "pass TestA", "pass"), []string{"pass cargo|a", "pass p|TestA"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, found, _ := stream(c.input, 50)
			expect(t, r, c.want...)
			if !found {
				t.Error("no run was found")
			}
		})
	}
}

func TestStreamFindsNoNamesWhereThereAreNone(t *testing.T) {
	for _, text := range []string{binary(2, 0, "..") + binary(0, 0, ""), fixture(t, "cargo/quiet.txt"), "my script\nrunning 3 tests\nall good\n"} {
		if r, found, _ := stream(text, 50); found || r != nil {
			t.Errorf("found %v in %q", r, text)
		}
	}
}

func TestNoiseNeverAddsAPass(t *testing.T) {
	noise := rapid.SliceOfN(rapid.SampledFrom([]string{"test x ... ", "test y ... ok\n", "ok", "FAILED", "\n", "failures:\n", "---- a stdout ----\n", "z"}), 0, 6)
	for seed := range 1000 {
		say := func(n int) string { return strings.Join(noise.Example(3*seed+n), "") }
		text := say(0) + "\n" + binary(1, 1, say(1)+"\ntest a ... ok\n"+say(2)+"\ntest b ... FAILED\n")
		r, _, _ := stream(text, 50)
		if r.Count(Passed) > 1 || !slices.ContainsFunc(r, func(test Test) bool { return test.Outcome == Failed }) {
			t.Fatalf("%q gives %v", text, r)
		}
	}
}
