// Package state folds a run's events into its current state, and makes the decisions that follow from
// that state alone: which sprints are ready, what each does next, and whether its work may merge.
// The decisions are pure functions, so a resumed run decides as the first process did.
//
// Start with [Run.Apply], which folds in one event, and [Sprint.Stage], which picks a sprint's next step.
// A [Tracker] keeps a Run up to date with the journal.
package state

import (
	"cmp"
	"slices"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Run is the current state of a run or a job.
type Run struct {
	ID string
	// RunStarted is the run's first event, kept up to date: its Board includes later changes and the conductor's additions.
	journal.RunStarted
	// Written is the board as the user last gave it.
	Written board.Board
	// Planned is set if models planned the board.
	Planned *journal.BoardPlanned
	Started time.Time
	// Seq and Latest are the sequence number and the time of the last entry that was folded in.
	Seq    int64
	Latest time.Time
	// Digest is the hash chain of all entries so far.
	Digest string

	// Process describes the last process that owned the run.
	Process journal.ProcessStarted
	// CapOverrides holds the caps that the user set for this run, in place of those of the fleet file.
	CapOverrides journal.Caps
	// Resumes counts how often the run was resumed.
	Resumes int
	// StopRequested is set if the last process was asked to stop.
	StopRequested bool
	// Ended is nil while a process owns the run, and also after that process was killed.
	Ended *journal.ProcessEnded

	Corpora []journal.Corpus
	// CorporaChecked is set once the corpora were found unchanged after the work.
	CorporaChecked bool

	// Baseline is the suite's result on the base commit. It is nil while the suite must be run there.
	Baseline *journal.BaselineRecorded
	// Tip is the last commit of the integration branch.
	Tip string
	// Merges lists the ids of the sprints in the integration branch, in the order in which they merged.
	Merges []string
	// CommandsChanged is true if the board's commands changed after a sprint merged.
	CommandsChanged bool

	// Spent is the cost of the metered calls that have ended.
	Spent journal.Money
	// OpenCalls holds the calls that have not ended, by their ids.
	OpenCalls map[string]Call
	// FrontierAudits names the audits in which a frontier model took part, by the Task of their calls.
	FrontierAudits []string
	// LastCalls says how the last call to each model went, by the model's name.
	LastCalls map[string]LastCall

	// Subject says what a job is about, and Reported is set once the job has a report.
	Subject  string
	Reported bool

	// Choices lists the conductor's choices of order, and Decisions its moves.
	Choices   []journal.OrderChosen
	Decisions []Decision

	CanaryScores []CanaryScore
	// DemotedCritics lists the critics that missed too many canaries. They answer only after the others.
	DemotedCritics []string

	// Shared holds the settings with which the run was last opened to nodes, and Sharing is set while nodes may join.
	Shared  journal.SharingStarted
	Sharing bool
	Nodes   []Node
	// Placed says which node has each sprint, by the sprint's id. Sprints that no node has are absent.
	Placed map[string]Placement

	// sprints holds every sprint that the run has ever had, by id.
	sprints map[string]*Sprint
	// order lists the ids of the sprints that are on the board now, by priority.
	order []string
	// addedNeeds lists the conductor's additions to the board.
	addedNeeds []addedNeed
}

// Fold returns the state after the entries.
func Fold(id string, entries []journal.Entry) *Run {
	r := &Run{
		ID:        id,
		OpenCalls: map[string]Call{},
		LastCalls: map[string]LastCall{},
		Placed:    map[string]Placement{},
		sprints:   map[string]*Sprint{},
	}
	for _, e := range entries {
		r.Apply(e)
	}
	return r
}

// Apply folds in one more entry.
func (r *Run) Apply(entry journal.Entry) {
	r.Seq = entry.Seq
	r.Latest = entry.At
	r.Digest = entry.Chain(r.Digest)
	switch e := entry.Event.(type) {
	case journal.RunStarted:
		r.RunStarted = e
		r.Started = entry.At
		r.CapOverrides = e.Capped
		r.setBoard(e.Board, nil)
	case journal.BoardChanged:
		r.BoardPath = e.Path
		r.setBoard(e.Board, r.survivingNeeds(e.Board))
	case journal.BoardPlanned:
		r.Planned = &e
		for _, s := range r.sprints {
			s.Advice.Planned = &e
		}
	case journal.Canary:
		r.scoreCanary(e)
	case journal.OrderChosen:
		r.Choices = append(r.Choices, e)
	case journal.MoveDecided:
		r.applyMove(entry.Sprint, e)
	case journal.ProcessStarted:
		r.Process = e
		r.StopRequested = false
		r.Ended = nil
		// A job has no RunStarted, so it starts with its first process.
		r.Started = cmp.Or(r.Started, entry.At)
	case journal.RunResumed:
		r.resume(e)
	case journal.StopRequested:
		r.StopRequested = true
	case journal.ProcessEnded:
		r.Ended = &e
	case journal.CorporaCloned:
		// Tests may read the corpora, so a change in them calls for a new baseline.
		if !slices.Equal(r.Corpora, e.Corpora) {
			r.Baseline = nil
		}
		r.Corpora = e.Corpora
		r.CorporaChecked = false
	case journal.CorporaChecked:
		r.CorporaChecked = true
	case journal.BaselineRecorded:
		r.Baseline = &e
		r.Tip = cmp.Or(r.Tip, e.Base)
	case journal.SprintMerged:
		r.Tip = e.Commit
		r.Merges = append(r.Merges, entry.Sprint)
		// An earlier final review has not seen this merge, so it must be made again.
		if final := r.sprints[FinalReview]; final != nil && entry.Sprint != FinalReview {
			final.Verdicts.Reviewed = nil
		}
	case journal.CallStarted:
		r.startCall(Call{Sprint: entry.Sprint, CallStarted: e})
	case journal.CallEnded:
		r.endCall(e, entry.At)
	case journal.ResearchStarted:
		r.Subject = e.Question
	case journal.ReportSummarized:
		r.Subject = e.Subject
		r.Reported = true
	}
	r.applyNodeEvent(entry)
	if s := r.sprints[entry.Sprint]; s != nil {
		s.apply(entry)
		if _, started := entry.Event.(journal.RoundStarted); started && r.Baseline != nil {
			s.Workspace.RunBase = r.Baseline.Base
		}
	}
}

func (r *Run) resume(e journal.RunResumed) {
	r.Resumes++
	r.CapOverrides = overrideCaps(r.CapOverrides, e.Caps)
	for _, s := range r.sprints {
		if s.Halt != nil && !s.Halt.Why.NeedsAnswer() {
			s.endHalt()
		}
	}
}

// Caps returns the caps in force.
func (r *Run) Caps() journal.Caps { return overrideCaps(r.Process.Caps, r.CapOverrides) }

// overrideCaps returns caps with each one replaced that is set in overrides.
func overrideCaps(caps, overrides journal.Caps) journal.Caps {
	return journal.Caps{
		Run:    cmp.Or(overrides.Run, caps.Run),
		Sprint: cmp.Or(overrides.Sprint, caps.Sprint),
		Day:    cmp.Or(overrides.Day, caps.Day),
	}
}

// Sprint returns a copy of one sprint's state.
func (r *Run) Sprint(id string) (Sprint, bool) {
	s, ok := r.sprints[id]
	if !ok {
		return Sprint{}, false
	}
	return *s, true
}

// Sprints returns copies of the board's sprints, in the order of their priority. The final review comes last.
func (r *Run) Sprints() []Sprint {
	sprints := make([]Sprint, len(r.order))
	for i, id := range r.order {
		sprints[i] = *r.sprints[id]
	}
	return sprints
}

// MergedSince lists the sprints that merged after a commit of the integration branch, the latest first.
func (r *Run) MergedSince(commit string) []Sprint {
	var since []Sprint
	for _, id := range slices.Backward(r.Merges) {
		if r.sprints[id].Verdicts.Merged.Commit == commit {
			break
		}
		since = append(since, *r.sprints[id])
	}
	return since
}

// Green reports whether every sprint is published, including the final review.
func (r *Run) Green() bool { return len(r.order) > 0 && r.allPublished(r.order) }

func (r *Run) allPublished(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !r.sprints[id].Verdicts.Published })
}

// Branch returns the full name of one of a run's branches in the user's repository.
func Branch(run, name string) string { return "bob/" + run + "/" + name }

// Integration is the name of the branch that a run builds.
const Integration = board.Integration
