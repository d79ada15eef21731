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

// scene has the models a, b and c in both roles, on a bubble's clock.
type scene struct {
	*route.Router
	t     *testing.T
	fleet *fleet.Fleet
	log   journal.Log
	start time.Time

	mu     sync.Mutex
	script map[string][]turn // by model; past its end, a model answers
	calls  []string
	at     []time.Duration
}

type turn struct {
	takes   time.Duration
	failure *llm.Failure
}

func fails(class llm.FailureClass, wait time.Duration, times int) []turn {
	return slices.Repeat([]turn{{failure: &llm.Failure{Class: class, Message: "a " + string(class) + " failure", Wait: wait, Unbilled: true}}}, times)
}

func play(t *testing.T, test func(*scene)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := &fleet.Provider{Name: "p", Plan: &fleet.Plan{USDPerMonth: 20, TokensPerWeek: 1e6}}
		f := &fleet.Fleet{Providers: map[string]*fleet.Provider{"p": p}, Models: map[string]*fleet.Model{}, Roles: map[llm.Role][]*fleet.Model{},
			Limits: fleet.Limits{Stall: 3 * time.Minute, Outage: 6 * time.Hour}}
		for _, name := range []string{"a", "b", "c"} {
			f.Models[name] = &fleet.Model{Name: name, Provider: p, Family: name, Tier: fleet.Commodity, Context: 10_000, MaxOutput: 100}
			f.Roles[llm.Worker] = append(f.Roles[llm.Worker], f.Models[name])
		}
		f.Roles[llm.Critic] = f.Roles[llm.Worker]
		s := &scene{t: t, fleet: f, log: openJournal(t, t.TempDir()).Log("run"), start: time.Now(), script: map[string][]turn{}}
		s.launch()
		test(s)
	})
}

func (s *scene) launch() { s.Router = launch(s.t, s.log, s.fleet, journal.Caps{}, s.answer) }

func (s *scene) answer(_ context.Context, m *fleet.Model, _ llm.Request) (llm.Reply, error) {
	s.mu.Lock()
	s.calls = append(s.calls, m.Name)
	s.at = append(s.at, time.Since(s.start))
	var next turn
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

func request(role llm.Role, task string, notFamilies ...string) llm.Request {
	return llm.Request{Caller: llm.Caller{Sprint: "s", Role: role, Task: task, Thread: task}, Messages: prompt(1000), ExcludeFamilies: notFamilies}
}

var (
	work  = request(llm.Worker, "work")
	onlyA = request(llm.Critic, "audit", "b", "c")
)

// ask makes a request, and expects the models that it calls, as in "aab".
func (s *scene) ask(req llm.Request, calls string) error {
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

func (s *scene) answered(req llm.Request, calls string) {
	s.t.Helper()
	check(s.t, s.ask(req, calls))
}

// pause expects a time before a call, plus at most a quarter of jitter.
func (s *scene) pause(call int, want time.Duration) {
	s.t.Helper()
	if got := s.at[call] - s.at[call-1]; got < want || got > want+want/4 {
		s.t.Errorf("call %d came after %s, want %s", call, got, want)
	}
}

// together starts two requests, the second once the first is under way.
func (s *scene) together(first, second llm.Request) {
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

// told expects the fallbacks and warnings, each by how it begins.
func (s *scene) told(want ...string) {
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
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.Transient, 0, 4)
		s.answered(work, "aaaab")
		s.pause(1, 2*time.Second)
		s.pause(2, 4*time.Second)
		s.pause(3, 8*time.Second)
		s.pause(4, 0)
		s.answered(work, "b")
		s.told("a>b: a passing failure")

		time.Sleep(time.Minute)
		s.answered(work, "a")
		s.script["a"] = fails(llm.Transient, 0, 4)
		s.answered(work, "aaaab")
		s.told("a>b", "a>b")
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.Transient, 40*time.Second, 1)
		s.answered(work, "aa")
		s.pause(1, 40*time.Second)
		s.told()

		s.script["a"] = fails(llm.Transient, 10*time.Minute, 1)
		s.answered(work, "ab")
		time.Sleep(9 * time.Minute)
		s.answered(work, "b")
		time.Sleep(time.Minute)
		s.answered(work, "a")
	})
}

func TestWindowIsRoutedAround(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.QuotaSpent, 2*time.Hour, 1)
		s.answered(work, "ab")
		s.pause(1, 0)
		time.Sleep(2*time.Hour - time.Second)
		s.answered(work, "b")
		time.Sleep(time.Second)
		s.answered(work, "a")
		s.told("a>b: a window failure")
	})
}

func TestWindowIsSleptThrough(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = append(fails(llm.QuotaSpent, 2*time.Hour, 1), fails(llm.QuotaSpent, 0, 1)...)
		s.answered(onlyA, "aaa")
		s.pause(1, 2*time.Hour)
		s.pause(2, 15*time.Minute)
		s.told("waiting for a model to come back")
	})
}

func TestWindowPastTheOutageLimitIsNotWaitedFor(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.QuotaSpent, 7*time.Hour, 1)
		_ = expect[*route.NoModelError](s.t, s.ask(onlyA, "a"), "no critic is left outside the family of the authors (b, c).\n- a: a window failure")
		s.told()
	})
}

func TestCallsInFlightDoNotShortenAWindow(t *testing.T) {
	for name, late := range map[string]*llm.Failure{"reply": nil, "failure": {Class: llm.Transient, Wait: 2 * time.Minute}} {
		t.Run(name, func(t *testing.T) {
			play(t, func(s *scene) {
				s.script["a"] = append([]turn{{time.Second, late}}, fails(llm.QuotaSpent, time.Hour, 1)...)
				s.together(work, work)
				time.Sleep(30 * time.Minute)
				s.answered(work, "b")
			})
		})
	}
}

func TestCallsThatFailTogetherAreOneOutage(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = slices.Repeat([]turn{{time.Minute, &llm.Failure{Class: llm.Transient}}}, 8)
		s.together(work, work)
		time.Sleep(time.Minute)
		s.answered(work, "a")
	})
}

func TestLastingFailureHoldsUntilAResume(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.Permanent, 0, 1)
		s.answered(work, "ab")
		time.Sleep(100 * time.Hour)
		s.Resumed(0)
		s.answered(work, "b")
		_ = expect[*route.NoModelError](s.t, s.ask(onlyA, ""), "a lasting failure")
		s.told("a>b: a lasting failure")
		s.Resumed(1)
		s.answered(work, "a")
	})
}

func TestOutageIsWaitedForAndThenNobodyIsLeft(t *testing.T) {
	play(t, func(s *scene) {
		s.fleet.Limits.Outage = 30 * time.Minute
		s.script["a"] = fails(llm.Transient, 0, 1000)
		_ = expect[*route.NoModelError](s.t, s.ask(onlyA, strings.Repeat("aaaa", 6)), "a passing failure")
		for round, minutes := range []time.Duration{1, 2, 4, 8, 8} {
			s.pause(4*(round+1), minutes*time.Minute)
		}
		s.told("waiting for a model to come back")
	})
}

func TestFallbackWithoutRoomGivesWay(t *testing.T) {
	play(t, func(s *scene) {
		s.fleet.Models["b"].Context = 300
		s.script["a"], s.script["c"] = fails(llm.Permanent, 0, 1), append([]turn{{}}, fails(llm.Permanent, 0, 1)...)
		s.answered(work, "ac")
		s.told("a>b", "b>c: its context of 300 tokens is too small")
		if long := expect[*route.TooLongError](s.t, s.ask(work, "c"), "b: "); long.PromptBytes != 600 {
			s.t.Errorf("room for %d bytes, want 600", long.PromptBytes)
		}
	})
}

func TestOverflowAsksForLessAndKeepsTheModel(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.Overflow, 0, 1)
		if long := expect[*route.TooLongError](s.t, s.ask(work, "a"), "overflow"); long.PromptBytes >= work.Size() {
			s.t.Errorf("room for %d bytes, which is no less than was sent", long.PromptBytes)
		}
		s.answered(work, "a")
	})
}

func TestStallGoesBackOnlyToAnImpatientCaller(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = slices.Repeat([]turn{{failure: &llm.Failure{Class: llm.Transient, Message: "stalled", Stalled: true}}}, 2)
		impatient := work
		impatient.FailOnStall = true
		if !expect[*route.TooLongError](s.t, s.ask(impatient, "a"), "stalled").Stalled {
			s.t.Error("it is not marked as a stall")
		}
		s.answered(work, "aa")
		s.script["a"] = fails(llm.Transient, 0, 1)
		s.answered(impatient, "aa")
		s.told()
	})
}

func TestEachNewCauseOfAFallbackIsTold(t *testing.T) {
	play(t, func(s *scene) {
		s.script["a"] = fails(llm.Refused, 0, 1)
		s.answered(work, "ab")
		s.answered(work, "b")
		s.answered(request(llm.Worker, "other"), "a")

		benched := request(llm.Worker, "third")
		benched.ExcludeModels = map[string]string{"a": "it looped"}
		s.answered(benched, "b")

		s.script["a"] = append(fails(llm.QuotaSpent, time.Hour, 1), fails(llm.Permanent, 0, 1)...)
		s.answered(request(llm.Worker, "other"), "ab")
		time.Sleep(time.Hour)
		s.answered(request(llm.Worker, "other"), "ab")
		s.told("a>b: a refused", "a>b: it looped", "a>b: a window", "a>b: a lasting")
	})
}

func TestTokenCapFallsBack(t *testing.T) {
	play(t, func(s *scene) {
		s.fleet.Models["a"].TokensPerRun = 500
		s.answered(work, "b")
		s.told("a>b: the token cap of a is spent")
	})
}

func TestFrontierAuditIsTheLastResortAndCountsOnceAnswered(t *testing.T) {
	play(t, func(s *scene) {
		s.fleet.Models["a"].Tier = fleet.Frontier
		audit := func(task string) llm.Request { return request(llm.Critic, task, "b", "c") }
		_ = expect[*route.NoModelError](s.t, s.ask(audit("not opted in"), ""), "no critic")

		s.fleet.Limits.FrontierAudits = 1
		s.answered(work, "b")
		s.answered(request(llm.Critic, "usual", "b"), "c")
		s.script["a"] = fails(llm.Refused, 0, 1)
		_ = expect[*route.NoModelError](s.t, s.ask(audit("unanswered"), "a"), "refused")
		s.answered(audit("first"), "a")
		for range 2 {
			_ = expect[*route.NoModelError](s.t, s.ask(audit("second"), ""), "frontier_audits is used up")
			s.answered(audit("first"), "a")
			s.launch()
		}
	})
}

func TestWaitForRoomInASlotDoesNotDeadlock(t *testing.T) {
	play(t, func(s *scene) {
		// A holds all of the budget. B waits for it in the one slot that A's next call needs.
		one := &fleet.Provider{Name: "one", Concurrency: 1}
		s.fleet.Providers["one"], s.fleet.Providers["p"].Plan = one, nil
		s.fleet.Models["b"].Provider = one
		for _, m := range s.fleet.Models {
			m.Price = &fleet.Price{Rates: fleet.Rates{Input: 1, Output: 1}}
		}
		s.Router = launch(s.t, s.log, s.fleet, journal.Caps{Run: journal.USD(0.002)}, s.answer)
		s.script["a"] = []turn{{time.Minute, &llm.Failure{Class: llm.Permanent, Unbilled: true}}}
		s.together(work, request(llm.Critic, "audit", "a"))
		if got := strings.Join(s.calls, ""); got != "abb" {
			s.t.Errorf("called %q", got)
		}
		s.pause(1, time.Minute)
	})
}
