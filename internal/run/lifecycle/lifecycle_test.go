package lifecycle

import (
	"sync"
	"testing"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace/home/hometest"
)

func TestOnlyTheUserRaisesACap(t *testing.T) {
	last := journal.Caps{Run: journal.USD(1), Sprint: journal.USD(1), Day: journal.USD(9)}
	for actor, want := range map[journal.Actor]journal.Caps{
		journal.Person: {Run: journal.USD(5), Day: journal.USD(7)},
		journal.Agent:  {Run: journal.USD(1), Sprint: journal.USD(1), Day: journal.USD(7)},
	} {
		f := &fleet.Fleet{}
		f.Budget.RunUSD = 5
		f.Budget.DayUSD = 7
		KeepAgentCaps(actor, f, last)
		if got := Caps(f); got != want {
			t.Errorf("%q: got %v, want %v", actor, got, want)
		}
	}
}

func TestStopWaitsUntilTheProcessHasReleasedTheRun(t *testing.T) {
	h := hometest.Open(t)
	hometest.BeginRun(t, h, "run")
	p, err := Acquire(t.Context(), h, "run")
	hometest.Check(t, err)
	watched := p.Watch(t.Context(), 0, nil)
	var process sync.WaitGroup
	defer process.Wait()
	process.Go(func() {
		<-watched.Done()
		p.Release(nil)
	})
	for _, want := range []bool{true, false} {
		if wasLive, err := Stop(t.Context(), h, "run"); wasLive != want || err != nil {
			t.Errorf("got %t, %v; want %t", wasLive, err, want)
		}
	}
}
