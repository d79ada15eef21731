package recheck

import (
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace/home/hometest"
)

// recordOf returns the record of a run that has begun, and then had some events.
func recordOf(t *testing.T, events ...journal.Event) Record {
	t.Helper()
	h := hometest.Open(t)
	hometest.BeginRun(t, h, "run", events...)
	record, err := LoadRecord(t.Context(), h, "run")
	hometest.Check(t, err)
	return record
}

func TestReadRefusesAChangedRecord(t *testing.T) {
	record := recordOf(t, journal.Warned{Text: "original"})
	var exported strings.Builder
	hometest.Check(t, record.Write(&exported))
	if got, err := Read(strings.NewReader(exported.String())); err != nil || got.Digest != record.Digest || len(got.Entries) != 2 {
		t.Fatalf("got %+v, %v", got, err)
	}
	lines := strings.SplitAfter(exported.String(), "\n")
	for want, content := range map[string]string{
		"changed at line 3":    strings.Replace(exported.String(), "original", "edited", 1),
		"missing from its end": lines[0] + lines[1],
		"damaged":              lines[0] + lines[1][:20],
		"newer bob":            `{"bob_record": 2}`,
		"not a run's record":   "hello",
	} {
		if _, err := Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyAFullHashIsACommit(t *testing.T) {
	for commit, want := range map[string]bool{strings.Repeat("a", 40): true, strings.Repeat("a", 64): true, "abc123": false, "--all": false} {
		if got := hasValidCommits(journal.SprintMerged{Commit: commit}); got != want {
			t.Errorf("%s: got %t", commit, got)
		}
	}
}

func TestReplayFindsBrokenRules(t *testing.T) {
	call := journal.CallStarted{Call: "c", Role: llm.Worker, Billing: journal.Metered, Worst: 10}
	frontier := call
	frontier.Tier = fleet.Frontier
	for want, events := range map[string][]journal.Event{
		"":                      {call, journal.CallEnded{Call: "c", InDoubt: true, Cost: 10}},
		"cannot follow":         {journal.SprintMerged{}},
		"its tokens come to":    {call, journal.CallEnded{Call: "c", InDoubt: true, Cost: 1}},
		"could pass the budget": {journal.ProcessStarted{Caps: journal.Caps{Run: 5}}, call},
		"the frontier model":    {frontier, journal.CallEnded{Call: "c"}},
	} {
		h := replay(recordOf(t, events...))
		got := strings.Join(slices.Concat(h.orderFaults, h.familyFaults, h.frontierFaults, h.sumFaults), "\n")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestForeignRecordNamesNoFolderOfThisMachine(t *testing.T) {
	b := board.Board{Corpora: []string{"/theirs"}}
	if got, err := chooseCorpora(b, true, nil); !usage.Is(err) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := chooseCorpora(b, true, []string{"/mine"}); err != nil || !slices.Equal(got, []string{"/mine"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
