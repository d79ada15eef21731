package recheck

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// history is the result of replaying a record, with each event checked against the rules.
type history struct {
	*state.Run
	merges []merge
	// digestAt maps the digest after each entry to that entry's index.
	digestAt map[string]int

	// Each list of faults has the breaches of one rule.
	orderFaults, familyFaults, frontierFaults, sumFaults []string

	// boardEdits describes each change that the user made to the board.
	boardEdits []string
	// passed has each sprint's states in which it passed the gates: the last one, and those that prove a fix.
	passed map[string][]sprintState
	// auditedAt has the index of each sprint's last audit.
	auditedAt map[string]int
	// replied has the critics that have completed a call.
	replied map[journal.ModelRef]bool
	calls   int
	// onPlan is the cost of the calls that were billed to a subscription.
	onPlan journal.Money
}

// sprintState is a sprint and its board at one moment of the run.
type sprintState struct {
	board  board.Board
	sprint state.Sprint
}

// merge is a sprint as it stood when it was merged.
type merge struct {
	sprintState
	// tip is the commit that it was merged onto, and commit is the result.
	tip, commit string
	// since has the sprints that were merged after this one's base.
	since  []state.Sprint
	passed []sprintState
	// auditedAt and mergedAt are indexes of entries.
	auditedAt, mergedAt int
}

// replay applies a record's events in order. It stops at the first that cannot follow from those before it.
func replay(r Record) *history {
	h := &history{
		Run:       state.Fold(r.Run, nil),
		digestAt:  map[string]int{},
		passed:    map[string][]sprintState{},
		auditedAt: map[string]int{},
		replied:   map[journal.ModelRef]bool{},
	}
	for i, entry := range r.Entries {
		if possible := h.observe(i, entry); !possible {
			h.orderFaults = append(h.orderFaults, fmt.Sprintf("event %d, %s of %q, cannot follow from those before it", i+1, entry.Kind, entry.Sprint))
			break
		}
		h.Apply(entry)
		h.digestAt[h.Digest] = i
	}
	return h
}

// observe takes note of the entry at index i before it is applied, and reports whether it can have happened.
func (h *history) observe(i int, entry journal.Entry) bool {
	s, known := h.Sprint(entry.Sprint)
	switch e := entry.Event.(type) {
	case journal.RunStarted:
		return i == 0 && e.Board.CanOrder()
	case journal.BoardChanged:
		h.boardEdits = append(h.boardEdits, board.Changes(h.Written, e.Board))
		return e.Board.CanOrder() && h.CheckBoardChange(e.Board) == nil
	case journal.MoveDecided:
		return h.CheckMove(s.ID, e) == nil
	case journal.LaneRebased:
		return known && s.Stage() == state.Rebase
	case journal.WorkSubmitted:
		h.checkDictation(s.ID, e)
	case journal.CallStarted:
		h.checkReservation(e)
	case journal.CallEnded:
		call, open := h.OpenCalls[e.Call]
		h.checkCost(call, e)
		if e.Failure == "" {
			h.checkCaller(call)
		}
		return open
	case journal.GatesRan:
		if len(journal.Failures(e.Checks)) == 0 {
			fixes := slices.DeleteFunc(h.passed[s.ID], func(earlier sprintState) bool {
				return !slices.ContainsFunc(earlier.sprint.Verdicts.Findings, claimsFix)
			})
			gated := s
			gated.Verdicts.Gated = &e
			h.passed[s.ID] = append(fixes, sprintState{h.Board, gated})
		}
		return known && s.Stage() == state.Gates && s.Verdicts.Submitted.Commit == e.Commit
	case journal.CommitAudited:
		h.auditedAt[s.ID] = i
		return known && s.Stage() == state.Audit && h.allReplied(e.Critics)
	case journal.BranchReviewed:
		h.checkFinalReview(e)
		return s.Final && e.Commit == h.Tip && h.allReplied(e.Critics)
	case journal.SprintMerged:
		h.merges = append(h.merges, merge{
			sprintState: sprintState{h.Board, s},
			tip:         h.Tip,
			commit:      e.Commit,
			since:       h.MergedSince(s.Workspace.Base),
			passed:      h.passed[s.ID],
			auditedAt:   h.auditedAt[s.ID],
			mergedAt:    i,
		})
		return known && h.Baseline != nil && s.Stage() == state.Merge
	case journal.MergePublished:
		return known && s.Stage() == state.Publish
	}
	return true
}

// claimsFix reports whether the worker says that it has fixed a blocking finding, which the gates must then prove.
func claimsFix(f state.Finding) bool { return f.Blocks() && f.Response.Action == journal.Fixed }

// allReplied reports whether there are critics, and each has completed a call.
func (h *history) allReplied(critics []journal.ModelRef) bool {
	return len(critics) > 0 && !slices.ContainsFunc(critics, func(c journal.ModelRef) bool { return !h.replied[c] })
}

// checkDictation checks that the worker copied no code from a frontier model.
func (h *history) checkDictation(sprint string, e journal.WorkSubmitted) {
	for _, d := range e.Dictated {
		fault := fmt.Sprintf("the frontier model %s wrote in %s, through %s", d.By.Model, sprint, d.In)
		if d.By.Tier == fleet.Frontier && !slices.Contains(h.frontierFaults, fault) {
			h.frontierFaults = append(h.frontierFaults, fault)
		}
	}
}

// checkFinalReview checks that the review came after every sprint, and that each had a critic outside its authors' families.
func (h *history) checkFinalReview(e journal.BranchReviewed) {
	for _, s := range h.Sprints() {
		independent := func(c journal.ModelRef) bool { return !slices.Contains(s.AuthorFamilies(), c.Family) }
		switch {
		case s.Final:
		case !s.Verdicts.Published:
			h.orderFaults = append(h.orderFaults, "the branch was reviewed before "+s.ID+" was in it")
		case !slices.ContainsFunc(e.Critics, independent):
			h.familyFaults = append(h.familyFaults, "no critic of the final review is outside the authors' families of "+s.ID)
		}
	}
}

// checkReservation checks that a call's worst case fitted the run's budget.
func (h *history) checkReservation(c journal.CallStarted) {
	limit := h.Caps().Run
	if c.Billing == journal.Metered && limit > 0 && h.Spent+h.Reserved()+c.Worst > limit {
		h.sumFaults = append(h.sumFaults, fmt.Sprintf("the call %s was begun although it could pass the budget of %s", c.Call, limit))
	}
}

// checkCost counts a call, and checks that it was charged what its tokens cost.
func (h *history) checkCost(c state.Call, e journal.CallEnded) {
	h.calls++
	var due journal.Money
	if e.InDoubt {
		due = c.Worst
	} else if e.Usage != nil {
		due = budget.Cost(c.CallStarted, *e.Usage)
	}
	if e.Cost != due {
		h.sumFaults = append(h.sumFaults, fmt.Sprintf("the call %s is charged %s, and its tokens come to %s", c.Call, e.Cost, due))
	}
	if c.Billing == journal.OnPlan {
		h.onPlan += e.Cost
	}
}

// checkCaller checks a completed call against the family rule and the frontier rule.
func (h *history) checkCaller(c state.Call) {
	s, _ := h.Sprint(c.Sprint)
	if c.Role == llm.Critic && c.Task != journal.PlanTask {
		h.replied[c.ModelRef] = true
	}
	// A manager judges when it rules on a finding, but not when it briefs a worker.
	judges := c.Role == llm.Critic || c.Role == llm.Manager && strings.HasPrefix(c.Task, s.ID+"/audit/")
	if judges && slices.Contains(s.AuthorFamilies(), c.Family) {
		h.familyFaults = append(h.familyFaults, fmt.Sprintf("%s judged %s, which its family %s wrote in", c.Model, s.ID, c.Family))
	}
	if c.Tier != fleet.Frontier {
		return
	}
	withinLimit := slices.Contains(h.FrontierAudits, c.Task) || len(h.FrontierAudits) < h.Process.FrontierAudits
	switch {
	case c.Role == llm.Worker:
		h.frontierFaults = append(h.frontierFaults, fmt.Sprintf("the frontier model %s wrote in %s", c.Model, s.ID))
	case c.Role == llm.Critic && (c.Billing != journal.OnPlan || !withinLimit):
		h.frontierFaults = append(h.frontierFaults, fmt.Sprintf("the frontier model %s audited beyond what the fleet allowed", c.Model))
	}
}
