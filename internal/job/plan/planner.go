// Package plan turns an idea into a board. A model drafts it, the harness
// checks and runs what it can, and a critic of another family attacks the rest.
package plan

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/gate"
	"bob/internal/workspace"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Planner makes one plan. Given the same log, it goes on where it was stopped.
type Planner struct {
	Models *route.Router // of a fleet that Staff has made
	Log    journal.Log
	Pool   *workspace.Pool
	Gates  *gate.Runner
	Recall *tool.Memory

	Idea     string
	Memory   []string // for the board
	Commit   string
	Dir      string      // the project's folder; empty for the top
	Detected board.Board // the commands that its files suggest

	Coordinated bool // the fleet can divide a wide sprint

	// Ask puts a question to the person, if one is there.
	Ask func(ctx context.Context, question string) (string, error)
}

// PlanningFleet is a fleet in which the conductors plan, and after them the workers,
// but none that no critic could judge.
func PlanningFleet(f *fleet.Fleet) *fleet.Fleet {
	staff := *f
	staff.Roles = map[llm.Role][]*fleet.Model{llm.Critic: f.Roles[llm.Critic]}
	for _, m := range slices.Concat(f.Roles[llm.Conductor], f.Roles[llm.Worker]) {
		if len(route.Eligible(f, llm.Critic, []string{m.Family})) > 0 && !slices.Contains(staff.Roles[llm.Conductor], m) {
			staff.Roles[llm.Conductor] = append(staff.Roles[llm.Conductor], m)
		}
	}
	return &staff
}

// Plan is how far planning got.
type Plan struct {
	BoardFile             // of the last draft; By is empty if there was none
	Board     board.Board // empty unless that draft is valid
	Critics   []journal.ModelRef
}

// Failure is a plan that came to nothing. Trying again starts anew.
type Failure string

func (f Failure) Error() string { return string(f) }

const (
	thread     = "plan/draft"
	mostDrafts = 3 // that a critic sees
)

// Plan returns a board that a critic has accepted. With an error, it returns the last draft.
func (p Planner) Plan(ctx context.Context) (Plan, error) {
	judged, err := p.judge(ctx)
	plan, readErr := p.lastDraft(ctx)
	plan.Board, _ = board.Parse([]byte(plan.YAML())) // the planner was told if it is not valid
	_, gone := errors.AsType[*route.NoModelError](err)
	switch {
	case err == nil:
		plan.Critics, plan.Objections, plan.Remarks = judged.Critics, judged.Objections, judged.Remarks
		if len(judged.Objections) > 0 {
			err = Failure(fmt.Sprintf("after %d drafts, the critic still objects:\n- %s", judged.Round, strings.Join(judged.Objections, "\n- ")))
		}
	case gone && errors.Is(err, errNoBoard):
		why := "no planner gave a valid board. " + strings.TrimPrefix(err.Error(), errNoBoard.Error()+"\n")
		if len(plan.Objections) > 0 {
			why += "\nIts last draft was refused: " + plan.Objections[0]
		}
		err = Failure(why)
	case len(plan.Objections) == 0:
		plan.Objections = []string{"No critic has accepted this draft."}
	}
	return plan, errors.Join(err, readErr)
}

var errNoBoard = errors.New("the planners got nowhere")

// judge has drafts made and attacked until one stands, or too many have fallen.
func (p Planner) judge(ctx context.Context) (last journal.BoardDrafted, err error) {
	task, err := p.task(ctx)
	if err != nil {
		return last, err
	}
	checks := &checker{Planner: p}
	for {
		entries, err := p.Log.Events(ctx, 0)
		if err != nil {
			return last, err
		}
		notes := p.Recall.Lessons(ctx, p.Idea)
		for _, entry := range entries {
			if e, ok := entry.Event.(journal.BoardDrafted); ok {
				last = e
				notes = append(notes, agent.Note{Key: fmt.Sprint("objections ", e.Round), Text: prompts.Render("objections.md", e)})
			}
		}
		if last.Round > 0 && len(last.Objections) == 0 || last.Round == mostDrafts {
			return last, nil
		}
		outcome, err := p.counsel(llm.Conductor, thread).Run(ctx, prompts.Render("system.md", nil), task, p.tools(checks), notes...)
		if none, ok := errors.AsType[*route.NoModelError](err); ok && none.AllStuck() {
			return last, errors.Join(errNoBoard, err)
		} else if err != nil {
			return last, err
		}
		var args struct {
			Draft
			Reason string
		}
		if err := json.Unmarshal([]byte(outcome.Call.Args), &args); err != nil {
			return last, err
		}
		if outcome.Call.Name == "refuse" {
			return last, Failure(outcome.Last.Model + " cannot plan this idea: " + text.Line(args.Reason, 2000) + "\nWord it again, and try once more.")
		}
		held, err := checks.check(ctx, args.Draft)
		if err != nil {
			return last, err
		}
		next, err := p.attack(ctx, last, outcome.By, held)
		if err == nil {
			err = p.Log.Append(ctx, next)
		}
		if err != nil {
			return last, err
		}
	}
}

func (p Planner) counsel(role llm.Role, thread string) advisor.Conversation {
	return advisor.Conversation{Models: p.Models, Log: p.Log, Pool: p.Pool, Commit: p.Commit, Required: true, FocusFiles: p.near, Memory: p.Recall,
		Caller: llm.Caller{Run: p.Log.Run, Role: role, Task: journal.PlanTask, Thread: thread}}
}

// near picks the files that the map shows best: the project's, or those that the idea names.
func (p Planner) near(file string) bool {
	if p.Dir != "" {
		return board.Board{Dir: p.Dir}.Contains(file)
	}
	return slices.ContainsFunc(strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '.' }), func(part string) bool {
		return len(part) > 3 && strings.Contains(strings.ToLower(p.Idea), strings.ToLower(part))
	})
}

// versions lists the toolchains that commands will find.
const versions = `for p in go python3 pytest uv node npm pnpm cargo java mvn ruby gcc make; do
	command -v $p >/dev/null || continue
	case $p in go) v=version ;; *) v=--version ;; esac
	echo $p $($p $v 2>&1 | grep -oE '[0-9]+\.[0-9]+' | head -n 1)
done`

func (p Planner) task(ctx context.Context) (string, error) {
	c, err := p.Pool.Checkout(ctx, p.Commit)
	if err != nil {
		return "", err
	}
	result, err := c.Run(ctx, workspace.Script(versions))
	return prompts.Render("task.md", struct {
		Planner
		Programs string
	}{p, strings.ReplaceAll(strings.TrimSpace(result.Output), "\n", ", ")}), errors.Join(err, c.Close())
}

// lastDraft reads from the conversation what the planner last proposed, and
// what the person said. If that draft was refused, its objection says why.
func (p Planner) lastDraft(ctx context.Context) (Plan, error) {
	plan := Plan{BoardFile: BoardFile{Plan: p.Log.Run, Dir: p.Dir, Idea: p.Idea, Memory: p.Memory}}
	entries, err := p.Log.Thread(ctx, thread, 0)
	calls := map[string]string{}
	for _, entry := range entries {
		said, _ := entry.Event.(journal.MessageAdded)
		for _, call := range said.Message.Calls {
			var draft Draft
			calls[call.ID] = call.Name
			if call.Name == "board" && json.Unmarshal([]byte(call.Args), &draft) == nil {
				plan.Draft, plan.By, plan.Objections = draft, said.By, nil
			}
		}
		problem, refused := strings.CutPrefix(said.Message.Text, "Error: ")
		switch tool := calls[said.Message.CallID]; {
		case said.Message.From != llm.ToolResult:
		case tool == "board" && refused:
			plan.Objections = []string{problem}
		case tool == "ask" && !refused:
			plan.Answers = append(plan.Answers, strings.Split(said.Message.Text, "\n")...)
		}
	}
	return plan, err
}
