package overview

import (
	"testing"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/home/hometest"
)

func TestRunsAreListedLatestFirst(t *testing.T) {
	h := hometest.Open(t)
	for _, id := range []string{"1", "2", "3"} {
		hometest.BeginRun(t, h, id)
	}
	o, err := (&Reader{Home: h}).Read(t.Context(), 2)
	hometest.Check(t, err)
	if len(o.Runs) != 2 || !o.More || o.Runs[0].ID != "3" || o.Runs[0].Superseded || !o.Runs[1].Superseded {
		t.Errorf("got %+v", o)
	}
}

func TestJobState(t *testing.T) {
	for _, c := range []struct {
		live  bool
		ended *journal.ProcessEnded
		want  JobState
	}{
		{true, nil, Running},
		{false, nil, Interrupted},
		{false, &journal.ProcessEnded{Stopped: true}, Interrupted},
		{true, &journal.ProcessEnded{}, Finished},
	} {
		r := state.Fold("research-1", nil)
		r.Ended = c.ended
		if got := summarizeJob(r, c.live).State; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
