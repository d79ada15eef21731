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
func (c *Conductor) rescue(ctx context.Context, job sprint.Job, halt journal.Halted) ([]journal.Event, error) {
	if halt.Why == journal.Asked {
		event, err := c.Reply(ctx, job, halt)
		var still bool
		halt, still = event.(journal.Halted)
		if !still || err != nil {
			return []journal.Event{event}, err
		}
	}
	s := job.Sprint
	var earlier []state.Decision
	var spent bool
	moves, err := state.Read(ctx, c.State, func(r *state.Run) []journal.Move {
		earlier = slices.DeleteFunc(slices.Clone(r.Decisions), func(d state.Decision) bool { return r.Root(d.Sprint) != r.Root(s.ID) })
		spent = r.MovesSpent(s.ID)
		return r.Moves(s.ID, halt.Why)
	})
	if len(moves) == 0 {
		if spent && c.Models.Room(llm.Conductor, nil) > 0 {
			halt.Text += fmt.Sprintf("\n\nThe conductor was not asked: it has had its %d moves for this sprint, or limits.decisions for the run.", state.MostMoves)
		}
		return []journal.Event{halt}, err
	}
	next, another := c.Models.Successor(append(slices.Clip(s.Demoted), s.Worker), s.Families())
	moves = slices.DeleteFunc(moves, func(m journal.Move) bool { return m == journal.NextWorker && !another })
	legal := func(ctx context.Context, p proposal) (journal.Decided, error) {
		if !slices.Contains(moves, p.Move) {
			return journal.Decided{}, agent.Advise("Refused: %.40q is not a move that may be made here. Those are: %v.", p.Move, moves)
		}
		return c.legal(ctx, job, halt.Why, p)
	}

	talk := c.Counsel(job, llm.Conductor)
	if s.Submitted != nil {
		talk.Commit = s.Submitted.Commit
	}
	h, err := advisor.Hear[proposal](ctx, talk, stuckSystem, stuckPrompt(job, halt, earlier), decideTool(moves, legal))
	if h.Tool == "" || err != nil {
		return []journal.Event{halt}, err
	}
	d, err := legal(ctx, h.Args)
	if _, overtaken := errors.AsType[agent.Advice](err); overtaken { // by another sprint's move
		return []journal.Event{halt}, nil
	}
	d.By = h.By
	switch d.Move {
	case journal.Ask:
		return []journal.Event{d, sprint.Worded(halt, llm.Conductor, cmp.Or(h.Args.Question, d.Reason))}, err
	case journal.NextWorker:
		return []journal.Event{d, journal.FellBack{Role: llm.Worker, From: s.Worker, To: next, Cause: "the conductor's move: " + d.Reason}}, err
	default:
		return []journal.Event{d}, err
	}
}

func stuckPrompt(job sprint.Job, halt journal.Halted, earlier []state.Decision) string {
	s := job.Sprint
	content := fmt.Sprintf("%s\n\n# Why %s is stuck\n\nIt is in round %d, with the worker %s.", job.Terms(), s.ID, s.Round, s.Worker)
	if s.Submitted != nil {
		content += " You can read its latest work, of which it says: " + text.Line(s.Submitted.Account.Summary, 600)
	} else {
		content += " You can read the repository as it was before the work."
	}
	if halt.Why == journal.Asked {
		content += job.Refusal() + "\n\nThe worker has stopped with a question, so retry is not legal."
	}
	content += "\n\n" + agent.Quote(text.Clip(halt.Text, 12_000))
	for _, d := range earlier {
		content += fmt.Sprintf("\n\nAn earlier move on %s was %s: %s %s", d.Sprint, d.Move, d.Reason, text.Line(d.Guidance, 600))
	}
	return content + "\n\n" + job.Others(200)
}

func decideTool(moves []journal.Move, legal func(context.Context, proposal) (journal.Decided, error)) agent.Tool {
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
func (c *Conductor) legal(ctx context.Context, job sprint.Job, why journal.Why, p proposal) (d journal.Decided, err error) {
	d = journal.Decided{Why: why, Move: p.Move, Reason: text.Line(p.Reason, longestReason), Guidance: text.Clip(strings.TrimSpace(p.Guidance), longestGuidance), Need: p.Need}
	var refusal error
	d.Sprints, refusal = board.Sprints(p.Sprints)
	if refusal == nil {
		refusal, err = state.Read(ctx, c.State, func(r *state.Run) error { return r.Permits(job.Sprint.ID, d) })
	}
	if refusal != nil {
		return d, agent.Advise("Refused: %v.", refusal)
	}
	for i := 0; i < len(d.Sprints) && err == nil; i++ {
		err = c.fence(ctx, job, d.Move, &d.Sprints[i])
	}
	return d, err
}

// fence keeps a new sprint off the existing files that no person has opened,
// and off those by which the board's criteria judge.
func (c *Conductor) fence(ctx context.Context, job sprint.Job, move journal.Move, added *board.Sprint) error {
	files, err := c.Yard.Clone.Files(ctx, job.Tip)
	if err != nil {
		return err
	}
	for _, f := range files {
		if move == journal.Prerequisite && added.Allows(f.Path) && !slices.ContainsFunc(job.Board.Sprints, func(s board.Sprint) bool { return s.Allows(f.Path) }) {
			return agent.Advise("Refused: %s could change %s, which no sprint of the board may. Narrow its paths, or ask.", added.ID, f.Path)
		}
	}
	judges, err := gate.Judges(ctx, c.Yard.Clone, files, job.Board, job.Sprint.Sprint)
	for _, name := range judges {
		if slices.Contains(added.Paths, name) {
			return agent.Advise("Refused: the board's checks judge by %s, so no new sprint may write it. Leave it out, or ask.", name)
		}
		if added.Allows(name) || added.Allows(name+"/any") {
			added.Except = append(added.Except, name)
		}
	}
	return err
}
