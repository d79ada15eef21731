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

// judge asks a model whether the goal is reached. The judge's family must differ from every author's and every driving
// model's, and a yes counts only with a quote that the screen showed.
func (s *Session) judge(ctx context.Context, now reading, summary string) (result journal.ScreenResult, err error) {
	excluded := slices.Clone(s.Authors)
	messages, err := journal.All[journal.MessageAdded](ctx, s.Log, s.driverThread())
	if err != nil {
		return result, err
	}
	for _, message := range messages {
		if family := message.By.Family; family != "" && !slices.Contains(excluded, family) {
			excluded = append(excluded, family)
		}
	}

	maxBytes := s.outlineBytes(llm.Critic)
	lastScreen := now.render(maxBytes, nil)
	record := ""
	evidence := lastScreen
	for _, step := range s.trace.Steps {
		if step.State == journal.StepRefused {
			continue
		}
		record += fmt.Sprintf("%d. %s: %s\n", step.N, step.Says, text.Line(stepOutcome(step), 400))
		if appeared := text.Clip(strings.Join(step.Appeared, "\n"), 1200); appeared != "" {
			record += "   then appeared: " + strings.ReplaceAll(appeared, "\n", "  ") + "\n"
			evidence += "\n" + appeared
		}
	}
	find := func(_ context.Context, quote, _ string) (verify.Quote, bool, error) {
		return verify.Quote{Text: quote}, strings.Trim(quote, `" `) != "" && countMatches([]string{evidence}, quote) > 0, nil
	}
	prompt := prompts.Render("evidence.md", struct{ Goal, Summary, Record, Screen string }{
		s.Goal, summary, text.Clip(record, maxBytes), lastScreen,
	})
	sum := sha256.Sum256(fmt.Append(nil, excluded, s.finishes, prompt))
	loop := agent.Agent{
		Models:          s.Models,
		Log:             s.Log,
		Caller:          s.caller(llm.Critic, fmt.Sprintf("%s/judge/%x", s.Name, sum[:6])),
		Tools:           []agent.Tool{verdictTool(find)},
		ExcludeFamilies: excluded,
		MaxTurns:        6,
	}
	outcome, err := loop.Run(ctx,
		agent.Note{Key: "system", System: true, Text: prompts.Render("judge.md", nil)},
		agent.Note{Key: "task", Keep: true, Text: prompt})
	if err != nil {
		return result, err
	}
	var verdict verify.Verdict
	if err := json.Unmarshal([]byte(outcome.Call.Args), &verdict); err != nil {
		return result, err
	}
	confirmed, err := verify.Confirm(ctx, "", verdict, find)
	result = journal.ScreenResult{
		Outcome: journal.GoalMissed,
		Reason:  text.Line(confirmed.Reason, 1000),
		Summary: summary,
		Judge:   outcome.Last,
	}
	if confirmed.Outcome == verify.Supported {
		result.Outcome = journal.GoalReached
		result.Quote = text.Line(confirmed.Quotes[0].Text, 500)
	}
	return result, err
}

// verdictTool returns the judge's tool. It gives the judge one more try if the screen did not show its quote.
func verdictTool(find verify.QuoteFinder) agent.Tool {
	warned := false
	return agent.NewTool("verdict",
		"Say whether the screen shows that the goal is reached. "+
			"quote: for supported, words copied exactly from one line of the screen.",
		schema(`"reason": {"type": "string"}, `+
			`"verdict": {"type": "string", "enum": ["supported", "contradicted", "insufficient"]}, `+
			`"quote": {"type": "string"}`, "reason", "verdict"),
		func(ctx context.Context, v verify.Verdict) (string, error) {
			_, found, err := find(ctx, v.Quote, "")
			switch {
			case !slices.Contains([]verify.Outcome{verify.Supported, verify.Contradicted, verify.Insufficient}, v.Outcome()):
				return "", agent.ToolError(`verdict must be "supported", "contradicted" or "insufficient". Call verdict again.`)
			case v.Outcome() == verify.Supported && !found && !warned:
				warned = true
				return "", agent.ToolError("The screen did not show that quote. " +
					"Copy words exactly from one line. If there are none, the verdict is insufficient.")
			}
			return "Recorded.", err
		}).Final()
}
