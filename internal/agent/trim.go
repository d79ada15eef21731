package agent

import (
	"slices"
	"sort"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// trim says how a conversation is shortened, which needs no model's help. It changes rarely and in large
// steps, because each change invalidates the provider's cache.
type trim struct {
	journal.ThreadTrimmed
	// messageCount is how many messages there were at the trim. Their echoes are dropped, because they are
	// valid only for the untrimmed history.
	messageCount int
}

const (
	// stubBytes is the size to which an old tool result is clipped.
	stubBytes = 300
	// digestCalls is how many of the dropped calls are listed for the model.
	digestCalls = 20
	// recentMessages is how many messages at the end keep their tool results whole, unless nothing else fits.
	recentMessages = 6
)

// view returns the conversation as it is sent to a model under the trim tr.
func (t *thread) view(tr trim) []llm.Message {
	lastNote := -1
	for i, added := range t.messages[:tr.messageCount] {
		if added.Key != "" {
			lastNote = i
		}
	}
	messages := make([]llm.Message, 0, len(t.messages))
	for i, added := range t.messages[:tr.Dropped] {
		if added.Keep || i == lastNote {
			messages = append(messages, added.Message)
		}
	}
	if len(messages) < tr.Dropped {
		messages = append(messages, digest(t.messages[:tr.Dropped]))
	}
	for i := tr.Dropped; i < len(t.messages); i++ {
		m := t.messages[i].Message
		if i < tr.messageCount {
			m.Echo = nil
		}
		if i < tr.Stubbed && m.From == llm.ToolResult {
			m.Text = text.Clip(m.Text, stubBytes)
		}
		messages = append(messages, m)
	}
	return messages
}

// digest returns the message that stands in for the dropped turns.
func digest(dropped []journal.MessageAdded) llm.Message {
	var calls []string
	for _, added := range dropped {
		for _, c := range added.Message.Calls {
			calls = append(calls, "- "+text.Line(c.Name+" "+c.Args[:min(len(c.Args), 200)], 70))
		}
	}
	calls = calls[max(0, len(calls)-digestCalls):]
	return llm.Message{From: llm.User, Text: "Earlier turns were removed to save space. The files are as you left them: " +
		"`git status` and `git diff` show the changes. The last calls removed:\n" + strings.Join(calls, "\n")}
}

func (t *thread) size(tr trim) int { return llm.Request{Messages: t.view(tr)}.Size() }

// trimTo returns a trim that brings the conversation well under maxBytes. It returns false if the
// conversation fits already, or if no trim makes it fit. Old results are clipped first, and then old turns
// are dropped.
func (t *thread) trimTo(maxBytes int) (journal.ThreadTrimmed, bool) {
	if t.size(t.trim) <= maxBytes {
		return journal.ThreadTrimmed{}, false
	}
	n := len(t.messages)
	// A cut is made only before a reply, because one before a result would leave that without its call.
	cuts := []int{t.trim.Dropped}
	for i := t.trim.Dropped + 1; i < n; i++ {
		if t.messages[i].Message.From == llm.Assistant {
			cuts = append(cuts, i)
		}
	}
	recent := max(t.trim.Stubbed, n-recentMessages)
	// The strategies are tried in order: leave room to grow, keep only the last turn, and clip or drop even that.
	strategies := []struct {
		cuts           []int
		stubbed, bytes int
	}{
		{cuts, recent, maxBytes * 6 / 10},
		{cuts[len(cuts)-1:], recent, maxBytes},
		{append(slices.Clone(cuts), n), n, maxBytes},
	}
	for _, s := range strategies {
		cutAt := func(i int) trim { return trim{journal.ThreadTrimmed{Dropped: s.cuts[i], Stubbed: s.stubbed}, n} }
		first := sort.Search(len(s.cuts), func(i int) bool { return t.size(cutAt(i)) <= s.bytes })
		if first < len(s.cuts) {
			return cutAt(first).ThreadTrimmed, true
		}
	}
	return journal.ThreadTrimmed{}, false
}
