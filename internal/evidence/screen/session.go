// Package screen has a model operate a user interface until it reaches a goal. Start reading at [Session.Run].
//
// The driving model only proposes actions. [Session.act] takes each one through four stages: it resolves the target
// (ground.go), checks the action against the current screen (gate.go), sends the input through a [driver.Driver],
// and verifies the effect (verify.go). Every input is recorded in the journal before it is sent. When the model says
// that it has finished, a model of another family decides whether the goal was reached (judge.go).
package screen

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/vision"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// These limits apply to a task that sets none.
const (
	DefaultMaxActions       = 50
	DefaultActionsPerMinute = 120
)

// Deps holds what all the screen tasks of one run or job share.
type Deps struct {
	// Vision is nil if the fleet has no vision model.
	Vision *vision.Locator
	// Folder is where screenshots are saved.
	Folder string
}

// Session runs one screen task on one browser or desktop.
type Session struct {
	journal.ScreenTask
	Driver driver.Driver
	Models *route.Router
	Deps
	Log journal.Log
	// Name identifies the task's trace. It must be unique within the log's run.
	Name string
	// Secrets maps the name of each secret to its value.
	Secrets map[string]string
	// Authors are the model families that may not judge the result, in addition to the driving model's.
	Authors []string
	// OnApprovalNeeded is called when a step starts to wait for a person. If it is nil, Run returns [ErrWaiting]
	// instead of waiting.
	OnApprovalNeeded func(journal.ScreenStep)

	trace    Trace
	redactor redactor
	// seen is the view on which the driving model bases its next action.
	seen driver.View
	// lastReading caches the vision model's latest reading of the screen.
	lastReading reading
	// numbers holds the number by which the driving model knows each element.
	numbers map[driver.ID]int
	// restarted is true if an earlier process began the task, and the model has not yet seen this one's screen.
	restarted bool
	// checkedSeq is the last journal entry that has been checked for a stop request.
	checkedSeq int64
	// lastInput is when the latest input was sent.
	lastInput time.Time
	// finishes counts the model's calls of the finish tool that were judged.
	finishes     int
	lastVerified verifiedStep
	// pendingNotice tells of earlier steps that have since failed. It is shown to the model with the next screen.
	pendingNotice string
}

// Run starts or resumes the task, and returns when it has an outcome. After an error it has no outcome yet, and can be
// run again.
func (s *Session) Run(ctx context.Context) (t Trace, err error) {
	s.trace, err = ReadTrace(ctx, s.Log, s.Name)
	if err != nil || s.trace.Outcome != "" {
		return s.trace, err
	}
	s.trace.Task = s.ScreenTask
	s.redactor = newRedactor(s.Secrets)
	s.numbers = map[driver.ID]int{}
	err = s.begin(ctx)
	if err == nil {
		err = s.drive(ctx)
	}
	if err != nil && s.redactor.redact(err.Error()) != err.Error() {
		err = errors.New(s.redactor.redact(err.Error()))
	}
	return s.trace, err
}

// UnreachableError reports that the task's first page did not load.
type UnreachableError string

func (u UnreachableError) Error() string { return string(u) }

// begin records the start of the task, refuses a step that an earlier process left waiting, and opens the first page.
func (s *Session) begin(ctx context.Context) error {
	entries, err := s.Log.Events(ctx, 0)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Kind == (journal.ProcessStarted{}).Kind() {
			s.checkedSeq = e.Seq
		}
	}
	if err := s.Log.Append(ctx, journal.ScreenTaskStarted{InThread: stepsThread(s.Name), ScreenTask: s.ScreenTask}); err != nil {
		return err
	}
	earlier, err := s.Log.Thread(ctx, s.driverThread(), 0)
	s.restarted = len(earlier) > 0
	if err != nil {
		return err
	}
	if step, ok := s.trace.Waiting(); ok {
		step.State = journal.StepRefused
		step.Reason = "nobody answered before bob ended"
		if err := s.recordStep(ctx, step); err != nil {
			return err
		}
	}
	if s.URL == "" {
		return nil
	}
	// Always open the user's address. Reloading the last visited one could repeat an action.
	opened, err := s.Driver.Do(ctx, driver.Input{
		Kind:    driver.Navigate,
		Text:    s.URL,
		Cleared: convertStrings[driver.Risk](s.Permit),
	})
	if err == nil && !opened.Landed {
		// The view only adds notes on blocked requests, so an error is ignored.
		v, _ := s.Driver.Observe(ctx)
		return UnreachableError(s.URL + ": " + strings.Join(append(opened.Notes, v.Effects.Notes...), "; "))
	}
	return err
}

func (s *Session) driverThread() string { return s.Name + "/drive" }

func (s *Session) caller(role llm.Role, thread string) llm.Caller {
	return llm.Caller{Run: s.Log.Run, Sprint: s.Log.Sprint, Role: role, Task: s.Name, Thread: thread}
}

// locator returns the vision model for a step, or nil if there is none. Each step has its own thread, so that a wrong
// answer is not replayed when the action is tried again.
func (s *Session) locator(step int) *vision.Locator {
	if s.Vision == nil {
		return nil
	}
	locator := *s.Vision
	locator.Log = s.Log
	locator.Caller = s.caller(llm.Vision, fmt.Sprint(s.Name, "/eye/", step))
	return &locator
}

// drive runs the driving model's tool loop.
func (s *Session) drive(ctx context.Context) error {
	first, err := s.settle(ctx, func(driver.View) bool { return true })
	if err != nil {
		return err
	}
	if notes := first.Effects.Notes; len(notes) > 0 {
		warning := "the first page may be incomplete: " + strings.Join(notes, "; ")
		if err := s.Log.Append(ctx, journal.Warned{Text: warning}); err != nil {
			return err
		}
	}
	brief := struct {
		journal.ScreenTask
		Tree, Eye bool
		Files     []string
		Screen    string
	}{ScreenTask: s.ScreenTask, Tree: first.Tree, Eye: s.Vision != nil, Screen: s.present(first)}
	for _, path := range s.Uploads {
		brief.Files = append(brief.Files, filepath.Base(path))
	}
	loop := agent.Agent{
		Models:   s.Models,
		Log:      s.Log,
		Caller:   s.caller(llm.Driver, s.driverThread()),
		Tools:    s.tools(first.Tree),
		MaxTurns: 2*s.Actions + 10,
	}
	_, err = loop.Run(ctx,
		agent.Note{Key: "system", System: true, Text: prompts.Render("driver.md", brief)},
		agent.Note{Key: "goal", Keep: true, Text: prompts.Render("goal.md", brief)},
		agent.Note{Key: "screen", Text: brief.Screen})
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.AllStuck() {
		reason := "no model made progress: " + none.Error()
		return s.recordResult(ctx, journal.ScreenResult{Outcome: journal.GoalMissed, Reason: reason})
	}
	return err
}

// recordResult ends the task with a result and the last screenshot.
func (s *Session) recordResult(ctx context.Context, result journal.ScreenResult) error {
	shot, err := s.saveScreenshot(s.seen.Shot, s.seen.Scale, nil)
	if err != nil {
		return err
	}
	result.Shot = shot
	if err := s.Log.Append(ctx, journal.ScreenTaskEnded{InThread: stepsThread(s.Name), ScreenResult: result}); err != nil {
		return err
	}
	s.trace.ScreenResult = result
	return nil
}

// observe returns the current screen. All observations must go through it, because it redacts secrets and records the
// late effects of the previous action.
func (s *Session) observe(ctx context.Context) (driver.View, error) {
	v, err := s.Driver.Observe(ctx)
	if err != nil {
		return v, err
	}
	v = s.redactor.redactView(v)
	return v, s.recordLateEffects(ctx, v.Effects)
}

// readText returns a view with its text. If the view has no element tree, the vision model reads the screenshot, unless
// it has just read the same pixels.
func (s *Session) readText(ctx context.Context, v driver.View) (reading, error) {
	if v.Tree {
		return reading{v, viewLines(v)}, nil
	}
	if s.lastReading.Shot == nil || !slices.Equal(s.lastReading.Shot.Pix, v.Shot.Pix) {
		content, _, err := s.locator(0).Read(ctx, v.Shot)
		if err != nil {
			return reading{}, err
		}
		s.lastReading.lines = append(viewLines(v), strings.Split(text.Sanitize(content), "\n")...)
	}
	s.lastReading.View = v
	return s.lastReading, nil
}

const maxOutlineBytes = 16_000

// outlineBytes returns how many bytes the text of a screen may take in a prompt for the role.
func (s *Session) outlineBytes(role llm.Role) int {
	return min(maxOutlineBytes, cmp.Or(s.Models.PromptBytes(role, nil), maxOutlineBytes*4)/4)
}

// render returns the screen's text in about maxBytes. If number is not nil, it numbers the elements.
func (v reading) render(maxBytes int, number func(driver.ID) int) string {
	content := outline(v.View, maxBytes, number)
	if !v.Tree {
		content += "\nA vision model reads:\n" + text.Clip(strings.Join(v.lines[len(viewLines(v.View)):], "\n"), maxBytes)
	}
	return content
}

// present formats a screen for the driving model, after any pending notice.
func (s *Session) present(v reading) string {
	notice := s.pendingNotice
	s.pendingNotice = ""
	return notice + "The screen:\n" + agent.Quote(v.render(s.outlineBytes(llm.Driver), func(id driver.ID) int {
		if s.numbers[id] == 0 {
			s.numbers[id] = len(s.numbers) + 1
		}
		return s.numbers[id]
	}))
}
