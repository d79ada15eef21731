package sprint

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Input is all that a step needs to know about its sprint and its run.
type Input struct {
	Board board.Board
	// BoardFile is the board's path relative to the repository. It may lead outside the repository.
	BoardFile string
	// Base and Tip are the first and the latest commit of the integration branch.
	Base, Tip string
	// Baseline says what failed at Base, and why.
	Baseline journal.BaselineRecorded
	// DemotedCritics lists the critic models that missed too many planted bugs.
	DemotedCritics []string
	// Merged lists the sprints that are on the integration branch.
	Merged []string
	// CommandsChanged is true if the board's commands changed after a sprint merged.
	CommandsChanged bool

	Sprint state.Sprint
	// Needs lists the sprints that Sprint needs. Their own needs follow while the list is shorter than maxNeeds.
	Needs []state.Sprint

	// CheckCurrent returns an error once the sprint has changed, because the step's result will then be discarded.
	CheckCurrent func(context.Context) error
	// CurrentAuthors returns the sprint's authors as they are now, with the models that have worked on it during the step.
	CurrentAuthors func(context.Context) ([]journal.ModelRef, error)
}

// maxNeeds keeps the finished sprints that a prompt describes few.
const maxNeeds = 10

// InputFor returns the input for a sprint's next step. The caller must set CheckCurrent and CurrentAuthors.
func InputFor(r *state.Run, s state.Sprint) Input {
	in := Input{
		Board:           r.Board,
		Base:            r.Baseline.Base,
		Tip:             r.Tip,
		Baseline:        *r.Baseline,
		DemotedCritics:  r.DemotedCritics,
		Merged:          slices.Clip(r.Merges),
		CommandsChanged: r.CommandsChanged,
		Sprint:          s,
		Needs:           needsOf(r, s),
	}
	// Rel cannot fail, because both paths are absolute.
	in.BoardFile, _ = filepath.Rel(r.Repo, r.BoardPath)
	if s.Final && s.Verdicts.Reviewed != nil {
		in.focusOnFindings()
	}
	return in
}

// needsOf returns a sprint's direct needs, and then its indirect ones, nearest first.
func needsOf(r *state.Run, s state.Sprint) []state.Sprint {
	var needs []state.Sprint
	ids := slices.Clone(s.Needs)
	for i := 0; i < len(ids); i++ {
		need, _ := r.Sprint(ids[i])
		needs = append(needs, need)
		for _, id := range need.Needs {
			if len(ids) < maxNeeds && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return needs
}

// focusOnFindings prepares the input for the repairs that follow the final review. It keeps at most maxNeeds of the
// finished sprints, first those that the findings concern, and adds their goals to the goal so that the repairs respect them.
func (in *Input) focusOnFindings() {
	var concerned, others []state.Sprint
	for _, need := range in.Needs {
		concerns := func(f state.Finding) bool {
			return need.Allows(f.File) || slices.Contains(need.Done, board.Criterion{Means: board.Run, Text: f.Repro})
		}
		if slices.ContainsFunc(in.Sprint.Verdicts.Findings, concerns) {
			concerned = append(concerned, need)
		} else {
			others = append(others, need)
		}
	}
	in.Needs = append(concerned, others...)[:min(len(in.Needs), maxNeeds)]
	for _, need := range in.Needs {
		in.Sprint.Goal += describeFinished(need)
	}
}

// describeFinished returns a merged sprint's goal, with what the user added to it and the findings that were overruled.
func describeFinished(s state.Sprint) string {
	description := fmt.Sprintf("\n\nThe task %s, already built, still holds: %s", s.ID, text.Clip(s.Goal, 1500))
	for _, a := range s.UserAnswers() {
		description += "\nThe person who set it added: " + text.Line(a.Answer, 400)
	}
	for _, note := range s.Steering.Notes {
		description += "\nThe person who set it added: " + text.Line(note, 400)
	}
	for _, f := range s.Verdicts.Findings {
		if f.Ruling.Verdict == journal.Overruled {
			description += "\nThis was ruled to be no fault of it: " + text.Line(f.Problem, 400)
		}
	}
	return description
}
