// Package research answers a question with a report from sources. A model of another family than the writer's
// checks each sentence against the source that it cites. Start reading at [Researcher.Run], which calls the
// stages in order.
//
// Each search, snapshot and reply is written to the journal before it is used, and everything else is derived
// from those. Resuming therefore runs all stages again, and pays for nothing twice.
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

// Finder searches one place, such as the web or the memory, for about limit sources.
type Finder func(ctx context.Context, query string, limit int) (Hits, error)

// Hits are the files or URLs that a query leads to, the best first.
type Hits struct{ Origins, Warnings []string }

// Researcher answers one question. It can be run only once.
type Researcher struct {
	journal.ResearchStarted
	Models  *route.Router
	Log     journal.Log
	Fetcher *fetch.Fetcher
	Finders []Finder
	// PromptBytes is the size of the largest prompt that every worker can take.
	PromptBytes int
	Parallel    int
	// Families is how many families of critics must support a sentence.
	Families int
	// Done is called with the progress of reading and checking.
	Done func(done, of int)

	questions []string
	queries   []string
	sources   []*source
	warnings  []string
	// notCheckedReasons holds the reason for each sentence on which no critic gave a usable reply.
	notCheckedReasons []string
}

// Run does the research and returns the report. If it also returns an error, the report holds what was
// finished until then.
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
	// This is reported last, so that one such sentence does not keep the others from being checked.
	if err == nil && len(r.notCheckedReasons) > 0 {
		err = fmt.Errorf("no critic gave a usable reply on %s: %s", text.Count(len(r.notCheckedReasons), "sentence"), r.notCheckedReasons[0])
	}
	return r.report(d), err
}

// explore searches and reads in rounds. Each round after the first looks for what the notes still lack.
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
		queries, err = r.followUpQueries(ctx)
	}
	return err
}

func (r *Researcher) couldLearnMore() bool {
	return len(r.Finders) > 0 && r.freeSourceSlots() > 0 || slices.ContainsFunc(r.sources, (*source).partlyRead)
}

const (
	maxQuestions = 5
	maxQueries   = 6 // in one round
)

// searchArgs is the argument of the tools with which a model plans searches.
type searchArgs struct{ Questions, Queries []string }

// plan has a worker split the question into sub-questions, and returns the first round's queries.
func (r *Researcher) plan(ctx context.Context) ([]string, error) {
	tool := agent.NewTool("plan", "Give the sub-questions, and the first searches.",
		`{"type": "object", "properties": {"questions": {"type": "array", "items": {"type": "string"}},
		"queries": {"type": "array", "items": {"type": "string"}}}, "required": ["questions", "queries"]}`, accept[searchArgs])
	s, families, err := ask[searchArgs](ctx, r, llm.Worker, nil, prompts.Render("plan.md", r), tool)
	if families == nil && err == nil {
		r.warn("no model broke the question down, so it was searched for as it stands")
	}
	r.questions = cleanLines(s.Questions, nil, maxQuestions)
	return cleanLines(append(cleanLines(s.Queries, nil, maxQueries-1), r.Question), nil, maxQueries), err
}

// followUpQueries has a worker propose queries for what the notes do not answer yet.
func (r *Researcher) followUpQueries(ctx context.Context) ([]string, error) {
	tool := agent.NewTool("search", "Give the next searches; none if there is no gap.",
		`{"type": "object", "properties": {"queries": {"type": "array", "items": {"type": "string"}}}, "required": ["queries"]}`, accept[searchArgs])
	prompt := prompts.Render("gaps.md", r.summarizeNotes(r.PromptBytes, false))
	s, _, err := ask[searchArgs](ctx, r, llm.Worker, nil, prompt, tool)
	return cleanLines(s.Queries, r.queries, maxQueries), err
}

// cleanLines returns up to limit of a model's lines, cleaned up, without those that are empty, repeated or in old.
func cleanLines(lines, old []string, limit int) (kept []string) {
	for _, line := range lines {
		line = text.Line(line, 300)
		same := func(other string) bool { return strings.EqualFold(line, other) }
		if line != "" && len(kept) < limit && !slices.ContainsFunc(old, same) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, line)
		}
	}
	return kept
}

func accept[A any](context.Context, A) (string, error) { return "Recorded.", nil }

// ask has a model answer by calling a tool. It returns the call's arguments, and the families of the models
// that answered. If no worker gives a usable reply, it returns no families and no error, and the research
// continues without that answer.
func ask[A any](
	ctx context.Context, r *Researcher, role llm.Role, excluded []string, prompt string, tool agent.Tool,
) (args A, families []string, err error) {
	thread := tool.Name + "/" + digest(fmt.Sprint(excluded, prompt))[:12]
	unreadable, err := journal.All[journal.ReplyUnreadable](ctx, r.Log, "")
	if err != nil || slices.Contains(unreadable, journal.ReplyUnreadable{Task: thread}) {
		return args, nil, err
	}
	conversation := agent.Agent{
		Models:          r.Models,
		Log:             r.Log,
		ExcludeFamilies: excluded,
		Tools:           []agent.Tool{tool.Final()},
		MaxTurns:        6,
		Caller:          llm.Caller{Run: r.Log.Run, Role: role, Task: thread, Thread: thread},
	}
	outcome, err := conversation.Run(ctx,
		agent.Note{Key: "system", System: true, Text: prompts.Render("system.md", nil)},
		agent.Note{Key: "task", Keep: true, Text: prompt})
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.AllStuck() && role == llm.Worker {
		// The failure is recorded, because an answer after a resume would change all later prompts, which
		// would be paid for again.
		return args, nil, r.Log.Append(ctx, journal.ReplyUnreadable{Task: thread})
	}
	if err != nil {
		return args, nil, err
	}
	for _, model := range outcome.By {
		families = union(families, []string{model.Family})
	}
	err = json.Unmarshal([]byte(outcome.Call.Args), &args)
	return args, families, err
}

func union(sets ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (r *Researcher) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func noProgress(_, _ int) {}

// runStage announces a stage, and runs its n calls of do in parallel.
func (r *Researcher) runStage(ctx context.Context, stage string, n int, progress func(done, of int), do func(i int) error) error {
	if n == 0 {
		return nil
	}
	if err := r.Log.Append(ctx, journal.ResearchProgressed{Text: stage}); err != nil {
		return err
	}
	return r.Models.Each(n, r.Parallel, do, progress)
}
