package agent

import (
	"slices"
	"sort"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// trim shortens a conversation with no model's help. It changes only in rare
// large steps, since each change costs the provider's cache.
type trim struct {
	journal.ThreadTrimmed
	at int // how many messages there were; their echoes are bound to a history that is gone
}

const (
	stubBytes   = 300
	digestCalls = 20
	keepResults = 6 // messages at the end whose results are the last to be cut
)

// view is the conversation as a model is sent it.
func (t *thread) view(tr trim) []llm.Message {
	lastNote := -1
	for i, said := range t.messages[:tr.at] {
		if said.Key != "" {
			lastNote = i
		}
	}
	messages := make([]llm.Message, 0, len(t.messages))
	for i, said := range t.messages[:tr.Dropped] {
		if said.Keep || i == lastNote {
			messages = append(messages, said.Message)
		}
	}
	if len(messages) < tr.Dropped {
		messages = append(messages, digest(t.messages[:tr.Dropped]))
	}
	for i := tr.Dropped; i < len(t.messages); i++ {
		m := t.messages[i].Message
		if i < tr.at {
			m.Echo = nil
		}
		if i < tr.Stubbed && m.From == llm.ToolResult {
			m.Text = text.Clip(m.Text, stubBytes)
		}
		messages = append(messages, m)
	}
	return messages
}

func digest(dropped []journal.MessageAdded) llm.Message {
	var calls []string
	for _, said := range dropped {
		for _, c := range said.Message.Calls {
			calls = append(calls, "- "+text.Line(c.Name+" "+c.Args[:min(len(c.Args), 200)], 70))
		}
	}
	return llm.Message{From: llm.User, Text: "Earlier turns were removed to save space. The files are as you left them: " +
		"`git status` and `git diff` show the changes. The last calls removed:\n" + strings.Join(calls[max(0, len(calls)-digestCalls):], "\n")}
}

func (t *thread) size(tr trim) int { return llm.Request{Messages: t.view(tr)}.Size() }

// trimTo returns a trim that brings the conversation well within room, if it
// is over and one can. Old results go first, then old turns.
func (t *thread) trimTo(room int) (journal.ThreadTrimmed, bool) {
	if t.size(t.trim) <= room {
		return journal.ThreadTrimmed{}, false
	}
	n := len(t.messages)
	// A cut before a result would leave it without its call.
	cuts := []int{t.trim.Dropped}
	for i := t.trim.Dropped + 1; i < n; i++ {
		if t.messages[i].Message.From == llm.Assistant {
			cuts = append(cuts, i)
		}
	}
	recent := max(t.trim.Stubbed, n-keepResults)
	for _, try := range []struct {
		cuts           []int
		stubbed, bytes int
	}{
		{cuts, recent, room * 6 / 10},
		{cuts[len(cuts)-1:], recent, room},
		{append(slices.Clone(cuts), n), n, room},
	} {
		with := func(i int) trim { return trim{journal.ThreadTrimmed{Dropped: try.cuts[i], Stubbed: try.stubbed}, n} }
		if i := sort.Search(len(try.cuts), func(i int) bool { return t.size(with(i)) <= try.bytes }); i < len(try.cuts) {
			return with(i).ThreadTrimmed, true
		}
	}
	return journal.ThreadTrimmed{}, false
}
