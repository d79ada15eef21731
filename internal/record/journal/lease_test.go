package journal

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"bob/internal/base/testkit"
	"bob/internal/base/testkit/pg"
)

func noEvents() ([]Event, error) { return nil, nil }

// expireLeases makes every lease look as if it had missed its heartbeat.
func expireLeases(t *testing.T, j *Journal) {
	t.Helper()
	_, err := j.db.ExecContext(t.Context(), `UPDATE leases SET patience = interval '0'`)
	check(t, err)
}

func TestLeases(t *testing.T) {
	testkit.Slow(t)
	server := pg.Start(t)
	lease := func(j *Journal, node, home string) (Log, context.Context, error) {
		log, leaseCtx, release, err := j.Log("run").Lease(t.Context(), LeaseSpec{node, home, 600 * time.Millisecond}, noEvents)
		if err == nil {
			_, err = j.db.ExecContext(t.Context(), `UPDATE leases SET patience = interval '1 hour' WHERE token = $1`, log.token)
			t.Cleanup(release)
		}
		return log, leaseCtx, err
	}
	wantFenced := func(t *testing.T, log Log, leaseCtx context.Context) {
		t.Helper()
		if err := log.For("sprint").Charge(t.Context(), []Charge{{"fenced", 1, 0}}, Warned{}); !errors.Is(err, ErrLeaseRevoked) {
			t.Errorf("a write gave %v", err)
		}
		if balance, err := log.Balance(t.Context(), "fenced"); balance != 0 || err != nil {
			t.Errorf("it was charged %d, %v", balance, err)
		}
		<-leaseCtx.Done()
		if !errors.Is(context.Cause(leaseCtx), ErrLeaseRevoked) {
			t.Errorf("it ended with %v", context.Cause(leaseCtx))
		}
	}

	t.Run("a live one is kept from other machines, and a dead one is not", func(t *testing.T) {
		j := open(t, server.Database())
		first, leaseCtx, err := lease(j, "", "here")
		check(t, err)
		if _, _, err := lease(j, "", "there"); !errors.Is(err, ErrLeased) {
			t.Fatalf("got %v", err)
		}
		expireLeases(t, j)
		// An expired lease may write until another process takes it.
		check(t, first.Append(t.Context(), Warned{}))
		_, _, err = lease(j, "", "there")
		check(t, err)
		if holder, err := first.LeaseHolder(t.Context()); holder != "there" {
			t.Errorf("the holder is %q, %v", holder, err)
		}
		wantFenced(t, first, leaseCtx)
	})
	t.Run("the same machine need not wait", func(t *testing.T) {
		j := open(t, server.Database())
		first, leaseCtx, err := lease(j, "", "here")
		check(t, err)
		_, _, err = lease(j, "", "here")
		check(t, err)
		wantFenced(t, first, leaseCtx)
	})
	t.Run("a revoked node is fenced, and others are not", func(t *testing.T) {
		j := open(t, server.Database())
		one, leaseCtx, err := lease(j, "one", "here")
		check(t, err)
		two, _, err := lease(j, "two", "here")
		check(t, errors.Join(err, j.Log("run").RevokeLease(t.Context(), NodeLeft{Node: "one"}), two.Append(t.Context(), Warned{})))
		if live, err := two.LiveNodes(t.Context()); !slices.Equal(live, []string{"two"}) {
			t.Errorf("the live nodes are %v, %v", live, err)
		}
		wantFenced(t, one, leaseCtx)
	})
}

func TestEachWriteCountsOnceThroughCrashesOfTheServer(t *testing.T) {
	testkit.Slow(t)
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
		// Each crash waits until the writers have made progress.
		start, err := j.Last(t.Context())
		check(t, err)
		for now := start; now < start+30; {
			now, err = j.Last(t.Context())
			check(t, err)
		}
		server.Crash()
		server.Up()
	}
	stop()
	all.Wait()
	sum := counts[0] + counts[1] + counts[2]
	wantTotals(t, j.Log("run"), sum, "a", int64(sum))
}

func TestACommitWhoseAnswerWasLostIsNotMadeAgain(t *testing.T) {
	testkit.Slow(t)
	log := open(t, pg.Start(t).Database()).Log("run")
	var lastInserted row
	for range 2 {
		check(t, log.tryWrite(t.Context(), func(ctx context.Context, tx *sql.Tx) ([]Event, error) {
			return []Event{Warned{}}, charge(ctx, tx, []Charge{{"a", 1, 0}})
		}, &lastInserted))
	}
	wantTotals(t, log, 1, "a", 1)
}
