// Package vision uses the fleet's vision model to locate things in a screenshot, and to read its text.
// Start reading at [Locator.Locate].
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

// Locator asks a vision model about screenshots. If the caller's thread, the prompt and the pixels are those of an
// earlier call, it returns the recorded reply and pays nothing.
type Locator struct {
	Models llm.Model
	Log    journal.Log
	// Caller must have the role llm.Vision.
	Caller llm.Caller
	// Fleet lists the models that may answer, in order of preference.
	Fleet []*fleet.Model
}

// New returns a Locator for the fleet's vision role. models chooses which model of that role answers.
func New(f *fleet.Fleet, models llm.Model, log journal.Log, thread string) Locator {
	caller := llm.Caller{Run: log.Run, Sprint: log.Sprint, Role: llm.Vision, Task: thread, Thread: thread}
	return Locator{Models: models, Log: log, Caller: caller, Fleet: f.Roles[llm.Vision]}
}

// Read has the model transcribe the screen. The model is told no goal or expectation that could bias it.
func (l Locator) Read(ctx context.Context, shot *image.RGBA) (text string, by journal.ModelRef, err error) {
	reply, err := l.Ask(ctx, shot, prompts.Render("read.md", nil))
	if reply.CutOff {
		reply.Message.Text += "\n(The reading was cut off here.)"
	}
	return reply.Message.Text, reply.By, err
}

// Ask asks any question about a whole screenshot.
func (l Locator) Ask(ctx context.Context, shot *image.RGBA, question string) (journal.MessageAdded, error) {
	return l.ask(ctx, fitFrame(shot.Rect, 1).render(shot), question)
}

func (l Locator) ask(ctx context.Context, picture llm.Image, prompt string) (journal.MessageAdded, error) {
	caller := l.Caller
	caller.Thread = fmt.Sprintf("vision/%.12x", sha256.Sum256(fmt.Appendf(nil, "%q%q%s", caller.Thread, prompt, picture.PNG)))
	reply, err := journal.All[journal.MessageAdded](ctx, l.Log, caller.Thread)
	if err == nil && len(reply) == 0 {
		req := llm.Request{Caller: caller, Messages: []llm.Message{{From: llm.User, Text: prompt, Images: []llm.Image{picture}}}}
		_, err = l.Models.Complete(ctx, req)
		if err == nil {
			// The budget has recorded the reply, and only that record says which model gave it.
			reply, err = journal.All[journal.MessageAdded](ctx, l.Log, caller.Thread)
		}
	}
	if err != nil {
		return journal.MessageAdded{}, err
	}
	if len(reply) == 0 {
		return journal.MessageAdded{}, fmt.Errorf("the reply in %s was not recorded", caller.Thread)
	}
	return reply[0], nil
}
