package route_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// dice is a seeded source of random numbers that is safe for concurrent use.
type dice struct {
	mu sync.Mutex
	r  *rand.Rand
}

func (d *dice) n(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.r.IntN(n)
}

func (d *dice) percent(p int) bool { return d.n(100) < p }

// upTo returns a random duration in nanoseconds, so that no two timers fire together.
func (d *dice) upTo(limit time.Duration) time.Duration { return time.Duration(1 + d.n(int(limit))) }

func pick[T any](d *dice, from ...T) T { return from[d.n(len(from))] }

var families = []string{"ash", "birch", "cedar"}

// randomFleet returns a fleet that a fleet file would not allow: any model can be in any role.
func randomFleet(d *dice) *fleet.Fleet {
	f := &fleet.Fleet{Providers: map[string]*fleet.Provider{}, Models: map[string]*fleet.Model{}, Roles: map[llm.Role][]*fleet.Model{},
		Limits: fleet.Limits{Stall: time.Minute, Outage: pick(d, 0, 2*time.Minute, 20*time.Minute), FrontierAudits: d.n(3)}}
	for _, name := range []string{"one", "two", "plan"} {
		f.Providers[name] = &fleet.Provider{Name: name, Concurrency: d.n(3)}
	}
	f.Providers["plan"].Plan = &fleet.Plan{USDPerMonth: 100, TokensPerWeek: 1e6}
	// Whole dollars for a million tokens keep the providers' own sums in integers.
	rates := func() fleet.Rates {
		return fleet.Rates{Input: float64(1 + d.n(3)), Cached: float64(d.n(2)), CacheWrite: float64(1 + d.n(5)), Output: float64(1 + d.n(6))}
	}
	for i := range 3 + d.n(3) {
		m := &fleet.Model{
			Name:      fmt.Sprint("m", i),
			Provider:  f.Providers[pick(d, "one", "one", "two", "plan")],
			Family:    pick(d, families...),
			Tier:      pick(d, fleet.Commodity, fleet.Commodity, fleet.Commodity, fleet.Local, fleet.Frontier),
			Context:   pick(d, 700, 4000, 4000),
			MaxOutput: 300,
		}
		if i == 0 {
			m.Tier = fleet.Frontier
			m.Provider = f.Providers["plan"]
		}
		if m.Provider.Plan == nil && (m.Tier != fleet.Local || d.percent(30)) {
			m.Price = &fleet.Price{Rates: rates()}
			if d.percent(40) {
				m.Price.LongAbove = 800
				m.Price.Long = rates()
			}
		}
		if d.percent(30) {
			m.TokensPerRun = int64(2000 + d.n(8000))
		}
		f.Models[m.Name] = m
		for _, role := range []llm.Role{llm.Worker, llm.Critic} {
			f.Roles[role] = slices.Insert(f.Roles[role], d.n(len(f.Roles[role])+1), m)
		}
	}
	return f
}

// bill returns what the provider charges for a call, computed independently of package budget.
func bill(m *fleet.Model, u llm.Usage) journal.Money {
	if m.Price == nil {
		return 0
	}
	r := m.Price.Rates
	if m.Price.LongAbove > 0 && u.Prompt() > m.Price.LongAbove {
		r = m.Price.Long
	}
	return 1000 * journal.Money(u.Input*int64(r.Input)+u.Cached*int64(r.Cached)+u.CacheWrite*int64(r.CacheWrite)+u.Output*int64(r.Output))
}

// ledger is the use of one model in one run.
type ledger struct {
	calls, uncounted int
	// counted is the part of total whose usage reached a live process.
	total, counted journal.Money
}

type ledgerKey struct{ run, model string }

// simulation simulates the providers. They fail at random, keep their own bill, and fail the test when they
// receive a call that the rules forbid.
type simulation struct {
	t     *testing.T
	dice  *dice
	fleet *fleet.Fleet
	// flaky is the percentage of calls that fail.
	flaky  int
	events map[string]int

	mu      sync.Mutex
	ledgers map[ledgerKey]*ledger
	// spent holds the total for each thing that a cap limits.
	spent map[string]int64
	// frontier holds, by run, the audits in which a frontier model answered.
	frontier map[string]map[string]bool
	// excluded holds, by task, the families that may not answer.
	excluded map[string][]string
}

// process is one process of a run, from its start to its exit or crash.
type process struct {
	*simulation
	caps journal.Caps
	dead bool
	// busy counts the calls in flight, by provider.
	busy map[string]int
}

func (p *process) answer(ctx context.Context, m *fleet.Model, req llm.Request) (llm.Reply, error) {
	day := time.Now().Format(time.DateOnly)
	p.admit(m, req)
	var interrupted error
	select {
	case <-time.After(p.dice.upTo(20 * time.Second)):
	case <-ctx.Done():
		interrupted = ctx.Err()
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy[m.Provider.Name]--
	usage := p.usage(m, req)
	failure := p.failure()
	counted := p.dice.percent(85) && interrupted == nil && !p.dead
	if failure != nil && failure.Unbilled && interrupted == nil && !p.dead {
		p.events["turned down: "+string(failure.Class)]++
		return llm.Reply{}, failure
	}
	p.charge(m, req.Caller, day, usage, counted)
	count := &usage
	if !counted {
		count = nil
		p.events["in doubt"]++
	}
	switch {
	case interrupted != nil:
		return llm.Reply{}, interrupted
	case failure != nil:
		failure.Usage = count
		return llm.Reply{}, failure
	}
	c := req.Caller
	if m.Tier == fleet.Frontier && !p.dead {
		p.events["frontier audit"]++
		p.frontier[c.Run][c.Task] = true
		if len(p.frontier[c.Run]) > p.fleet.Limits.FrontierAudits {
			p.t.Errorf("%d frontier audits, of %d allowed", len(p.frontier[c.Run]), p.fleet.Limits.FrontierAudits)
		}
	}
	return llm.Reply{Message: llm.Message{From: llm.Assistant, Text: "done"}, Usage: count}, nil
}

func (p *process) admit(m *fleet.Model, req llm.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events["call"]++
	p.ledger(req.Caller.Run, m).calls++
	p.excluded[req.Caller.Task] = req.ExcludeFamilies
	p.busy[m.Provider.Name]++
	if m.Provider.Concurrency > 0 && p.busy[m.Provider.Name] > m.Provider.Concurrency {
		p.t.Errorf("%d calls at once at %s, whose limit is %d", p.busy[m.Provider.Name], m.Provider.Name, m.Provider.Concurrency)
	}
	if !p.isAllowed(m, req.Caller.Role, req.ExcludeFamilies) {
		p.t.Errorf("a %s model of the family %s at %s was asked as %s, outside %v",
			m.Tier, m.Family, m.Provider.Name, req.Caller.Role, req.ExcludeFamilies)
	}
}

func (w *simulation) isAllowed(m *fleet.Model, role llm.Role, excluded []string) bool {
	audits := role == llm.Critic && m.Provider.Plan != nil && w.fleet.Limits.FrontierAudits > 0
	return !slices.Contains(excluded, m.Family) && (m.Tier != fleet.Frontier || audits)
}

// usage returns a random count, which half of the time is the most that the call can use.
func (w *simulation) usage(m *fleet.Model, req llm.Request) llm.Usage {
	prompt := int64(req.Size() + overhead)
	u := llm.Usage{Output: int64(m.MaxOutput)}
	if w.dice.percent(50) {
		prompt = int64(w.dice.n(int(prompt)))
		u.Output = int64(w.dice.n(m.MaxOutput))
	}
	*pick(w.dice, &u.Input, &u.Cached, &u.CacheWrite) = prompt
	return u
}

func (w *simulation) failure() *llm.Failure {
	if !w.dice.percent(w.flaky) {
		return nil
	}
	return pick(w.dice,
		&llm.Failure{Class: llm.Transient, Message: "overloaded", Unbilled: true},
		&llm.Failure{Class: llm.Transient, Message: "rate limit", Unbilled: true, Wait: w.dice.upTo(3 * time.Minute)},
		&llm.Failure{Class: llm.Transient, Message: "broke off"},
		&llm.Failure{Class: llm.Transient, Message: "stalled", Stalled: true},
		&llm.Failure{Class: llm.QuotaSpent, Message: "window", Unbilled: true, Wait: pick(w.dice, 0, w.dice.upTo(30*time.Minute))},
		&llm.Failure{Class: llm.Permanent, Message: "withdrawn", Unbilled: true},
		&llm.Failure{Class: llm.Overflow, Message: "too long", Unbilled: true},
		&llm.Failure{Class: llm.Refused, Message: "filtered", Unbilled: w.dice.percent(50)},
	)
}

func (p *process) charge(m *fleet.Model, c llm.Caller, day string, u llm.Usage, counted bool) {
	cost := bill(m, u)
	l := p.ledger(c.Run, m)
	l.total += cost
	if counted {
		l.counted += cost
	} else {
		l.uncounted++
	}
	add := func(what string, amount, limit int64) {
		p.spent[what] += amount
		if limit > 0 && p.spent[what] > limit {
			p.t.Errorf("%s has used %d, past its cap of %d", what, p.spent[what], limit)
		}
	}
	add(c.Run, int64(cost), int64(p.caps.Run))
	add(c.Run+" "+c.Sprint, int64(cost), int64(p.caps.Sprint))
	add(day, int64(cost), int64(p.caps.Day))
	add(c.Run+" "+m.Name, u.Total(), m.TokensPerRun)
}

func (w *simulation) ledger(run string, m *fleet.Model) *ledger {
	key := ledgerKey{run, m.Name}
	if w.ledgers[key] == nil {
		w.ledgers[key] = &ledger{}
	}
	return w.ledgers[key]
}

func (w *simulation) count(event string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events[event]++
}
