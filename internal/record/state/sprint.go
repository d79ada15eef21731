package state

import (
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Sprint is the state of one sprint: its entry on the board, and all that has happened to it.
// Folding events never changes a slice in place, so a copy of a Sprint is not affected by later events.
type Sprint struct {
	board.Sprint

	// ChangedAt is the sequence number of the last event that changed the sprint.
	// The result of a step that began before that event is discarded.
	ChangedAt int64
	// Final is set for the final review, a sprint whose only work is to repair what that review finds.
	Final bool
	// CreatedFor is the id of the stuck sprint that the conductor added this one for, if any.
	CreatedFor string
	// Halt says why the sprint waits. It is nil while the sprint can go on.
	Halt *journal.SprintHalted

	Rounds    Rounds
	Workspace Workspace
	Verdicts  Verdicts
	Advice    Advice
	Division  Division
	Steering  Steering
	Usage     Usage
}

// Rounds counts a sprint's rounds. A round is one turn of the worker, with the gates and the audit of its commit.
type Rounds struct {
	// Current is the number of the latest round, from 1. It is 0 before the first.
	Current int
	// Working is set while the worker has the round.
	Working bool
	// Idle counts the latest rounds in a row that changed nothing.
	Idle int
	// Attempt counts how often the sprint's work was set aside for a fresh start.
	Attempt int
	// AttemptStart is the round after which the current attempt began.
	AttemptStart int
	// AllowanceStart is the round from which the limit on rounds is counted.
	AllowanceStart int
	// LastAgentAnswer is the round in which an AI agent last answered the sprint.
	LastAgentAnswer int
	// LastCanary is the last round that was drawn for a canary.
	LastCanary int
}

// Workspace describes what a sprint's lane holds.
type Workspace struct {
	// Base is the commit of the integration branch that the lane starts from.
	Base string
	// Tree is the lane's content when the last round ended. It is empty before that.
	Tree string
	// ReportedTree is the last tree for which the worker's list of files was true. Empty stands for Base.
	ReportedTree string
	// CriteriaTrueAtBase holds the indexes of the run criteria that passed before any work.
	CriteriaTrueAtBase []int
	// Conflicts lists the files in which a merge has left conflict markers.
	Conflicts []string
	// AddedNeeds lists the needs that the sprint got after it began.
	AddedNeeds []string
	// Behind is set while the lane lacks the work of some of AddedNeeds.
	Behind bool
	// StartOver is set when the lane's work is to be set aside for a new attempt.
	StartOver bool
}

// Verdicts holds a sprint's current commit and the judgements of it. Each pointer is nil until its step is taken.
type Verdicts struct {
	Submitted *journal.WorkSubmitted
	Gated     *journal.GatesRan
	Audited   *journal.CommitAudited
	Merged    *journal.SprintMerged
	// Published is set once the merge has reached the user's repository.
	Published bool
	// Reviewed is the audit of the whole branch. Only the final review has one.
	Reviewed *journal.BranchReviewed
	// Prior is the last audit, on which the next one can build.
	Prior *PriorAudit
	// Summary is the worker's description of the work, followed by that of each later fix.
	Summary string
	// Problems lists the failed checks for which the work last went back to the worker.
	Problems []journal.Check
	Findings []Finding
}

// Advice holds what the models that judge have said to a sprint's workers.
type Advice struct {
	// Contract is the sprint's goal and criteria, if the conductor wrote them.
	Contract AdviceText
	// Planned is the run's board, if models planned it.
	Planned *journal.BoardPlanned
	Briefed *journal.BriefWritten
	Replies []journal.ManagerReplied
	// Guidance is the conductor's advice for a sprint that was stuck.
	Guidance []AdviceText
	// Other holds all other advice, from every attempt.
	Other []AdviceText
	// Dictated lists the code in the work that was copied from advice.
	Dictated []journal.Dictation
	// DemotedWorkers lists the worker models that the conductor has put last.
	DemotedWorkers []string
}

// Division describes how the coordinator split a sprint into tasks.
type Division struct {
	Divided *journal.SprintDivided
	// Results is nil until the tasks are joined.
	Results []journal.TaskResult
	// JoinNow is set if the sprint was changed while its tasks ran. They are then joined as they are.
	JoinNow bool
}

// Steering records what a user, or an AI agent in the user's place, has done to a sprint.
type Steering struct {
	// Wakeups counts how often the sprint has gone on after a halt.
	Wakeups int
	Answers []Exchange
	// LastAnswerAt is the sequence number of the last answer.
	LastAnswerAt int64
	// Amendments counts how often the user has changed the sprint on the board.
	Amendments int
	// Dropped is set once the user has removed the sprint from the board.
	Dropped bool
	Notes   []string
}

// Usage records which models worked on a sprint, and what that cost.
type Usage struct {
	// Authors lists the models whose code is in the work.
	Authors []journal.ModelRef
	// LastModel is the model that was called last, in any role.
	LastModel string
	// LastWorker is the worker model that wrote last.
	LastWorker string
	// Spent is the cost of the sprint's metered calls.
	Spent journal.Money
}

// PriorAudit is an earlier audit of a lane.
type PriorAudit struct {
	Base, Commit string
	Critics      []journal.ModelRef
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

// UserAnswers is the answers that have become part of the task: a person's.
func (s Sprint) UserAnswers() []Exchange {
	return slices.DeleteFunc(slices.Clone(s.Steering.Answers), func(e Exchange) bool { return e.By != journal.Person })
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
	case s.Verdicts.Published:
		return Done
	case s.Verdicts.Merged != nil:
		return Publish
	case s.Final && s.Verdicts.Reviewed == nil:
		return Review
	case s.Workspace.StartOver || s.Workspace.Behind && (!s.Rounds.Working || s.Tasks() == nil):
		return Rebase
	case s.Rounds.Working:
		return Work
	case s.Verdicts.Submitted == nil || slices.ContainsFunc(s.Verdicts.Findings, Finding.Deadlocked):
		return Brief
	case slices.ContainsFunc(s.Verdicts.Findings, Finding.Appealed): // before an audit could let it go
		return Settle
	case s.Verdicts.Gated == nil:
		return Gates
	case s.Verdicts.Audited == nil && s.passedGates():
		return Audit
	case slices.ContainsFunc(s.Verdicts.Findings, Finding.Disputed):
		return Settle
	case s.Converged():
		return Merge
	default:
		return Brief
	}
}

func (s Sprint) passedGates() bool {
	return s.Verdicts.Gated != nil && len(s.Verdicts.Gated.Checks) > 0 && len(journal.Failures(s.Verdicts.Gated.Checks)) == 0
}

// Converged reports whether the current commit has earned integration.
func (s Sprint) Converged() bool {
	if !s.passedGates() || s.Verdicts.Audited == nil || len(s.Verdicts.Audited.Critics) == 0 {
		return false
	}
	authors := s.AuthorFamilies()
	if slices.ContainsFunc(s.Verdicts.Audited.Critics, func(c journal.ModelRef) bool { return slices.Contains(authors, c.Family) }) {
		return false
	}
	if slices.ContainsFunc(s.Verdicts.Findings, Finding.Blocks) {
		return false
	}
	states := map[journal.CriterionState]int{}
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
	if s.Verdicts.Gated != nil {
		found = s.Verdicts.Gated.Criteria
	}
	if s.Verdicts.Audited != nil {
		found = slices.Concat(found, s.Verdicts.Audited.Criteria)
	}
	for _, e := range found {
		if e.Index >= 0 && e.Index < len(criteria) { // a record may come from anyone
			criteria[e.Index] = e
		}
	}
	return criteria
}

// RefutedClaims lists the claims that the last audit did not support, each with why.
func (s Sprint) RefutedClaims() []string {
	if s.Verdicts.Audited == nil {
		return nil
	}
	var refuted []string
	for _, e := range s.Verdicts.Audited.Criteria {
		if e.State == journal.False {
			refuted = append(refuted, s.Done[e.Index].Text+"\n"+e.Reason)
		}
	}
	return refuted
}

// AuthorFamilies lists the families that wrote any of the work.
func (s Sprint) AuthorFamilies() []string {
	var families []string
	for _, a := range s.Usage.Authors {
		families = append(families, a.Family)
	}
	if s.Verdicts.Reviewed != nil {
		families = append(families, s.Verdicts.Reviewed.Authors...)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

// CommitRange is two commits that differ by the sprint's work, if it has any. Once it has merged, every machine has them.
func (s Sprint) CommitRange() (from, to string) {
	switch {
	case s.Verdicts.Merged != nil && s.Verdicts.Merged.Commit == s.Workspace.Base: // a final review that changed nothing
		return s.Workspace.Base, s.Workspace.Base
	case s.Verdicts.Merged != nil:
		return s.Verdicts.Merged.Commit + "^", s.Verdicts.Merged.Commit
	case s.Verdicts.Submitted != nil:
		return s.Workspace.Base, s.Verdicts.Submitted.Commit
	}
	return "", ""
}

// Active reports whether the sprint has a step to take, its needs aside.
func (s Sprint) Active() bool { return !s.Verdicts.Published && !s.Steering.Dropped && s.Halt == nil }

func (s *Sprint) apply(entry journal.Entry) {
	switch e := entry.Event.(type) {
	case journal.RoundStarted:
		s.Rounds.Current = e.Round
		s.Workspace.Base = e.Base
		s.Rounds.Working = true
		if e.Round == s.Rounds.AttemptStart+1 {
			s.Workspace.CriteriaTrueAtBase = e.CriteriaTrueAtBase
		}
	case journal.WorkSubmitted:
		s.submit(e)
	case journal.GatesRan:
		if s.judges(e.Commit) {
			s.Verdicts.Gated = &e
			s.Verdicts.Problems = journal.Failures(e.Checks)
			if !slices.ContainsFunc(s.Verdicts.Problems, func(c journal.Check) bool { return c.Gate == journal.GateReport }) {
				s.Workspace.ReportedTree = s.Workspace.Tree
			}
		}
	case journal.CommitAudited:
		if s.judges(e.Commit) {
			s.Verdicts.Audited = &e
			s.Verdicts.Findings = audited(s.Verdicts.Findings, e)
			s.Verdicts.Prior = &PriorAudit{s.Workspace.Base, e.Commit, e.Critics}
		}
	case journal.DisputesSettled:
		s.Verdicts.Findings = ruled(s.Verdicts.Findings, e.Rulings...)
		for _, r := range e.Rulings {
			s.tell(r.Judge, "a ruling", r.Reason)
		}
	case journal.BranchReviewed:
		// It saw the branch, and not the repairs, so it closes nothing.
		s.Verdicts.Reviewed = &e
		s.Verdicts.Findings = audited(unanswered(s.Verdicts.Findings), e.CommitAudited)
		s.Verdicts.Published = s.Rounds.Current == 0 && len(e.Critics) > 0 && !slices.ContainsFunc(s.Verdicts.Findings, Finding.Blocks)
	case journal.MergeRejected:
		s.void()
		s.Workspace.Base = e.Base
		s.Workspace.Tree = e.Tree
		s.Workspace.ReportedTree = e.Tree
		s.Workspace.Conflicts = e.Conflicts
		s.Verdicts.Problems = journal.Failures(e.Checks)
	case journal.SprintMerged:
		s.Verdicts.Merged = &e
	case journal.MergePublished:
		s.Verdicts.Published = true
	case journal.SprintHalted:
		s.Halt = &e
	case journal.AnswerGiven:
		s.Steering.LastAnswerAt = entry.Seq
		s.hear(e)
	case journal.BriefWritten:
		s.Advice.Briefed = &e
		s.tell(e.By, "the brief", e.Text)
	case journal.SprintDivided:
		s.Division.Divided = &e
		s.Division.JoinNow = false
		s.tell(e.By, "the coordinator's tasks", e.Rest)
		for _, t := range e.Tasks {
			s.tell(e.By, "the coordinator's tasks", t.Goal)
		}
	case journal.TasksJoined:
		s.Workspace.Tree = e.Tree
		s.Workspace.ReportedTree = e.Tree
		s.Division.Results = e.TaskResults
		s.Rounds.Working = false
		s.Verdicts.Summary = e.Summary()
		s.Rounds.AllowanceStart = s.Rounds.Current // nothing has been judged
	case journal.ManagerReplied:
		s.Advice.Replies = append(slices.Clip(s.Advice.Replies), e)
	case journal.LaneRebased:
		s.rebase(e)
	case journal.NoteAdded:
		s.heed(e)
	case journal.RetryRequested:
		s.retry()
	case journal.Canary:
		s.Rounds.LastCanary = e.Round
	case journal.MoveDecided:
	default:
		return
	}
	s.ChangedAt = entry.Seq
}

func (s *Sprint) hear(e journal.AnswerGiven) {
	exchange := Exchange{Answer: e.Text, By: e.By}
	if s.Halt != nil {
		exchange.Question = s.Halt.Text
	}
	s.Steering.Answers = append(slices.Clip(s.Steering.Answers), exchange)
	if e.By == journal.Agent { // it earns no rounds, and sets no ruling aside
		s.wake()
		s.Rounds.LastAgentAnswer = s.Rounds.Current
		s.Rounds.Idle = 0
		s.Verdicts.Prior = nil
		return
	}
	for _, id := range e.Overrule {
		s.Verdicts.Findings = ruled(s.Verdicts.Findings, journal.Ruling{ID: id, Verdict: journal.Overruled, By: journal.ByPerson, Reason: e.Text})
	}
	s.restart()
}

func (s *Sprint) submit(e journal.WorkSubmitted) {
	s.AddAuthors(e.Dictated)
	if e.TaskResults != nil {
		s.Division.Results = e.TaskResults
	}
	s.Workspace.Behind = false // an older bob worked on without a rebase
	s.Rounds.Idle++
	if e.Tree != s.Workspace.Tree {
		s.Rounds.Idle = 0
		if !strings.Contains(s.Verdicts.Summary, e.Report.Summary) {
			s.Verdicts.Summary = strings.TrimPrefix(s.Verdicts.Summary+" Then: "+e.Report.Summary, " Then: ")
		}
	}
	s.void()
	s.Verdicts.Submitted = &e
	s.Workspace.Tree = e.Tree
	s.Rounds.Working = false
	s.Verdicts.Findings = responded(s.Verdicts.Findings, e.Report.Findings)
}

// judges reports whether a verdict is on the current commit. It counts for no other.
func (s *Sprint) judges(commit string) bool {
	return s.Verdicts.Submitted != nil && s.Verdicts.Submitted.Commit == commit
}

func (s *Sprint) void() {
	s.Verdicts.Submitted = nil
	s.Verdicts.Gated = nil
	s.Verdicts.Audited = nil
}

// wake ends a halt.
func (s *Sprint) wake() {
	if s.Halt != nil {
		s.Halt = nil
		s.Steering.Wakeups++
	}
}

// restart ends a halt with new guidance, which earns a new allowance of rounds.
func (s *Sprint) restart() {
	s.wake()
	s.Rounds.AllowanceStart = s.Rounds.Current
	s.Rounds.Idle = 0
	s.Verdicts.Prior = nil
	s.Verdicts.Findings = slices.Clone(s.Verdicts.Findings)
	for i, f := range s.Verdicts.Findings {
		if f.Blocks() && f.Ruling.Verdict != "" || f.waived() { // the worker answers it anew
			s.Verdicts.Findings[i] = Finding{Finding: f.Finding, Commit: f.Commit}
		}
	}
}
