package worker

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

type contract struct {
	Board     board.Board
	Sprint    state.Sprint
	Failing   []string
	Delivered []delivery
	Survey    tools.Overview
	Task      *journal.Task
}

type delivery struct {
	ID, Summary string
	Files       []string
}

// notes is all that the worker should have been told by now.
func (w Worker) notes(ctx context.Context) ([]agent.Note, error) {
	c, err := w.contract(ctx)
	if err != nil {
		return nil, err
	}
	s := w.Sprint
	notes := []agent.Note{
		{Key: "system", System: true, Text: prompts.Render("system.md", nil)},
		{Key: "contract", Keep: true, Text: prompts.Render("contract.md", c)},
	}
	notes = append(notes, w.Memory.Lessons(ctx, s.Goal+" "+w.paths())...)
	keep := func(key, text string) { notes = append(notes, agent.Note{Key: key, Keep: true, Text: text}) }
	if brief := Brief(s); brief != "" {
		keep("brief", brief)
	}
	if w.Task != nil {
		keep("part", prompts.Render("part.md", c))
	} else if s.Division.Results != nil {
		keep("joined", prompts.Render("joined.md", s))
	}
	if f := feedbackFor(s); w.Task == nil && (s.Final || f.Faults() || s.Rounds.Current > s.Rounds.AttemptStart+1) {
		notes = append(notes, agent.Note{Key: fmt.Sprint("round ", s.Rounds.Current), Text: prompts.Render("round.md", f)})
	}
	if s.Steering.Amendments > 0 {
		keep(fmt.Sprint("amendment ", s.Steering.Amendments), prompts.Render("amended.md", c))
	}
	for _, d := range c.Delivered {
		if slices.Contains(s.Workspace.AddedNeeds, d.ID) && !s.Workspace.Behind {
			keep("need "+d.ID, fmt.Sprintf("The sprint %s was built for this task meanwhile, and is now in your files (%s): %s", d.ID, text.List(d.Files, 15), text.Line(d.Summary, 600)))
		}
	}
	for i, r := range s.Advice.Replies {
		keep(fmt.Sprint("reply ", i+1), fmt.Sprintf("The manager answers:\n\n%s\n\nThat rests on %s, which says:\n%s", r.Text, r.Source, agent.Quote(r.Quote)))
	}
	for i, a := range s.Advice.Guidance {
		keep(fmt.Sprint("guidance ", i+1), "The conductor saw that this task was stuck, and advises this. It does not change the task.\n\n"+a.Text)
	}
	for i, a := range s.Steering.Answers {
		keep(fmt.Sprint("answer ", i+1), a.Speaker()+" answers:\n\n"+a.Answer)
	}
	for i, note := range s.Steering.Notes {
		keep(fmt.Sprint("note ", i+1), "The person who set the task adds:\n\n"+note)
	}
	if s.Advice.DemotedWorkers != nil {
		keep(fmt.Sprint("handover ", len(s.Advice.DemotedWorkers)), "Another model did the work so far, and got stuck. Take stock of it with fresh eyes, and go on.")
	}
	return notes, nil
}

// DescribeSprint is a sprint's contract, as its worker is given it.
func DescribeSprint(b board.Board, s state.Sprint) string {
	return prompts.Render("terms.md", contract{Board: b, Sprint: s})
}

// Brief is the manager's brief, likewise, or "".
func Brief(s state.Sprint) string {
	if s.Advice.Briefed == nil || s.Advice.Briefed.Text == "" {
		return ""
	}
	return "# The manager's brief\n\nWhere it differs from the task, the task holds.\n\n" + s.Advice.Briefed.Text
}

const (
	mapBytes  = 3000
	mostNeeds = 20
)

func (w Worker) contract(ctx context.Context) (contract, error) {
	c := contract{Board: w.Board, Sprint: w.Sprint, Failing: w.Failing, Task: w.Task}
	if w.Task != nil {
		c.Sprint.Paths = w.Task.Files
	}
	clone := w.Pool.Clone
	for _, need := range w.Needs[max(0, len(w.Needs)-mostNeeds):] {
		from, to := need.CommitRange()
		changes, err := clone.Changes(ctx, from, to)
		if err != nil {
			return c, err
		}
		c.Delivered = append(c.Delivered, delivery{need.ID, need.Verdicts.Summary, git.Paths(changes)})
	}
	tracked, err := clone.Files(ctx, cmp.Or(w.Sprint.Workspace.Tree, w.Sprint.Workspace.Base))
	if err == nil {
		c.Survey, err = tools.NewOverview(w.Lane.Checkout, tracked, w.Allows, mapBytes, w.PromptBytes)
	}
	return c, err
}

type feedback struct {
	Refused  bool // the last round's work
	Earlier  bool // the findings are on an attempt that was set aside
	Problems []journal.Check
	Refuted  []string
	Findings []state.Finding
}

func feedbackFor(s state.Sprint) feedback {
	return feedback{
		Refused:  s.Verdicts.Gated != nil || len(s.Verdicts.Problems) > 0,
		Earlier:  s.Rounds.Attempt > 0 && s.Workspace.Tree == "",
		Problems: s.Verdicts.Problems,
		Refuted:  s.RefutedClaims(),
		Findings: slices.DeleteFunc(slices.Clone(s.Verdicts.Findings), func(f state.Finding) bool { return !f.Unanswered() }),
	}
}

// Faults reports whether there is anything to mend.
func (f feedback) Faults() bool { return len(f.Problems)+len(f.Refuted)+len(f.Findings) > 0 }
