package route_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// fixture is a router with the models a, b and c in both roles, on synctest's clock.
type fixture struct {
	*route.Router
	t     *testing.T
	fleet *fleet.Fleet
	log   journal.Log
	start time.Time

	mu sync.Mutex
	// script holds each model's next steps. After them, the model answers at once.
	script map[string][]step
	calls  []string
	at     []time.Duration
}

type step struct {
	takes   time.Duration
	failure *llm.Failure
}

func fails(class llm.FailureClass, wait time.Duration, times int) []step {
	failure := &llm.Failure{Class: class, Message: "a " + string(class) + " failure", Wait: wait, Unbilled: true}
	return slices.Repeat([]step{{failure: failure}}, times)
}

func withFixture(t *testing.T, test func(*fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := &fleet.Provider{Name: "p", Plan: &fleet.Plan{USDPerMonth: 20, TokensPerWeek: 1e6}}
		f := &fleet.Fleet{
			Providers: map[string]*fleet.Provider{"p": p},
			Models:    map[string]*fleet.Model{},
			Roles:     map[llm.Role][]*fleet.Model{},
			Limits:    fleet.Limits{Stall: 3 * time.Minute, Outage: 6 * time.Hour},
		}
		for _, name := range []string{"a", "b", "c"} {
			f.Models[name] = &fleet.Model{Name: name, Provider: p, Family: name, Tier: fleet.Commodity, Context: 10_000, MaxOutput: 100}
			f.Roles[llm.Worker] = append(f.Roles[llm.Worker], f.Models[name])
		}
		f.Roles[llm.Critic] = f.Roles[llm.Worker]
		s := &fixture{t: t, fleet: f, log: openJournal(t, t.TempDir()).Log("run"), start: time.Now(), script: map[string][]step{}}
		s.restart()
		test(s)
	})
}

func (s *fixture) restart() { s.Router = newRouter(s.t, s.log, s.fleet, journal.Caps{}, s.answer) }

func (s *fixture) answer(_ context.Context, m *fleet.Model, _ llm.Request) (llm.Reply, error) {
	s.mu.Lock()
	s.calls = append(s.calls, m.Name)
	s.at = append(s.at, time.Since(s.start))
	var next step
	if script := s.script[m.Name]; len(script) > 0 {
		next = script[0]
		s.script[m.Name] = script[1:]
	}
	s.mu.Unlock()
	time.Sleep(next.takes)
	if next.failure != nil {
		return llm.Reply{}, next.failure
	}
	return llm.Reply{Usage: &llm.Usage{Input: 1}}, nil
}

func request(role llm.Role, task string, excludedFamilies ...string) llm.Request {
	caller := llm.Caller{Sprint: "s", Role: role, Task: task, Thread: task}
	return llm.Request{Caller: caller, Messages: prompt(1000), ExcludeFamilies: excludedFamilies}
}

var (
	work  = request(llm.Worker, "work")
	onlyA = request(llm.Critic, "audit", "b", "c")
)

// ask makes a request, and checks which models were called, as in "aab".
func (s *fixture) ask(req llm.Request, calls string) error {
	s.t.Helper()
	s.calls = nil
	s.at = nil
	s.start = time.Now()
	_, err := s.Complete(s.t.Context(), req)
	if got := strings.Join(s.calls, ""); got != calls {
		s.t.Fatalf("called %q, want %q; error: %v", got, calls, err)
	}
	return err
}

func (s *fixture) requireAnswer(req llm.Request, calls string) {
	s.t.Helper()
	check(s.t, s.ask(req, calls))
}

// requirePause checks the time before a call, allowing up to a quarter more for jitter.
func (s *fixture) requirePause(call int, want time.Duration) {
	s.t.Helper()
	if got := s.at[call] - s.at[call-1]; got < want || got > want+want/4 {
		s.t.Errorf("call %d came after %s, want %s", call, got, want)
	}
}

// askConcurrently makes two requests, the second once the first is under way.
func (s *fixture) askConcurrently(first, second llm.Request) {
	var both sync.WaitGroup
	for _, req := range []llm.Request{first, second} {
		both.Go(func() {
			if _, err := s.Complete(s.t.Context(), req); err != nil {
				s.t.Error(err)
			}
		})
		synctest.Wait()
	}
	both.Wait()
}

// requireAnnounced checks the recorded fallbacks and warnings, each by its prefix.
func (s *fixture) requireAnnounced(want ...string) {
	s.t.Helper()
	entries, err := s.log.Events(s.t.Context(), 0)
	check(s.t, err)
	var got []string
	for _, entry := range entries {
		switch e := entry.Event.(type) {
		case journal.FallbackUsed:
			got = append(got, fmt.Sprintf("%s>%s: %s", e.From, e.To, e.Cause))
		case journal.Warned:
			got = append(got, e.Text)
		}
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		s.t.Errorf("told %q, want %q", got, want)
	}
}

func expect[E error](t *testing.T, err error, text string) E {
	t.Helper()
	e, ok := errors.AsType[E](err)
	if !ok || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want a %T with %q", err, e, text)
	}
	return e
}

func TestRetriesBackOffAndThenFallBack(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.Transient, 0, 4)
		s.requireAnswer(work, "aaaab")
		s.requirePause(1, 2*time.Second)
		s.requirePause(2, 4*time.Second)
		s.requirePause(3, 8*time.Second)
		s.requirePause(4, 0)
		s.requireAnswer(work, "b")
		s.requireAnnounced("a>b: a passing failure")

		time.Sleep(time.Minute)
		s.requireAnswer(work, "a")
		s.script["a"] = fails(llm.Transient, 0, 4)
		s.requireAnswer(work, "aaaab")
		s.requireAnnounced("a>b", "a>b")
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.Transient, 40*time.Second, 1)
		s.requireAnswer(work, "aa")
		s.requirePause(1, 40*time.Second)
		s.requireAnnounced()

		s.script["a"] = fails(llm.Transient, 10*time.Minute, 1)
		s.requireAnswer(work, "ab")
		time.Sleep(9 * time.Minute)
		s.requireAnswer(work, "b")
		time.Sleep(time.Minute)
		s.requireAnswer(work, "a")
	})
}

func TestSpentQuotaFallsBack(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.QuotaSpent, 2*time.Hour, 1)
		s.requireAnswer(work, "ab")
		s.requirePause(1, 0)
		time.Sleep(2*time.Hour - time.Second)
		s.requireAnswer(work, "b")
		time.Sleep(time.Second)
		s.requireAnswer(work, "a")
		s.requireAnnounced("a>b: a window failure")
	})
}

func TestSpentQuotaIsWaitedFor(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = append(fails(llm.QuotaSpent, 2*time.Hour, 1), fails(llm.QuotaSpent, 0, 1)...)
		s.requireAnswer(onlyA, "aaa")
		s.requirePause(1, 2*time.Hour)
		s.requirePause(2, 15*time.Minute)
		s.requireAnnounced("waiting for a model to come back")
	})
}

func TestResetPastTheOutageLimitIsNotWaitedFor(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.QuotaSpent, 7*time.Hour, 1)
		const want = "no critic is left outside the family of the authors (b, c).\n- a: a window failure"
		_ = expect[*route.NoModelError](s.t, s.ask(onlyA, "a"), want)
		s.requireAnnounced()
	})
}

func TestCallsInFlightDoNotShortenAQuotaWait(t *testing.T) {
	for name, late := range map[string]*llm.Failure{"reply": nil, "failure": {Class: llm.Transient, Wait: 2 * time.Minute}} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(s *fixture) {
				s.script["a"] = append([]step{{time.Second, late}}, fails(llm.QuotaSpent, time.Hour, 1)...)
				s.askConcurrently(work, work)
				time.Sleep(30 * time.Minute)
				s.requireAnswer(work, "b")
			})
		})
	}
}

func TestCallsThatFailTogetherAreOneOutage(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = slices.Repeat([]step{{time.Minute, &llm.Failure{Class: llm.Transient}}}, 8)
		s.askConcurrently(work, work)
		time.Sleep(time.Minute)
		s.requireAnswer(work, "a")
	})
}

func TestPermanentFailureLastsUntilAResume(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.Permanent, 0, 1)
		s.requireAnswer(work, "ab")
		time.Sleep(100 * time.Hour)
		s.Resumed(0)
		s.requireAnswer(work, "b")
		_ = expect[*route.NoModelError](s.t, s.ask(onlyA, ""), "a lasting failure")
		s.requireAnnounced("a>b: a lasting failure")
		s.Resumed(1)
		s.requireAnswer(work, "a")
	})
}

func TestOutageIsWaitedForUntilItsLimit(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.fleet.Limits.Outage = 30 * time.Minute
		s.script["a"] = fails(llm.Transient, 0, 1000)
		_ = expect[*route.NoModelError](s.t, s.ask(onlyA, strings.Repeat("aaaa", 6)), "a passing failure")
		for round, minutes := range []time.Duration{1, 2, 4, 8, 8} {
			s.requirePause(4*(round+1), minutes*time.Minute)
		}
		s.requireAnnounced("waiting for a model to come back")
	})
}

func TestFallbackWithTooSmallAContextIsSkipped(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.fleet.Models["b"].Context = 300
		s.script["a"] = fails(llm.Permanent, 0, 1)
		s.script["c"] = append([]step{{}}, fails(llm.Permanent, 0, 1)...)
		s.requireAnswer(work, "ac")
		s.requireAnnounced("a>b", "b>c: its context of 300 tokens is too small")
		if long := expect[*route.TooLongError](s.t, s.ask(work, "c"), "b: "); long.PromptBytes != 600 {
			s.t.Errorf("room for %d bytes, want 600", long.PromptBytes)
		}
	})
}

func TestOverflowAsksForLessAndKeepsTheModel(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.Overflow, 0, 1)
		if long := expect[*route.TooLongError](s.t, s.ask(work, "a"), "overflow"); long.PromptBytes >= work.Size() {
			s.t.Errorf("room for %d bytes, which is no less than was sent", long.PromptBytes)
		}
		s.requireAnswer(work, "a")
	})
}

func TestStallIsReturnedOnlyWithFailOnStall(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = slices.Repeat([]step{{failure: &llm.Failure{Class: llm.Transient, Message: "stalled", Stalled: true}}}, 2)
		failOnStall := work
		failOnStall.FailOnStall = true
		if !expect[*route.TooLongError](s.t, s.ask(failOnStall, "a"), "stalled").Stalled {
			s.t.Error("it is not marked as a stall")
		}
		s.requireAnswer(work, "aa")
		s.script["a"] = fails(llm.Transient, 0, 1)
		s.requireAnswer(failOnStall, "aa")
		s.requireAnnounced()
	})
}

func TestEachNewCauseOfAFallbackIsAnnounced(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.script["a"] = fails(llm.Refused, 0, 1)
		s.requireAnswer(work, "ab")
		s.requireAnswer(work, "b")
		s.requireAnswer(request(llm.Worker, "other"), "a")

		excluded := request(llm.Worker, "third")
		excluded.ExcludeModels = map[string]string{"a": "it looped"}
		s.requireAnswer(excluded, "b")

		s.script["a"] = append(fails(llm.QuotaSpent, time.Hour, 1), fails(llm.Permanent, 0, 1)...)
		s.requireAnswer(request(llm.Worker, "other"), "ab")
		time.Sleep(time.Hour)
		s.requireAnswer(request(llm.Worker, "other"), "ab")
		s.requireAnnounced("a>b: a refused", "a>b: it looped", "a>b: a window", "a>b: a lasting")
	})
}

func TestTokenCapFallsBack(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.fleet.Models["a"].TokensPerRun = 500
		s.requireAnswer(work, "b")
		s.requireAnnounced("a>b: the token cap of a is spent")
	})
}

func TestFrontierAuditIsTheLastResortAndCountsOnceAnswered(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.fleet.Models["a"].Tier = fleet.Frontier
		audit := func(task string) llm.Request { return request(llm.Critic, task, "b", "c") }
		_ = expect[*route.NoModelError](s.t, s.ask(audit("not opted in"), ""), "no critic")

		s.fleet.Limits.FrontierAudits = 1
		s.requireAnswer(work, "b")
		s.requireAnswer(request(llm.Critic, "usual", "b"), "c")
		s.script["a"] = fails(llm.Refused, 0, 1)
		_ = expect[*route.NoModelError](s.t, s.ask(audit("unanswered"), "a"), "refused")
		s.requireAnswer(audit("first"), "a")
		for range 2 {
			_ = expect[*route.NoModelError](s.t, s.ask(audit("second"), ""), "frontier_audits is used up")
			s.requireAnswer(audit("first"), "a")
			s.restart()
		}
	})
}

func TestWaitForRoomInASlotDoesNotDeadlock(t *testing.T) {
	withFixture(t, func(s *fixture) {
		// The call to a reserves the whole budget. The call to b waits for it in the only slot, which a's
		// fallback needs.
		one := &fleet.Provider{Name: "one", Concurrency: 1}
		s.fleet.Providers["one"] = one
		s.fleet.Providers["p"].Plan = nil
		s.fleet.Models["b"].Provider = one
		for _, m := range s.fleet.Models {
			m.Price = &fleet.Price{Rates: fleet.Rates{Input: 1, Output: 1}}
		}
		s.Router = newRouter(s.t, s.log, s.fleet, journal.Caps{Run: journal.USD(0.002)}, s.answer)
		s.script["a"] = []step{{time.Minute, &llm.Failure{Class: llm.Permanent, Unbilled: true}}}
		s.askConcurrently(work, request(llm.Critic, "audit", "a"))
		if got := strings.Join(s.calls, ""); got != "abb" {
			s.t.Errorf("called %q", got)
		}
		s.requirePause(1, time.Minute)
	})
}
