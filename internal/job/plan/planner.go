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
	"bob/internal/agent/tools"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/lang"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/gate"
	"bob/internal/workspace"
)

//go:embed *.md
var promptFiles embed.FS

var prompts = agent.LoadPrompts(promptFiles)

// planner makes one plan. Given the same log, it continues where it was stopped. task.md reads its fields.
type planner struct {
	// Models routes among the models of [planningFleet].
	Models *route.Router
	Log    journal.Log
	Pool   *workspace.Pool
	Gates  *gate.Runner
	Recall *tool.Memory

	Idea string
	// Memory is copied into the board.
	Memory []string
	Commit string
	// Dir is the project's folder in the repository. It is empty for the root.
	Dir   string
	Known knownCommands
	// Coordinated is set if the fleet has a coordinator, which can divide a wide sprint.
	Coordinated bool
	// Ask puts a question to the user. It is nil if nobody is there to answer.
	Ask func(ctx context.Context, question string) (string, error)
}

// planningFleet returns a fleet in which the conductors plan, with the workers as their fallbacks.
// It leaves out any model whose drafts no critic could judge.
func planningFleet(f *fleet.Fleet) *fleet.Fleet {
	var planners []*fleet.Model
	for _, m := range slices.Concat(f.Roles[llm.Conductor], f.Roles[llm.Worker]) {
		hasCritic := len(route.Eligible(f, llm.Critic, []string{m.Family})) > 0
		if hasCritic && !slices.Contains(planners, m) {
			planners = append(planners, m)
		}
	}
	planning := *f
	planning.Roles = map[llm.Role][]*fleet.Model{llm.Conductor: planners, llm.Critic: f.Roles[llm.Critic]}
	return &planning
}

// proposal is the latest draft of a plan.
type proposal struct {
	// BoardFile.By is empty if there has been no draft.
	BoardFile
	// Board is empty unless the draft is valid.
	Board   board.Board
	Critics []journal.ModelRef
}

// finalError says that a plan or a search has ended without a result, so there is nothing to continue.
type finalError string

func (e finalError) Error() string { return string(e) }

var errPlannersStuck = errors.New("the planners got nowhere")

const (
	draftThread = "plan/draft"
	// maxDrafts limits the drafts that a critic judges.
	maxDrafts = 3
)

// plan returns a draft that a critic has accepted. With an error, it returns the last draft.
func (p planner) plan(ctx context.Context) (proposal, error) {
	verdict, err := p.draftUntilAccepted(ctx)
	last, readErr := p.lastDraft(ctx)
	// If the draft does not parse, its objections already say why.
	last.Board, _ = board.Parse([]byte(last.YAML()))
	switch {
	case err == nil:
		last.Critics = verdict.Critics
		last.Objections = verdict.Objections
		last.Remarks = verdict.Remarks
		if len(verdict.Objections) > 0 {
			err = finalError(fmt.Sprintf("after %d drafts, the critic still objects:\n- %s", verdict.Round, strings.Join(verdict.Objections, "\n- ")))
		}
	case errors.Is(err, errPlannersStuck):
		reason := "no planner gave a valid board. " + strings.TrimPrefix(err.Error(), errPlannersStuck.Error()+"\n")
		if len(last.Objections) > 0 {
			reason += "\nIts last draft was refused: " + last.Objections[0]
		}
		err = finalError(reason)
	case len(last.Objections) == 0:
		last.Objections = []string{"No critic has accepted this draft."}
	}
	return last, errors.Join(err, readErr)
}

// draftUntilAccepted alternates drafts and critiques until the critic has no objection or has judged [maxDrafts].
// It returns the critic's last verdict.
func (p planner) draftUntilAccepted(ctx context.Context) (verdict journal.BoardDrafted, err error) {
	task, err := p.prompt(ctx, "task.md")
	if err != nil {
		return verdict, err
	}
	checks := &checker{planner: p}
	for {
		entries, err := p.Log.Events(ctx, 0)
		if err != nil {
			return verdict, err
		}
		notes := p.Recall.Lessons(ctx, p.Idea)
		for _, entry := range entries {
			if e, ok := entry.Event.(journal.BoardDrafted); ok {
				verdict = e
				notes = append(notes, agent.Note{Key: fmt.Sprint("objections ", e.Round), Text: prompts.Render("objections.md", e)})
			}
		}
		accepted := verdict.Round > 0 && len(verdict.Objections) == 0
		if accepted || verdict.Round == maxDrafts {
			return verdict, nil
		}
		authors, trueAtBase, err := p.draft(ctx, task, checks, notes)
		if err != nil {
			return verdict, err
		}
		next, err := p.critique(ctx, verdict, authors, trueAtBase)
		if err != nil {
			return verdict, err
		}
		if err := p.Log.Append(ctx, next); err != nil {
			return verdict, err
		}
	}
}

// draft has a model propose a valid board. It returns the draft's authors, and its criteria that are true already.
func (p planner) draft(ctx context.Context, task string, checks *checker, notes []agent.Note) ([]journal.ModelRef, []string, error) {
	conversation := p.conversation(llm.Conductor, draftThread)
	outcome, err := p.converse(ctx, conversation, prompts.Render("system.md", nil), task, p.tools(checks), notes...)
	if noModel, ok := errors.AsType[*route.NoModelError](err); ok && noModel.AllStuck() {
		return nil, nil, errors.Join(errPlannersStuck, err)
	}
	if err != nil {
		return nil, nil, err
	}
	var args struct {
		Draft
		Reason string
	}
	if err := json.Unmarshal([]byte(outcome.Call.Args), &args); err != nil {
		return nil, nil, err
	}
	if outcome.Call.Name == "refuse" {
		reason := text.Line(args.Reason, 2000)
		return nil, nil, finalError(outcome.Last.Model + " cannot plan this idea: " + reason + "\nReword it, and try again.")
	}
	trueAtBase, err := checks.check(ctx, args.Draft)
	return outcome.By, trueAtBase, err
}

// converse runs a conversation of the planning model, which gets a shell if it must search for commands.
func (p planner) converse(ctx context.Context, c advisor.Conversation, system, task string, answers []agent.Tool, notes ...agent.Note,
) (agent.Outcome, error) {
	if !p.Known.NeedSearch() {
		return c.Run(ctx, system, task, answers, notes...)
	}
	shell, remove := p.shellTools(tools.OutputLimit(c.PromptBytes()))
	outcome, err := c.Run(ctx, system, task, slices.Concat(shell, answers), notes...)
	if removeErr := remove(); removeErr != nil {
		return outcome, errors.Join(err, removeErr)
	}
	return outcome, err
}

func (p planner) conversation(role llm.Role, thread string) advisor.Conversation {
	return advisor.Conversation{
		Models:     p.Models,
		Log:        p.Log,
		Pool:       p.Pool,
		Commit:     p.Commit,
		Required:   true,
		FocusFiles: p.isRelevant,
		Memory:     p.Recall,
		Caller:     llm.Caller{Run: p.Log.Run, Role: role, Task: journal.PlanTask, Thread: thread},
	}
}

// isRelevant reports whether the repository's outline should show a file in detail. In a project's folder that is each
// of its files, and otherwise each file that has a part of its path in the idea.
func (p planner) isRelevant(file string) bool {
	if p.Dir != "" {
		return board.Board{Dir: p.Dir}.Contains(file)
	}
	parts := strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '.' })
	return slices.ContainsFunc(parts, func(part string) bool {
		return len(part) > 3 && strings.Contains(strings.ToLower(p.Idea), strings.ToLower(part))
	})
}

// promptData is the data of task.md and search.md.
type promptData struct {
	planner
	// Programs lists the toolchains that are installed.
	Programs string
}

func (p planner) prompt(ctx context.Context, name string) (string, error) {
	checkout, err := p.Pool.Checkout(ctx, p.Commit)
	if err != nil {
		return "", err
	}
	result, err := checkout.Run(ctx, workspace.Script(lang.VersionsScript()))
	prompt := prompts.Render(name, promptData{p, strings.ReplaceAll(strings.TrimSpace(result.Output), "\n", ", ")})
	return prompt, errors.Join(err, checkout.Close())
}

// lastDraft reads the latest draft and the user's answers from the conversation.
// If bob refused that draft, its one objection is the reason.
func (p planner) lastDraft(ctx context.Context) (proposal, error) {
	last := proposal{BoardFile: BoardFile{Plan: p.Log.Run, Dir: p.Dir, Idea: p.Idea, Memory: p.Memory}}
	entries, err := p.Log.Thread(ctx, draftThread, 0)
	toolOf := map[string]string{}
	for _, entry := range entries {
		added, _ := entry.Event.(journal.MessageAdded)
		message := added.Message
		for _, call := range message.Calls {
			toolOf[call.ID] = call.Name
			if call.Name != "board" {
				continue
			}
			var draft Draft
			if err := json.Unmarshal([]byte(call.Args), &draft); err == nil {
				last.Draft = draft
				last.Own = p.Known.own(draft.Commands)
				last.By = added.By
				last.Objections = nil
			}
		}
		if message.From != llm.ToolResult {
			continue
		}
		problem, refused := strings.CutPrefix(message.Text, "Error: ")
		switch tool := toolOf[message.CallID]; {
		case tool == "board" && refused:
			last.Objections = []string{problem}
		case tool == "ask" && !refused:
			last.Answers = append(last.Answers, strings.Split(message.Text, "\n")...)
		}
	}
	return last, err
}
