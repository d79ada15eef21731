package gate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/scan"
)

const listed = 30

func (t *trial) withinPaths(context.Context) error {
	outside := slices.DeleteFunc(git.Paths(t.changes), func(p string) bool { return t.sprint.Allows(p) && t.board.Contains(p) })
	if len(outside) == 0 {
		t.pass(journal.GatePaths, "%s changed, all within the sprint's paths", text.Count(len(t.changes), "file"))
		return nil
	}
	t.fail(journal.GatePaths, "changed outside the sprint's paths: %s\nOnly these may change: %s. "+
		"Put a file back with `git checkout HEAD -- FILE`, and remove a new one with `rm`.%s",
		text.List(outside, listed), strings.Join(t.sprint.Paths, ", "), t.orAsk("If the task needs them, call ask."))
	return nil
}

func (t *trial) noHazards(ctx context.Context) error {
	found, err := scan.Commit(ctx, t.keeper.pool.Clone, t.base, t.commit, t.sprint.Exempt)
	for _, h := range found[:min(len(found), listed)] {
		t.fail(journal.GateHazard, "%s\n%s%s", h, h.Fix, t.orAsk("If the task needs it as it is, call ask: only the board's `exempt` allows that."))
		t.last().File = h.File
		t.last().Line = h.Line
	}
	if len(found) == 0 {
		t.pass(journal.GateHazard, "no secret, large binary or link out of the repository")
	}
	return err
}

// trueAccount holds the worker's list of files against the diff. A file that
// it left out stays owed until an account is true.
func (t *trial) trueAccount(ctx context.Context) error {
	recent, err := t.keeper.pool.Clone.Changes(ctx, cmp.Or(t.sprint.Workspace.ReportedTree, t.base), t.commit)
	if err != nil {
		return err
	}
	named := set(t.sprint.Verdicts.Submitted.Report.Files)
	inLane := set(git.Paths(t.changes))
	inRound := set(git.Paths(recent))
	owed := slices.DeleteFunc(git.Paths(recent), func(p string) bool { return !inLane[p] })
	unnamed := slices.DeleteFunc(slices.Clone(owed), func(p string) bool { return named[p] })
	invented := slices.DeleteFunc(slices.Clone(t.sprint.Verdicts.Submitted.Report.Files), func(p string) bool { return inLane[p] || inRound[p] })

	var faults []string
	mend := ""
	if len(unnamed) > 0 {
		faults = append(faults, "changed but not named: "+text.List(unnamed, listed))
		mend += " If one of those is only scratch, remove it instead."
	}
	if len(invented) > 0 {
		faults = append(faults, "named but not changed (or ignored by git): "+text.List(invented, listed))
		advice, err := t.inSubmodules(ctx, invented)
		if err != nil {
			return err
		}
		mend += cmp.Or(advice, " If you meant to change a file that did not change, do so now.")
	}
	if len(faults) == 0 {
		t.pass(journal.GateReport, "the worker's list of files matches the diff")
		return nil
	}
	t.fail(journal.GateReport, "%s\nIn finish, files must name: %s.%s No test has been run yet.",
		strings.Join(faults, "; "), cmp.Or(text.List(owed, 200), "nothing"), mend)
	return nil
}

func set(items []string) map[string]bool {
	s := make(map[string]bool, len(items))
	for _, item := range items {
		s[item] = true
	}
	return s
}

// marker is a line that git wrote into a conflict, labelled with a commit.
var marker = regexp.MustCompile(`(?m)^(<{7}|>{7}) [0-9a-f]{40}`)

func (t *trial) noMarkers(ctx context.Context) error {
	var marked []string
	for _, c := range t.changes {
		if !c.Mode.Regular() || !slices.Contains(t.sprint.Workspace.Conflicts, c.Path) {
			continue
		}
		content, err := t.keeper.pool.Clone.Read(ctx, c.File)
		if err != nil {
			return err
		}
		if marker.MatchString(content) {
			marked = append(marked, c.Path)
		}
	}
	if len(marked) > 0 {
		t.fail(journal.GateConflict, "conflict markers are left in %s\nKeep what both sides meant, and remove the <<<<<<<, ======= and >>>>>>> lines.", text.List(marked, listed))
	}
	return nil
}

// changedSomething keeps a criterion that was already true from passing for work.
func (t *trial) changedSomething(context.Context) error {
	if len(t.changes) > 0 || t.sprint.Final { // whose findings may all be declined
		return nil
	}
	still := ""
	for i, c := range t.sprint.Done {
		if c.Means == board.Run && !slices.Contains(t.sprint.Workspace.CriteriaTrueAtBase, i) && t.sprint.Steering.Amendments == 0 {
			still = ", so the check `" + text.Line(c.Text, 200) + "` still fails"
		}
	}
	t.fail(journal.GateChange, "nothing was changed%s\nDo the task, with write and edit.%s", still, t.orAsk("If it is already done, call ask and say so."))
	return nil
}
