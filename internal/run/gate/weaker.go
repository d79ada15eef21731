package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/lang/mutate"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// testsNoWeaker wants an edited test to catch the faults that it used to.
// Otherwise one sprint could empty a test, and the next break its code.
func (t *trial) testsNoWeaker(ctx context.Context, touched []part) error {
	old, new := bodiesOf(touched)
	edited := old.notIn(new)
	were := those(t.before.Tests, func(test testreport.Test) bool {
		return test.Outcome == testreport.Passed && len(edited.of(test)) > 0 && !t.leave.covers(test) && !slices.Contains(t.Flaky, test.ID())
	})
	if len(were) == 0 {
		return nil
	}
	var content strings.Builder
	for _, b := range edited.of(were...) {
		content.WriteString(b.text)
	}
	var paths []string
	for _, p := range touched {
		paths = append(paths, p.Path)
	}
	files, err := t.called(ctx, paths, content.String())
	if err != nil {
		return err
	}
	mutants, err := t.mutants(ctx, files, 2*fewMutants)
	if err != nil {
		return err
	}
	began := time.Now()
	bites := false
	for i, m := range mutants {
		if bites && !t.hasTimeFor(i, began) || time.Since(began) > max(t.after.Took, time.Minute) {
			break
		}
		caught, missed, err := t.thenAndNow(ctx, m, touched, were, true)
		if len(missed) > 0 && err == nil { // unless another test has taken over
			caught, missed, err = t.thenAndNow(ctx, m, touched, missed, false)
		}
		if err != nil {
			return err
		}
		bites = bites || caught
		if len(missed) > 0 {
			t.fail(journal.GateOldTests, "an existing test was made weaker: %s caught this planted fault, and now no test does\n%s\n%s",
				text.List(ids(missed), 3), text.Line(shown(m).String(), 300), t.testsAreLaw())
			t.last().File = m.Path
			t.last().Line = m.Line
			break
		}
	}
	return nil
}

// thenAndNow reports whether today's tests catch a mutant, and if not, which of some old ones did.
func (t *trial) thenAndNow(ctx context.Context, m mutate.Mutant, touched []part, were []testreport.Test, narrow bool) (caught bool, missed []testreport.Test, err error) {
	mutant, err := t.keeper.pool.Clone.WithContent(ctx, t.listedAs(m.Path), m.Content)
	if err != nil {
		return false, nil, err
	}
	now := rerun{edits: []git.File{mutant}, timeout: patience(t.after.SuiteRan)}
	then := now
	if narrow {
		now.only = t.affected(t.parts)
		then.only = were
	}
	ran, err := t.variant(ctx, now)
	if failures := t.caught(ran, nil); err != nil || ran.TimedOut || len(failures) > 0 {
		return slices.ContainsFunc(failures, func(test testreport.Test) bool { return !test.Crashed() }), nil, err
	}
	touched = slices.Clone(touched)
	if i := slices.IndexFunc(touched, func(p part) bool { return p.Path == m.Path }); i >= 0 { // its tests are inline
		touched[i].new = m.Content
		then.edits = nil
	}
	edits, err := t.withOldTests(ctx, touched)
	if err != nil {
		return false, nil, err
	}
	then.edits = slices.Concat(then.edits, edits)
	ran, err = t.variant(ctx, then)
	outcome := outcomes(ran.Tests)
	return false, those(were, func(test testreport.Test) bool { return outcome[test.ID()] == testreport.Failed }), err
}
