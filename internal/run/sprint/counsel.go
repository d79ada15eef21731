package sprint

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/worker"
	"bob/internal/workspace/git"
)

var (
	//go:embed brief.md
	briefSystem string
	//go:embed question.md
	questionSystem string
)

// Conversation is a conversation about a sprint as it stands, so a resume finds it again.
func (m Runner) Conversation(in Input, role llm.Role) advisor.Conversation {
	s := in.Sprint
	name := fmt.Sprint(s.ID, "/", role, "/", s.ChangedAt)
	return advisor.Conversation{Models: m.Models, Log: m.Log.For(s.ID), Pool: m.Pool, Commit: cmp.Or(s.Workspace.Base, in.Tip), FocusFiles: s.Allows,
		Caller: llm.Caller{Run: m.Log.Run, Sprint: s.ID, Role: role, Task: name, Thread: name}}
}

// Describe is a sprint as those who judge it are shown it.
func (in Input) Describe() string {
	text := "# The task, as its worker is given it\n\n" + worker.DescribeSprint(in.Board, in.Sprint)
	for _, a := range in.Sprint.Steering.Answers {
		text += "\n\n" + a.Speaker() + " answered: " + a.Answer
	}
	for _, note := range in.Sprint.Steering.Notes {
		text += "\n\nThe person who set it added: " + note
	}
	return text
}

// LastGateFailures is why the gates last sent the work back, for one who would otherwise have only the worker's word.
func (in Input) LastGateFailures() (content string) {
	for _, p := range in.Sprint.Verdicts.Problems {
		content += "\n\n# A check that its last work failed\n\n" + agent.Quote(text.Clip(p.Detail, 1500))
	}
	return content
}

const mostOthers = 40

// DescribeOtherSprints lists the rest of the board, in some bytes for each sprint.
func (in Input) DescribeOtherSprints(each int) string {
	var lines []string
	for _, s := range in.Board.Sprints {
		if s.ID != in.Sprint.ID && len(lines) < mostOthers {
			lines = append(lines, fmt.Sprintf("- %s (%s; changes %s): %s", s.ID, map[bool]string{true: "built", false: "not built yet"}[slices.Contains(in.Merged, s.ID)],
				text.List(s.Paths, 8), text.Line(s.Goal, each)))
		}
	}
	return "# The other sprints of the board\n\n" + cmp.Or(strings.Join(lines, "\n"), "There are none.")
}

const longestAdvice = 6000

func (m Runner) instruct(ctx context.Context, in Input) (journal.BriefWritten, error) {
	type args struct {
		Instructions string
		Read, Change []string
	}
	c := m.Conversation(in, llm.Manager)
	files, err := m.Pool.Clone.Files(ctx, c.Commit)
	if err != nil {
		return journal.BriefWritten{}, err
	}
	h, err := advisor.Propose[args](ctx, c, briefSystem, in.Describe()+"\n\n"+in.DescribeOtherSprints(150), agent.NewTool("brief",
		"Give the brief. read: the existing files to read first. change: the files to add or change.",
		`{"type": "object", "properties": {"instructions": {"type": "string"}, "read": {"type": "array", "items": {"type": "string"}},
		"change": {"type": "array", "items": {"type": "string"}}}, "required": ["instructions"]}`,
		func(_ context.Context, a args) (string, error) {
			absent := slices.DeleteFunc(a.Read, func(name string) bool { return find(files, name) >= 0 })
			switch outside := slices.DeleteFunc(a.Change, in.Sprint.Allows); {
			case strings.TrimSpace(a.Instructions) == "" || len(a.Instructions) > longestAdvice:
				return "", agent.ToolErrorf("Give instructions of up to %d bytes.", longestAdvice)
			case len(absent) > 0:
				return "", agent.ToolErrorf("These are no files of the repository: %s.", text.List(absent, 10))
			case len(outside) > 0:
				return "", agent.ToolErrorf("The task may not change %s, only: %s.", text.List(outside, 10), strings.Join(in.Sprint.Paths, ", "))
			}
			return "Briefed.", nil
		}))
	content := strings.TrimSpace(h.Args.Instructions)
	if len(h.Args.Read) > 0 {
		content += "\n\nRead first: " + text.List(h.Args.Read, 20)
	}
	if len(h.Args.Change) > 0 && !slices.Equal(h.Args.Change, in.Sprint.Paths) {
		content += "\n\nAdd or change: " + text.List(h.Args.Change, 40)
	}
	return journal.BriefWritten{By: h.By, Text: content}, err
}

func find(files []git.File, name string) int {
	return slices.IndexFunc(files, func(f git.File) bool { return f.Path == path.Clean(name) })
}

const (
	mostReplies   = 3 // in one sprint
	shortestQuote = 10
)

// AnswerWorker has the manager answer a worker's question, or else word it for a
// person. It returns a journal.Replied or a journal.Halted.
func (m Runner) AnswerWorker(ctx context.Context, in Input, asked journal.SprintHalted) (journal.Event, error) {
	if len(in.Sprint.Advice.Replies) >= mostReplies {
		asked.Text += fmt.Sprintf("\n\nThe manager was not asked: it has given this sprint its %d answers.", mostReplies)
		return asked, nil
	}
	type args struct{ Answer, Quote, File, Question string }
	// The base, because what the worker wrote settles nothing.
	c := m.Conversation(in, llm.Manager)
	board := in.Describe() + "\n\n" + in.DescribeOtherSprints(1500)
	files, err := m.Pool.Clone.Files(ctx, c.Commit)
	if err != nil {
		return nil, err
	}
	source := func(ctx context.Context, a args) (string, error) {
		if len(strings.TrimSpace(a.Quote)) < shortestQuote {
			return "", nil
		}
		if i := find(files, a.File); i >= 0 {
			content, err := m.Pool.Clone.Read(ctx, files[i])
			if line := text.QuoteLine(content, a.Quote); line > 0 || err != nil {
				return fmt.Sprint(files[i].Path, ":", line), err
			}
		}
		if text.QuoteLine(board, a.Quote) > 0 {
			return "the board", nil
		}
		return "", nil
	}
	h, err := advisor.Propose[args](ctx, c, questionSystem, board+in.LastGateFailures()+"\n\n# The worker's question\n\n"+agent.Quote(text.Clip(asked.Text, longestAdvice)),
		agent.NewTool("answer", "Answer the worker. quote: the unbroken passage that settles it. file: where that is, unless it is in the task or the board.",
			`{"type": "object", "properties": {"answer": {"type": "string"}, "quote": {"type": "string"}, "file": {"type": "string"}}, "required": ["answer", "quote"]}`,
			func(ctx context.Context, a args) (string, error) {
				if strings.TrimSpace(a.Answer) == "" || len(a.Answer+a.Quote) > longestAdvice {
					return "", agent.ToolErrorf("Give an answer and a quote of up to %d bytes together.", longestAdvice)
				}
				at, err := source(ctx, a)
				if at == "" && err == nil {
					err = agent.ToolError("That quote is too short, or is not there. Copy a whole passage exactly, and give its file. If there is none, call escalate.")
				}
				return "Answered.", err
			}),
		agent.NewTool("escalate", "Pass the question on. The person sees the worker's words too, so add at most two sentences: the choice, and which you would take.",
			`{"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}`,
			func(context.Context, args) (string, error) { return "Passed on.", nil }))
	if h.Tool != "answer" || err != nil {
		return WithWording(asked, llm.Manager, h.Args.Question), err
	}
	at, err := source(ctx, h.Args)
	return journal.ManagerReplied{By: h.By, Question: asked.Text, Text: h.Args.Answer, Source: at, Quote: h.Args.Quote}, err
}

// WithWording adds a model's wording to a halt. What it was made from stays, so that the model can hide nothing.
func WithWording(halt journal.SprintHalted, by llm.Role, question string) journal.SprintHalted {
	question = strings.TrimSpace(question)
	if question != "" {
		halt.Text = fmt.Sprintf("%s\n\nThe %s adds: %s", halt.Text, by, text.Clip(question, 2000))
	}
	return halt
}
