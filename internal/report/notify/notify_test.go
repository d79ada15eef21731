package notify

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// night is a run of 100 sprints on a fake clock, with the targets "flaky" and "sound".
type night struct {
	*testing.T
	*Notifier
	log   journal.Log
	seq   int64
	began time.Time
	flaky func(context.Context) *failure

	mu    sync.Mutex
	taken map[string][]string
	texts string
}

func during(t *testing.T, flaky func(context.Context) *failure, story func(*night)) {
	synctest.Test(t, func(t *testing.T) {
		j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer j.Close()
		started := journal.RunStarted{Repo: "/repo"}
		for i := range 100 {
			started.Board.Sprints = append(started.Board.Sprints, board.Sprint{ID: fmt.Sprint("s", i)})
		}
		n := &night{T: t, began: time.Now(), flaky: flaky, taken: map[string][]string{}}
		if n.log, err = j.Begin(t.Context(), "r", started, nil); err != nil {
			t.Fatal(err)
		}
		n.launch()
		story(n)
	})
}

func (n *night) launch(first ...journal.Event) {
	if err := n.log.Append(n.Context(), append(first, journal.ProcessStarted{})...); err != nil {
		n.Fatal(err)
	}
	all := []fleet.Trigger{fleet.OnQuestion, fleet.OnFallback, fleet.OnBudget, fleet.OnSilence, fleet.OnEnd}
	f := &fleet.Fleet{Limits: fleet.Limits{Silence: time.Hour}, Notify: []fleet.NotifyTarget{{Name: "flaky", On: all}, {Name: "sound", On: all}}}
	n.Notifier, n.seq = start(n.Context(), f, n.log, "", func(ctx context.Context, t fleet.NotifyTarget, m Message) *failure {
		if t.Name == "flaky" && n.flaky != nil {
			if failed := n.flaky(ctx); failed != nil {
				return failed
			}
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		n.texts += m.Text
		n.taken[t.Name] = append(n.taken[t.Name], fmt.Sprint(time.Since(n.began), " ", strings.TrimPrefix(m.Title, "bob in repo: ")))
		return nil
	})
}

func (n *night) record(sprint string, events ...journal.Event) {
	err := n.log.For(sprint).Append(n.Context(), events...)
	entries, readErr := n.log.Events(n.Context(), n.seq)
	if err := errors.Join(err, readErr); err != nil {
		n.Fatal(err)
	}
	for _, e := range entries {
		n.seq = e.Seq
		n.Observe(e)
	}
	synctest.Wait()
}

func (n *night) end() {
	n.record("", journal.ProcessEnded{})
	n.End(nil)
}

func (n *night) took(target string, want ...string) {
	n.Helper()
	if got := n.taken[target]; !slices.Equal(got, want) {
		n.Errorf("%s took %q, want %q", target, got, want)
	}
}

func (n *night) warnings(want int) {
	n.Helper()
	if got, err := journal.All[journal.Warned](n.Context(), n.log, ""); err != nil || len(got) != want {
		n.Errorf("got the warnings %v and the error %v, want %d", got, err, want)
	}
}

var question = journal.SprintHalted{Why: journal.Asked, Text: "Up or down?"}

func TestWhatStrikesEverySprintIsToldOnce(t *testing.T) {
	during(t, nil, func(n *night) {
		for i := range 100 {
			id := fmt.Sprint("s", i)
			n.record(id, journal.FallbackUsed{Role: "worker", From: "a", To: "b", Cause: id},
				journal.Warned{Near: journal.NearCap{Account: "sprint/r/" + id, Cap: 1, Flag: "--sprint-usd"}}, journal.SprintHalted{Why: journal.NoModel})
		}
		time.Sleep(time.Minute)
		n.record("", journal.RunResumed{})
		n.record("s7", journal.SprintHalted{Why: journal.NoModel})
		n.end()
		n.took("sound", "0s the worker fell back from a to b", "0s a cap is nearly spent", "0s s0 has no model left", "1m0s s7 has no model left", "1m0s the run waits for you")
	})
}

func TestEachSilenceIsToldOnceAndFailedCallsDoNotBreakIt(t *testing.T) {
	during(t, nil, func(n *night) {
		for range 20 {
			time.Sleep(9 * time.Minute)
			n.record("s0", journal.CallStarted{Call: "c"}, journal.CallEnded{Call: "c", Failure: "overloaded"})
		}
		for range 3 {
			n.record("s0", journal.CallStarted{Call: "c"}, journal.CallEnded{Call: "c"})
			time.Sleep(50 * time.Minute)
		}
		time.Sleep(time.Hour)
		n.End(errors.New("the disk is full"))
		n.took("sound", "1h0m0s no progress for 1h0m0s", "5h40m0s no progress for 1h0m0s", "6h30m0s the run has failed")
		if !strings.Contains(n.texts, "failed: overloaded") || !strings.Contains(n.texts, "the disk is full") {
			n.Errorf("a cause is missing from %q", n.texts)
		}
	})
}

func TestATargetThatHangsHoldsUpNothingAndIsOwedTheQuestion(t *testing.T) {
	hangs := func(ctx context.Context) *failure {
		<-ctx.Done()
		return &failure{text: tooSlow, passing: true}
	}
	during(t, hangs, func(n *night) {
		n.record("s0", journal.FallbackUsed{Role: "worker", From: "a"}, question)
		n.end()
		n.warnings(1)
		n.flaky = nil
		n.launch(journal.RunResumed{})
		n.end()
		n.took("sound", "0s the worker fell back from a to no model", "0s s0 needs your answer", "0s the run waits for you", "15s the run waits for you")
		n.took("flaky", "15s s0 needs your answer", "15s the run waits for you")
	})
}

func TestATargetThatComesBackGetsWhatStillStands(t *testing.T) {
	during(t, nil, func(n *night) {
		n.flaky = func(context.Context) *failure {
			if time.Since(n.began) < time.Minute {
				return &failure{passing: true}
			}
			return nil
		}
		n.record("s0", question)
		n.record("s1", question)
		time.Sleep(50 * time.Second)
		n.record("s1", journal.AnswerGiven{})
		time.Sleep(70 * time.Second)
		n.end()
		n.took("flaky", "1m25s s0 needs your answer", "2m0s the run waits for you")
		n.warnings(1)
	})
}

func TestTheWaitThatIsAskedForHoldsForEveryMessage(t *testing.T) {
	during(t, nil, func(n *night) {
		n.flaky = func(context.Context) *failure {
			n.flaky = nil
			return &failure{passing: true, wait: 30 * time.Second}
		}
		n.record("s0", question)
		n.record("s1", question)
		time.Sleep(time.Minute)
		n.end()
		n.took("flaky", "30s s1 needs your answer", "30s s0 needs your answer", "1m0s the run waits for you")
		n.warnings(0)
	})
}

func TestTheEndWaitsOutAShortOutage(t *testing.T) {
	for outage, want := range map[time.Duration][]string{11 * time.Second: {"12s s0 needs your answer", "12s the run waits for you"}, time.Minute: nil} {
		during(t, nil, func(n *night) {
			n.flaky = func(context.Context) *failure {
				if time.Since(n.began) < outage {
					return &failure{passing: true}
				}
				return nil
			}
			synctest.Wait()
			n.couriers[1].target.On = nil
			n.record("s0", question)
			n.end()
			n.took("flaky", want...)
			warnings, err := journal.All[journal.Warned](n.Context(), n.log, "")
			said := strings.Contains(fmt.Sprint(warnings), "nobody was told that s0 needs your answer, the run waits for you")
			if err != nil || said != (want == nil) || !said && len(warnings) > 0 || time.Since(n.began) > endWithin {
				n.Errorf("an outage of %v ended after %v, with the warnings %v and the error %v", outage, time.Since(n.began), warnings, err)
			}
		})
	}
}
