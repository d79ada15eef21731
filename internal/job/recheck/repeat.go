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

// repeatGates compares the branch's commits with the record, and runs every gate again.
func (c *checker) repeatGates(ctx context.Context) error {
	if fetched, err := c.fetchCommits(ctx); !fetched || err != nil {
		return err
	}
	gates, err := gate.Open(ctx, c.pool, c.log, c.corpora)
	if err != nil {
		return err
	}
	h := c.history
	gates.Lenient = !h.StrictBaseline
	for i, m := range h.merges {
		faults, err := c.commitFaults(ctx, m)
		if err != nil {
			return err
		}
		if passed := c.addCheck(m.sprint.ID, "commit", "it is the audited work on the tip, and vouches for the record", faults...); !passed {
			continue
		}
		if i == 0 {
			// The baseline also warms the caches for the gates.
			if _, err := gates.Baseline(ctx, m.board, m.tip); err != nil {
				return err
			}
		}
		if err := c.repeatSprint(ctx, gates, m); err != nil {
			return err
		}
	}
	if len(h.merges) > 1 && h.Green() {
		broken, err := gates.BrokenCriteria(ctx, h.Board, h.Tip)
		if err != nil {
			return err
		}
		c.addCheck("", "criteria", "every run criterion holds on the finished branch, or is listed as declined", c.notDeclined(broken)...)
	}
	if h.CommandsChanged && h.Green() {
		failed, err := gates.CheckChangedCommands(ctx, h.Board, h.merges[0].tip, h.Tip)
		if err != nil {
			return err
		}
		const detail = "the finished branch passes the board's changed commands, or that is listed as declined"
		c.addCheck("", "commands", detail, c.notDeclined(failed)...)
	}
	return c.corpora.Check(ctx)
}

// notDeclined returns the problems of those findings that were not declined in the final review.
func (c *checker) notDeclined(findings []journal.Finding) (faults []string) {
	final, _ := c.history.Sprint(state.FinalReview)
	for _, f := range findings {
		declined := slices.ContainsFunc(final.Verdicts.Findings, func(recorded state.Finding) bool {
			return recorded.Repro == f.Repro && recorded.Status() == state.Declined
		})
		if !declined {
			faults = append(faults, f.Problem)
		}
	}
	return faults
}

// checkBranch checks that the branch is at the record's last commit. It returns that commit, or "" if the repository
// does not have it.
func (c *checker) checkBranch(ctx context.Context) (tip string, err error) {
	h := c.history
	integration := state.Branch(h.ID, state.Integration)
	names := []string{integration, "origin/" + integration}
	if c.branch != "" {
		names = []string{c.branch}
	}
	var at string
	for _, name := range names {
		commit, err := c.user.Commit(ctx, name)
		if err != nil {
			return "", err
		}
		at = cmp.Or(at, commit)
	}
	tip, err = c.user.Commit(ctx, h.Tip)
	if err != nil {
		return "", err
	}
	ifMerged := unless(tip == "", "; if it has been merged, check the run's own commit with --branch %.10s", tip)
	cause := "its commits have been changed or added to"
	if slices.ContainsFunc(h.merges, func(m merge) bool { return m.tip == at }) {
		cause = "it is behind, so fetch it"
	}
	c.addCheck("", "branch", names[0]+" is at the recorded commit",
		unless(at != "", "%s is not here; fetch it, or name it with --branch%s", names[0], ifMerged),
		unless(at == "" || at == h.Tip, "%s is at %.10s, and the record ends at %.10s: %s%s", names[0], at, h.Tip, cause, ifMerged))
	return tip, nil
}

// fetchCommits brings the branch's commits and the record's into the clone, and reports whether they are all there.
func (c *checker) fetchCommits(ctx context.Context) (bool, error) {
	tip, err := c.checkBranch(ctx)
	if tip == "" || err != nil {
		return false, err
	}
	// The tip comes first, because it brings the other commits with it.
	commits := []string{tip}
	for _, m := range c.history.merges {
		commits = append(commits, m.tip)
	}
	if len(c.history.merges) > 0 {
		if err := c.pool.Clone.Adopt(ctx, c.history.merges[0].tip, c.history.View); err != nil {
			c.addCheck("", "commit", "", err.Error())
			return false, ctx.Err()
		}
	}
	for _, commit := range commits {
		if err := c.pool.Clone.Fetch(ctx, commit); err != nil {
			c.addCheck("", "commit", "", err.Error())
			return false, ctx.Err()
		}
	}
	for _, pack := range c.record.Packs {
		if err := c.pool.Clone.Unpack(ctx, pack); err != nil {
			c.addCheck("", "record", "", "the commits that it holds have been changed: "+err.Error())
			return false, ctx.Err()
		}
	}
	return true, nil
}

// commitFaults checks that a merged commit is the audited work on the earlier tip, and that its trailers name this record.
func (c *checker) commitFaults(ctx context.Context, m merge) ([]string, error) {
	clone := c.pool.Clone
	audited := m.sprint.Verdicts.Submitted.Commit
	wantTree, conflicts, err := clone.Merge(ctx, audited, m.tip)
	if err != nil {
		return []string{"the record lacks the commit that was audited, " + audited}, ctx.Err()
	}
	tree, err := clone.Tree(ctx, m.commit)
	if err != nil {
		return nil, err
	}
	faults := []string{unless(tree == wantTree && len(conflicts) == 0, "%s holds other files than those that were audited", m.commit)}
	if m.sprint.Final && m.commit == m.tip {
		// The final review made no commit, because all of its findings were declined.
		return faults, nil
	}
	commit, err := clone.Show(ctx, m.commit)
	lines := strings.Split(strings.TrimSpace(commit.Message), "\n")
	// The last trailer has the record's digest from between the audit and the merge.
	at, known := c.history.digestAt[strings.TrimPrefix(lines[len(lines)-1], sprint.RecordTrailer)]
	namesRecord := known && at >= m.auditedAt && at < m.mergedAt && slices.Contains(lines, sprint.RunTrailer+c.history.ID)
	return append(faults,
		unless(slices.Equal(commit.Parents, []string{m.tip}), "%s is not built on %s", m.commit, m.tip),
		unless(namesRecord, "%s vouches for another record than this one", m.commit)), err
}

// repeatSprint runs the gates of a merged sprint's rounds and of its merge again, and looks for its claims' quotes.
func (c *checker) repeatSprint(ctx context.Context, gates *gate.Runner, m merge) error {
	id := m.sprint.ID
	for _, round := range m.passed {
		gated, err := gates.Inspect(ctx, round.board, c.repeatable(round.sprint))
		if err != nil {
			return err
		}
		c.addGateCheck(id, fmt.Sprint("gates of round ", round.sprint.Rounds.Current), gated.Checks)
	}
	since := slices.Clone(m.since)
	for i, s := range since {
		since[i] = c.repeatable(s)
	}
	merged, err := gates.CheckMerge(ctx, m.board, c.repeatable(m.sprint), m.tip, m.commit, since)
	if err != nil {
		return err
	}
	c.addGateCheck(id, "gates at integration", merged.Checks)

	for _, evidence := range m.sprint.Criteria() {
		criterion := m.sprint.Done[evidence.Index]
		if criterion.Means != board.Claim {
			continue
		}
		found, err := audit.QuoteInCommit(ctx, c.pool.Clone, m.sprint.Verdicts.Submitted.Commit, evidence)
		if err != nil {
			return err
		}
		c.addCheck(id, "claim", "its quote is in "+evidence.File, unless(found, "no quote in the commit bears out: %s", criterion.Text))
	}
	return nil
}

// repeatable returns a sprint without what cannot be repeated here: a position in the run's own journal, and the
// held-out files that a foreign record names.
func (c *checker) repeatable(s state.Sprint) state.Sprint {
	s.Steering.LastAnswerAt = 0
	s.HeldOut = slices.DeleteFunc(slices.Clone(s.HeldOut), func(h board.HeldOut) bool { return c.foreign && h.Files != "" })
	return s
}

// addGateCheck adds one check to the report for all the results of one pass through the gates.
func (c *checker) addGateCheck(sprint, what string, results []journal.Check) {
	var passed, faults []string
	for _, result := range results {
		if !result.Passed {
			faults = append(faults, fmt.Sprintf("%s: %s", result.Gate, result.Detail))
		} else if !result.NotApplicable {
			passed = append(passed, string(result.Gate))
		}
	}
	c.addCheck(sprint, what, "passed again: "+strings.Join(slices.Compact(passed), ", "), faults...)
}
