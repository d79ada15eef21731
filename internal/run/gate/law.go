package gate

import (
	"context"
	"fmt"
	"path"
	"slices"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// oldTestsHold runs the base's tests, fixtures and runner on the new code. New
// test files are left out too, since one can patch what the old tests see.
func (t *trial) oldTestsHold(ctx context.Context) error {
	if t.failed(journal.GateSuite) {
		return nil
	}
	touched := t.touched()
	rewritten := slices.DeleteFunc(slices.Clone(touched), func(p part) bool {
		old, _ := p.inline()
		return p.role != runner && (p.Was.Mode == git.Absent || p.role == subject && old == "")
	})
	switch {
	case len(rewritten) == 0 && (len(touched) == 0 || !slices.ContainsFunc(t.parts, t.altersOldCode) && t.before.ok()):
		return nil
	case t.before.PerTest && len(t.before.Tests) == 0 || !t.before.PerTest && !t.before.ok():
		t.moot(journal.GateOldTests, "the base had no tests to run")
		return nil
	}

	fault, unbuilt, err := t.oldTests(ctx, touched)
	if unbuilt && len(t.leave.patterns) > 0 && err == nil {
		// A test that may change can keep its whole file, or package, from building as it was.
		fault, _, err = t.oldTests(ctx, slices.DeleteFunc(touched, func(p part) bool {
			return p.Was.Mode == git.Absent && p.role == test ||
				slices.ContainsFunc(t.before.Tests, func(old testreport.Test) bool { return names(p.name, p.old, old) && t.leave.covers(old) })
		}))
	}
	if err != nil {
		return err
	}
	if fault == "" {
		t.pass(journal.GateOldTests, "the base's tests pass, as they were, on the new code")
		return t.testsNoWeaker(ctx, touched)
	}
	t.fail(journal.GateOldTests, "the base's tests, as they were, fail on the new code: %s\n\n%s", fault, t.testsAreLaw())
	if len(rewritten) > 0 {
		t.last().File = rewritten[0].Path
	}
	return nil
}

// touched returns the changes to tests and their runner that the board does not allow outright.
func (t *trial) touched() []part {
	return slices.DeleteFunc(slices.Clone(t.parts), func(p part) bool { return !p.changesTests() && p.role != runner || t.leave.coversFile(p.name) })
}

// altersOldCode reports whether a change can alter what the old tests run. A
// dependency can, and so can a new Go file, which nothing need import.
func (t *trial) altersOldCode(p part) bool {
	if p.role == subject && p.Was.Mode == git.Absent && path.Ext(p.Path) == ".go" {
		return slices.ContainsFunc(t.listed, func(f git.File) bool { return path.Dir(f.Path) == path.Dir(p.Path) && !t.changed(f) })
	}
	return p.role == manifest || p.role == subject && p.Was.Mode != git.Absent
}

// withOldTests returns the edits that take back some changes to tests, and keep the code.
func (t *trial) withOldTests(ctx context.Context, parts []part) (edits []git.File, err error) {
	for _, p := range parts {
		f := p.Was
		if p.role == subject {
			if f, err = t.splice(ctx, p, p.new, p.old); err != nil {
				return nil, err
			}
		}
		if p.role != subject || p.Mode != git.Absent { // code that is gone takes its inline tests along
			edits = append(edits, f)
		}
	}
	return edits, nil
}

func (t *trial) oldTests(ctx context.Context, parts []part) (fault string, unbuilt bool, err error) {
	edits, err := t.withOldTests(ctx, parts)
	if err != nil {
		return "", false, err
	}
	old, err := t.variant(ctx, rerun{edits: edits})
	if err != nil {
		return "", false, err
	}
	whole := failure("the suite", t.board.Test, proc.Result{Exit: old.Exit, TimedOut: old.TimedOut, Output: old.Output})
	if !t.before.PerTest || old.TimedOut {
		if old.ok() {
			return "", false, nil
		}
		return whole, testreport.DidNotBuild(old.Output), nil
	}

	// A test that failed at the base, and passes only as it was rewritten, counts too.
	was := outcomes(t.before.Tests)
	is := outcomes(t.after.Tests)
	failing := those(failed(old.Tests), func(test testreport.Test) bool {
		return is[test.ID()] != testreport.Failed && (wholeSuite(test) || !t.leave.covers(test) && (was[test.ID()] != "" || !t.before.ok() && !test.IsSubCase()))
	})
	unbuilt = slices.ContainsFunc(failing, wholeSuite) || len(old.Tests) == 0
	if len(failing) > 0 && len(failing) <= mostSuspects && !unbuilt {
		if failing, err = t.stillFailing(ctx, edits, failing); err != nil {
			return "", false, err
		}
	}
	lost := those(testreport.Compare(t.before.Tests, old.Tests).Lost, func(test testreport.Test) bool { return !t.leave.covers(test) && !t.movedAway(test) })
	switch {
	case len(failing) > 0:
		fault = text.List(ids(failing), 10) + details(failing)
	case len(lost) > 0:
		fault = fmt.Sprintf("%s did not run\n%s", text.List(ids(lost), 10), whole)
	}
	return fault, unbuilt, nil
}

// movedAway reports whether an inline test went, unchanged, with code that moved.
func (t *trial) movedAway(test testreport.Test) bool {
	return slices.Contains(t.retired, test.ID()) &&
		slices.ContainsFunc(t.parts, func(p part) bool { return p.role == subject && p.Mode == git.Absent && names(p.name, p.old, test) })
}

// stillFailing leaves out the tests that pass on a rerun, and names them as flaky.
func (t *trial) stillFailing(ctx context.Context, edits []git.File, failing []testreport.Test) ([]testreport.Test, error) {
	counts, err := t.sample(ctx, t.after.SuiteRan, edits, failing, mostReruns, passedOnce)
	var still []testreport.Test
	for i, f := range counts {
		if !passedOnce(f) {
			still = append(still, failing[i])
		} else if !slices.Contains(t.Flaky, f.ID) {
			t.Flaky = append(t.Flaky, f.ID)
		}
	}
	return still, err
}
