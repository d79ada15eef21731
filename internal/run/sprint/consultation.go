package sprint

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/worker"
)

// Consultation is one question to the conductor, the manager or the coordinator.
type Consultation struct {
	Role llm.Role
	// Sprint is the id of the sprint in question. It is empty for a question about the whole run.
	Sprint string
	// Thread names the conversation in the journal. A consultation that is repeated under the same name costs nothing.
	Thread string
	// Commit is what the model can read, and FocusFiles picks the files of it that matter most.
	Commit     string
	FocusFiles func(path string) bool

	System, Prompt string
	// Tools are the ways to answer. Each checks its arguments, and the first call that passes ends the conversation.
	Tools []agent.Tool
}

// Caller returns the label of the consultation's calls in a run.
func (c Consultation) Caller(run string) llm.Caller {
	return llm.Caller{Run: run, Sprint: c.Sprint, Role: c.Role, Task: c.Thread, Thread: c.Thread}
}

// Propose runs a consultation, and decodes the arguments of the accepted call. Tool is empty if no model answered.
func Propose[A any](ctx context.Context, p Proposer, c Consultation) (advisor.Proposal[A], error) {
	raw, err := p.Propose(ctx, c)
	proposal := advisor.Proposal[A]{Tool: raw.Tool, By: raw.By}
	if raw.Tool == "" || err != nil {
		return proposal, err
	}
	err = json.Unmarshal(raw.Args, &proposal.Args)
	return proposal, err
}

// Consultation returns a consultation about the sprint, for the caller to add prompts and tools to. The model reads the
// repository as it was before the work. The thread's name changes only with the sprint, so a resumed run finds it again.
func (in Input) Consultation(role llm.Role) Consultation {
	s := in.Sprint
	return Consultation{
		Role:       role,
		Sprint:     s.ID,
		Thread:     fmt.Sprint(s.ID, "/", role, "/", s.ChangedAt),
		Commit:     cmp.Or(s.Workspace.Base, in.Tip),
		FocusFiles: s.Allows,
	}
}

// Describe returns the part of a prompt that shows the sprint, with the answers and notes that it has had.
func (in Input) Describe() string {
	description := "# The task, as its worker is given it\n\n" + worker.DescribeSprint(in.Board, in.Sprint)
	for _, a := range in.Sprint.Steering.Answers {
		description += "\n\n" + a.Speaker() + " answered: " + a.Answer
	}
	for _, note := range in.Sprint.Steering.Notes {
		description += "\n\nThe person who set it added: " + note
	}
	return description
}

// DescribeFailedChecks returns the part of a prompt that shows why the gates last sent the work back.
// Without it, a model that reads the worker's question would have only the worker's version of events.
func (in Input) DescribeFailedChecks() string {
	var description string
	for _, check := range in.Sprint.Verdicts.Problems {
		description += "\n\n# A check that its last work failed\n\n" + agent.Quote(text.Clip(check.Detail, 1500))
	}
	return description
}

const maxOtherSprints = 40

// DescribeOtherSprints returns the part of a prompt that lists the rest of the board. It clips each goal to goalBytes.
func (in Input) DescribeOtherSprints(goalBytes int) string {
	var lines []string
	for _, s := range in.Board.Sprints {
		if s.ID == in.Sprint.ID || len(lines) == maxOtherSprints {
			continue
		}
		progress := "not built yet"
		if slices.Contains(in.Merged, s.ID) {
			progress = "built"
		}
		lines = append(lines, fmt.Sprintf("- %s (%s; changes %s): %s", s.ID, progress, text.List(s.Paths, 8), text.Line(s.Goal, goalBytes)))
	}
	return "# The other sprints of the board\n\n" + cmp.Or(strings.Join(lines, "\n"), "There are none.")
}

// WithRemark returns a halt with a model's remark below its text. The text stays, so the model can hide nothing from the user.
func WithRemark(halt journal.SprintHalted, by llm.Role, remark string) journal.SprintHalted {
	remark = strings.TrimSpace(remark)
	if remark != "" {
		halt.Text = fmt.Sprintf("%s\n\nThe %s adds: %s", halt.Text, by, text.Clip(remark, 2000))
	}
	return halt
}
