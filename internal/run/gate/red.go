package gate

import (
	"context"
	"path"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// redness is how tests that pass now fared without some code.
type redness struct {
	any   bool
	tests []testreport.Test // those that did not pass, where the suite names them
	ran   bool              // one of them ran and failed, and did not merely fail to build
}

func (r redness) String() string {
	if len(r.tests) == 0 {
		return "the suite"
	}
	return text.List(ids(r.tests), 3)
}

// affected returns the passing tests that some changes add, alter or make pass.
// It is nil where that cannot be told, which stands for all.
func (t *trial) affected(parts []part) []testreport.Test {
	was := outcomes(t.before.Tests)
	touched := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !p.changesTests() })
	return those(t.after.Tests, func(test testreport.Test) bool {
		return test.Outcome == testreport.Passed && !slices.Contains(t.Flaky, test.ID()) &&
			(was[test.ID()] != testreport.Passed || slices.ContainsFunc(touched, func(p part) bool { return names(p.name, p.new, test) }))
	})
}

// redWithout runs the tests with some code taken back.
func (t *trial) redWithout(ctx context.Context, parts []part) (redness, error) {
	edits, err := t.withoutCode(ctx, parts)
	if err != nil || len(edits) == 0 {
		return redness{}, err
	}
	focus := t.affected(parts)
	ran, err := t.variant(ctx, rerun{edits: edits, only: focus, timeout: patience(t.after.SuiteRan)})
	red := t.redIn(ran, focus)
	if red.any && !red.ran && t.after.PerTest && len(focus) == 0 {
		return redness{}, err // what does not build is in no test that runs
	} else if red.any || err != nil {
		return red, err
	}

	// Before blaming the tests, rule out that the checkout kept a copy of the new code.
	clone := t.keeper.pool.Clone
	tree, err := clone.Overlay(ctx, t.commit, edits)
	if err != nil {
		return redness{}, err
	}
	mixed, err := clone.Commit(ctx, tree, t.commit, "New tests on old code")
	if err != nil {
		return redness{}, err
	}
	anew := t.keeper.site(t.board, mixed)
	defer anew.close()
	ran.SuiteRan, err = anew.runSuite(ctx, rerun{})
	if isSetupFailure(err) {
		t.baked = true
		return redness{any: true}, nil
	}
	t.baked = t.baked || t.redIn(ran, focus).any
	return t.redIn(ran, nil), err
}

func (t *trial) redIn(ran suite, focus []testreport.Test) redness {
	if !t.after.PerTest {
		return redness{any: !ran.ok(), ran: !ran.ok() && !testreport.DidNotBuild(ran.Output)}
	}
	if len(focus) == 0 {
		focus = those(t.after.Tests, func(test testreport.Test) bool {
			return test.Outcome == testreport.Passed && !slices.Contains(t.Flaky, test.ID())
		})
	}
	then := outcomes(ran.Tests)
	failing := those(focus, func(test testreport.Test) bool { return then[test.ID()] == testreport.Failed })
	if len(failing) > 0 {
		return redness{true, failing, true}
	}
	// Only a failure explains an absence: a sub-case may have another name in each run.
	missing := those(focus, func(test testreport.Test) bool { return then[test.ID()] == "" && (!ran.ok() || !test.IsSubCase()) })
	return redness{any: len(missing) > 0, tests: missing}
}

// redFirst wants a feature to bring a test that fails without it.
func (t *trial) redFirst(ctx context.Context) (err error) {
	if t.failed(journal.GateSuite) {
		return nil
	}
	code := slices.ContainsFunc(t.parts, part.changesCode)
	tests := slices.ContainsFunc(t.parts, part.changesTests)
	if kind := t.sprint.Kind; kind != board.Feature && kind != "" {
		t.moot(journal.GateRed, "a sprint of the kind %s needs no test that fails first", kind)
		return nil
	}
	t.red = t.redIn(t.before, nil) // tests that were waiting for this code, or that live in it
	if tests {
		if t.red, err = t.redWithout(ctx, t.parts); err != nil {
			return err
		}
	}
	switch {
	case t.red.any:
		t.pass(journal.GateRed, "failing without the new code: %s", t.red)
	case !code && (!tests || t.sprint.Kind == ""):
		t.moot(journal.GateRed, "no code changed")
	case t.sprint.Kind == "":
		t.moot(journal.GateRed, "no test fails without the new code: it is a refactor, or it is untested")
	case !code:
		t.fail(journal.GateRed, "only tests changed, and they pass without any new code\nBuild what the task asks for.%s",
			t.orAsk("If it asks only for tests, call ask: that takes a sprint of the kind tests."))
	case tests:
		t.fail(journal.GateRed, "the tests also pass without the new code, so they do not test it\n"+
			"Add a test, which the suite runs, that calls what you built and checks the result.")
	case !t.hasRoomForTests() && t.criterionTurned():
		t.moot(journal.GateRed, "the sprint's paths leave no room for a test; a criterion that failed at the base now holds")
	default:
		t.fail(journal.GateRed, "no test fails without the new code\nAdd a test, which the suite runs, that calls what you built and checks the result.%s",
			t.orAsk("If nothing here can be tested, call ask: only a sprint of the kind refactor or docs needs no test."))
	}
	return nil
}

func (t *trial) hasRoomForTests() bool {
	return slices.ContainsFunc(t.listed, func(f git.File) bool { return lang.IsTest(t.board.ProjectPath(f.Path)) && t.sprint.Allows(f.Path) }) ||
		slices.ContainsFunc(t.parts, func(p part) bool {
			return p.changesCode() && slices.ContainsFunc(lang.TestPlaces(p.name), func(place string) bool { return t.sprint.Allows(path.Join(t.board.Dir, place)) })
		})
}

func (t *trial) criterionTurned() bool {
	return slices.ContainsFunc(t.Criteria, func(e journal.Evidence) bool { return e.State == journal.Verified && !e.AtBase })
}
