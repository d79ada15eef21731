package gate

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/board"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/proc"
	"bob/internal/repo"
	"bob/internal/testreport"
)

// noRegression compares the suite with the base's, test by test.
func (t *trial) noRegression(ctx context.Context) error {
	base := t.keeper.site(t.board, t.base)
	defer base.close()
	before, err := base.suite(ctx, nil)
	if err != nil {
		return err
	}
	mayGo, err := t.mayGo(ctx)
	if err != nil {
		return err
	}
	// A person who has answered since a failure may have mended the machine.
	t.after, err = t.suite(ctx, func(s suite) bool {
		return s.seq < t.sprint.Heard && judge(t.board.Test, before, s, mayGo).fault != "" && s.Thread != before.Thread
	})
	if err != nil {
		return err
	}
	v := judge(t.board.Test, before, t.after, mayGo)
	t.retired = v.retired
	if v.fault == "" {
		t.pass(journal.GateSuite, "%s", v.summary)
		return nil
	}
	bare, err := t.bare(ctx)
	if err != nil {
		return err
	}
	if bare && !before.ok() && len(before.Tests) == 0 {
		t.pass(journal.GateSuite, "there is no code yet, and the suite fails as it did at the base")
	} else {
		t.fail(journal.GateSuite, "%s", v.fault)
	}
	return nil
}

type verdict struct {
	fault   string // empty if there is no regression
	summary string
	retired []string
}

// judge decides whether a run of the suite is a regression from an earlier one.
func judge(script string, before, after suite, mayGo func(testreport.Test) bool) verdict {
	delta := testreport.Compare(before.Tests, after.Tests)
	var v verdict
	var lost []testreport.Test
	for _, test := range delta.Lost {
		if mayGo(test) {
			v.retired = append(v.retired, test.ID())
		} else {
			lost = append(lost, test)
		}
	}
	whole := failure("the suite", script, proc.Result{Exit: after.Exit, TimedOut: after.TimedOut, Output: after.Output})
	failing := slices.Concat(delta.Broken, delta.Failing)
	switch {
	case after.TimedOut:
		v.fault = whole + details(failing)
	case len(failing) > 0:
		v.fault = fmt.Sprintf("failing: %s%s", plain.List(ids(failing), 10), details(failing))
	case after.Fault != "":
		v.fault = fmt.Sprintf("the suite's report cannot be read: %s\n%s", after.Fault, whole)
	case !after.ok() && !explained(before, after, delta):
		v.fault = whole
	case len(lost) > 0:
		v.fault = fmt.Sprintf("passed before, and now missing or skipped: %s\nExisting tests must stay, under their names, and pass. "+
			"If the task cannot be done without changing them, call ask.", plain.List(ids(lost), 20))
	case !after.Named:
		v.summary = "the suite exited 0; it gives no per-test results"
	default:
		v.summary = fmt.Sprintf("%d passed, %d of them new; no regression", after.Tests.Count(testreport.Passed), len(delta.Added))
		if len(delta.Known) > 0 {
			v.summary += fmt.Sprintf("; %d failed as at the base", len(delta.Known))
		}
	}
	return v
}

// noTestsCollected is pytest's exit code for a project that has no tests yet.
const noTestsCollected = 5

// explained reports whether a failing exit code is accounted for by what was
// already so. Any other code, such as a kill's, may hide a new failure.
func explained(before, after suite, delta testreport.Delta) bool {
	if len(delta.Known) > 0 {
		return after.Exit == before.Exit || after.Exit == 1
	}
	return after.Named && len(after.Tests) == 0 && after.Exit == noTestsCollected
}

func ids(tests []testreport.Test) []string {
	names := make([]string, len(tests))
	for i, t := range tests {
		names[i] = t.ID()
	}
	return names
}

func details(failing []testreport.Test) string {
	var b strings.Builder
	for _, t := range failing {
		if b.Len() > outputBytes {
			break
		}
		if t.Output != "" {
			fmt.Fprintf(&b, "\n\n%s:\n%s", t.ID(), strings.TrimSpace(t.Output))
		}
	}
	return b.String()
}

// mayGo returns the test for whether changes_tests covers a test: by its name,
// or by a file that held it and that the sprint has changed.
func (t *trial) mayGo(ctx context.Context) (func(testreport.Test) bool, error) {
	patterns := t.sprint.ChangesTests
	if len(patterns) == 0 {
		return func(testreport.Test) bool { return false }, nil
	}
	clone := t.keeper.yard.Clone
	undone, err := clone.Changes(ctx, t.commit, t.base)
	if err != nil {
		return nil, err
	}
	held := map[string]string{}
	for _, c := range slices.DeleteFunc(undone, func(c repo.Change) bool { return !c.Mode.Regular() || !board.Match(patterns, c.Path) }) {
		if held[c.Path], err = clone.Read(ctx, c.File); err != nil {
			return nil, err
		}
	}
	return func(test testreport.Test) bool {
		if board.Match(patterns, test.ID()) || board.Match(patterns, test.Name) || board.Match(patterns, test.Func()) {
			return true
		}
		word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(test.Func()) + `(\W|$)`)
		for name, content := range held {
			samePackage := path.Ext(name) != ".go" || path.Dir(name) == "." || strings.HasSuffix(test.Suite, "/"+path.Dir(name))
			if samePackage && word.MatchString(content) {
				return true
			}
		}
		return false
	}, nil
}
