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

// testRun is a run of 100 sprints on a fake clock. It has the targets "flaky" and "reliable".
type testRun struct {
	*testing.T
	*Notifier
	log   journal.Log
	seq   int64
	start time.Time
	// flaky decides whether an attempt to send to the flaky target fails. If it is nil, none does.
	flaky func(context.Context) *sendError

	mu sync.Mutex
	// received lists, for each target, the time and the subject of each message that it accepted.
	received map[string][]string
	texts    string
}

func withRun(t *testing.T, flaky func(context.Context) *sendError, test func(*testRun)) {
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
		n := &testRun{T: t, start: time.Now(), flaky: flaky, received: map[string][]string{}}
		n.log, err = j.Begin(t.Context(), "r", started, nil)
		if err != nil {
			t.Fatal(err)
		}
		n.startProcess()
		test(n)
	})
}

func (n *testRun) startProcess(first ...journal.Event) {
	if err := n.log.Append(n.Context(), append(first, journal.ProcessStarted{})...); err != nil {
		n.Fatal(err)
	}
	all := []fleet.Trigger{fleet.OnQuestion, fleet.OnFallback, fleet.OnBudget, fleet.OnSilence, fleet.OnEnd}
	f := &fleet.Fleet{
		Limits: fleet.Limits{Silence: time.Hour},
		Notify: []fleet.NotifyTarget{{Name: "flaky", On: all}, {Name: "reliable", On: all}},
	}
	send := func(ctx context.Context, t fleet.NotifyTarget, m Message) *sendError {
		if t.Name == "flaky" && n.flaky != nil {
			if failed := n.flaky(ctx); failed != nil {
				return failed
			}
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		n.texts += m.Text
		subject := strings.TrimPrefix(m.Title, "bob in repo: ")
		n.received[t.Name] = append(n.received[t.Name], fmt.Sprint(time.Since(n.start), " ", subject))
		return nil
	}
	n.Notifier, n.seq = start(n.Context(), f, n.log, "", send)
}

func (n *testRun) record(sprint string, events ...journal.Event) {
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

func (n *testRun) end() {
	n.record("", journal.ProcessEnded{})
	n.End(nil)
}

func (n *testRun) wantReceived(target string, want ...string) {
	n.Helper()
	if got := n.received[target]; !slices.Equal(got, want) {
		n.Errorf("%s received %q, want %q", target, got, want)
	}
}

func (n *testRun) wantWarnings(want int) {
	n.Helper()
	if got, err := journal.All[journal.Warned](n.Context(), n.log, ""); err != nil || len(got) != want {
		n.Errorf("got the warnings %v and the error %v, want %d", got, err, want)
	}
}

var question = journal.SprintHalted{Why: journal.Asked, Text: "Up or down?"}

func TestACauseThatAffectsEverySprintIsSentOnce(t *testing.T) {
	withRun(t, nil, func(n *testRun) {
		for i := range 100 {
			id := fmt.Sprint("s", i)
			n.record(id, journal.FallbackUsed{Role: "worker", From: "a", To: "b", Cause: id},
				journal.Warned{Near: journal.NearCap{Account: "sprint/r/" + id, Cap: 1, Flag: "--sprint-usd"}},
				journal.SprintHalted{Why: journal.NoModel})
		}
		time.Sleep(time.Minute)
		n.record("", journal.RunResumed{})
		n.record("s7", journal.SprintHalted{Why: journal.NoModel})
		n.end()
		n.wantReceived("reliable", "0s the worker fell back from a to b", "0s a cap is nearly spent", "0s s0 has no model left",
			"1m0s s7 has no model left", "1m0s the run waits for you")
	})
}

func TestEachSilenceIsSentOnceAndFailedCallsAreNotProgress(t *testing.T) {
	withRun(t, nil, func(n *testRun) {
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
		n.wantReceived("reliable", "1h0m0s no progress for 1h0m0s", "5h40m0s no progress for 1h0m0s", "6h30m0s the run has failed")
		if !strings.Contains(n.texts, "failed: overloaded") || !strings.Contains(n.texts, "the disk is full") {
			n.Errorf("a cause is missing from %q", n.texts)
		}
	})
}

func TestAHangingTargetDelaysNoOtherAndGetsTheQuestionOnResume(t *testing.T) {
	hangs := func(ctx context.Context) *sendError {
		<-ctx.Done()
		return &sendError{text: timeoutText, temporary: true}
	}
	withRun(t, hangs, func(n *testRun) {
		n.record("s0", journal.FallbackUsed{Role: "worker", From: "a"}, question)
		n.end()
		n.wantWarnings(1)
		n.flaky = nil
		n.startProcess(journal.RunResumed{})
		n.end()
		n.wantReceived("reliable", "0s the worker fell back from a to no model", "0s s0 needs your answer",
			"0s the run waits for you", "15s the run waits for you")
		n.wantReceived("flaky", "15s s0 needs your answer", "15s the run waits for you")
	})
}

func TestARecoveredTargetGetsOnlyWhatIsStillTrue(t *testing.T) {
	withRun(t, nil, func(n *testRun) {
		n.flaky = func(context.Context) *sendError {
			if time.Since(n.start) < time.Minute {
				return &sendError{temporary: true}
			}
			return nil
		}
		n.record("s0", question)
		n.record("s1", question)
		time.Sleep(50 * time.Second)
		n.record("s1", journal.AnswerGiven{})
		time.Sleep(70 * time.Second)
		n.end()
		n.wantReceived("flaky", "1m25s s0 needs your answer", "2m0s the run waits for you")
		n.wantWarnings(1)
	})
}

func TestRetryAfterAppliesToEveryMessage(t *testing.T) {
	withRun(t, nil, func(n *testRun) {
		n.flaky = func(context.Context) *sendError {
			n.flaky = nil
			return &sendError{temporary: true, retryAfter: 30 * time.Second}
		}
		n.record("s0", question)
		n.record("s1", question)
		time.Sleep(time.Minute)
		n.end()
		n.wantReceived("flaky", "30s s1 needs your answer", "30s s0 needs your answer", "1m0s the run waits for you")
		n.wantWarnings(0)
	})
}

func TestEndRetriesThroughAShortOutage(t *testing.T) {
	for outage, want := range map[time.Duration][]string{
		11 * time.Second: {"12s s0 needs your answer", "12s the run waits for you"},
		time.Minute:      nil,
	} {
		withRun(t, nil, func(n *testRun) {
			n.flaky = func(context.Context) *sendError {
				if time.Since(n.start) < outage {
					return &sendError{temporary: true}
				}
				return nil
			}
			synctest.Wait()
			n.queues[1].target.On = nil
			n.record("s0", question)
			n.end()
			n.wantReceived("flaky", want...)
			warnings, err := journal.All[journal.Warned](n.Context(), n.log, "")
			warned := strings.Contains(fmt.Sprint(warnings), "nobody was told that s0 needs your answer, the run waits for you")
			if err != nil || warned != (want == nil) || !warned && len(warnings) > 0 || time.Since(n.start) > endTimeout {
				n.Errorf("an outage of %v ended after %v, with the warnings %v and the error %v", outage, time.Since(n.start), warnings, err)
			}
		})
	}
}
