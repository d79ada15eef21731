package recheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/audit"
	"bob/internal/run/gate"
	"bob/internal/run/sprint"
)

// repeat holds the commits to the record, and makes every mechanical proof again.
func (q *inquiry) repeat(ctx context.Context) error {
	if here, err := q.gather(ctx); !here || err != nil {
		return err
	}
	gates, err := gate.Open(ctx, q.Pool, q.Log, q.Corpora)
	if err != nil {
		return err
	}
	for i, m := range q.run.merges {
		faults, err := q.commitFaults(ctx, m)
		if err != nil {
			return err
		}
		if !q.hold(m.sprint.ID, "commit", "it is the audited work on the tip, and vouches for the record", faults...) {
			continue
		}
		if i == 0 { // which also warms the caches
			if _, err := gates.Baseline(ctx, m.board, m.tip); err != nil {
				return err
			}
		}
		if err := q.prove(ctx, gates, m); err != nil {
			return err
		}
	}
	if len(q.run.merges) > 1 && q.run.Green() {
		lapsed, err := gates.BrokenCriteria(ctx, q.run.Board, q.run.Tip)
		if err != nil {
			return err
		}
		q.hold("", "criteria", "every run criterion holds on the finished branch, or is listed as declined", q.unexcused(lapsed)...)
	}
	if q.run.CommandsChanged && q.run.Green() {
		failed, err := gates.CheckChangedCommands(ctx, q.run.Board, q.run.merges[0].tip, q.run.Tip)
		if err != nil {
			return err
		}
		q.hold("", "commands", "the finished branch passes the board's changed commands, or that is listed as declined", q.unexcused(failed)...)
	}
	return q.Corpora.Check(ctx)
}

func (q *inquiry) unexcused(lapsed []journal.Finding) (faults []string) {
	final, _ := q.run.Sprint(state.FinalReview)
	for _, f := range lapsed {
		faults = append(faults, unless(slices.ContainsFunc(final.Verdicts.Findings, func(g state.Finding) bool { return g.Repro == f.Repro && g.Status() == state.Declined }), "%s", f.Problem))
	}
	return faults
}

// gather brings the commits into the clone, and says whether they are all there.
func (q *inquiry) gather(ctx context.Context) (bool, error) {
	own := state.Branch(q.run.ID, state.Integration)
	names := []string{own, "origin/" + own}
	if q.Branch != "" {
		names = []string{q.Branch}
	}
	var at string
	for _, name := range names {
		id, err := q.User.Commit(ctx, name)
		if err != nil {
			return false, err
		}
		at = cmp.Or(at, id)
	}
	tip, err := q.User.Commit(ctx, q.run.Tip)
	if err != nil {
		return false, err
	}
	merged := unless(tip == "", "; if it has been merged, check the run's own commit with --branch %.10s", tip)
	moved := "its commits have been changed or added to"
	if slices.ContainsFunc(q.run.merges, func(m merge) bool { return m.tip == at }) {
		moved = "it is behind, so fetch it"
	}
	q.hold("", "branch", names[0]+" is at the recorded commit",
		unless(at != "", "%s is not here; fetch it, or name it with --branch%s", names[0], merged),
		unless(at == "" || at == q.run.Tip, "%s is at %.10s, and the record ends at %.10s: %s%s", names[0], at, q.run.Tip, moved, merged))
	if tip == "" {
		return false, nil
	}
	var commits []string
	for _, m := range q.run.merges {
		commits = append(commits, m.tip)
	}
	for _, commit := range append(commits, tip) {
		if err := q.Pool.Clone.Fetch(ctx, commit); err != nil {
			return q.hold("", "commit", "", err.Error()), ctx.Err()
		}
	}
	for _, pack := range q.Record.Packs {
		if err := q.Pool.Clone.Unpack(ctx, pack); err != nil {
			return q.hold("", "record", "", "the commits that it holds have been changed: "+err.Error()), ctx.Err()
		}
	}
	return true, nil
}

func (q *inquiry) commitFaults(ctx context.Context, m merge) ([]string, error) {
	clone := q.Pool.Clone
	s := m.sprint
	want, conflicts, err := clone.Merge(ctx, s.Verdicts.Submitted.Commit, m.tip)
	if err != nil {
		return []string{"the record lacks the commit that was audited, " + s.Verdicts.Submitted.Commit}, ctx.Err()
	}
	tree, err := clone.Tree(ctx, m.commit)
	if err != nil {
		return nil, err
	}
	faults := []string{unless(tree == want && len(conflicts) == 0, "%s holds other files than those that were audited", m.commit)}
	if s.Final && m.commit == m.tip { // its findings were all declined
		return faults, nil
	}
	shown, err := clone.Show(ctx, m.commit)
	lines := strings.Split(strings.TrimSpace(shown.Message), "\n")
	at, anchored := q.run.anchors[strings.TrimPrefix(lines[len(lines)-1], sprint.RecordTrailer)]
	return append(faults,
		unless(slices.Equal(shown.Parents, []string{m.tip}), "%s is not built on %s", m.commit, m.tip),
		unless(anchored && at >= m.judged && at < m.at && slices.Contains(lines, sprint.RunTrailer+q.run.ID), "%s vouches for another record than this one", m.commit)), err
}

func (q *inquiry) prove(ctx context.Context, gates *gate.Runner, m merge) error {
	id := m.sprint.ID
	for _, l := range m.lanes {
		gated, err := gates.Inspect(ctx, l.board, q.own(l.sprint))
		if err != nil {
			return err
		}
		q.gates(id, fmt.Sprint("gates of round ", l.sprint.Rounds.Current), gated.Checks)
	}
	since := slices.Clone(m.since)
	for i, s := range since {
		since[i] = q.own(s)
	}
	merged, err := gates.CheckMerge(ctx, m.board, q.own(m.sprint), m.tip, m.commit, since)
	if err != nil {
		return err
	}
	q.gates(id, "gates at integration", merged.Checks)

	for _, e := range m.sprint.Criteria() {
		if c := m.sprint.Done[e.Index]; c.Means == board.Claim {
			found, err := audit.QuoteInCommit(ctx, q.Pool.Clone, m.sprint.Verdicts.Submitted.Commit, e)
			if err != nil {
				return err
			}
			q.hold(id, "claim", "its quote is in "+e.File, unless(found, "no quote in the commit bears out: %s", c.Text))
		}
	}
	return nil
}

// own is a sprint as this machine may repeat it.
func (q *inquiry) own(s state.Sprint) state.Sprint {
	s.Steering.LastAnswerAt = 0
	s.HeldOut = slices.DeleteFunc(slices.Clone(s.HeldOut), func(h board.HeldOut) bool { return q.Foreign && h.Files != "" })
	return s
}

func (q *inquiry) gates(sprint, what string, checks []journal.Check) {
	var passed, faults []string
	for _, c := range checks {
		if !c.Passed {
			faults = append(faults, fmt.Sprintf("%s: %s", c.Gate, c.Detail))
		} else if !c.NotApplicable {
			passed = append(passed, string(c.Gate))
		}
	}
	q.hold(sprint, what, "passed again: "+strings.Join(slices.Compact(passed), ", "), faults...)
}
