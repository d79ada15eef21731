// Package vision has the fleet's vision model find things in a screenshot, and read it.
package vision

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"image"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Locator asks a vision model. With the same caller's thread, words and pixels, it gets the recorded reply.
type Locator struct {
	Models llm.Model
	Log    journal.Log
	Caller llm.Caller     // its Role is llm.Vision
	Fleet  []*fleet.Model // that may answer, in order of preference
}

// New returns the eye of a fleet. models chooses among those of its vision role.
func New(f *fleet.Fleet, models llm.Model, log journal.Log, thread string) Locator {
	caller := llm.Caller{Run: log.Run, Sprint: log.Sprint, Role: llm.Vision, Task: thread, Thread: thread}
	return Locator{Models: models, Log: log, Caller: caller, Fleet: f.Roles[llm.Vision]}
}

// Read has the model write down what the screen shows. It is told no goal and no expectation.
func (e Locator) Read(ctx context.Context, shot *image.RGBA) (text string, by journal.ModelRef, err error) {
	said, err := e.Ask(ctx, shot, prompts.Render("read.md", nil))
	if said.CutOff {
		said.Message.Text += "\n(The reading was cut off here.)"
	}
	return said.Message.Text, said.By, err
}

// Ask puts any question about a whole screenshot.
func (e Locator) Ask(ctx context.Context, shot *image.RGBA, question string) (journal.MessageAdded, error) {
	return e.ask(ctx, fit(shot.Rect, 1).render(shot), question)
}

func (e Locator) ask(ctx context.Context, picture llm.Image, prompt string) (journal.MessageAdded, error) {
	caller := e.Caller
	caller.Thread = fmt.Sprintf("vision/%.12x", sha256.Sum256(fmt.Appendf(nil, "%q%q%s", caller.Thread, prompt, picture.PNG)))
	said, err := journal.All[journal.MessageAdded](ctx, e.Log, caller.Thread)
	if err == nil && len(said) == 0 {
		req := llm.Request{Caller: caller, Messages: []llm.Message{{From: llm.User, Text: prompt, Images: []llm.Image{picture}}}}
		_, err = e.Models.Complete(ctx, req)
		if err == nil {
			// The budget has recorded the reply, and only the record says whose it is.
			said, err = journal.All[journal.MessageAdded](ctx, e.Log, caller.Thread)
		}
	}
	if err != nil {
		return journal.MessageAdded{}, err
	}
	if len(said) == 0 {
		return journal.MessageAdded{}, fmt.Errorf("the reply in %s was not recorded", caller.Thread)
	}
	return said[0], nil
}
