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

// Counsel is a conversation about a sprint as it stands, so a resume finds it again.
func (m Manager) Counsel(job Job, role llm.Role) advisor.Counsel {
	s := job.Sprint
	name := fmt.Sprint(s.ID, "/", role, "/", s.At)
	return advisor.Counsel{Models: m.Models, Log: m.Log.For(s.ID), Yard: m.Yard, Commit: cmp.Or(s.Base, job.Tip), Near: s.Allows,
		Caller: llm.Caller{Run: m.Log.Run, Sprint: s.ID, Role: role, Task: name, Thread: name}}
}

// Terms is a sprint as those who judge it are shown it.
func (job Job) Terms() string {
	text := "# The task, as its worker is given it\n\n" + worker.Terms(job.Board, job.Sprint)
	for _, a := range job.Sprint.Answers {
		text += "\n\n" + a.Speaker() + " answered: " + a.Answer
	}
	for _, note := range job.Sprint.Notes {
		text += "\n\nThe person who set it added: " + note
	}
	return text
}

// Refusal is why the gates last sent the work back, for one who would otherwise have only the worker's word.
func (job Job) Refusal() (content string) {
	for _, p := range job.Sprint.Problems {
		content += "\n\n# A check that its last work failed\n\n" + agent.Quote(text.Clip(p.Detail, 1500))
	}
	return content
}

const mostOthers = 40

// Others lists the rest of the board, in some bytes for each sprint.
func (job Job) Others(each int) string {
	var lines []string
	for _, s := range job.Board.Sprints {
		if s.ID != job.Sprint.ID && len(lines) < mostOthers {
			lines = append(lines, fmt.Sprintf("- %s (%s; changes %s): %s", s.ID, map[bool]string{true: "built", false: "not built yet"}[slices.Contains(job.Merged, s.ID)],
				text.List(s.Paths, 8), text.Line(s.Goal, each)))
		}
	}
	return "# The other sprints of the board\n\n" + cmp.Or(strings.Join(lines, "\n"), "There are none.")
}

const longestAdvice = 6000

func (m Manager) instruct(ctx context.Context, job Job) (journal.Briefed, error) {
	type args struct {
		Instructions string
		Read, Change []string
	}
	c := m.Counsel(job, llm.Manager)
	files, err := m.Yard.Clone.Files(ctx, c.Commit)
	if err != nil {
		return journal.Briefed{}, err
	}
	h, err := advisor.Hear[args](ctx, c, briefSystem, job.Terms()+"\n\n"+job.Others(150), agent.NewTool("brief",
		"Give the brief. read: the existing files to read first. change: the files to add or change.",
		`{"type": "object", "properties": {"instructions": {"type": "string"}, "read": {"type": "array", "items": {"type": "string"}},
		"change": {"type": "array", "items": {"type": "string"}}}, "required": ["instructions"]}`,
		func(_ context.Context, a args) (string, error) {
			absent := slices.DeleteFunc(a.Read, func(name string) bool { return find(files, name) >= 0 })
			switch outside := slices.DeleteFunc(a.Change, job.Sprint.Allows); {
			case strings.TrimSpace(a.Instructions) == "" || len(a.Instructions) > longestAdvice:
				return "", agent.Advise("Give instructions of up to %d bytes.", longestAdvice)
			case len(absent) > 0:
				return "", agent.Advise("These are no files of the repository: %s.", text.List(absent, 10))
			case len(outside) > 0:
				return "", agent.Advise("The task may not change %s, only: %s.", text.List(outside, 10), strings.Join(job.Sprint.Paths, ", "))
			}
			return "Briefed.", nil
		}))
	content := strings.TrimSpace(h.Args.Instructions)
	if len(h.Args.Read) > 0 {
		content += "\n\nRead first: " + text.List(h.Args.Read, 20)
	}
	if len(h.Args.Change) > 0 && !slices.Equal(h.Args.Change, job.Sprint.Paths) {
		content += "\n\nAdd or change: " + text.List(h.Args.Change, 40)
	}
	return journal.Briefed{By: h.By, Text: content}, err
}

func find(files []git.File, name string) int {
	return slices.IndexFunc(files, func(f git.File) bool { return f.Path == path.Clean(name) })
}

const (
	mostReplies   = 3 // in one sprint
	shortestQuote = 10
)

// Reply has the manager answer a worker's question, or else word it for a
// person. It returns a journal.Replied or a journal.Halted.
func (m Manager) Reply(ctx context.Context, job Job, asked journal.Halted) (journal.Event, error) {
	if len(job.Sprint.Replies) >= mostReplies {
		asked.Text += fmt.Sprintf("\n\nThe manager was not asked: it has given this sprint its %d answers.", mostReplies)
		return asked, nil
	}
	type args struct{ Answer, Quote, File, Question string }
	// The base, because what the worker wrote settles nothing.
	c := m.Counsel(job, llm.Manager)
	board := job.Terms() + "\n\n" + job.Others(1500)
	files, err := m.Yard.Clone.Files(ctx, c.Commit)
	if err != nil {
		return nil, err
	}
	source := func(ctx context.Context, a args) (string, error) {
		if len(strings.TrimSpace(a.Quote)) < shortestQuote {
			return "", nil
		}
		if i := find(files, a.File); i >= 0 {
			content, err := m.Yard.Clone.Read(ctx, files[i])
			if line := text.Locate(content, a.Quote); line > 0 || err != nil {
				return fmt.Sprint(files[i].Path, ":", line), err
			}
		}
		if text.Locate(board, a.Quote) > 0 {
			return "the board", nil
		}
		return "", nil
	}
	h, err := advisor.Hear[args](ctx, c, questionSystem, board+job.Refusal()+"\n\n# The worker's question\n\n"+agent.Quote(text.Clip(asked.Text, longestAdvice)),
		agent.NewTool("answer", "Answer the worker. quote: the unbroken passage that settles it. file: where that is, unless it is in the task or the board.",
			`{"type": "object", "properties": {"answer": {"type": "string"}, "quote": {"type": "string"}, "file": {"type": "string"}}, "required": ["answer", "quote"]}`,
			func(ctx context.Context, a args) (string, error) {
				if strings.TrimSpace(a.Answer) == "" || len(a.Answer+a.Quote) > longestAdvice {
					return "", agent.Advise("Give an answer and a quote of up to %d bytes together.", longestAdvice)
				}
				at, err := source(ctx, a)
				if at == "" && err == nil {
					err = agent.Advice("That quote is too short, or is not there. Copy a whole passage exactly, and give its file. If there is none, call escalate.")
				}
				return "Answered.", err
			}),
		agent.NewTool("escalate", "Pass the question on. The person sees the worker's words too, so add at most two sentences: the choice, and which you would take.",
			`{"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}`,
			func(context.Context, args) (string, error) { return "Passed on.", nil }))
	if h.Tool != "answer" || err != nil {
		return Worded(asked, llm.Manager, h.Args.Question), err
	}
	at, err := source(ctx, h.Args)
	return journal.Replied{By: h.By, Question: asked.Text, Text: h.Args.Answer, Source: at, Quote: h.Args.Quote}, err
}

// Worded adds a model's wording to a halt. What it was made from stays, so that the model can hide nothing.
func Worded(halt journal.Halted, by llm.Role, question string) journal.Halted {
	question = strings.TrimSpace(question)
	if question != "" {
		halt.Text = fmt.Sprintf("%s\n\nThe %s adds: %s", halt.Text, by, text.Clip(question, 2000))
	}
	return halt
}
