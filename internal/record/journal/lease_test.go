package journal

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"bob/internal/base/testkit/pg"
)

func nothing() ([]Event, error) { return nil, nil }

// age makes it seem that no lease has had a heartbeat, nor the server a start, within its patience.
func age(t *testing.T, j *Journal) {
	t.Helper()
	_, err := j.db.ExecContext(t.Context(), `UPDATE leases SET patience = interval '0'`)
	check(t, err)
}

func TestLeases(t *testing.T) {
	server := pg.Start(t)
	lease := func(j *Journal, node, home string) (Log, context.Context, error) {
		log, held, release, err := j.Log("run").Lease(t.Context(), LeaseSpec{node, home, 600 * time.Millisecond}, nothing)
		if err == nil {
			_, err = j.db.ExecContext(t.Context(), `UPDATE leases SET patience = interval '1 hour' WHERE token = $1`, log.token)
			t.Cleanup(release)
		}
		return log, held, err
	}
	fenced := func(t *testing.T, log Log, held context.Context) {
		t.Helper()
		if err := log.For("sprint").Charge(t.Context(), []Charge{{"fenced", 1, 0}}, Warned{}); !errors.Is(err, ErrFenced) {
			t.Errorf("a write gave %v", err)
		}
		if balance, err := log.Balance(t.Context(), "fenced"); balance != 0 || err != nil {
			t.Errorf("it was charged %d, %v", balance, err)
		}
		<-held.Done()
		if !errors.Is(context.Cause(held), ErrFenced) {
			t.Errorf("it ended with %v", context.Cause(held))
		}
	}

	t.Run("a live one is kept from other machines, and a dead one is not", func(t *testing.T) {
		j := open(t, server.Database())
		first, held, err := lease(j, "", "here")
		check(t, err)
		if _, _, err := lease(j, "", "there"); !errors.Is(err, ErrLeased) {
			t.Fatalf("got %v", err)
		}
		age(t, j)
		check(t, first.Append(t.Context(), Warned{})) // nobody has taken it yet
		_, _, err = lease(j, "", "there")
		check(t, err)
		if holder, err := first.LeaseHolder(t.Context()); holder != "there" {
			t.Errorf("the holder is %q, %v", holder, err)
		}
		fenced(t, first, held)
	})
	t.Run("the same machine need not wait", func(t *testing.T) {
		j := open(t, server.Database())
		first, held, err := lease(j, "", "here")
		check(t, err)
		_, _, err = lease(j, "", "here")
		check(t, err)
		fenced(t, first, held)
	})
	t.Run("a dismissed node is fenced, and others are not", func(t *testing.T) {
		j := open(t, server.Database())
		one, held, err := lease(j, "one", "here")
		check(t, err)
		two, _, err := lease(j, "two", "here")
		check(t, errors.Join(err, j.Log("run").RevokeLease(t.Context(), NodeLeft{Node: "one"}), two.Append(t.Context(), Warned{})))
		if beating, err := two.LiveNodes(t.Context()); !slices.Equal(beating, []string{"two"}) {
			t.Errorf("%v beat, %v", beating, err)
		}
		fenced(t, one, held)
	})
}

func TestEachWriteCountsOnceThroughCrashesOfTheServer(t *testing.T) {
	server := pg.Start(t)
	where := server.Database()
	writing, stop := context.WithCancel(t.Context())
	counts := make([]int, 3)
	var all sync.WaitGroup
	for i := range counts {
		log := open(t, where).Log("run")
		all.Go(func() {
			for ; writing.Err() == nil; counts[i]++ {
				if err := log.Charge(t.Context(), []Charge{{"a", 1, 0}}, Warned{}); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	j := open(t, where)
	for range 3 {
		for was, now := int64(-1), int64(0); now < was+30 || was < 0; {
			var err error
			now, err = j.Last(t.Context())
			check(t, err)
			if was < 0 {
				was = now
			}
		}
		server.Crash()
		server.Up()
	}
	stop()
	all.Wait()
	sum := counts[0] + counts[1] + counts[2]
	holds(t, j.Log("run"), sum, "a", int64(sum))
}

func TestACommitWhoseAnswerWasLostIsNotMadeAgain(t *testing.T) {
	log := open(t, pg.Start(t).Database()).Log("run")
	var unsure *row
	for range 2 {
		check(t, log.try(t.Context(), func(ctx context.Context, tx *sql.Tx) ([]Event, error) {
			return []Event{Warned{}}, charge(ctx, tx, []Charge{{"a", 1, 0}})
		}, &unsure))
	}
	holds(t, log, 1, "a", 1)
}
