// Package agent is the tool loop. A conversation lives in the journal: each
// turn is decided from what is recorded, so a resume is just the next turn.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Agent holds one conversation.
type Agent struct {
	Models          llm.Model
	Log             journal.Log
	Caller          llm.Caller
	ExcludeFamilies []string
	Demoted         []string // as in llm.Request
	Optional        bool     // likewise
	Tools           []Tool
	MaxTurns        int   // the most that one model gets after a note
	Guard           Guard // optional

	// CanSplit makes a conversation that cannot be trimmed to fit end with
	// route.TooLong, for the caller to split. Otherwise the next model takes it.
	CanSplit bool
	// FailOnStall makes a call that stalls end with route.TooLong too, at once.
	FailOnStall bool
}

// Guard brackets each tool call, so that one cut short can be undone.
type Guard interface {
	Before(ctx context.Context, call string) error
	Effects(ctx context.Context) []journal.Event // to record with its result
	After(ctx context.Context)
}

// Note is a message from the harness. It is said once, however often it is given.
type Note struct {
	Key    string
	Text   string
	System bool
	Keep   bool // through any trimming
	// Opening is for a note that may come to be only later. It is then left out, so that it reopens no finished turn.
	Opening bool
}

// Outcome is how a model ended its turn.
type Outcome struct {
	Call llm.ToolCall       // of a final tool
	By   []journal.ModelRef // all who replied in the conversation
	Last journal.ModelRef   // who made the final call
}

// Run says the notes that are new, and goes on until a final tool succeeds.
func (a Agent) Run(ctx context.Context, notes ...Note) (Outcome, error) {
	t := newThread()
	for ctx.Err() == nil {
		entries, err := a.Log.Thread(ctx, a.Caller.Thread, t.seq)
		if err != nil {
			return Outcome{}, err
		}
		t.apply(entries)

		unsaid := slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return t.keys[n.Key] || n.Opening && t.seq > 0 })
		switch stuck := t.progress().stuck(a.MaxTurns); {
		case len(t.pending) > 0:
			err = a.use(ctx, t)
		case len(unsaid) > 0:
			err = a.tell(ctx, unsaid)
		case t.final != nil:
			return Outcome{Call: *t.final, By: t.by, Last: t.last.By}, nil
		case stuck != "":
			err = a.bench(ctx, t.last.By.Model, stuck)
		case t.messages[len(t.messages)-1].Message.From == llm.Assistant:
			err = a.Log.Append(ctx, a.said(llm.User, a.nudge(t.last)))
		default:
			err = a.ask(ctx, t)
		}
		if err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{}, ctx.Err()
}

func (a Agent) in() journal.InThread { return journal.InThread{Thread: a.Caller.Thread} }

func (a Agent) said(from llm.Speaker, text string) journal.MessageAdded {
	return journal.MessageAdded{InThread: a.in(), Message: llm.Message{From: from, Text: text}}
}

func (a Agent) tell(ctx context.Context, notes []Note) error {
	var events []journal.Event
	for _, n := range notes {
		said := a.said(llm.User, n.Text)
		if n.System {
			said.Message.From = llm.System
		}
		said.Key = n.Key
		said.Keep = n.Keep || n.System
		events = append(events, said)
	}
	return a.Log.Append(ctx, events...)
}

// mostBytes bounds a conversation in any context: past it, a model costs more
// and does worse.
const mostBytes = 400_000

// ask gets the next reply, which the budget records as it pays for it.
func (a Agent) ask(ctx context.Context, t *thread) error {
	req := llm.Request{Caller: a.Caller, Messages: t.view(t.trim), ExcludeFamilies: a.ExcludeFamilies, ExcludeModels: t.benched,
		Demoted: a.Demoted, Optional: a.Optional, FailOnStall: a.FailOnStall}
	for _, tool := range a.Tools {
		req.Tools = append(req.Tools, tool.Tool)
	}
	tools := llm.Request{Tools: req.Tools}.Size()
	if trim, ok := t.trimTo(mostBytes); ok {
		trim.InThread = a.in()
		return a.Log.Append(ctx, trim)
	}

	_, err := a.Models.Complete(ctx, req)
	if long, ok := errors.AsType[*route.TooLongError](err); ok && !long.Stalled {
		if trim, ok := t.trimTo(long.PromptBytes - tools); ok {
			trim.InThread = a.in()
			return a.Log.Append(ctx, trim)
		}
		if !a.CanSplit {
			return a.Log.Append(ctx, journal.ModelExcluded{InThread: a.in(), Model: long.Model, Cause: long.Cause})
		}
	}
	if _, ok := errors.AsType[*route.NoModelError](err); ok && len(t.benched) > 0 {
		// A person will see this, and then everyone deserves another try.
		return errors.Join(a.Log.Append(ctx, journal.ExclusionsCleared{InThread: a.in()}), err)
	}
	return err
}

func (a Agent) bench(ctx context.Context, model, cause string) error {
	return a.Log.Append(ctx, journal.ModelExcluded{InThread: a.in(), Model: model, Cause: "it " + cause},
		a.said(llm.User, "The attempt so far "+cause+". Take stock of where things stand, and go on in a different way."))
}

const cutOff = "Your reply reached the output limit and was cut off, so nothing in it was done. " +
	"Think less, and do less in one reply: write a long file in parts."

func (a Agent) nudge(reply journal.MessageAdded) string {
	if reply.CutOff {
		return cutOff
	}
	return "That reply held no tool call that could be read, so nothing was done. Prose and code blocks are not read. " +
		"Call a tool now, in just the form that you were given. When you are done, call " + strings.Join(a.names(true), " or ") + "."
}

func (a Agent) names(finalOnly bool) []string {
	var names []string
	for _, t := range a.Tools {
		if t.final || !finalOnly {
			names = append(names, t.Name)
		}
	}
	return names
}

func (a Agent) tool(name string) (Tool, bool) {
	i := slices.IndexFunc(a.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return a.Tools[i], true
}

// use runs the next pending call, and records its result.
func (a Agent) use(ctx context.Context, t *thread) error {
	call := t.pending[0]
	if a.Guard != nil {
		if err := a.Guard.Before(ctx, fmt.Sprint(a.Caller.Thread, "#", len(t.messages))); err != nil {
			return err
		}
	}
	tool, known := a.tool(call.Name)
	var content string
	var err error
	switch {
	case t.last.CutOff:
		err = malformed{cutOff}
	case !known:
		err = malformed{ToolError(fmt.Sprintf("There is no tool %q. The tools are: %s.", text.Line(call.Name, 60), strings.Join(a.names(false), ", ")))}
	case tool.final && !a.endsAlone(t):
		err = malformed{ToolError(fmt.Sprintf("Not accepted: %s must be called once, as the last call of a reply. Call it again, alone.", call.Name))}
	default:
		content, err = tool.run(ctx, call.Args)
	}

	_, advice := errors.AsType[ToolError](err)
	_, unclear := errors.AsType[malformed](err)
	if advice || unclear {
		content = "Error: " + err.Error()
	} else if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err // the result may be that of the interruption
	}
	result := a.said(llm.ToolResult, content)
	result.Message.CallID = call.ID
	result.Fingerprint = fingerprint(call, content)
	result.Unusable = unclear || advice && tool.final
	result.Final = tool.final && err == nil
	if !result.Final {
		result.Message.Text += t.progress().warning(result.Fingerprint, a.MaxTurns)
	}
	if a.Guard == nil {
		return a.Log.Append(ctx, result)
	}
	effects := a.Guard.Effects(ctx)
	if ctx.Err() != nil {
		return ctx.Err() // they may be missing
	}
	if err := a.Log.Append(ctx, append([]journal.Event{result}, effects...)...); err != nil {
		return err
	}
	a.Guard.After(ctx)
	return nil
}

// endsAlone reports whether the pending call is its reply's last, and its only
// final one. Of two verdicts, neither may be the one that counts.
func (a Agent) endsAlone(t *thread) bool {
	calls := t.last.Message.Calls
	return len(t.pending) == 1 && !slices.ContainsFunc(calls[:len(calls)-1], func(c llm.ToolCall) bool {
		tool, _ := a.tool(c.Name)
		return tool.final
	})
}
