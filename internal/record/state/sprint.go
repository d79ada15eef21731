package state

import (
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Sprint is where one sprint stands. Folding never changes a slice in place,
// so a copy stays true to its moment.
type Sprint struct {
	board.Sprint

	At      int64 // the sequence number of its last change; a step begun before that is void
	Halt    *journal.Halted
	Episode int        // how often it has gone on after a halt
	Answers []Exchange // with a person or an agent
	Heard   int64      // the sequence number of the last answer
	Amended int        // how often a person has changed its contract
	Dropped bool       // from the board
	Notes   []string   // from a person

	For      string           // the sprint that the conductor made it for
	Set      Advice           // its contract, if the conductor wrote that
	Planned  *journal.Planned // the run's board, if it was
	Briefed  *journal.Briefed
	Divided  *journal.Divided
	Shares   []journal.Share // nil until the tasks are joined
	Disband  bool            // its contract has changed under its tasks, which are to be joined as they are
	Replies  []journal.Replied
	Guidance []Advice // the conductor's
	Told     []Advice // all else that judging models told its workers, in any attempt
	Dictated []journal.Dictation
	Demoted  []string // worker models that the conductor has put last
	Gained   []string // needs that came after it began
	Behind   bool     // its lane lacks some of those
	Afresh   bool     // its work is to be set aside
	Attempt  int      // how often that has happened
	Opened   int      // the round after which this attempt began

	Round    int
	Canaried int // the last round that was drawn for a canary
	Granted  int // the round from which the cap on rounds counts
	Prompted int // the round in which an agent last answered
	Idle     int // rounds in a row that changed nothing
	Working  bool

	Base      string   // the integration commit under the lane
	Tree      string   // what the lane held when the last round ended; empty before that
	Accounted string   // the last tree for which the worker's account was true; empty for Base
	Held      []int    // the run criteria that held before it began
	Conflicts []string // files in which a merge has left markers

	// The current commit and the verdicts on it, each nil until it is made.
	Submitted *journal.Submitted
	Gated     *journal.Gated
	Audited   *journal.Audited
	Merged    *journal.Merged
	Landed    bool

	// Prior is the last audit, on which the next can build.
	Prior *Prior

	// The final review is a sprint whose work, if it finds any, is repairs.
	Final    bool
	Reviewed *journal.Reviewed

	Summary  string          // the worker's, with the mends that it told of later
	Problems []journal.Check // why the work last went back
	Findings []Finding
	Authors  []journal.Who
	Model    string        // the one last called
	Worker   string        // the one that last wrote
	Spent    journal.Money // metered
}

// Prior is an earlier audit of a lane.
type Prior struct {
	Base, Commit string
	Critics      []journal.Who
}

// Exchange is a question and the answer to it.
type Exchange struct {
	Question string        `json:"question"`
	Answer   string        `json:"text"`
	By       journal.Actor `json:"by"`
}

// Speaker is who answered, as a prompt names them.
func (e Exchange) Speaker() string {
	if e.By == journal.Agent {
		return "An AI agent (not the person who set the task, so it can excuse no condition or finding)"
	}
	return "The person who set the task"
}

// Binding is the answers that have become part of the task: a person's.
func (s Sprint) Binding() []Exchange {
	return slices.DeleteFunc(slices.Clone(s.Answers), func(e Exchange) bool { return e.By != journal.Person })
}

// Stage is the step that a sprint takes next.
type Stage string

// The stages, in order.
const (
	Review  Stage = "review"
	Rebase  Stage = "rebase"
	Brief   Stage = "brief"
	Work    Stage = "work"
	Gates   Stage = "gates"
	Audit   Stage = "audit"
	Settle  Stage = "settle"
	Merge   Stage = "merge"
	Publish Stage = "publish"
	Done    Stage = "done"
)

// Stage decides the next step. No other path leads to a merge.
func (s Sprint) Stage() Stage {
	switch {
	case s.Landed:
		return Done
	case s.Merged != nil:
		return Publish
	case s.Final && s.Reviewed == nil:
		return Review
	case s.Afresh || s.Behind && (!s.Working || s.Tasks() == nil):
		return Rebase
	case s.Working:
		return Work
	case s.Submitted == nil || slices.ContainsFunc(s.Findings, Finding.Deadlocked):
		return Brief
	case slices.ContainsFunc(s.Findings, Finding.Appealed): // before an audit could let it go
		return Settle
	case s.Gated == nil:
		return Gates
	case s.Audited == nil && s.passedGates():
		return Audit
	case slices.ContainsFunc(s.Findings, Finding.Disputed):
		return Settle
	case s.Converged():
		return Merge
	default:
		return Brief
	}
}

func (s Sprint) passedGates() bool {
	return s.Gated != nil && len(s.Gated.Checks) > 0 && len(journal.Failures(s.Gated.Checks)) == 0
}

// Converged reports whether the current commit has earned integration.
func (s Sprint) Converged() bool {
	if !s.passedGates() || s.Audited == nil || len(s.Audited.Critics) == 0 {
		return false
	}
	authors := s.Families()
	if slices.ContainsFunc(s.Audited.Critics, func(c journal.Who) bool { return slices.Contains(authors, c.Family) }) {
		return false
	}
	if slices.ContainsFunc(s.Findings, Finding.Blocks) {
		return false
	}
	states := map[journal.Truth]int{}
	for _, e := range s.Criteria() {
		states[e.State]++
	}
	return (states[journal.Verified] > 0 || s.Final) && states[journal.False] == 0
}

// Criteria gives the state of each criterion at the current commit.
func (s Sprint) Criteria() []journal.Evidence {
	criteria := make([]journal.Evidence, len(s.Done))
	for i := range criteria {
		criteria[i] = journal.Evidence{Index: i, State: journal.False, Reason: "not checked yet"}
	}
	var found []journal.Evidence
	if s.Gated != nil {
		found = s.Gated.Criteria
	}
	if s.Audited != nil {
		found = slices.Concat(found, s.Audited.Criteria)
	}
	for _, e := range found {
		if e.Index >= 0 && e.Index < len(criteria) { // a record may come from anyone
			criteria[e.Index] = e
		}
	}
	return criteria
}

// Refuted lists the claims that the last audit did not support, each with why.
func (s Sprint) Refuted() []string {
	if s.Audited == nil {
		return nil
	}
	var refuted []string
	for _, e := range s.Audited.Criteria {
		if e.State == journal.False {
			refuted = append(refuted, s.Done[e.Index].Text+"\n"+e.Reason)
		}
	}
	return refuted
}

// Families lists the families that wrote any of the work.
func (s Sprint) Families() []string {
	var families []string
	for _, a := range s.Authors {
		families = append(families, a.Family)
	}
	if s.Reviewed != nil {
		families = append(families, s.Reviewed.Authors...)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

// Span is two commits that differ by the sprint's work, if it has any. Once it has merged, every machine has them.
func (s Sprint) Span() (from, to string) {
	switch {
	case s.Merged != nil && s.Merged.Commit == s.Base: // a final review that changed nothing
		return s.Base, s.Base
	case s.Merged != nil:
		return s.Merged.Commit + "^", s.Merged.Commit
	case s.Submitted != nil:
		return s.Base, s.Submitted.Commit
	}
	return "", ""
}

// Active reports whether the sprint has a step to take, its needs aside.
func (s Sprint) Active() bool { return !s.Landed && !s.Dropped && s.Halt == nil }

func (s *Sprint) apply(entry journal.Entry) {
	switch e := entry.Event.(type) {
	case journal.RoundBegan:
		s.Round = e.Round
		s.Base = e.Base
		s.Working = true
		if e.Round == s.Opened+1 {
			s.Held = e.Held
		}
	case journal.Submitted:
		s.submit(e)
	case journal.Gated:
		if s.judges(e.Commit) {
			s.Gated = &e
			s.Problems = journal.Failures(e.Checks)
			if !slices.ContainsFunc(s.Problems, func(c journal.Check) bool { return c.Gate == journal.GateAccount }) {
				s.Accounted = s.Tree
			}
		}
	case journal.Audited:
		if s.judges(e.Commit) {
			s.Audited = &e
			s.Findings = audited(s.Findings, e)
			s.Prior = &Prior{s.Base, e.Commit, e.Critics}
		}
	case journal.Settled:
		s.Findings = ruled(s.Findings, e.Rulings...)
		for _, r := range e.Rulings {
			s.tell(r.Judge, "a ruling", r.Reason)
		}
	case journal.Reviewed:
		// It saw the branch, and not the repairs, so it closes nothing.
		s.Reviewed = &e
		s.Findings = audited(unanswered(s.Findings), e.Audited)
		s.Landed = s.Round == 0 && len(e.Critics) > 0 && !slices.ContainsFunc(s.Findings, Finding.Blocks)
	case journal.Returned:
		s.void()
		s.Base = e.Base
		s.Tree = e.Tree
		s.Accounted = e.Tree
		s.Conflicts = e.Conflicts
		s.Problems = journal.Failures(e.Checks)
	case journal.Merged:
		s.Merged = &e
	case journal.Landed:
		s.Landed = true
	case journal.Halted:
		s.Halt = &e
	case journal.Answered:
		s.Heard = entry.Seq
		s.hear(e)
	case journal.Briefed:
		s.Briefed = &e
		s.tell(e.By, "the brief", e.Text)
	case journal.Divided:
		s.Divided = &e
		s.Disband = false
		s.tell(e.By, "the coordinator's tasks", e.Rest)
		for _, t := range e.Tasks {
			s.tell(e.By, "the coordinator's tasks", t.Goal)
		}
	case journal.Joined:
		s.Tree = e.Tree
		s.Accounted = e.Tree
		s.Shares = e.Shares
		s.Working = false
		s.Summary = e.Summary()
		s.Granted = s.Round // nothing has been judged
	case journal.Replied:
		s.Replies = append(slices.Clip(s.Replies), e)
	case journal.Rebased:
		s.rebase(e)
	case journal.Noted:
		s.heed(e)
	case journal.Retried:
		s.retry()
	case journal.Canary:
		s.Canaried = e.Round
	case journal.Decided:
	default:
		return
	}
	s.At = entry.Seq
}

func (s *Sprint) hear(e journal.Answered) {
	exchange := Exchange{Answer: e.Text, By: e.By}
	if s.Halt != nil {
		exchange.Question = s.Halt.Text
	}
	s.Answers = append(slices.Clip(s.Answers), exchange)
	if e.By == journal.Agent { // it earns no rounds, and sets no ruling aside
		s.wake()
		s.Prompted = s.Round
		s.Idle = 0
		s.Prior = nil
		return
	}
	for _, id := range e.Overrule {
		s.Findings = ruled(s.Findings, journal.Ruling{ID: id, Verdict: journal.Overruled, By: journal.ByPerson, Reason: e.Text})
	}
	s.restart()
}

func (s *Sprint) submit(e journal.Submitted) {
	s.Credit(e.Dictated)
	if e.Shares != nil {
		s.Shares = e.Shares
	}
	s.Behind = false // an older bob worked on without a rebase
	s.Idle++
	if e.Tree != s.Tree {
		s.Idle = 0
		if !strings.Contains(s.Summary, e.Account.Summary) {
			s.Summary = strings.TrimPrefix(s.Summary+" Then: "+e.Account.Summary, " Then: ")
		}
	}
	s.void()
	s.Submitted = &e
	s.Tree = e.Tree
	s.Working = false
	s.Findings = responded(s.Findings, e.Account.Findings)
}

// judges reports whether a verdict is on the current commit. It counts for no other.
func (s *Sprint) judges(commit string) bool {
	return s.Submitted != nil && s.Submitted.Commit == commit
}

func (s *Sprint) void() {
	s.Submitted = nil
	s.Gated = nil
	s.Audited = nil
}

// wake ends a halt.
func (s *Sprint) wake() {
	if s.Halt != nil {
		s.Halt = nil
		s.Episode++
	}
}

// restart ends a halt with new guidance, which earns a new allowance of rounds.
func (s *Sprint) restart() {
	s.wake()
	s.Granted = s.Round
	s.Idle = 0
	s.Prior = nil
	s.Findings = slices.Clone(s.Findings)
	for i, f := range s.Findings {
		if f.Blocks() && f.Ruling.Verdict != "" || f.waived() { // the worker answers it anew
			s.Findings[i] = Finding{Finding: f.Finding, Commit: f.Commit}
		}
	}
}
