package agent

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// maxDigestBytes is more than a digest of the longest calls takes.
const maxDigestBytes = 2000

func TestTrimming(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		th := newThread()
		record := func(e journal.Event) { th.apply([]journal.Entry{{Event: e}}) }
		text := func(maxBytes int) string {
			return fmt.Sprint(len(th.messages), ":", strings.Repeat("x", rapid.IntRange(0, maxBytes).Draw(t, "bytes")))
		}
		var kept []llm.Message
		var latest llm.Message
		note := func(keep bool) {
			latest = llm.Message{From: llm.User, Text: text(600)}
			record(journal.MessageAdded{Message: latest, Key: latest.Text, Keep: keep})
			if keep {
				kept = append(kept, latest)
			}
		}
		note(true)

		var sent []llm.Message
		for range rapid.IntRange(1, 30).Draw(t, "turns") {
			room := rapid.SampledFrom([]int{500, 4000, 12_000, 12_000, 12_000}).Draw(t, "room")
			needed := append(slices.Clone(kept), latest)
			trim, trimmed := th.trimTo(room)
			if trimmed {
				record(trim)
			}
			view := th.view(th.trim)
			size := llm.Request{Messages: view}.Size()
			if size > room && (trimmed || (llm.Request{Messages: needed}).Size()+maxDigestBytes <= room) {
				t.Fatalf("%d bytes do not fit in %d", size, room)
			}
			if !trimmed && len(sent) > 0 && !reflect.DeepEqual(view[:len(sent)], sent) {
				t.Fatal("the prefix changed without a trim")
			}
			if trimmed && slices.ContainsFunc(view, func(m llm.Message) bool { return m.Echo != nil }) {
				t.Fatal("an echo outlived the history that it is bound to")
			}
			for _, n := range needed {
				if !slices.ContainsFunc(view, func(m llm.Message) bool { return m.Text == n.Text }) {
					t.Fatalf("the note %.10q is gone", n.Text)
				}
			}
			requireWellFormed(t, view)
			sent = view

			reply := llm.Message{From: llm.Assistant, Text: text(500), Echo: &llm.Echo{Data: []byte(`"thought"`)}}
			for i := range rapid.IntRange(0, 8).Draw(t, "calls") {
				reply.Calls = append(reply.Calls, llm.ToolCall{ID: fmt.Sprint(len(th.messages), "-", i), Name: "read", Args: text(300)})
			}
			record(journal.MessageAdded{Message: reply})
			for _, c := range reply.Calls {
				record(journal.MessageAdded{Message: llm.Message{From: llm.ToolResult, CallID: c.ID, Text: text(5000)}})
			}
			if len(reply.Calls) == 0 {
				note(rapid.Bool().Draw(t, "keep"))
			}
		}
	})
}

// requireWellFormed checks what vendors demand: each call is followed by its result, no result lacks its
// call, and the model has something to reply to.
func requireWellFormed(t *rapid.T, view []llm.Message) {
	var pending []llm.ToolCall
	for i, m := range view {
		if m.From != llm.ToolResult && len(pending) == 0 {
			pending = m.Calls
			continue
		}
		if len(pending) == 0 || m.CallID != pending[0].ID {
			t.Fatalf("message %d answers %q, while %d calls are pending", i, m.CallID, len(pending))
		}
		pending = pending[1:]
	}
	if len(pending) > 0 || view[0].From != llm.User || view[len(view)-1].From == llm.Assistant {
		t.Fatal("it does not begin and end with a message from bob")
	}
}
