package board

import (
	"strings"
	"testing"
)

func TestTextThatACommentCutsIsRefused(t *testing.T) {
	const goal, claim, run = "goal: Print them.", "claim: It prints.", "run: go test ./parser"
	for _, c := range []struct{ old, new, line string }{
		{goal, "goal: Fix issue #42 so that it prints", "9"},
		{goal, "goal: Fix issue  #42", "9"},
		{goal, "goal: Fix issue # 42", "9"},
		{goal, "goal: Count the # of users", "9"},
		{goal, "goal: Skip lines that begin #", "9"},
		{goal, "goal: Add a ## Usage section", "9"},
		{goal, "goal: Print them,\n      as issue #42 asks", "10"},
		{goal, "goal: Print them, as in\n      #42 and elsewhere", "10"},
		{claim, "claim: The header is #fff.", "13"},
		{claim, "manual: It shows `x # y`.\n      - claim: x", "13"},
		{run, "run: echo a #b", "7"},
		{run, "run: grep -q 'a # b' file", "7"},
		{run, "run: x\n    held_out:\n      - run: echo a #b", "9"},
		{"test: go test ./...", "test: x\ne2e: curl localhost/ #top", "2"},
	} {
		got := problems(t, strings.Replace(valid, c.old, c.new, 1))
		if len(got) != 1 || !strings.HasPrefix(got[0], c.line+": ") || !strings.Contains(got[0], "cut short") {
			t.Errorf("%q: got %q", c.new, got)
		}
	}
	for _, c := range []struct{ old, new string }{
		{goal, "goal: Add x.   # remark"},
		{goal, "goal: Add x. # remark"},
		{goal, "goal: Add x # it's the user's wish"},
		{goal, "goal: Add the user's name # it's short"},
		{goal, "goal: Add x.   #remark"},
		{goal, "goal: Add x.  # 42 asks for it, see #42"},
		{goal, "goal: Add x.\n    #42 asks for it\n      # more\n#goal: y"},
		{goal, "goal: Port it to C# and F#."},
		{goal, `goal: "Fix issue #42" #why`},
		{goal, "goal: | #why\n      Fix issue #42"},
		{goal, "goal: x\n    kind: docs #why"},
		{"paths: [printer]", "paths: [a]  # why"},
		{"paths: [printer]", "paths: [a] #why"},
		{"paths: [printer]", "paths:\n      - a #why"},
		{run, "run: test -e a # why"},
		{run, `run: test "$#" = 'a' # it's "quoted"`},
	} {
		if _, err := loadText(t, strings.Replace(valid, c.old, c.new, 1)); err != nil {
			t.Errorf("%q: %v", c.new, err)
		}
	}
}
