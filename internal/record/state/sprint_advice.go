package state

import (
	"slices"

	"bob/internal/record/journal"
)

// Advice holds what the conductor, the manager, the coordinator and the judges of disputes have said to a sprint's workers.
// It is kept so that code which a worker copies from it can be credited to the model that wrote it.
type Advice struct {
	// Contract is the sprint's goal and criteria, if the conductor wrote them.
	Contract AdviceText
	// Planned is the run's board, if models planned it.
	Planned *journal.BoardPlanned
	// Briefed is the manager's brief for the current attempt.
	Briefed *journal.BriefWritten
	// Replies holds the manager's answers to the worker's questions.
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

// AdviceText is one piece of advice that reached the worker.
type AdviceText struct {
	By journal.ModelRef
	// In names the message that contained the advice, such as "the brief".
	In   string
	Text string
	// Seen is the lane's tree at the time. Code that the model quoted from it is not the model's own.
	Seen string
}

// InPlan is the AdviceText.In of advice that came as a planned board.
const InPlan = "the plan"

func (a *Advice) apply(event journal.Event, before *Sprint) {
	seen := before.Workspace.Tree
	addOther := func(by journal.ModelRef, in, text string) {
		a.Other = append(slices.Clip(a.Other), AdviceText{By: by, In: in, Text: text, Seen: seen})
	}
	switch e := event.(type) {
	case journal.BriefWritten:
		a.Briefed = &e
		addOther(e.By, "the brief", e.Text)
	case journal.SprintDivided:
		addOther(e.By, "the coordinator's tasks", e.Rest)
		for _, task := range e.Tasks {
			addOther(e.By, "the coordinator's tasks", task.Goal)
		}
	case journal.DisputesSettled:
		for _, ruling := range e.Rulings {
			addOther(ruling.Judge, "a ruling", ruling.Reason)
		}
	case journal.ManagerReplied:
		a.Replies = append(slices.Clip(a.Replies), e)
	case journal.MoveDecided:
		if e.Guidance != "" && e.Move != journal.Ask {
			guidance := AdviceText{By: e.By, In: "the conductor's guidance", Text: e.Guidance, Seen: seen}
			a.Guidance = append(slices.Clip(a.Guidance), guidance)
		}
		if e.Move == journal.NextWorker {
			a.demoteWorker(before.Usage.LastWorker)
		}
	case journal.WorkSubmitted:
		a.addDictated(e.Dictated)
	case journal.LaneRebased:
		if startsNewAttempt(e) {
			a.Briefed = nil
		}
	}
}

// demoteWorker moves a model to the end of DemotedWorkers.
func (a *Advice) demoteWorker(model string) {
	others := slices.DeleteFunc(slices.Clone(a.DemotedWorkers), func(m string) bool { return m == model })
	a.DemotedWorkers = append(others, model)
}

func (a *Advice) addDictated(dictated []journal.Dictation) {
	for _, d := range dictated {
		if !slices.Contains(a.Dictated, d) {
			a.Dictated = append(slices.Clip(a.Dictated), d)
		}
	}
}

// Idea returns the user's idea from which the board was planned, or "" if it was not planned.
func (s Sprint) Idea() string {
	if s.Advice.Planned == nil {
		return ""
	}
	return s.Advice.Planned.Idea
}

// AllAdvice returns all the advice that models have given to the sprint's workers.
func (s Sprint) AllAdvice() []AdviceText {
	all := slices.Concat([]AdviceText{s.Advice.Contract}, s.Advice.Other, s.Advice.Guidance)
	// The whole plan counts, because the user may have renamed or joined its sprints.
	if s.Advice.Planned != nil {
		plan := AdviceText{By: s.Advice.Planned.By, In: InPlan}
		for _, planned := range s.Advice.Planned.Board.Sprints {
			plan.Text += planned.AuthoredText() + "\n"
		}
		all = append(all, plan)
	}
	for _, r := range s.Advice.Replies {
		all = append(all, AdviceText{By: r.By, In: "the manager's answer", Text: r.Text + "\n" + r.Source})
	}
	return slices.DeleteFunc(all, func(a AdviceText) bool { return a.Text == "" || a.By == journal.ModelRef{} })
}
