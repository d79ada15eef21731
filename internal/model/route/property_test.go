package route_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

var seeds = flag.Int("seeds", 60, "how many random simulations to run, of which -short runs the first few")

// A seed fixes the fleet and the caps. The Go scheduler decides the order of concurrent calls, so a failure
// may take a few tries to recur.
func TestRandomRunsBreakNoRule(t *testing.T) {
	events := map[string]int{}
	simulations := 0
	var mu sync.Mutex
	count := *seeds
	if testing.Short() {
		count = min(count, 3)
	}
	t.Run("seed", func(t *testing.T) {
		for seed := range count {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				own := map[string]int{}
				synctest.Test(t, func(t *testing.T) { simulate(t, uint64(seed), own) })
				mu.Lock()
				defer mu.Unlock()
				simulations++
				for event, n := range own {
					events[event] += n
				}
			})
		}
	})
	t.Log(events)
	for _, event := range []string{
		"reply", "spent", "no model", "too long", "cancelled", "lost in a crash", "in doubt", "fallback", "frontier audit",
		"turned down: passing", "turned down: window", "turned down: lasting", "turned down: overflow", "turned down: refused",
	} {
		if simulations >= 50 && events[event] == 0 {
			t.Errorf("%q never happened, so the simulations prove too little", event)
		}
	}
}

// simulate makes several runs share a journal and a day's cap, and crashes each a few times.
func simulate(t *testing.T, seed uint64, events map[string]int) {
	d := &dice{r: rand.New(rand.NewPCG(seed, 0))}
	w := &simulation{t: t, dice: d, fleet: randomFleet(d), flaky: pick(d, 0, 15, 40), events: events,
		ledgers: map[ledgerKey]*ledger{}, spent: map[string]int64{}, frontier: map[string]map[string]bool{}, excluded: map[string][]string{}}
	cents := func(limit int) journal.Money { return journal.USD(float64(d.n(limit*10)) / 1000) }
	caps := journal.Caps{Run: cents(12), Sprint: pick(d, 0, cents(6)), Day: pick(d, 0, cents(15), cents(15))}
	if d.percent(30) {
		y, m, day := time.Now().Date()
		// Starting just before midnight makes the runs span two days.
		time.Sleep(time.Until(time.Date(y, m, day+2, 0, 0, -30, 0, time.Local)))
	}

	dir := t.TempDir()
	runs := []string{"red", "green", "blue"}[:1+d.n(3)]
	j := openJournal(t, dir)
	for _, run := range runs {
		w.frontier[run] = map[string]bool{}
	}
	// synctest detects a deadlock by itself, but not a wait that polls for ever.
	ctx, cancel := context.WithTimeout(t.Context(), 12*time.Hour)
	defer cancel()
	var all sync.WaitGroup
	for _, run := range runs {
		all.Go(func() {
			caps := caps
			for generation := range 1 + d.n(3) {
				// Two processes must never act in the same instant: SQLite would sleep under a mutex, where
				// synctest's clock stands still.
				time.Sleep(d.upTo(20 * time.Second))
				w.runProcess(ctx, openJournal(t, dir), run, generation, caps)
				if caps.Run > 0 && d.percent(50) {
					caps.Run += cents(3)
				}
			}
		})
	}
	all.Wait()
	if ctx.Err() != nil {
		t.Fatal("a caller was still waiting after 12 hours")
	}

	for _, run := range runs {
		log := j.Log(run)
		_, err := budget.Open(ctx, log, state.Track(log))
		check(t, err)
		entries, err := log.Events(ctx, 0)
		check(t, err)
		w.checkBill(log, entries)
		w.checkFallbacks(entries)
	}
}

// runProcess simulates one process of a run. It may kill the process, by closing its journal while calls are
// in flight.
func (w *simulation) runProcess(ctx context.Context, j *journal.Journal, run string, generation int, caps journal.Caps) {
	p := &process{simulation: w, caps: caps, busy: map[string]int{}}
	router := newRouter(w.t, j.Log(run), w.fleet, caps, p.answer)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if w.dice.percent(60) {
		defer time.AfterFunc(w.dice.upTo(time.Minute), func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			p.dead = true
			j.Close()
			cancel()
		}).Stop()
	}
	var callers sync.WaitGroup
	for caller := range 1 + w.dice.n(4) {
		callers.Go(func() {
			for task := range 3 {
				p.work(ctx, router, llm.Caller{Run: run, Sprint: pick(w.dice, "s1", "s2"), Role: pick(w.dice, llm.Worker, llm.Critic),
					Task: fmt.Sprint(run, generation, caller, task), Thread: fmt.Sprint("thread", generation, caller, task)})
			}
		})
	}
	callers.Wait()
}

// work simulates one task of one or two calls.
func (p *process) work(ctx context.Context, router *route.Router, c llm.Caller) {
	req := llm.Request{Caller: c, FailOnStall: p.dice.percent(20)}
	if c.Role == llm.Critic {
		req.ExcludeFamilies = []string{pick(p.dice, families...), pick(p.dice, families...)}[p.dice.n(2):]
	}
	for range 1 + p.dice.n(2) {
		req.Messages = prompt(p.dice.n(1500))
		call, cancel := context.WithTimeout(ctx, pick(p.dice, p.dice.upTo(20*time.Second), 24*time.Hour, 24*time.Hour, 24*time.Hour))
		_, err := router.Complete(call, req)
		switch {
		case ctx.Err() != nil:
		case err == nil:
			p.count("reply")
		case is[*budget.CapError](err):
			p.count("spent")
		case is[*route.NoModelError](err):
			p.count("no model")
		case is[*route.TooLongError](err):
			p.count("too long")
		case errors.Is(err, call.Err()):
			p.count("cancelled")
		default:
			p.t.Errorf("an error that no caller expects: %v", err)
		}
		cancel()
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// checkBill compares the journal with the providers' own bill.
func (w *simulation) checkBill(log journal.Log, entries []journal.Entry) {
	recorded := map[string]ledger{}
	open := map[string]journal.CallStarted{}
	var sum journal.Money
	for _, entry := range entries {
		switch e := entry.Event.(type) {
		case journal.CallStarted:
			open[e.Call] = e
		case journal.CallEnded:
			started := open[e.Call]
			delete(open, e.Call)
			if e == started.Lost() {
				w.count("lost in a crash")
			}
			if e.Usage != nil && budget.Cost(started, *e.Usage) != e.Cost {
				w.t.Errorf("the cost of %+v does not follow from %+v", e, started)
			}
			if started.Billing != journal.Metered {
				e.Cost = 0
			}
			l := recorded[started.Model]
			l.calls++
			l.total += e.Cost
			if e.InDoubt {
				l.uncounted++
			} else {
				l.counted += e.Cost
			}
			recorded[started.Model] = l
			sum += e.Cost
		}
	}
	if len(open) > 0 {
		w.t.Errorf("calls that never ended: %v", open)
	}
	for name, m := range w.fleet.Models {
		got := recorded[name]
		want := *w.ledger(log.Run, m)
		if got.calls != want.calls || got.uncounted != want.uncounted || got.counted != want.counted || got.total < want.total {
			w.t.Errorf("%s in %s: recorded %#v, billed %#v", name, log.Run, got, want)
		}
	}
	for _, account := range []string{"run/" + log.Run, "spent/run/" + log.Run} {
		if balance, err := log.Balance(w.t.Context(), account); err != nil || balance != int64(sum) {
			w.t.Errorf("%s is %d (%v), but its calls come to %d", account, balance, err, sum)
		}
	}
}

// checkFallbacks checks that, before each call, the process recorded a fallback from every model that should
// have come first.
func (w *simulation) checkFallbacks(entries []journal.Entry) {
	type step struct {
		sprint string
		role   llm.Role
		from   string
	}
	announced := map[step]bool{}
	for _, entry := range entries {
		switch e := entry.Event.(type) {
		case journal.ProcessStarted:
			clear(announced)
		case journal.FallbackUsed:
			w.count("fallback")
			announced[step{entry.Sprint, e.Role, e.From}] = e.Cause != ""
		case journal.CallStarted:
			class := w.fleet.Roles[e.Role]
			for i, m := range class {
				better := i < slices.Index(class, w.fleet.Models[e.Model])
				frontier := m.Tier == fleet.Frontier
				if frontier != (e.Tier == fleet.Frontier) {
					better = !frontier
				}
				if better && w.isAllowed(m, e.Role, w.excluded[e.Task]) && !announced[step{entry.Sprint, e.Role, m.Name}] {
					w.t.Errorf("%s was called as %s in %s with no recorded fallback from %s", e.Model, e.Role, entry.Sprint, m.Name)
				}
			}
		}
	}
}
