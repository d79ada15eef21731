// Package research answers a question from sources, in a report whose every
// sentence another family has checked against the source that it cites.
//
// Each search, snapshot and reply is in the journal before it is used, and all
// else follows from those. So to resume is to do it all again, at no cost.
package research

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/fetch"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Finder searches one place, for about some number of sources.
type Finder func(ctx context.Context, query string, most int) (Hits, error)

// Hits are the files or URLs that a query leads to, the best first.
type Hits struct{ Origins, Warnings []string }

// Researcher does one piece of research.
type Researcher struct {
	journal.ResearchStarted
	Models      *route.Router
	Log         journal.Log
	Fetcher     *fetch.Fetcher
	Finders     []Finder
	PromptBytes int // bytes of prompt that every worker can take
	Parallel    int
	Families    int // of critics, that must agree
	Done        func(done, of int)

	questions []string
	queries   []string
	sources   []*source
	warnings  []string
	unjudged  []string // why, for each sentence on which no critic gave a usable reply
}

// Run returns the report as far as it got. With an error, it is not finished.
func (r *Researcher) Run(ctx context.Context) (Report, error) {
	var d draft
	err := r.explore(ctx)
	if err == nil {
		d, err = r.write(ctx)
	}
	for _, step := range []func(context.Context, *draft) error{r.check, r.repair, r.compare} {
		if err == nil {
			err = step(ctx, &d)
		}
	}
	if err == nil && len(r.unjudged) > 0 { // only now, so that one such sentence holds up no other
		err = fmt.Errorf("no critic gave a usable reply on %s: %s", text.Count(len(r.unjudged), "sentence"), r.unjudged[0])
	}
	return r.report(d), err
}

// explore searches and reads, and then again for what is still missing.
func (r *Researcher) explore(ctx context.Context) error {
	queries, err := r.plan(ctx)
	for round := 1; err == nil && len(queries) > 0; round++ {
		r.queries = append(r.queries, queries...)
		err = r.gather(ctx, round, queries)
		if err == nil {
			err = r.read(ctx, queries)
		}
		if err != nil || round > r.FollowUps || !r.couldLearnMore() {
			break
		}
		queries, err = r.gaps(ctx)
	}
	return err
}

func (r *Researcher) couldLearnMore() bool {
	return len(r.Finders) > 0 && r.vacancies() > 0 || slices.ContainsFunc(r.sources, (*source).partlyRead)
}

const (
	mostQuestions = 5
	mostQueries   = 6 // in a round
)

type search struct{ Questions, Queries []string }

func (r *Researcher) plan(ctx context.Context) ([]string, error) {
	tool := agent.NewTool("plan", "Give the sub-questions, and the first searches.",
		`{"type": "object", "properties": {"questions": {"type": "array", "items": {"type": "string"}},
		"queries": {"type": "array", "items": {"type": "string"}}}, "required": ["questions", "queries"]}`, accept[search])
	s, by, err := ask[search](ctx, r, llm.Worker, nil, prompts.Render("plan.md", r), tool)
	if by == nil && err == nil {
		r.warn("no model broke the question down, so it was searched for as it stands")
	}
	r.questions = tidy(s.Questions, nil, mostQuestions)
	return tidy(append(tidy(s.Queries, nil, mostQueries-1), r.Question), nil, mostQueries), err
}

func (r *Researcher) gaps(ctx context.Context) ([]string, error) {
	tool := agent.NewTool("search", "Give the next searches; none if there is no gap.",
		`{"type": "object", "properties": {"queries": {"type": "array", "items": {"type": "string"}}}, "required": ["queries"]}`, accept[search])
	s, _, err := ask[search](ctx, r, llm.Worker, nil, prompts.Render("gaps.md", r.dossier(r.PromptBytes, false)), tool)
	return tidy(s.Queries, r.queries, mostQueries), err
}

// tidy is the first few of a model's lines that are new.
func tidy(lines, old []string, most int) (kept []string) {
	for _, line := range lines {
		line = text.Line(line, 300)
		same := func(other string) bool { return strings.EqualFold(line, other) }
		if line != "" && len(kept) < most && !slices.ContainsFunc(old, same) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, line)
		}
	}
	return kept
}

func accept[A any](context.Context, A) (string, error) { return "Recorded.", nil }

// ask has a model answer with a tool, and names the families that did. If all workers
// get nowhere, it names none: the research goes on without that answer.
func ask[A any](ctx context.Context, r *Researcher, role llm.Role, barred []string, prompt string, tool agent.Tool) (args A, by []string, err error) {
	thread := tool.Name + "/" + digest(fmt.Sprint(barred, prompt))[:12]
	if given, err := journal.All[journal.ReplyUnreadable](ctx, r.Log, ""); err != nil || slices.Contains(given, journal.ReplyUnreadable{Task: thread}) {
		return args, nil, err
	}
	outcome, err := agent.Agent{Models: r.Models, Log: r.Log, ExcludeFamilies: barred, Tools: []agent.Tool{tool.Final()}, MaxTurns: 6,
		Caller: llm.Caller{Run: r.Log.Run, Role: role, Task: thread, Thread: thread},
	}.Run(ctx, agent.Note{Key: "system", System: true, Text: prompts.Render("system.md", nil)}, agent.Note{Key: "task", Keep: true, Text: prompt})
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.AllStuck() && role == llm.Worker {
		// Recorded, since an answer at a resume would change all that follows, to be paid for again.
		return args, nil, r.Log.Append(ctx, journal.ReplyUnreadable{Task: thread})
	} else if err != nil {
		return args, nil, err
	}
	for _, who := range outcome.By {
		by = union(by, []string{who.Family})
	}
	return args, by, json.Unmarshal([]byte(outcome.Call.Args), &args)
}

func union(sets ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (r *Researcher) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func unshown(_, _ int) {}

// each does one stage's jobs side by side.
func (r *Researcher) each(ctx context.Context, stage string, jobs int, progress func(done, of int), do func(i int) error) error {
	if jobs == 0 {
		return nil
	}
	if err := r.Log.Append(ctx, journal.ResearchProgressed{Text: stage}); err != nil {
		return err
	}
	return r.Models.Each(jobs, r.Parallel, do, progress)
}
