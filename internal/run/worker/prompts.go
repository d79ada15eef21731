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
var promptFiles embed.FS

var prompts = agent.LoadPrompts(promptFiles)

// assignment is the data of assignment.md, requirements.md, amended.md and task.md.
type assignment struct {
	Board  board.Board
	Sprint state.Sprint
	Task   *journal.Task
	// Baseline says what already failed on the base commit, and why.
	Baseline journal.BaselineRecorded
	// Delivered describes the sprints that this one builds on.
	Delivered []deliveredSprint
	Overview  tools.Overview
}

type deliveredSprint struct {
	ID, Summary string
	Files       []string
}

// notes returns everything that the worker should have been told by now.
// The agent sends only the notes whose keys are new to the conversation, so the keys are part of the stored format.
func (w Worker) notes(ctx context.Context) ([]agent.Note, error) {
	a, err := w.loadAssignment(ctx)
	if err != nil {
		return nil, err
	}
	opening := []agent.Note{
		{Key: "system", System: true, Text: prompts.Render("system.md", nil)},
		keptNote("contract", prompts.Render("assignment.md", a)),
	}
	lessons := w.Memory.Lessons(ctx, w.Sprint.Goal+" "+w.allowedPaths())
	return slices.Concat(opening, lessons, roundNotes(a), adviceNotes(a.Sprint)), nil
}

// keptNote returns a note that stays in the conversation when it is trimmed.
func keptNote(key, text string) agent.Note { return agent.Note{Key: key, Keep: true, Text: text} }

// roundNotes returns the notes on how the work is organised, on the last round's faults, and on changes to the assignment.
func roundNotes(a assignment) []agent.Note {
	s := a.Sprint
	var notes []agent.Note
	if brief := Brief(s); brief != "" {
		notes = append(notes, keptNote("brief", brief))
	}
	if a.Task != nil {
		notes = append(notes, keptNote("part", prompts.Render("task.md", a)))
	} else {
		if s.Division.Results != nil {
			notes = append(notes, keptNote("joined", prompts.Render("joined.md", s)))
		}
		f := feedbackFor(s)
		laterRound := s.Rounds.Current > s.Rounds.AttemptStart+1
		if s.Final || laterRound || f.HasFaults() {
			notes = append(notes, agent.Note{Key: fmt.Sprint("round ", s.Rounds.Current), Text: prompts.Render("feedback.md", f)})
		}
	}
	if s.Steering.Amendments > 0 {
		notes = append(notes, keptNote(fmt.Sprint("amendment ", s.Steering.Amendments), prompts.Render("amended.md", a)))
	}
	for _, d := range a.Delivered {
		if slices.Contains(s.Workspace.AddedNeeds, d.ID) && !s.Workspace.Behind {
			news := fmt.Sprintf("The sprint %s was built for this task meanwhile, and is now in your files (%s): %s",
				d.ID, text.List(d.Files, 15), text.Line(d.Summary, 600))
			notes = append(notes, keptNote("need "+d.ID, news))
		}
	}
	return notes
}

// adviceNotes returns what the manager, the conductor and the user have said to the worker.
func adviceNotes(s state.Sprint) []agent.Note {
	var notes []agent.Note
	add := func(kind string, number int, text string) {
		notes = append(notes, keptNote(fmt.Sprint(kind, " ", number), text))
	}
	for i, r := range s.Advice.Replies {
		add("reply", i+1, fmt.Sprintf("The manager answers:\n\n%s\n\nThat rests on %s, which says:\n%s", r.Text, r.Source, agent.Quote(r.Quote)))
	}
	for i, g := range s.Advice.Guidance {
		add("guidance", i+1, "The conductor saw that this task was stuck, and advises this. It does not change the task.\n\n"+g.Text)
	}
	for i, a := range s.Steering.Answers {
		add("answer", i+1, a.Speaker()+" answers:\n\n"+a.Answer)
	}
	for i, note := range s.Steering.Notes {
		add("note", i+1, "The person who set the task adds:\n\n"+note)
	}
	if s.Advice.DemotedWorkers != nil {
		add("handover", len(s.Advice.DemotedWorkers),
			"Another model did the work so far, and got stuck. Take stock of it with fresh eyes, and go on.")
	}
	return notes
}

// DescribeSprint returns a sprint's goal, criteria and paths, in the words that its worker is given.
func DescribeSprint(b board.Board, s state.Sprint) string {
	return prompts.Render("requirements.md", assignment{Board: b, Sprint: s})
}

// Brief returns the manager's brief in the words that the worker is given, or "" if there is none.
func Brief(s state.Sprint) string {
	if s.Advice.Briefed == nil || s.Advice.Briefed.Text == "" {
		return ""
	}
	return "# The manager's brief\n\nWhere it differs from the task, the task holds.\n\n" + s.Advice.Briefed.Text
}

const (
	// maxMapBytes limits the map of the repository in the assignment.
	maxMapBytes = 3000
	// maxNeedsShown is the number of needs, counted from the last, that the assignment describes.
	maxNeedsShown = 20
)

func (w Worker) loadAssignment(ctx context.Context) (assignment, error) {
	a := assignment{Board: w.Board, Sprint: w.Sprint, Task: w.Task, Baseline: w.Baseline}
	if w.Task != nil {
		a.Sprint.Paths = w.Task.Files
	}
	clone := w.Pool.Clone
	for _, need := range w.Needs[max(0, len(w.Needs)-maxNeedsShown):] {
		from, to := need.CommitRange()
		changes, err := clone.Changes(ctx, from, to)
		if err != nil {
			return a, err
		}
		a.Delivered = append(a.Delivered, deliveredSprint{ID: need.ID, Summary: need.Verdicts.Summary, Files: git.Paths(changes)})
	}
	tracked, err := clone.Files(ctx, cmp.Or(w.Sprint.Workspace.Tree, w.Sprint.Workspace.Base))
	if err != nil {
		return a, err
	}
	a.Overview, err = tools.NewOverview(w.Lane.Checkout, tracked, w.Allows, maxMapBytes, w.PromptBytes)
	if err != nil {
		return a, err
	}
	scope := tools.InstructionScope{
		Commit:  w.Sprint.Workspace.Base,
		User:    w.Pool.UserInstructions,
		Paths:   append([]string{w.Board.Dir}, a.Sprint.Paths...),
		Touches: w.Allows,
	}
	a.Overview.Instructions, err = tools.Instructions(ctx, clone, scope, w.PromptBytes)
	return a, err
}

// feedback is the data of feedback.md, which opens each round after the first.
type feedback struct {
	// Rejected is set if the last round's work was judged, and not accepted.
	Rejected bool
	// FromEarlierAttempt is set if the findings are about work that was set aside.
	FromEarlierAttempt bool
	// Tidied lists the files that bob rewrote after the last round.
	Tidied []string
	// Problems lists the failed checks.
	Problems []journal.Check
	// Refuted describes the criteria that the audit found false.
	Refuted []string
	// Findings lists the findings that have no response yet.
	Findings []state.Finding
}

func feedbackFor(s state.Sprint) feedback {
	var tidied []string
	if s.Verdicts.Submitted != nil {
		tidied = s.Verdicts.Submitted.Tidied
	}
	return feedback{
		Tidied:             tidied,
		Rejected:           s.Verdicts.Gated != nil || len(s.Verdicts.Problems) > 0,
		FromEarlierAttempt: s.Rounds.Attempt > 0 && s.Workspace.Tree == "",
		Problems:           s.Verdicts.Problems,
		Refuted:            s.RefutedClaims(),
		Findings:           slices.DeleteFunc(slices.Clone(s.Verdicts.Findings), func(f state.Finding) bool { return !f.Unanswered() }),
	}
}

// HasFaults reports whether there is anything to fix.
func (f feedback) HasFaults() bool { return len(f.Problems)+len(f.Refuted)+len(f.Findings) > 0 }
