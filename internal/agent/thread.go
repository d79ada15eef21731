package agent

import (
	"slices"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// thread is a conversation, folded from its events.
type thread struct {
	seq      int64
	messages []journal.MessageAdded
	keys     map[string]bool // of the notes said
	by       []journal.ModelRef

	last     journal.MessageAdded // reply
	pending  []llm.ToolCall       // its calls that have no result yet
	final    *llm.ToolCall        // the call that ended the turn, until the next note
	attempts map[string]*progress // by model, so that a fallback is not blamed for the one before
	benched  map[string]string
	trim     trim
}

func newThread() *thread {
	return &thread{keys: map[string]bool{}, benched: map[string]string{}, attempts: map[string]*progress{}}
}

// progress is that of the model that replied last.
func (t *thread) progress() *progress {
	model := t.last.By.Model
	if t.attempts[model] == nil {
		t.attempts[model] = &progress{seen: map[string]bool{}}
	}
	return t.attempts[model]
}

func (t *thread) apply(entries []journal.Entry) {
	for _, entry := range entries {
		t.seq = entry.Seq
		switch e := entry.Event.(type) {
		case journal.MessageAdded:
			t.hear(e)
		case journal.ThreadTrimmed:
			t.trim = trim{ThreadTrimmed: e, at: len(t.messages)}
		case journal.ModelExcluded:
			t.benched[e.Model] = e.Cause
			clear(t.attempts)
		case journal.ExclusionsCleared:
			t.benched = map[string]string{}
		}
	}
}

func (t *thread) hear(said journal.MessageAdded) {
	t.messages = append(t.messages, said)
	switch {
	case said.Key != "":
		t.keys[said.Key] = true
		t.final = nil
		clear(t.attempts)
	case said.Message.From == llm.Assistant:
		t.last = said
		t.pending = said.Message.Calls
		t.progress().replied()
		if !slices.Contains(t.by, said.By) {
			t.by = append(t.by, said.By)
		}
	case said.Message.From == llm.ToolResult:
		if said.Final {
			t.final = &t.pending[0]
		}
		t.pending = t.pending[1:]
		t.progress().used(said)
	}
}
