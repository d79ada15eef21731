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

const (
	target = `"element": {"type": "integer", "description": "The target's number."},
		"target": {"type": "string", "description": "With no number: its exact name, or what it looks like."}, `
	destination = `"to_element": {"type": "integer", "description": "The number of what to drop it on."},
		"to_target": {"type": "string", "description": "With no number: the exact name of that, or what it looks like."}, `
	change = `"expect": {"type": "string"}, "gone": {"type": "string"}`
)

func schema(properties string, required ...string) string {
	if len(required) == 0 {
		return `{"type": "object", "properties": {` + properties + `}}`
	}
	return `{"type": "object", "properties": {` + properties + `}, "required": ["` + strings.Join(required, `", "`) + `"]}`
}

func (s *Session) tools(tree bool) []agent.Tool {
	does := func(kind driver.Kind, description, properties string, required ...string) agent.Tool {
		return agent.NewTool(string(kind), description, schema(properties, required...), guarded(s, func(ctx context.Context, a action) (string, error) {
			a.kind = kind
			return s.take(ctx, a)
		}))
	}
	text := func(name string) string { return `"` + name + `": {"type": "string"}, ` }
	typing := "Click the target, and type text at its caret."
	if tree {
		typing = "Replace what a field holds with text, or with the secret of a name. It presses no Enter. Set a date as 2030-12-31, and a range field as a number."
	}
	all := []agent.Tool{
		does(driver.Click, "Click the target.", target+change),
		does(driver.Type, typing, target+text("text")+text("secret")+change),
		does(driver.Key, "Press one key where the focus is, such as Enter, Tab, Down or ctrl+a.", text("key")+change, "key"),
		does(driver.Scroll, "Scroll the screen, or what holds an element, in a direction. With no direction, bring the element into view.",
			`"element": {"type": "integer"}, "direction": {"type": "string", "enum": ["up", "down", "left", "right"]}`),
		does(driver.Drag, "Drag the target onto another.", target+destination+change),
		agent.NewTool(string(driver.Wait), "Wait for up to 30 seconds, or until the expected words appear, and see the screen again.",
			schema(text("expect")+`"seconds": {"type": "number"}`), guarded(s, s.wait)),
	}
	if tree {
		all = append(all,
			does(driver.Select, "Choose one of the options that a list shows, or give a file field one of the user's files.", target+text("option")+change, "option"),
			does(driver.Navigate, "Open an address.", text("url")+change, "url"))
	}
	if tree && s.Vision != nil {
		all = append(all, agent.NewTool("look", "Have a vision model describe the screenshot, for what the list does not show.", schema(""), guarded(s, s.describe)))
	}
	return append(all,
		agent.NewTool("finish", "Say that the goal is reached. The summary says what was done, and holds the answer if the goal asks for one.",
			schema(`"summary": {"type": "string"}`, "summary"), guarded(s, s.finish)).Final(),
		agent.NewTool("give_up", "Say why the goal cannot be reached.", schema(`"reason": {"type": "string"}`, "reason"), s.giveUp).Final())
}

// guarded keeps a call that was decided on an earlier process's screen from acting on this one's.
func guarded[A any](s *Session, run func(context.Context, A) (string, error)) func(context.Context, A) (string, error) {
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

func (s *Session) take(ctx context.Context, a action) (string, error) {
	step, err := s.act(ctx, a)
	if err != nil {
		return "", err
	}
	now, err := s.read(ctx, s.seen)
	if err != nil {
		return "", err
	}
	return prompts.Render("step.md", struct {
		journal.ScreenStep
		Left   int
		Screen string
	}{step, s.Actions - s.given(), s.present(now)}), nil
}

const longestWait = 30 * time.Second

func (s *Session) wait(ctx context.Context, a action) (string, error) {
	until := time.Now().Add(time.Duration(min(a.Seconds, longestWait.Seconds()) * float64(time.Second)))
	if a.Seconds <= 0 && a.Expect != "" {
		until = time.Now().Add(longestWait)
	}
	for {
		if a.Expect == "" || !s.seen.Tree { // each reading of a desktop is paid for
			if err := wait.Sleep(ctx, time.Until(until)); err != nil {
				return "", err
			}
		}
		now, err := s.settle(ctx, func(driver.View) bool { return true })
		if err != nil {
			return "", err
		} else if time.Now().After(until) || times(now.lines, a.Expect) > 0 {
			return s.present(now), nil
		}
	}
}

func (s *Session) describe(ctx context.Context, _ struct{}) (string, error) {
	content, _, err := s.eye(0).Read(ctx, s.seen.Shot)
	return "A vision model reads:\n" + agent.Quote(text.Clip(text.Sanitize(content), largestOutline)), err
}

func (s *Session) giveUp(ctx context.Context, a struct{ Reason string }) (string, error) {
	return "Recorded.", s.conclude(ctx, journal.ScreenResult{Outcome: journal.GoalMissed, Reason: "the driver gave up: " + text.Line(a.Reason, 1000)})
}

const mostFinishes = 3

func (s *Session) finish(ctx context.Context, a struct{ Summary string }) (string, error) {
	summary := text.Clip(text.Sanitize(a.Summary), 4000)
	if s.DryRun {
		return "Recorded.", s.conclude(ctx, journal.ScreenResult{Outcome: journal.DryRunEnded, Reason: "nothing was done, and nothing judged", Summary: summary})
	}
	now, err := s.settle(ctx, func(driver.View) bool { return true })
	if err != nil {
		return "", err
	}
	c, err := s.judge(ctx, now, summary)
	if err != nil {
		return "", err
	}
	if known := s.news; c.Outcome == journal.GoalReached {
		if _, err := s.look(ctx); err != nil {
			return "", err
		} else if s.news != known {
			c.Outcome = journal.GoalMissed
			c.Quote = ""
			c.Reason = "a request was withheld after the screen was judged, so what it showed may not have been saved"
		}
	}
	s.finishes++
	if c.Outcome != journal.GoalReached && s.finishes < mostFinishes {
		return "", agent.ToolError(fmt.Sprintf("Not accepted. The judge says: %s\nGo on, or call give_up.\n\n%s", c.Reason, s.present(now)))
	}
	return "Recorded.", s.conclude(ctx, c)
}
