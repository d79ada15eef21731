package follow

import (
	"errors"
	"slices"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/workspace/home/hometest"
)

func TestTailPassesEachLaterEventOnceBeforeItStops(t *testing.T) {
	log := hometest.Open(t).Journal.Log("run")
	hometest.Check(t, log.Append(t.Context(), journal.Warned{Text: "earlier"}))
	cursor := Cursor{Log: log}
	_, err := cursor.Next(t.Context())
	hometest.Check(t, err)
	var got []journal.Event
	stop := Tail(t.Context(), log, cursor.Seq, func(entry journal.Entry) { got = append(got, entry.Event) })
	want := []journal.Event{journal.Warned{Text: "one"}, journal.Warned{Text: "two"}}
	for _, event := range want {
		hometest.Check(t, log.Append(t.Context(), event))
	}
	stop()
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPollEndsOnAnError(t *testing.T) {
	failure := errors.New("broken")
	if err := Poll(nil, func() (bool, error) { return false, failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
