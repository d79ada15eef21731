package budget_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// expensive costs a cent for each token of output, and so a dollar at worst.
var expensive = &fleet.Model{
	Name:      "expensive",
	Provider:  &fleet.Provider{},
	MaxOutput: 100,
	Price:     &fleet.Price{Rates: fleet.Rates{Output: 10_000}},
}

type provider func() (llm.Reply, error)

func (p provider) Complete(context.Context, llm.Request) (llm.Reply, error) { return p() }

func costing(cents int64, takes time.Duration) provider {
	return func() (llm.Reply, error) {
		time.Sleep(takes)
		return llm.Reply{Usage: &llm.Usage{Output: cents}}, nil
	}
}

// process is a process that works on a run, with its own connection to the journal.
type process struct {
	t       *testing.T
	journal *journal.Journal
	log     journal.Log
	budget  *budget.Budget
}

func startProcess(t *testing.T, dir, run string, caps journal.Caps) process {
	t.Helper()
	j, err := journal.Open(t.Context(), filepath.Join(dir, "journal.db"))
	check(t, err)
	t.Cleanup(func() { j.Close() })
	log := j.Log(run)
	check(t, log.Append(t.Context(), journal.ProcessStarted{Caps: caps}))
	b, err := budget.Open(t.Context(), log, state.Track(log))
	check(t, err)
	return process{t, j, log, b}
}

func (p process) call(m *fleet.Model, inner provider) error {
	req := llm.Request{Caller: llm.Caller{Sprint: "s", Thread: "talk"}, Messages: []llm.Message{{Text: strings.Repeat("x", 968)}}}
	_, err := p.budget.Meter(m, 0, inner).Complete(p.t.Context(), req)
	return err
}

// start begins a call, and returns once the call is under way or waiting.
func (p process) start(inner provider) <-chan error {
	done := make(chan error, 1)
	go func() { done <- p.call(expensive, inner) }()
	synctest.Wait()
	return done
}

// crashDuringCall closes the journal in the middle of a call, which leaves the call open.
func (p process) crashDuringCall() {
	err := p.call(expensive, func() (llm.Reply, error) { return llm.Reply{}, p.journal.Close() })
	if err == nil {
		p.t.Fatal("a reply that could not be recorded was returned")
	}
}

func (p process) requireRefusal(text string) {
	p.t.Helper()
	err := p.call(expensive, func() (llm.Reply, error) { return llm.Reply{}, errors.New("the call was made") })
	if _, ok := errors.AsType[*budget.CapError](err); !ok || !strings.Contains(err.Error(), text) {
		p.t.Fatalf("got %v, want a refusal with %q", err, text)
	}
}

func recorded[E journal.Event](p process) (found []E) {
	entries, err := p.log.AllEvents(p.t.Context(), 0)
	check(p.t, err)
	for _, entry := range entries {
		if e, ok := entry.Event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheWorstCaseCoversTheMostExpensiveCountOfAnImage(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{Run: journal.USD(1)})
	m := &fleet.Model{Provider: &fleet.Provider{}, Price: &fleet.Price{Rates: fleet.Rates{Input: 1}}}
	req := llm.Request{Caller: llm.Caller{Thread: "look"}, Messages: []llm.Message{{Images: []llm.Image{{Width: 1260, Height: 784}}}}}
	_, err := p.budget.Meter(m, 0, provider(func() (llm.Reply, error) {
		return llm.Reply{Usage: &llm.Usage{Input: 2833 + 6*5667}}, nil
	})).Complete(t.Context(), req)
	check(t, err)
	worst := recorded[journal.CallStarted](p)[0].Worst
	cost := recorded[journal.CallEnded](p)[0].Cost
	if cost == 0 || cost > worst {
		t.Errorf("it cost %v, and %v was reserved", cost, worst)
	}
}

func TestPlanCostIsAFractionOfOneWeek(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{Run: 1})
	for i, c := range []struct {
		monthly float64
		percent int64
		want    string
	}{{100, 9, "$2.08"}, {40, 5, "$0.46"}, {65, 1, "$0.15"}} {
		m := &fleet.Model{Price: expensive.Price, Provider: &fleet.Provider{Plan: &fleet.Plan{USDPerMonth: c.monthly, TokensPerWeek: 100}}}
		check(t, p.call(m, costing(c.percent, 0)))
		started := recorded[journal.CallStarted](p)[i]
		ended := recorded[journal.CallEnded](p)[i]
		onPlan := started.Billing == journal.OnPlan && started.Price == nil
		if !onPlan || ended.Cost.String() != c.want || budget.Cost(started, *ended.Usage) != ended.Cost {
			t.Errorf("recorded %+v and %+v, want a share of %s", started, ended, c.want)
		}
	}
}

func TestWhatACallIsCharged(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{})
	some := &llm.Usage{Output: 7}
	for i, c := range []struct {
		reply   llm.Reply
		err     error
		usd     float64
		inDoubt bool
	}{
		{reply: llm.Reply{Usage: some}, usd: 0.07},
		{reply: llm.Reply{Usage: &llm.Usage{Output: 150}}, usd: 1.5},
		{usd: 1, inDoubt: true},
		{err: &llm.Failure{Message: "turned down", Unbilled: true}},
		{err: &llm.Failure{Message: "counted", Unbilled: true, Usage: some}, usd: 0.07},
		{err: &llm.Failure{Message: "broke off"}, usd: 1, inDoubt: true},
		{err: context.Canceled, usd: 1, inDoubt: true},
	} {
		err := p.call(expensive, func() (llm.Reply, error) { return c.reply, c.err })
		ended := recorded[journal.CallEnded](p)[i]
		if !errors.Is(err, c.err) || ended.Cost != journal.USD(c.usd) || ended.InDoubt != c.inDoubt || (ended.Failure == "") != (c.err == nil) {
			t.Errorf("%+v gave %v and %+v", c, err, ended)
		}
	}
	if replies := recorded[journal.MessageAdded](p); len(replies) != 3 {
		t.Errorf("%d replies are recorded, want 3", len(replies))
	}
}

func TestWorstCaseTakesTheMostExpensiveRate(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{})
	for i, c := range []struct {
		price fleet.Price
		usd   float64 // for a prompt of 1,000 bytes
	}{
		{fleet.Price{Rates: fleet.Rates{Input: 1000, CacheWrite: 1250, Output: 1000}}, 1.35},
		{fleet.Price{Rates: fleet.Rates{Input: 1000}, LongAbove: 900, Long: fleet.Rates{Input: 2000}}, 2},
		{fleet.Price{Rates: fleet.Rates{Input: 1000}, LongAbove: 900, Long: fleet.Rates{Input: 500}}, 0.9},
	} {
		check(t, p.call(&fleet.Model{Provider: expensive.Provider, MaxOutput: 100, Price: &c.price}, costing(0, 0)))
		if got := recorded[journal.CallStarted](p)[i].Worst; got != journal.USD(c.usd) {
			t.Errorf("%+v reserves %s, want $%v", c.price, got, c.usd)
		}
	}
}

func TestWarnsOnceAt80PercentOfEachCap(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{Run: journal.USD(10)})
	spend := func(cents int64, warnings int) {
		t.Helper()
		check(t, p.call(expensive, costing(cents, 0)))
		if got := recorded[journal.Warned](p); len(got) != warnings {
			t.Fatalf("warned %v, want %d warnings", got, warnings)
		}
	}
	spend(799, 0)
	spend(1, 1)
	spend(101, 1)
	p.requireRefusal("$9.01 of $10.00 is used, and the next call could take $1.00. The work is kept; `bob resume --run-usd AMOUNT`")
	check(t, p.log.Append(t.Context(), journal.RunResumed{Caps: journal.Caps{Run: journal.USD(12)}}))
	spend(1, 1)
	spend(58, 2)
	near := func(usd float64) journal.NearCap {
		return journal.NearCap{Account: "run/run", Cap: int64(journal.USD(usd)), Flag: "--run-usd"}
	}
	want := []journal.Warned{
		{Text: "the run's budget is 80% spent: $8.00 of $10.00", Near: near(10)},
		{Text: "the run's budget is 80% spent: $9.60 of $12.00", Near: near(12)},
	}
	if got := recorded[journal.Warned](p); !slices.Equal(got, want) {
		t.Errorf("warned %v", got)
	}
}

func TestCallsInFlightAreWaitedFor(t *testing.T) {
	for name, second := range map[string]string{"of this process": "", "of another process": "other"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				caps := journal.Caps{Day: journal.USD(1.5)}
				p := startProcess(t, dir, "run", caps)
				q := p
				if second != "" {
					q = startProcess(t, dir, second, caps)
				}
				first := p.start(costing(10, 4*time.Minute))
				next := q.start(costing(10, 0))
				if len(next) > 0 {
					t.Fatalf("the second call did not wait: %v", <-next)
				}
				check(t, errors.Join(<-first, <-next))

				first = p.start(costing(31, time.Minute))
				q.requireRefusal("today's budget is spent: $0.51 of $1.50 is used, and")
				check(t, <-first)
			})
		})
	}
}

func TestAnothersReservationIsNotSpending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		caps := journal.Caps{Day: journal.USD(2)}
		p := startProcess(t, dir, "run", caps)
		q := startProcess(t, dir, "other", caps)
		slow := p.start(costing(1, time.Minute))
		check(t, errors.Join(q.call(expensive, costing(70, 0)), <-slow))
		if got := recorded[journal.Warned](q); len(got) > 0 {
			t.Errorf("warned %v", got)
		}
	})
}

func TestKilledCallKeepsItsWorstCase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		caps := journal.Caps{Day: journal.USD(1.5)}
		startProcess(t, dir, "run", caps).crashDuringCall()
		other := startProcess(t, dir, "other", caps)
		other.requireRefusal("$0.00 of $1.50 is used, $1.00 is reserved for calls that another run has not ended")

		startProcess(t, dir, "run", caps)
		ended := recorded[journal.CallEnded](startProcess(t, dir, "run", caps))
		if len(ended) != 1 || !ended[0].InDoubt || ended[0].Cost != journal.USD(1) {
			t.Errorf("ended as %+v", ended)
		}
		other.requireRefusal("$1.00 of $1.50 is used, and")
		time.Sleep(25 * time.Hour)
		check(t, other.call(expensive, costing(1, 0)))
	})
}

func TestCallIsNotMadeIfItCannotBeRecorded(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{})
	check(t, p.journal.Close())
	called := false
	err := p.call(expensive, func() (llm.Reply, error) {
		called = true
		return llm.Reply{}, nil
	})
	if called || err == nil {
		t.Errorf("called: %v; error: %v", called, err)
	}
}
