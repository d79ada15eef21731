package run

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/advisor"
	"bob/internal/run/gate"
	"bob/internal/run/sprint"
)

//go:embed stuck.md
var stuckSystem string

const (
	longestReason   = 600
	longestGuidance = 4000
)

// proposal is a move as the conductor words it.
type proposal struct {
	Move                             journal.Move
	Reason, Guidance, Need, Question string
	Sprints                          []board.Draft
}

// rescue puts a sprint that is about to halt to the manager and then the
// conductor. It returns the events that follow, which end in the halt if neither can help.
func (c *Scheduler) rescue(ctx context.Context, in sprint.Input, halt journal.SprintHalted) ([]journal.Event, error) {
	if halt.Why == journal.Asked {
		event, err := c.Sprints.AnswerWorker(ctx, in, halt)
		var still bool
		halt, still = event.(journal.SprintHalted)
		if !still || err != nil {
			return []journal.Event{event}, err
		}
	}
	s := in.Sprint
	var earlier []state.Decision
	var spent bool
	moves, err := state.Read(ctx, c.State, func(r *state.Run) []journal.Move {
		earlier = slices.DeleteFunc(slices.Clone(r.Decisions), func(d state.Decision) bool { return r.Root(d.Sprint) != r.Root(s.ID) })
		spent = r.MovesSpent(s.ID)
		return r.Moves(s.ID, halt.Why)
	})
	if len(moves) == 0 {
		if spent && c.Sprints.Models.PromptBytes(llm.Conductor, nil) > 0 {
			halt.Text += fmt.Sprintf("\n\nThe conductor was not asked: it has had its %d moves for this sprint, or limits.decisions for the run.", state.MaxMoves)
		}
		return []journal.Event{halt}, err
	}
	next, another := c.Sprints.Models.NextWorker(append(slices.Clip(s.Advice.DemotedWorkers), s.Usage.LastWorker), s.AuthorFamilies())
	moves = slices.DeleteFunc(moves, func(m journal.Move) bool { return m == journal.NextWorker && !another })
	legal := func(ctx context.Context, p proposal) (journal.MoveDecided, error) {
		if !slices.Contains(moves, p.Move) {
			return journal.MoveDecided{}, agent.ToolErrorf("Refused: %.40q is not a move that may be made here. Those are: %v.", p.Move, moves)
		}
		return c.legal(ctx, in, halt.Why, p)
	}

	talk := c.Sprints.Conversation(in, llm.Conductor)
	if s.Verdicts.Submitted != nil {
		talk.Commit = s.Verdicts.Submitted.Commit
	}
	h, err := advisor.Propose[proposal](ctx, talk, stuckSystem, stuckPrompt(in, halt, earlier), decideTool(moves, legal))
	if h.Tool == "" || err != nil {
		return []journal.Event{halt}, err
	}
	d, err := legal(ctx, h.Args)
	if _, overtaken := errors.AsType[agent.ToolError](err); overtaken { // by another sprint's move
		return []journal.Event{halt}, nil
	}
	d.By = h.By
	switch d.Move {
	case journal.Ask:
		return []journal.Event{d, sprint.WithWording(halt, llm.Conductor, cmp.Or(h.Args.Question, d.Reason))}, err
	case journal.NextWorker:
		return []journal.Event{d, journal.FallbackUsed{Role: llm.Worker, From: s.Usage.LastWorker, To: next, Cause: "the conductor's move: " + d.Reason}}, err
	default:
		return []journal.Event{d}, err
	}
}

func stuckPrompt(in sprint.Input, halt journal.SprintHalted, earlier []state.Decision) string {
	s := in.Sprint
	content := fmt.Sprintf("%s\n\n# Why %s is stuck\n\nIt is in round %d, with the worker %s.", in.Describe(), s.ID, s.Rounds.Current, s.Usage.LastWorker)
	if s.Verdicts.Submitted != nil {
		content += " You can read its latest work, of which it says: " + text.Line(s.Verdicts.Submitted.Report.Summary, 600)
	} else {
		content += " You can read the repository as it was before the work."
	}
	if halt.Why == journal.Asked {
		content += in.LastGateFailures() + "\n\nThe worker has stopped with a question, so retry is not legal."
	}
	content += "\n\n" + agent.Quote(text.Clip(halt.Text, 12_000))
	for _, d := range earlier {
		content += fmt.Sprintf("\n\nAn earlier move on %s was %s: %s %s", d.Sprint, d.Move, d.Reason, text.Line(d.Guidance, 600))
	}
	return content + "\n\n" + in.DescribeOtherSprints(200)
}

func decideTool(moves []journal.Move, legal func(context.Context, proposal) (journal.MoveDecided, error)) agent.Tool {
	names, _ := json.Marshal(moves) // they are plain strings
	return agent.NewTool("decide", "Make one move. reason: why, in a line, for the record. guidance: for the worker. question: with ask, only what the person, who sees all of the above, still lacks.",
		`{"type": "object", "properties": {"move": {"type": "string", "enum": `+string(names)+`}, "reason": {"type": "string"}, "guidance": {"type": "string"},
		"question": {"type": "string"}, "need": {"type": "string"}, "sprints": `+board.DraftSchema+`}, "required": ["move", "reason"]}`,
		func(ctx context.Context, p proposal) (string, error) {
			_, err := legal(ctx, p)
			return "Decided.", err
		})
}

// legal turns a proposal into a move. If it is not legal, the error is an agent.Advice.
func (c *Scheduler) legal(ctx context.Context, in sprint.Input, why journal.HaltReason, p proposal) (d journal.MoveDecided, err error) {
	d = journal.MoveDecided{Why: why, Move: p.Move, Reason: text.Line(p.Reason, longestReason), Guidance: text.Clip(strings.TrimSpace(p.Guidance), longestGuidance), Need: p.Need}
	var refusal error
	d.Sprints, refusal = board.CheckDrafts(p.Sprints)
	if refusal == nil {
		refusal, err = state.Read(ctx, c.State, func(r *state.Run) error { return r.CheckMove(in.Sprint.ID, d) })
	}
	if refusal != nil {
		return d, agent.ToolErrorf("Refused: %v.", refusal)
	}
	for i := 0; i < len(d.Sprints) && err == nil; i++ {
		err = c.fence(ctx, in, d.Move, &d.Sprints[i])
	}
	return d, err
}

// fence keeps a new sprint off the existing files that no person has opened,
// and off those by which the board's criteria judge.
func (c *Scheduler) fence(ctx context.Context, in sprint.Input, move journal.Move, added *board.Sprint) error {
	files, err := c.Sprints.Pool.Clone.Files(ctx, in.Tip)
	if err != nil {
		return err
	}
	for _, f := range files {
		if move == journal.Prerequisite && added.Allows(f.Path) && !slices.ContainsFunc(in.Board.Sprints, func(s board.Sprint) bool { return s.Allows(f.Path) }) {
			return agent.ToolErrorf("Refused: %s could change %s, which no sprint of the board may. Narrow its paths, or ask.", added.ID, f.Path)
		}
	}
	judges, err := gate.CheckScripts(ctx, c.Sprints.Pool.Clone, files, in.Board, in.Sprint.Sprint)
	for _, name := range judges {
		if slices.Contains(added.Paths, name) {
			return agent.ToolErrorf("Refused: the board's checks judge by %s, so no new sprint may write it. Leave it out, or ask.", name)
		}
		if added.Allows(name) || added.Allows(name+"/any") {
			added.Except = append(added.Except, name)
		}
	}
	return err
}
