package sprint

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// This file has two duties of the manager model: to brief a worker, and to answer a worker's question.

var (
	//go:embed brief.md
	briefSystem string
	//go:embed question.md
	questionSystem string
)

const (
	maxAdviceBytes = 6000
	minQuoteBytes  = 10
	// maxManagerAnswers is how many questions the manager may answer in one sprint.
	maxManagerAnswers = 3
)

type briefArgs struct {
	Instructions string
	Read, Change []string
}

// writeBrief asks the manager for a brief. If no manager answers, the event is empty, and still keeps it from being asked again.
func (l Loop) writeBrief(ctx context.Context, in Input) (journal.BriefWritten, error) {
	c := in.Consultation(llm.Manager)
	files, err := l.Git.Files(ctx, c.Commit)
	if err != nil {
		return journal.BriefWritten{}, err
	}
	c.System = briefSystem
	c.Prompt = in.Describe() + "\n\n" + in.DescribeOtherSprints(150)
	c.Tools = []agent.Tool{agent.NewTool("brief",
		"Give the brief. read: the existing files to read first. change: the files to add or change.",
		`{"type": "object", "properties": {"instructions": {"type": "string"}, "read": {"type": "array", "items": {"type": "string"}},
		"change": {"type": "array", "items": {"type": "string"}}}, "required": ["instructions"]}`,
		func(_ context.Context, brief briefArgs) (string, error) {
			return "Briefed.", checkBrief(brief, in.Sprint.Sprint, files)
		})}
	proposal, err := Propose[briefArgs](ctx, l.Advisors, c)

	brief := proposal.Args
	content := strings.TrimSpace(brief.Instructions)
	if len(brief.Read) > 0 {
		content += "\n\nRead first: " + text.List(brief.Read, 20)
	}
	if len(brief.Change) > 0 && !slices.Equal(brief.Change, in.Sprint.Paths) {
		content += "\n\nAdd or change: " + text.List(brief.Change, 40)
	}
	return journal.BriefWritten{By: proposal.By, Text: content}, err
}

// checkBrief returns an [agent.ToolError] unless the files to read exist, and those to change are in the sprint's paths.
func checkBrief(brief briefArgs, s board.Sprint, files []git.File) error {
	missing := slices.DeleteFunc(slices.Clone(brief.Read), func(name string) bool { return indexOfFile(files, name) >= 0 })
	outside := slices.DeleteFunc(slices.Clone(brief.Change), s.Allows)
	switch {
	case strings.TrimSpace(brief.Instructions) == "" || len(brief.Instructions) > maxAdviceBytes:
		return agent.ToolErrorf("Give instructions of up to %d bytes.", maxAdviceBytes)
	case len(missing) > 0:
		return agent.ToolErrorf("These are no files of the repository: %s.", text.List(missing, 10))
	case len(outside) > 0:
		return agent.ToolErrorf("The task may not change %s, only: %s.", text.List(outside, 10), strings.Join(s.Paths, ", "))
	}
	return nil
}

func indexOfFile(files []git.File, name string) int {
	return slices.IndexFunc(files, func(f git.File) bool { return f.Path == path.Clean(name) })
}

// answerArgs has the arguments of both the answer tool and the escalate tool.
type answerArgs struct{ Answer, Quote, File, Question string }

// AnswerWorker puts a worker's question to the manager. It returns a [journal.ManagerReplied] if the manager
// can quote a passage that settles the question. Otherwise it returns the halt, with any remark that the manager added.
func (l Loop) AnswerWorker(ctx context.Context, in Input, asked journal.SprintHalted) (journal.Event, error) {
	if len(in.Sprint.Advice.Replies) >= maxManagerAnswers {
		asked.Text += fmt.Sprintf("\n\nThe manager was not asked: it has given this sprint its %d answers.", maxManagerAnswers)
		return asked, nil
	}
	// The manager reads and quotes the base, because what the worker wrote itself settles nothing.
	c := in.Consultation(llm.Manager)
	files, err := l.Git.Files(ctx, c.Commit)
	if err != nil {
		return nil, err
	}
	sources := quoteSources{git: l.Git, files: files, board: in.Describe() + "\n\n" + in.DescribeOtherSprints(1500)}
	question := agent.Quote(text.Clip(asked.Text, maxAdviceBytes))
	c.System = questionSystem
	c.Prompt = sources.board + in.DescribeFailedChecks() + "\n\n# The worker's question\n\n" + question
	c.Tools = []agent.Tool{answerTool(sources), escalateTool()}

	proposal, err := Propose[answerArgs](ctx, l.Advisors, c)
	args := proposal.Args
	if proposal.Tool != "answer" || err != nil {
		return WithRemark(asked, llm.Manager, args.Question), err
	}
	source, err := sources.locate(ctx, args.Quote, args.File)
	return journal.ManagerReplied{By: proposal.By, Question: asked.Text, Text: args.Answer, Source: source, Quote: args.Quote}, err
}

func answerTool(sources quoteSources) agent.Tool {
	return agent.NewTool("answer",
		"Answer the worker. quote: the unbroken passage that settles it. file: where that is, unless it is in the task or the board.",
		`{"type": "object", "properties": {"answer": {"type": "string"}, "quote": {"type": "string"}, "file": {"type": "string"}},
		"required": ["answer", "quote"]}`,
		func(ctx context.Context, args answerArgs) (string, error) {
			if strings.TrimSpace(args.Answer) == "" || len(args.Answer+args.Quote) > maxAdviceBytes {
				return "", agent.ToolErrorf("Give an answer and a quote of up to %d bytes together.", maxAdviceBytes)
			}
			source, err := sources.locate(ctx, args.Quote, args.File)
			if source == "" && err == nil {
				return "", agent.ToolError("That quote is too short, or is not there. " +
					"Copy a whole passage exactly, and give its file. If there is none, call escalate.")
			}
			return "Answered.", err
		})
}

func escalateTool() agent.Tool {
	return agent.NewTool("escalate",
		"Pass the question on. The person sees the worker's words too, so add at most two sentences: the choice, and which you would take.",
		`{"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}`,
		func(context.Context, answerArgs) (string, error) { return "Passed on.", nil })
}

// quoteSources is what an answer may quote: the files of the sprint's base, and the board as the manager is shown it.
type quoteSources struct {
	git   Git
	files []git.File
	board string
}

// locate returns where a quote is, as "FILE:LINE" or "the board". It returns "" if the quote is too short or in neither.
func (s quoteSources) locate(ctx context.Context, quote, file string) (string, error) {
	if len(strings.TrimSpace(quote)) < minQuoteBytes {
		return "", nil
	}
	if i := indexOfFile(s.files, file); i >= 0 {
		content, err := s.git.Read(ctx, s.files[i])
		if err != nil {
			return "", err
		}
		if line := text.QuoteLine(content, quote); line > 0 {
			return fmt.Sprint(s.files[i].Path, ":", line), nil
		}
	}
	if text.QuoteLine(s.board, quote) > 0 {
		return "the board", nil
	}
	return "", nil
}
