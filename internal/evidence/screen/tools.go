package screen

import (
	"context"
	"fmt"
	"strings"
	"time"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/base/wait"
	"bob/internal/evidence/screen/driver"
	"bob/internal/record/journal"
)

// These are fragments of the tools' JSON schemas.
const (
	targetProperties = `"element": {"type": "integer", "description": "The target's number."},
		"target": {"type": "string", "description": "With no number: its exact name, or what it looks like."}, `
	destinationProperties = `"to_element": {"type": "integer", "description": "The number of what to drop it on."},
		"to_target": {"type": "string", "description": "With no number: the exact name of that, or what it looks like."}, `
	changeProperties = `"expect": {"type": "string"}, "gone": {"type": "string"}`
)

func schema(properties string, required ...string) string {
	if len(required) == 0 {
		return `{"type": "object", "properties": {` + properties + `}}`
	}
	return `{"type": "object", "properties": {` + properties + `}, "required": ["` + strings.Join(required, `", "`) + `"]}`
}

// tools returns the driving model's tools. tree is true if the screen has an element tree, as a browser's does.
func (s *Session) tools(tree bool) []agent.Tool {
	actionTool := func(kind driver.Kind, description, properties string, required ...string) agent.Tool {
		run := func(ctx context.Context, a action) (string, error) {
			a.kind = kind
			return s.actTool(ctx, a)
		}
		return agent.NewTool(string(kind), description, schema(properties, required...), unlessRestarted(s, run))
	}
	text := func(name string) string { return `"` + name + `": {"type": "string"}, ` }
	typing := "Click the target, and type text at its caret."
	if tree {
		typing = "Replace what a field holds with text, or with the secret of a name. " +
			"It presses no Enter. Set a date as 2030-12-31, and a range field as a number."
	}
	all := []agent.Tool{
		actionTool(driver.Click, "Click the target.", targetProperties+changeProperties),
		actionTool(driver.Type, typing, targetProperties+text("text")+text("secret")+changeProperties),
		actionTool(driver.Key, "Press one key where the focus is, such as Enter, Tab, Down or ctrl+a.",
			text("key")+changeProperties, "key"),
		actionTool(driver.Scroll,
			"Scroll the screen, or what holds an element, in a direction. With no direction, bring the element into view.",
			`"element": {"type": "integer"}, "direction": {"type": "string", "enum": ["up", "down", "left", "right"]}`),
		actionTool(driver.Drag, "Drag the target onto another.", targetProperties+destinationProperties+changeProperties),
		agent.NewTool(string(driver.Wait), "Wait for up to 30 seconds, or until the expected words appear, and see the screen again.",
			schema(text("expect")+`"seconds": {"type": "number"}`), unlessRestarted(s, s.waitTool)),
	}
	if tree {
		all = append(all,
			actionTool(driver.Select,
				"Choose one of the options that a list shows, or give a file field one of the user's files.",
				targetProperties+text("option")+changeProperties, "option"),
			actionTool(driver.Navigate, "Open an address.", text("url")+changeProperties, "url"))
	}
	if tree && s.Vision != nil {
		all = append(all, agent.NewTool("look",
			"Have a vision model describe the screenshot, for what the list does not show.",
			schema(""), unlessRestarted(s, s.lookTool)))
	}
	return append(all,
		agent.NewTool("finish",
			"Say that the goal is reached. The summary says what was done, and holds the answer if the goal asks for one.",
			schema(`"summary": {"type": "string"}`, "summary"), unlessRestarted(s, s.finishTool)).Final(),
		agent.NewTool("give_up", "Say why the goal cannot be reached.",
			schema(`"reason": {"type": "string"}`, "reason"), s.giveUpTool).Final())
}

// unlessRestarted wraps a tool so that the first call after a restart is not run. The model chose that call on the
// previous process's screen, so it is shown the current screen instead.
func unlessRestarted[A any](s *Session, run func(context.Context, A) (string, error)) func(context.Context, A) (string, error) {
	return func(ctx context.Context, args A) (string, error) {
		if !s.restarted {
			return run(ctx, args)
		}
		s.restarted = false
		now, err := s.settle(ctx, func(driver.View) bool { return true })
		if err != nil {
			return "", err
		}
		var last *journal.ScreenStep
		if n := len(s.trace.Steps); n > 0 {
			last = &s.trace.Steps[n-1]
		}
		return "", agent.ToolError(prompts.Render("restarted.md", struct {
			Last   *journal.ScreenStep
			Tree   bool
			Screen string
		}{last, now.Tree, s.present(now)}))
	}
}

// actTool performs an action, and returns the step's result and the new screen.
func (s *Session) actTool(ctx context.Context, a action) (string, error) {
	step, err := s.act(ctx, a)
	if err != nil {
		return "", err
	}
	now, err := s.readText(ctx, s.seen)
	if err != nil {
		return "", err
	}
	return prompts.Render("step.md", struct {
		journal.ScreenStep
		Left   int
		Screen string
	}{step, s.Actions - s.actionsSent(), s.present(now)}), nil
}

const maxWait = 30 * time.Second

// waitTool waits for some seconds, or until the expected words appear.
func (s *Session) waitTool(ctx context.Context, a action) (string, error) {
	until := time.Now().Add(time.Duration(min(a.Seconds, maxWait.Seconds()) * float64(time.Second)))
	if a.Seconds <= 0 && a.Expect != "" {
		until = time.Now().Add(maxWait)
	}
	for {
		// A desktop is not polled, because each reading of it is a paid call.
		if a.Expect == "" || !s.seen.Tree {
			if err := wait.Sleep(ctx, time.Until(until)); err != nil {
				return "", err
			}
		}
		now, err := s.settle(ctx, func(driver.View) bool { return true })
		if err != nil {
			return "", err
		}
		if time.Now().After(until) || countMatches(now.lines, a.Expect) > 0 {
			return s.present(now), nil
		}
	}
}

func (s *Session) lookTool(ctx context.Context, _ struct{}) (string, error) {
	content, _, err := s.locator(0).Read(ctx, s.seen.Shot)
	return "A vision model reads:\n" + agent.Quote(text.Clip(text.Sanitize(content), maxOutlineBytes)), err
}

func (s *Session) giveUpTool(ctx context.Context, a struct{ Reason string }) (string, error) {
	reason := "the driver gave up: " + text.Line(a.Reason, 1000)
	return "Recorded.", s.recordResult(ctx, journal.ScreenResult{Outcome: journal.GoalMissed, Reason: reason})
}

// maxFinishes is how often the model may claim that it has finished before a rejection ends the task.
const maxFinishes = 3

// finishTool has the judge check the model's claim that the goal is reached.
func (s *Session) finishTool(ctx context.Context, a struct{ Summary string }) (string, error) {
	summary := text.Clip(text.Sanitize(a.Summary), 4000)
	if s.DryRun {
		return "Recorded.", s.recordResult(ctx, journal.ScreenResult{
			Outcome: journal.DryRunEnded,
			Reason:  "nothing was done, and nothing judged",
			Summary: summary,
		})
	}
	now, err := s.settle(ctx, func(driver.View) bool { return true })
	if err != nil {
		return "", err
	}
	result, err := s.judge(ctx, now, summary)
	if err != nil {
		return "", err
	}
	if result.Outcome == journal.GoalReached {
		// The page may have tried a request while the judge was deciding.
		known := s.pendingNotice
		if _, err := s.observe(ctx); err != nil {
			return "", err
		}
		if s.pendingNotice != known {
			result.Outcome = journal.GoalMissed
			result.Quote = ""
			result.Reason = "a request was withheld after the screen was judged, so what it showed may not have been saved"
		}
	}
	s.finishes++
	if result.Outcome != journal.GoalReached && s.finishes < maxFinishes {
		rejection := fmt.Sprintf("Not accepted. The judge says: %s\nGo on, or call give_up.\n\n%s", result.Reason, s.present(now))
		return "", agent.ToolError(rejection)
	}
	return "Recorded.", s.recordResult(ctx, result)
}
