// Package agent is the tool loop. A conversation is stored in the journal, and each step is decided from what
// is recorded there, so resuming after a crash is just the next step. Start reading at [Agent.Run].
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

// Agent runs one conversation.
type Agent struct {
	Models llm.Model
	Log    journal.Log
	Tools  []Tool

	// These fields are passed on in each [llm.Request].
	Caller          llm.Caller
	ExcludeFamilies []string
	Demoted         []string
	Optional        bool

	// MaxTurns is how many replies one model may give after a note.
	MaxTurns int
	// Guard may be nil.
	Guard Guard

	// CanSplit makes Run return a [route.TooLongError] if the conversation cannot be trimmed to fit,
	// so that the caller can split the work. Otherwise the next model takes over.
	CanSplit bool
	// FailOnStall makes Run return a [route.TooLongError] as soon as a call stalls.
	FailOnStall bool
}

// Guard is called around each tool call, so that a call that was interrupted can be undone.
type Guard interface {
	Before(ctx context.Context, call string) error
	// Effects returns the events to record together with the call's result.
	Effects(ctx context.Context) []journal.Event
	After(ctx context.Context)
}

// warner is a Guard that may have something to tell the model about the effects of its earlier calls.
type warner interface{ Warning() string }

// Note is a message from bob to the model. A note is added to the conversation once for each Key, however
// often it is passed to [Agent.Run].
type Note struct {
	Key    string
	Text   string
	System bool
	// Keep protects the note from trimming.
	Keep bool
	// Opening marks a note that is sent only at the start of a conversation. If it first appears on a later
	// call of Run, it is left out, so that it does not reopen a finished turn.
	Opening bool
}

// Outcome is how a model ended its turn.
type Outcome struct {
	// Call is the successful call of a final tool.
	Call llm.ToolCall
	// By lists all the models that replied in the conversation.
	By []journal.ModelRef
	// Last is the model that made the final call.
	Last journal.ModelRef
}

// Run adds the notes that are new to the conversation, and then asks the model and runs its tools until a
// final tool succeeds.
func (a Agent) Run(ctx context.Context, notes ...Note) (Outcome, error) {
	t := newThread()
	for ctx.Err() == nil {
		entries, err := a.Log.Thread(ctx, a.Caller.Thread, t.seq)
		if err != nil {
			return Outcome{}, err
		}
		t.apply(entries)

		newNotes := slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return t.noteKeys[n.Key] || n.Opening && t.seq > 0 })
		stuck := t.progress().stuck(a.MaxTurns)
		switch {
		case len(t.pending) > 0:
			err = a.runPendingCall(ctx, t)
		case len(newNotes) > 0:
			err = a.addNotes(ctx, newNotes)
		case t.final != nil:
			return Outcome{Call: *t.final, By: t.authors, Last: t.lastReply.By}, nil
		case stuck != "":
			err = a.excludeModel(ctx, t.lastReply.By.Model, stuck)
		case t.messages[len(t.messages)-1].Message.From == llm.Assistant:
			err = a.Log.Append(ctx, a.newMessage(llm.User, a.nudge(t.lastReply)))
		default:
			err = a.requestReply(ctx, t)
		}
		if err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{}, ctx.Err()
}

func (a Agent) inThread() journal.InThread { return journal.InThread{Thread: a.Caller.Thread} }

func (a Agent) newMessage(from llm.Speaker, text string) journal.MessageAdded {
	return journal.MessageAdded{InThread: a.inThread(), Message: llm.Message{From: from, Text: text}}
}

func (a Agent) addNotes(ctx context.Context, notes []Note) error {
	var events []journal.Event
	for _, n := range notes {
		added := a.newMessage(llm.User, n.Text)
		if n.System {
			added.Message.From = llm.System
		}
		added.Key = n.Key
		added.Keep = n.Keep || n.System
		events = append(events, added)
	}
	return a.Log.Append(ctx, events...)
}

// maxConversationBytes limits a conversation whatever the model's context: beyond it, a model costs more and
// does worse.
const maxConversationBytes = 400_000

// requestReply asks for the next reply, or trims the conversation if it is too long. It does not record the
// reply: the budget does that in the same transaction as the charge.
func (a Agent) requestReply(ctx context.Context, t *thread) error {
	req := llm.Request{
		Caller:          a.Caller,
		Messages:        t.view(t.trim),
		ExcludeFamilies: a.ExcludeFamilies,
		ExcludeModels:   t.excluded,
		Demoted:         a.Demoted,
		Optional:        a.Optional,
		FailOnStall:     a.FailOnStall,
	}
	for _, tool := range a.Tools {
		req.Tools = append(req.Tools, tool.Tool)
	}
	toolBytes := llm.Request{Tools: req.Tools}.Size()
	if trim, ok := t.trimTo(maxConversationBytes); ok {
		trim.InThread = a.inThread()
		return a.Log.Append(ctx, trim)
	}

	_, err := a.Models.Complete(ctx, req)
	if long, ok := errors.AsType[*route.TooLongError](err); ok && !long.Stalled {
		if trim, ok := t.trimTo(long.PromptBytes - toolBytes); ok {
			trim.InThread = a.inThread()
			return a.Log.Append(ctx, trim)
		}
		if !a.CanSplit {
			return a.Log.Append(ctx, journal.ModelExcluded{InThread: a.inThread(), Model: long.Model, Cause: long.Cause})
		}
	}
	if _, ok := errors.AsType[*route.NoModelError](err); ok && len(t.excluded) > 0 {
		// The user will see this error, and after their answer every model gets another try.
		return errors.Join(a.Log.Append(ctx, journal.ExclusionsCleared{InThread: a.inThread()}), err)
	}
	return err
}

// excludeModel removes a stuck model from the conversation, and tells the next model what went wrong.
func (a Agent) excludeModel(ctx context.Context, model, cause string) error {
	return a.Log.Append(ctx, journal.ModelExcluded{InThread: a.inThread(), Model: model, Cause: "it " + cause},
		a.newMessage(llm.User, "The attempt so far "+cause+". Take stock of where things stand, and go on in a different way."))
}

const cutOffAdvice = "Your reply reached the output limit and was cut off, so nothing in it was done. " +
	"Think less, and do less in one reply: write a long file in parts."

// nudge returns the message that answers a reply without a tool call.
func (a Agent) nudge(reply journal.MessageAdded) string {
	if reply.CutOff {
		return cutOffAdvice
	}
	return "That reply held no tool call that could be read, so nothing was done. Prose and code blocks are not read. " +
		"Call a tool now, in just the form that you were given. " +
		"When you are done, call " + strings.Join(a.finalToolNames(), " or ") + "."
}

func (a Agent) toolNames() []string {
	var names []string
	for _, t := range a.Tools {
		names = append(names, t.Name)
	}
	return names
}

func (a Agent) finalToolNames() []string {
	var names []string
	for _, t := range a.Tools {
		if t.final {
			names = append(names, t.Name)
		}
	}
	return names
}

func (a Agent) findTool(name string) (Tool, bool) {
	i := slices.IndexFunc(a.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return a.Tools[i], true
}

// runPendingCall runs the next pending tool call, and records its result.
func (a Agent) runPendingCall(ctx context.Context, t *thread) error {
	call := t.pending[0]
	if a.Guard != nil {
		if err := a.Guard.Before(ctx, fmt.Sprint(a.Caller.Thread, "#", len(t.messages))); err != nil {
			return err
		}
	}
	tool, known := a.findTool(call.Name)
	var content string
	var err error
	switch {
	case t.lastReply.CutOff:
		err = malformedCallError{cutOffAdvice}
	case !known:
		names := strings.Join(a.toolNames(), ", ")
		err = malformedCallError{ToolError(fmt.Sprintf("There is no tool %q. The tools are: %s.", text.Line(call.Name, 60), names))}
	case tool.final && !a.isOnlyFinalCall(t):
		const advice = "Not accepted: %s must be called once, as the last call of a reply. Call it again, alone."
		err = malformedCallError{ToolError(fmt.Sprintf(advice, call.Name))}
	default:
		content, err = tool.run(ctx, call.Args)
	}

	_, isToolError := errors.AsType[ToolError](err)
	_, isMalformed := errors.AsType[malformedCallError](err)
	if isToolError || isMalformed {
		content = "Error: " + err.Error()
	} else if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		// The result may only reflect the interruption, so it is not recorded.
		return err
	}
	result := a.newMessage(llm.ToolResult, content)
	result.Message.CallID = call.ID
	result.Fingerprint = fingerprint(call, content)
	result.Unusable = isMalformed || isToolError && tool.final
	result.Final = tool.final && err == nil
	if !result.Final {
		result.Message.Text += t.progress().warning(result.Fingerprint, a.MaxTurns)
	}
	if guard, ok := a.Guard.(warner); ok && !tool.final {
		if warning := guard.Warning(); warning != "" {
			result.Message.Text += "\n\n" + warning
		}
	}
	return a.recordResult(ctx, result)
}

// recordResult records a tool's result together with the effects that the guard saw.
func (a Agent) recordResult(ctx context.Context, result journal.MessageAdded) error {
	if a.Guard == nil {
		return a.Log.Append(ctx, result)
	}
	effects := a.Guard.Effects(ctx)
	if ctx.Err() != nil {
		// After an interruption the effects may be incomplete.
		return ctx.Err()
	}
	if err := a.Log.Append(ctx, append([]journal.Event{result}, effects...)...); err != nil {
		return err
	}
	a.Guard.After(ctx)
	return nil
}

// isOnlyFinalCall reports whether the pending call is the last of its reply, and the only call of a final
// tool there. If a reply gives two verdicts, neither counts.
func (a Agent) isOnlyFinalCall(t *thread) bool {
	calls := t.lastReply.Message.Calls
	return len(t.pending) == 1 && !slices.ContainsFunc(calls[:len(calls)-1], func(c llm.ToolCall) bool {
		tool, _ := a.findTool(c.Name)
		return tool.final
	})
}
