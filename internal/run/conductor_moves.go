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
	"bob/internal/run/sprint"
)

//go:embed conductor_moves.md
var movesSystem string

const (
	maxReasonBytes   = 600
	maxGuidanceBytes = 4000
)

// helpStuckSprint tries to keep a sprint from halting. A worker's question goes to the manager first, and then the
// conductor gets one move. It returns the events to record, which end in the halt if neither can help.
func (d *dispatcher) helpStuckSprint(ctx context.Context, in sprint.Input, halt journal.SprintHalted) ([]journal.Event, error) {
	if halt.Why == journal.Asked {
		event, err := d.sprints.AnswerWorker(ctx, in, halt)
		unanswered, ok := event.(journal.SprintHalted)
		if !ok || err != nil {
			return []journal.Event{event}, err
		}
		halt = unanswered
	}
	return d.askForMove(ctx, in, halt)
}

// moveOptions says what the conductor may do about one stuck sprint.
type moveOptions struct {
	moves []journal.Move
	// nextWorker is the model that the move next_worker would hand the sprint to.
	nextWorker string
	// earlier lists the moves already made on the user's sprint, and on the sprints that were added for it.
	earlier []state.Decision
	// exhausted is set if the conductor has used all of its moves for the sprint, or for the run.
	exhausted bool
}

func (d *dispatcher) readMoveOptions(ctx context.Context, s state.Sprint, why journal.HaltReason) (moveOptions, error) {
	options, err := state.Read(ctx, d.state, func(r *state.Run) moveOptions {
		unrelated := func(d state.Decision) bool { return r.Root(d.Sprint) != r.Root(s.ID) }
		return moveOptions{
			moves:     r.Moves(s.ID, why),
			earlier:   slices.DeleteFunc(slices.Clone(r.Decisions), unrelated),
			exhausted: r.MovesSpent(s.ID),
		}
	})
	if !slices.Contains(options.moves, journal.NextWorker) {
		return options, err
	}
	tried := append(slices.Clip(s.Advice.DemotedWorkers), s.Usage.LastWorker)
	if next, ok := d.models.NextWorker(tried, s.AuthorFamilies()); ok {
		options.nextWorker = next
	} else {
		options.moves = slices.DeleteFunc(options.moves, func(m journal.Move) bool { return m == journal.NextWorker })
	}
	return options, nil
}

// moveArgs is a move as the conductor proposes it.
type moveArgs struct {
	Move                             journal.Move
	Reason, Guidance, Need, Question string
	Sprints                          []board.Draft
}

// askForMove asks the conductor for a move, and returns the events that record it. Without a legal move it returns the halt.
func (d *dispatcher) askForMove(ctx context.Context, in sprint.Input, halt journal.SprintHalted) ([]journal.Event, error) {
	s := in.Sprint
	options, err := d.readMoveOptions(ctx, s, halt.Why)
	if err != nil {
		return nil, err
	}
	if len(options.moves) == 0 {
		if options.exhausted && d.hasConductor() {
			halt.Text += fmt.Sprintf("\n\nThe conductor was not asked: it has had its %d moves for this sprint, "+
				"or limits.decisions for the run.", state.MaxMoves)
		}
		return []journal.Event{halt}, nil
	}
	check := func(ctx context.Context, args moveArgs) (journal.MoveDecided, error) {
		return d.checkMove(ctx, in, halt.Why, options.moves, args)
	}

	c := in.Consultation(llm.Conductor)
	if s.Verdicts.Submitted != nil {
		c.Commit = s.Verdicts.Submitted.Commit
	}
	c.System = movesSystem
	c.Prompt = movePrompt(in, halt, options.earlier)
	c.Tools = []agent.Tool{moveTool(options.moves, check)}
	proposal, err := sprint.Propose[moveArgs](ctx, d.conductor, c)
	if proposal.Tool == "" || err != nil {
		return []journal.Event{halt}, err
	}
	move, err := check(ctx, proposal.Args)
	if _, illegal := errors.AsType[agent.ToolError](err); illegal {
		// The tool accepted this move, so a move on another sprint has made it illegal since.
		return []journal.Event{halt}, nil
	} else if err != nil {
		return nil, err
	}

	move.By = proposal.By
	switch move.Move {
	case journal.Ask:
		return []journal.Event{move, sprint.WithRemark(halt, llm.Conductor, cmp.Or(proposal.Args.Question, move.Reason))}, nil
	case journal.NextWorker:
		cause := "the conductor's move: " + move.Reason
		return []journal.Event{move, journal.FallbackUsed{Role: llm.Worker, From: s.Usage.LastWorker, To: options.nextWorker, Cause: cause}}, nil
	default:
		return []journal.Event{move}, nil
	}
}

func movePrompt(in sprint.Input, halt journal.SprintHalted, earlier []state.Decision) string {
	s := in.Sprint
	prompt := in.Describe()
	prompt += fmt.Sprintf("\n\n# Why %s is stuck\n\nIt is in round %d, with the worker %s.", s.ID, s.Rounds.Current, s.Usage.LastWorker)
	if s.Verdicts.Submitted != nil {
		prompt += " You can read its latest work, of which it says: " + text.Line(s.Verdicts.Submitted.Report.Summary, 600)
	} else {
		prompt += " You can read the repository as it was before the work."
	}
	if halt.Why == journal.Asked {
		prompt += in.DescribeFailedChecks() + "\n\nThe worker has stopped with a question, so retry is not legal."
	}
	prompt += "\n\n" + agent.Quote(text.Clip(halt.Text, 12_000))
	for _, move := range earlier {
		prompt += fmt.Sprintf("\n\nAn earlier move on %s was %s: %s %s", move.Sprint, move.Move, move.Reason, text.Line(move.Guidance, 600))
	}
	return prompt + "\n\n" + in.DescribeOtherSprints(200)
}

func moveTool(moves []journal.Move, check func(context.Context, moveArgs) (journal.MoveDecided, error)) agent.Tool {
	// Marshal cannot fail on a list of strings.
	enum, _ := json.Marshal(moves)
	return agent.NewTool("decide",
		"Make one move. reason: why, in a line, for the record. guidance: for the worker. "+
			"question: with ask, only what the person, who sees all of the above, still lacks.",
		`{"type": "object", "properties": {"move": {"type": "string", "enum": `+string(enum)+`}, "reason": {"type": "string"},
		"guidance": {"type": "string"}, "question": {"type": "string"}, "need": {"type": "string"}, "sprints": `+board.DraftSchema+`},
		"required": ["move", "reason"]}`,
		func(ctx context.Context, args moveArgs) (string, error) {
			_, err := check(ctx, args)
			return "Decided.", err
		})
}

// checkMove returns the event for a proposed move, or an [agent.ToolError] if the move is illegal.
// [state.Run.CheckMove] has most of the rules. Those that need the repository's files are in restrictAddedSprint.
func (d *dispatcher) checkMove(
	ctx context.Context, in sprint.Input, why journal.HaltReason, offered []journal.Move, args moveArgs,
) (journal.MoveDecided, error) {
	move := journal.MoveDecided{
		Why:      why,
		Move:     args.Move,
		Reason:   text.Line(args.Reason, maxReasonBytes),
		Guidance: text.Clip(strings.TrimSpace(args.Guidance), maxGuidanceBytes),
		Need:     args.Need,
	}
	if !slices.Contains(offered, move.Move) {
		return move, agent.ToolErrorf("Refused: %.40q is not a move that may be made here. Those are: %v.", move.Move, offered)
	}
	var err error
	move.Sprints, err = board.CheckDrafts(args.Sprints)
	if err != nil {
		return move, agent.ToolErrorf("Refused: %v.", err)
	}
	refusal, err := state.Read(ctx, d.state, func(r *state.Run) error { return r.CheckMove(in.Sprint.ID, move) })
	if err != nil {
		return move, err
	}
	if refusal != nil {
		return move, agent.ToolErrorf("Refused: %v.", refusal)
	}
	for i := range move.Sprints {
		if err := d.restrictAddedSprint(ctx, in, move.Move, &move.Sprints[i]); err != nil {
			return move, err
		}
	}
	return move, nil
}

// restrictAddedSprint keeps a sprint that the conductor adds away from two kinds of file. It refuses a prerequisite that could
// change an existing file which no sprint of the board may change. It also keeps any added sprint from the scripts that the
// board's checks run: a sprint that names one is refused, and one whose paths only cover it gets an exception for it.
func (d *dispatcher) restrictAddedSprint(ctx context.Context, in sprint.Input, move journal.Move, added *board.Sprint) error {
	files, err := d.git.Files(ctx, in.Tip)
	if err != nil {
		return err
	}
	boardAllows := func(path string) bool {
		return slices.ContainsFunc(in.Board.Sprints, func(s board.Sprint) bool { return s.Allows(path) })
	}
	for _, f := range files {
		if move == journal.Prerequisite && added.Allows(f.Path) && !boardAllows(f.Path) {
			return agent.ToolErrorf("Refused: %s could change %s, which no sprint of the board may. Narrow its paths, or ask.", added.ID, f.Path)
		}
	}
	scripts, err := d.gates.CheckScripts(ctx, files, in.Board, in.Sprint.Sprint)
	if err != nil {
		return err
	}
	for _, script := range scripts {
		if slices.Contains(added.Paths, script) {
			return agent.ToolErrorf("Refused: the board's checks judge by %s, so no new sprint may write it. Leave it out, or ask.", script)
		}
		// The second test covers a name that turns out to be a folder.
		if added.Allows(script) || added.Allows(script+"/any") {
			added.Except = append(added.Except, script)
		}
	}
	return nil
}
