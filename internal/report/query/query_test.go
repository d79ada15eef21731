package query

import (
	"path/filepath"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
	"bob/internal/workspace/home/hometest"
)

func TestAJobHasReceiptsButNoStatus(t *testing.T) {
	h := hometest.Open(t)
	hometest.Check(t, h.Journal.Log("plan-1").Append(t.Context(), journal.ProcessStarted{}))
	if _, err := Receipts(t.Context(), h, "plan-1"); err != nil {
		t.Error(err)
	}
	if _, err := Status(t.Context(), h, "plan-1"); !usage.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestFollowingEndsWithTheProcess(t *testing.T) {
	h := hometest.Open(t)
	log := hometest.BeginRun(t, h, "run")
	unlock, err := h.Lock(t.Context(), "run")
	hometest.Check(t, err)
	var got []journal.Entry
	err = Events(t.Context(), h, EventOptions{Run: "run", Follow: true}, func(entries []journal.Entry) error {
		got = append(got, entries...)
		if len(got) > 1 {
			return nil
		}
		defer unlock()
		return log.Append(t.Context(), journal.ProcessEnded{})
	})
	if err != nil || len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAwaitChangeGivesUpAfterItsTimeout(t *testing.T) {
	h := hometest.Open(t)
	hometest.BeginRun(t, h, "run", journal.ProcessStarted{})
	hometest.MakeLive(t, h, "run")
	if got, err := AwaitChange(t.Context(), h, "run", 0, func(journal.Entry) {}); err != nil || got.State != status.Running {
		t.Errorf("got %s, %v", got.State, err)
	}
}

func TestSnapshotThatIsAheadOfTheJournalIsIgnored(t *testing.T) {
	h := hometest.Open(t)
	log := hometest.BeginRun(t, h, "run")
	ahead, err := state.Load(t.Context(), log)
	hometest.Check(t, err)
	ahead.Apply(journal.Entry{Seq: ahead.Seq + 1, Event: journal.ProcessEnded{}})
	hometest.Check(t, saveSnapshot(filepath.Join(h.CacheDir("run"), buildID()), ahead))
	got, err := loadCached(t.Context(), h.CacheDir("run"), log)
	if err != nil || got.Ended != nil || got.Repo != h.WorkDir {
		t.Errorf("got %+v, %v", got, err)
	}
}
