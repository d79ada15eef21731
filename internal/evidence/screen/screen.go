// Package screen reaches a goal on a user interface: look, decide, gate, act, verify.
//
// A worker drives, and only proposes. What reaches the surface has passed [gate], and is in the
// journal before it does. Whether the goal is reached is for another family to say.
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

// The limits of an errand that names none.
const (
	DefaultMaxActions       = 50
	DefaultActionsPerMinute = 120
)

// Deps is what the errands of one run or job share.
type Deps struct {
	Vision *vision.Locator // nil with no vision model
	Folder string          // for screenshots
}

// Session is one errand on one surface.
type Session struct {
	journal.ScreenTask
	Driver driver.Driver
	Models *route.Router
	Deps
	Log              journal.Log
	Name             string                   // of the trace, unique in the log's run
	Secrets          map[string]string        // by name
	Authors          []string                 // families that may not judge, besides the driver's
	OnApprovalNeeded func(journal.ScreenStep) // is told of a step that waits for a person; without it, none is waited for

	trace     Trace
	veil      veil
	seen      driver.View // by the driver
	lastRead  sight
	numbers   map[driver.ID]int
	restarted bool      // the driver has yet to see the screen of this process
	since     int64     // in the journal, for a stop
	last      time.Time // of an input
	finishes  int
	aftermath aftermath
	news      string // of an earlier step, which the driver has yet to hear
}

// Run goes on with the errand until it has a conclusion. With an error, it has none yet.
func (s *Session) Run(ctx context.Context) (t Trace, err error) {
	s.trace, err = Read(ctx, s.Log, s.Name)
	if err != nil || s.trace.Outcome != "" {
		return s.trace, err
	}
	s.trace.Errand = s.ScreenTask
	s.veil = veilOf(s.Secrets)
	s.numbers = map[driver.ID]int{}
	err = s.begin(ctx)
	if err == nil {
		err = s.drive(ctx)
	}
	if err != nil && s.veil.text(err.Error()) != err.Error() {
		err = errors.New(s.veil.text(err.Error()))
	}
	return s.trace, err
}

// UnreachableError is a first page that does not load.
type UnreachableError string

func (u UnreachableError) Error() string { return string(u) }

func (s *Session) begin(ctx context.Context) error {
	entries, err := s.Log.Events(ctx, 0)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Kind == (journal.ProcessStarted{}).Kind() {
			s.since = e.Seq
		}
	}
	if err := s.Log.Append(ctx, journal.ScreenTaskStarted{InThread: stepsThread(s.Name), ScreenTask: s.ScreenTask}); err != nil {
		return err
	}
	earlier, err := s.Log.Thread(ctx, s.thread(), 0)
	s.restarted = len(earlier) > 0
	if err != nil {
		return err
	}
	if step, ok := s.trace.Waiting(); ok {
		step.State = journal.StepRefused
		step.Reason = "nobody answered before bob ended"
		if err := s.record(ctx, step); err != nil {
			return err
		}
	}
	if s.URL == "" {
		return nil
	}
	// The user's own address, and never the last one, which may be that of an action.
	opened, err := s.Driver.Do(ctx, driver.Input{Kind: driver.Navigate, Text: s.URL, Cleared: texts[driver.Risk](s.Permit)})
	if err == nil && !opened.Landed {
		v, _ := s.Driver.Observe(ctx) // for what was blocked, if it can tell
		return UnreachableError(s.URL + ": " + strings.Join(append(opened.Notes, v.Effects.Notes...), "; "))
	}
	return err
}

func (s *Session) thread() string { return s.Name + "/drive" }

func (s *Session) caller(role llm.Role, thread string) llm.Caller {
	return llm.Caller{Run: s.Log.Run, Sprint: s.Log.Sprint, Role: role, Task: s.Name, Thread: thread}
}

// eye has a thread for each step, so that a wrong answer is not replayed at the next try.
func (s *Session) eye(step int) *vision.Locator {
	if s.Vision == nil {
		return nil
	}
	eye := *s.Vision
	eye.Log = s.Log
	eye.Caller = s.caller(llm.Vision, fmt.Sprint(s.Name, "/eye/", step))
	return &eye
}

func (s *Session) drive(ctx context.Context) error {
	first, err := s.settle(ctx, func(driver.View) bool { return true })
	if err != nil {
		return err
	}
	if notes := first.Effects.Notes; len(notes) > 0 {
		if err := s.Log.Append(ctx, journal.Warned{Text: "the first page may not be whole: " + strings.Join(notes, "; ")}); err != nil {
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
	_, err = agent.Agent{Models: s.Models, Log: s.Log, Caller: s.caller(llm.Driver, s.thread()), Tools: s.tools(first.Tree), MaxTurns: 2*s.Actions + 10}.Run(ctx,
		agent.Note{Key: "system", System: true, Text: prompts.Render("driver.md", brief)},
		agent.Note{Key: "goal", Keep: true, Text: prompts.Render("goal.md", brief)},
		agent.Note{Key: "screen", Text: brief.Screen})
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.AllStuck() {
		return s.conclude(ctx, journal.ScreenResult{Outcome: journal.GoalMissed, Reason: "no model got anywhere: " + none.Error()})
	}
	return err
}

func (s *Session) conclude(ctx context.Context, c journal.ScreenResult) (err error) {
	c.Shot, err = s.keep(s.seen.Shot, s.seen.Scale, nil)
	if err == nil {
		err = s.Log.Append(ctx, journal.ScreenTaskEnded{InThread: stepsThread(s.Name), ScreenResult: c})
	}
	if err == nil {
		s.trace.ScreenResult = c
	}
	return err
}

// look is the only way to the screen, so that no secret gets past the veil, and no late effect goes unseen.
func (s *Session) look(ctx context.Context) (driver.View, error) {
	v, err := s.Driver.Observe(ctx)
	if err != nil {
		return v, err
	}
	v = s.veil.over(v)
	return v, s.catchUp(ctx, v.Effects)
}

// read has the vision model read a screen that has no tree. The same pixels are read once.
func (s *Session) read(ctx context.Context, v driver.View) (sight, error) {
	if v.Tree {
		return sight{v, lines(v)}, nil
	}
	if s.lastRead.Shot == nil || !slices.Equal(s.lastRead.Shot.Pix, v.Shot.Pix) {
		content, _, err := s.eye(0).Read(ctx, v.Shot)
		if err != nil {
			return sight{}, err
		}
		s.lastRead.lines = append(lines(v), strings.Split(text.Sanitize(content), "\n")...)
	}
	s.lastRead.View = v
	return s.lastRead, nil
}

const largestOutline = 16_000 // bytes

func (s *Session) room(role llm.Role) int {
	return min(largestOutline, cmp.Or(s.Models.PromptBytes(role, nil), largestOutline*4)/4)
}

// words is what a screen says, with or without numbers for its elements.
func (v sight) words(room int, number func(driver.ID) int) string {
	content := outline(v.View, room, number)
	if !v.Tree {
		content += "\nA vision model reads:\n" + text.Clip(strings.Join(v.lines[len(lines(v.View)):], "\n"), room)
	}
	return content
}

// present is a screen as the driver is shown it.
func (s *Session) present(v sight) string {
	news := s.news
	s.news = ""
	return news + "The screen:\n" + agent.Quote(v.words(s.room(llm.Driver), func(id driver.ID) int {
		if s.numbers[id] == 0 {
			s.numbers[id] = len(s.numbers) + 1
		}
		return s.numbers[id]
	}))
}
