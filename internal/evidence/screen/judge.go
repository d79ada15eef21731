package screen

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/verify"
	"bob/internal/record/journal"
)

// judge has a family that did not drive say whether the goal is reached. A yes needs a quote that the screen showed.
func (s *Session) judge(ctx context.Context, now sight, summary string) (c journal.ScreenResult, err error) {
	barred := slices.Clone(s.Authors)
	driven, err := journal.All[journal.MessageAdded](ctx, s.Log, s.thread())
	if err != nil {
		return c, err
	}
	for _, said := range driven {
		if family := said.By.Family; family != "" && !slices.Contains(barred, family) {
			barred = append(barred, family)
		}
	}

	room := s.room(llm.Critic)
	last := now.words(room, nil)
	record := ""
	evidence := last
	for _, step := range s.trace.Steps {
		if step.State == journal.StepRefused {
			continue
		}
		record += fmt.Sprintf("%d. %s: %s\n", step.N, step.Says, text.Line(outcome(step), 400))
		if appeared := text.Clip(strings.Join(step.Appeared, "\n"), 1200); appeared != "" {
			record += "   then appeared: " + strings.ReplaceAll(appeared, "\n", "  ") + "\n"
			evidence += "\n" + appeared
		}
	}
	find := func(_ context.Context, quote, _ string) (verify.Quote, bool, error) {
		return verify.Quote{Text: quote}, strings.Trim(quote, `" `) != "" && times([]string{evidence}, quote) > 0, nil
	}
	prompt := prompts.Render("evidence.md", struct{ Goal, Summary, Record, Screen string }{s.Goal, summary, text.Clip(record, room), last})
	sum := sha256.Sum256(fmt.Append(nil, barred, s.finishes, prompt))
	outcome, err := agent.Agent{Models: s.Models, Log: s.Log, ExcludeFamilies: barred, MaxTurns: 6, Tools: []agent.Tool{verdictTool(find)},
		Caller: s.caller(llm.Critic, fmt.Sprintf("%s/judge/%x", s.Name, sum[:6])),
	}.Run(ctx, agent.Note{Key: "system", System: true, Text: prompts.Render("judge.md", nil)}, agent.Note{Key: "task", Keep: true, Text: prompt})
	if err != nil {
		return c, err
	}
	var verdict verify.Verdict
	if err := json.Unmarshal([]byte(outcome.Call.Args), &verdict); err != nil {
		return c, err
	}
	j, err := verify.Confirm(ctx, "", verdict, find)
	c = journal.ScreenResult{Outcome: journal.GoalMissed, Reason: text.Line(j.Reason, 1000), Summary: summary, Judge: outcome.Last}
	if j.Outcome == verify.Supported {
		c.Outcome = journal.GoalReached
		c.Quote = text.Line(j.Quotes[0].Text, 500)
	}
	return c, err
}

// verdictTool gives a judge one more try at a quote that the screen did not show.
func verdictTool(find verify.QuoteFinder) agent.Tool {
	warned := false
	return agent.NewTool("verdict", "Say whether the screen shows that the goal is reached. quote: for supported, words copied exactly from one line of the screen.",
		schema(`"reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["supported", "contradicted", "insufficient"]}, "quote": {"type": "string"}`, "reason", "verdict"),
		func(ctx context.Context, v verify.Verdict) (string, error) {
			_, found, err := find(ctx, v.Quote, "")
			switch {
			case !slices.Contains([]verify.Outcome{verify.Supported, verify.Contradicted, verify.Insufficient}, v.Outcome()):
				return "", agent.ToolError(`verdict must be "supported", "contradicted" or "insufficient". Call verdict again.`)
			case v.Outcome() == verify.Supported && !found && !warned:
				warned = true
				return "", agent.ToolError("The screen did not show that quote. Copy words exactly from one line. If there are none, the verdict is insufficient.")
			}
			return "Recorded.", err
		}).Final()
}
