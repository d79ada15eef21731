package agent

import (
	"slices"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// thread is a conversation, folded from its events.
type thread struct {
	// seq is the sequence number of the last entry that was applied.
	seq      int64
	messages []journal.MessageAdded
	// noteKeys holds the keys of the notes that were added.
	noteKeys map[string]bool
	authors  []journal.ModelRef

	// lastReply is the model's latest reply.
	lastReply journal.MessageAdded
	// pending holds the calls of lastReply that have no result yet.
	pending []llm.ToolCall
	// final is the call that ended the turn. The next note clears it.
	final *llm.ToolCall
	// progressByModel is kept for each model, so that a fallback is not blamed for the model before it.
	progressByModel map[string]*progress
	// excluded maps each model that is excluded from this conversation to the reason.
	excluded map[string]string
	trim     trim
}

func newThread() *thread {
	return &thread{noteKeys: map[string]bool{}, excluded: map[string]string{}, progressByModel: map[string]*progress{}}
}

// progress returns the progress of the model that replied last.
func (t *thread) progress() *progress {
	model := t.lastReply.By.Model
	if t.progressByModel[model] == nil {
		t.progressByModel[model] = &progress{seen: map[string]bool{}}
	}
	return t.progressByModel[model]
}

func (t *thread) apply(entries []journal.Entry) {
	for _, entry := range entries {
		t.seq = entry.Seq
		switch e := entry.Event.(type) {
		case journal.MessageAdded:
			t.addMessage(e)
		case journal.ThreadTrimmed:
			t.trim = trim{ThreadTrimmed: e, messageCount: len(t.messages)}
		case journal.ModelExcluded:
			t.excluded[e.Model] = e.Cause
			clear(t.progressByModel)
		case journal.ExclusionsCleared:
			t.excluded = map[string]string{}
		}
	}
}

func (t *thread) addMessage(added journal.MessageAdded) {
	t.messages = append(t.messages, added)
	switch {
	case added.Key != "":
		t.noteKeys[added.Key] = true
		t.final = nil
		clear(t.progressByModel)
	case added.Message.From == llm.Assistant:
		t.lastReply = added
		t.pending = added.Message.Calls
		t.progress().addReply()
		if !slices.Contains(t.authors, added.By) {
			t.authors = append(t.authors, added.By)
		}
	case added.Message.From == llm.ToolResult:
		if added.Final {
			t.final = &t.pending[0]
		}
		t.pending = t.pending[1:]
		t.progress().addResult(added)
	}
}
