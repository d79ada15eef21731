// Package state folds a run's events into where it stands, and makes the
// decisions that follow from that alone: what is ready, what comes next, what
// has converged. Because they are pure, a resumed run decides as the first did.
package state

import (
	"cmp"
	"slices"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Run is where a run stands.
type Run struct {
	ID                 string
	journal.RunStarted             // its Board has what the conductor added
	Written            board.Board // the board as a person gave it
	Planned            *journal.BoardPlanned
	Started            time.Time
	Seq                int64     // of the last entry folded in
	Latest             time.Time // and its time
	Digest             string    // of the record so far

	Process       journal.ProcessStarted
	Raised        journal.Caps // by a person, over the fleet file's
	Resumes       int
	StopRequested bool
	Ended         *journal.ProcessEnded // nil while a process has the run, or after it was killed

	Corpora        []journal.Corpus
	CorporaChecked bool

	Baseline        *journal.BaselineRecorded
	Tip             string   // of the integration branch
	Merges          []string // the sprints in it, in order
	CommandsChanged bool     // the board's commands have changed since the first

	Spent          journal.Money   // metered and settled
	OpenCalls      map[string]Call // calls that have not ended
	FrontierAudits []string        // the tasks of audits that a frontier model took part in

	LastCalls map[string]LastCall // by model

	Subject  string // of a job
	Reported bool

	Choices   []journal.OrderChosen
	Decisions []Decision

	CanaryScores   []CanaryScore
	DemotedCritics []string

	Shared  journal.SharingStarted
	Sharing bool // nodes may join
	Nodes   []Node
	Placed  map[string]Placement // by sprint

	sprints map[string]*Sprint
	order   []string
	links   []link
}

// LastCall is how a model's last call went.
type LastCall struct {
	journal.ModelRef
	At      time.Time `json:"at"`
	Failure string    `json:"failure,omitempty"`
}

// Call is a call in flight, or lost in a crash.
type Call struct {
	Sprint string
	journal.CallStarted
}

// Owner is the sprint that a call is listed under, if any. The final review's reading is made in none.
func (c Call) Owner() string {
	if c.Sprint == "" && c.Role == llm.Critic && c.Task != journal.PlanTask {
		return FinalReview
	}
	return c.Sprint
}

// Fold returns the state after the entries.
func Fold(id string, entries []journal.Entry) *Run {
	r := &Run{ID: id, OpenCalls: map[string]Call{}, LastCalls: map[string]LastCall{}, Placed: map[string]Placement{}, sprints: map[string]*Sprint{}}
	for _, e := range entries {
		r.Apply(e)
	}
	return r
}

// Apply folds one more entry in.
func (r *Run) Apply(entry journal.Entry) {
	r.Seq = entry.Seq
	r.Latest = entry.At
	r.Digest = entry.Chain(r.Digest)
	switch e := entry.Event.(type) {
	case journal.RunStarted:
		r.RunStarted = e
		r.Started = entry.At
		r.Raised = e.Capped
		r.adopt(e.Board, nil)
	case journal.BoardChanged:
		r.BoardPath = e.Path
		r.adopt(e.Board, r.lasting(e.Board))
	case journal.BoardPlanned:
		r.Planned = &e
		for _, s := range r.sprints {
			s.Advice.Planned = &e
		}
	case journal.Canary:
		r.watch(e)
	case journal.OrderChosen:
		r.Choices = append(r.Choices, e)
	case journal.MoveDecided:
		r.decide(entry.Sprint, e)
	case journal.ProcessStarted:
		r.Process = e
		r.StopRequested = false
		r.Ended = nil
		r.Started = cmp.Or(r.Started, entry.At)
	case journal.RunResumed:
		r.resume(e)
	case journal.StopRequested:
		r.StopRequested = true
	case journal.ProcessEnded:
		r.Ended = &e
	case journal.CorporaCloned:
		if !slices.Equal(r.Corpora, e.Corpora) {
			r.Baseline = nil // the tests may now see something else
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
		if final := r.sprints[FinalReview]; final != nil && entry.Sprint != FinalReview {
			final.Verdicts.Reviewed = nil // it has not seen this
		}
	case journal.CallStarted:
		r.begin(Call{entry.Sprint, e})
	case journal.CallEnded:
		if c := r.OpenCalls[e.Call]; e.Failure != journal.Killed && e.Failure != journal.Stopped {
			r.LastCalls[c.Model] = LastCall{c.ModelRef, entry.At, e.Failure}
		}
		r.end(e)
	case journal.ResearchStarted:
		r.Subject = e.Question
	case journal.ReportSummarized:
		r.Subject = e.Subject
		r.Reported = true
	}
	r.share(entry)
	if s := r.sprints[entry.Sprint]; s != nil {
		s.apply(entry)
	}
}

func (r *Run) resume(e journal.RunResumed) {
	r.Resumes++
	r.Raised = over(r.Raised, e.Caps)
	for _, s := range r.sprints {
		if s.Halt != nil && !s.Halt.Why.NeedsAnswer() {
			s.wake()
		}
	}
}

// Caps are the caps in force.
func (r *Run) Caps() journal.Caps { return over(r.Process.Caps, r.Raised) }

func over(under, top journal.Caps) journal.Caps {
	return journal.Caps{Run: cmp.Or(top.Run, under.Run), Sprint: cmp.Or(top.Sprint, under.Sprint), Day: cmp.Or(top.Day, under.Day)}
}

func (r *Run) begin(c Call) {
	r.OpenCalls[c.Call] = c
	if s := r.sprints[c.Owner()]; s != nil {
		s.Usage.LastModel = c.Model
	}
}

func (r *Run) end(e journal.CallEnded) {
	c := r.OpenCalls[e.Call]
	delete(r.OpenCalls, e.Call)
	s := cmp.Or(r.sprints[c.Owner()], &Sprint{})
	if c.Billing == journal.Metered {
		r.Spent += e.Cost
		s.Usage.Spent += e.Cost
	}
	if e.Failure != "" {
		return
	}
	// Any reply may have steered the work, so each one counts as authorship.
	if c.Role == llm.Worker {
		s.Usage.LastWorker = c.Model
		if !slices.Contains(s.Usage.Authors, c.ModelRef) {
			s.Usage.Authors = append(slices.Clip(s.Usage.Authors), c.ModelRef)
		}
	}
	if c.Role == llm.Critic && c.Tier == fleet.Frontier && !slices.Contains(r.FrontierAudits, c.Task) {
		r.FrontierAudits = append(r.FrontierAudits, c.Task)
	}
}

// Reserved is the most that the open calls can add to Spent.
func (r *Run) Reserved() journal.Money {
	var sum journal.Money
	for _, c := range r.OpenCalls {
		if c.Billing == journal.Metered {
			sum += c.Worst
		}
	}
	return sum
}

// Sprint returns a copy of one sprint's state.
func (r *Run) Sprint(id string) (Sprint, bool) {
	s, ok := r.sprints[id]
	if !ok {
		return Sprint{}, false
	}
	return *s, true
}

// Sprints returns copies of all sprints, in the order of their priority.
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

// Green reports whether every sprint has landed.
func (r *Run) Green() bool {
	return len(r.order) > 0 && !slices.ContainsFunc(r.order, func(id string) bool { return !r.sprints[id].Verdicts.Published })
}

// Branch names one of the run's branches in the user's repository.
func Branch(run, name string) string { return "bob/" + run + "/" + name }

// Integration is the name of the branch that a run builds.
const Integration = board.Integration
