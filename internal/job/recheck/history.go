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

// history is a record gone through event by event, with the rules held to each.
type history struct {
	*state.Run
	merges  []merge
	anchors map[string]int // each digest on the way, and the entry that it ends with

	// What breaks each rule.
	order, family, frontier, sums []string

	edits   []string // of the board, by a person
	proven  map[string][]lane
	judged  map[string]int // the entry of each sprint's last audit
	replied map[journal.ModelRef]bool
	calls   int
	plan    journal.Money
}

// lane is a sprint as it stood when a commit of it passed the gates.
type lane struct {
	board  board.Board
	sprint state.Sprint
}

// merge is a sprint as it stood when it was merged.
type merge struct {
	lane
	tip, commit string
	since       []state.Sprint
	lanes       []lane // that proved a fix, and the last
	judged, at  int    // entries
}

func walk(r Record) *history {
	h := &history{Run: state.Fold(r.Run, nil), anchors: map[string]int{}, proven: map[string][]lane{}, judged: map[string]int{}, replied: map[journal.ModelRef]bool{}}
	for i, entry := range r.Entries {
		if !h.admit(i, entry) {
			h.order = append(h.order, fmt.Sprintf("event %d, %s of %q, cannot follow from those before it", i+1, entry.Kind, entry.Sprint))
			break
		}
		h.Apply(entry)
		h.anchors[h.Digest] = i
	}
	return h
}

// admit notes an event, before it is applied, and says whether it can have happened.
func (h *history) admit(i int, entry journal.Entry) bool {
	s, known := h.Sprint(entry.Sprint)
	switch e := entry.Event.(type) {
	case journal.RunStarted:
		return i == 0 && e.Board.CanOrder()
	case journal.BoardChanged:
		h.edits = append(h.edits, board.Changes(h.Written, e.Board))
		return e.Board.CanOrder() && h.CheckBoardChange(e.Board) == nil
	case journal.MoveDecided:
		return h.CheckMove(s.ID, e) == nil
	case journal.LaneRebased:
		return known && s.Stage() == state.Rebase
	case journal.WorkSubmitted:
		for _, d := range e.Dictated {
			if fault := fmt.Sprintf("the frontier model %s wrote in %s, through %s", d.By.Model, s.ID, d.In); d.By.Tier == fleet.Frontier && !slices.Contains(h.frontier, fault) {
				h.frontier = append(h.frontier, fault)
			}
		}
	case journal.CallStarted:
		h.began(e)
	case journal.CallEnded:
		call, open := h.OpenCalls[e.Call]
		h.ended(call, e)
		return open
	case journal.GatesRan:
		if len(journal.Failures(e.Checks)) == 0 {
			earlier := slices.DeleteFunc(h.proven[s.ID], func(l lane) bool { return !slices.ContainsFunc(l.sprint.Verdicts.Findings, provesFix) })
			h.proven[s.ID] = append(earlier, lane{h.Board, s})
		}
		return known && s.Stage() == state.Gates && s.Verdicts.Submitted.Commit == e.Commit
	case journal.CommitAudited:
		h.judged[s.ID] = i
		return known && s.Stage() == state.Audit && h.heard(e.Critics)
	case journal.BranchReviewed:
		h.reviewed(e)
		return s.Final && e.Commit == h.Tip && h.heard(e.Critics)
	case journal.SprintMerged:
		h.merges = append(h.merges, merge{lane{h.Board, s}, h.Tip, e.Commit, h.MergedSince(s.Workspace.Base), h.proven[s.ID], h.judged[s.ID], i})
		return known && h.Baseline != nil && s.Stage() == state.Merge
	case journal.MergePublished:
		return known && s.Stage() == state.Publish
	}
	return true
}

func provesFix(f state.Finding) bool { return f.Blocks() && f.Response.Action == journal.Fixed }

// heard reports whether there were critics, and each has a call to show for it.
func (h *history) heard(critics []journal.ModelRef) bool {
	return len(critics) > 0 && !slices.ContainsFunc(critics, func(c journal.ModelRef) bool { return !h.replied[c] })
}

func (h *history) reviewed(e journal.BranchReviewed) {
	for _, s := range h.Sprints() {
		switch {
		case s.Final:
		case !s.Verdicts.Published:
			h.order = append(h.order, "the branch was reviewed before "+s.ID+" was in it")
		case !slices.ContainsFunc(e.Critics, func(c journal.ModelRef) bool { return !slices.Contains(s.AuthorFamilies(), c.Family) }):
			h.family = append(h.family, "no critic of the final review is outside the authors' families of "+s.ID)
		}
	}
}

func (h *history) began(c journal.CallStarted) {
	if limit := h.Caps().Run; c.Billing == journal.Metered && limit > 0 && h.Spent+h.Reserved()+c.Worst > limit {
		h.sums = append(h.sums, fmt.Sprintf("the call %s was begun although it could pass the budget of %s", c.Call, limit))
	}
}

func (h *history) ended(c state.Call, e journal.CallEnded) {
	h.calls++
	var due journal.Money
	if e.InDoubt {
		due = c.Worst
	} else if e.Usage != nil {
		due = budget.Cost(c.CallStarted, *e.Usage)
	}
	if e.Cost != due {
		h.sums = append(h.sums, fmt.Sprintf("the call %s is charged %s, and its tokens come to %s", c.Call, e.Cost, due))
	}
	if c.Billing == journal.OnPlan {
		h.plan += e.Cost
	}
	if e.Failure != "" {
		return
	}
	s, _ := h.Sprint(c.Sprint)
	if c.Role == llm.Critic && c.Task != journal.PlanTask {
		h.replied[c.ModelRef] = true
	}
	judges := c.Role == llm.Critic || c.Role == llm.Manager && strings.HasPrefix(c.Task, s.ID+"/audit/") // a brief is no verdict
	if judges && slices.Contains(s.AuthorFamilies(), c.Family) {
		h.family = append(h.family, fmt.Sprintf("%s judged %s, which its family %s wrote in", c.Model, s.ID, c.Family))
	}
	switch {
	case c.Tier != fleet.Frontier:
	case c.Role == llm.Worker:
		h.frontier = append(h.frontier, fmt.Sprintf("the frontier model %s wrote in %s", c.Model, s.ID))
	case c.Role == llm.Critic && (c.Billing != journal.OnPlan || !slices.Contains(h.FrontierAudits, c.Task) && len(h.FrontierAudits) >= h.Process.FrontierAudits):
		h.frontier = append(h.frontier, fmt.Sprintf("the frontier model %s audited beyond what the fleet allowed", c.Model))
	}
}
