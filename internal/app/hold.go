package app

import (
	"context"
	"errors"
	"os"
	"time"

	"bob/internal/record/journal"
)

// DefaultPatience is how long a process may go without a heartbeat before its work is taken over.
const DefaultPatience = 30 * time.Second

// claim is a run or a job that this process alone may drive.
type claim struct {
	log     journal.Log
	held    context.Context // ends if another machine takes it over
	release func()
}

// hold takes a run or a job, with any other locks: on this machine, and among all that share the journal.
func (a *App) hold(ctx context.Context, id string, also ...string) (claim, error) {
	unlock, err := a.take(ctx, append(also, id)...)
	if err != nil || !a.journal.Shared() {
		return claim{a.journal.Log(id), context.Background(), unlock}, err
	}
	log, held, release, err := a.journal.Log(id).Lease(context.WithoutCancel(ctx), journal.LeaseSpec{Home: a.machine(), Timeout: DefaultPatience},
		func() ([]journal.Event, error) { return nil, nil })
	if err != nil {
		unlock()
	}
	if errors.Is(err, journal.ErrLeased) {
		err = errHeld
	}
	return claim{log, held, func() {
		release()
		unlock()
	}}, err
}

// machine tells this home from all others. If two were taken for one, a lease would end early, which is safe.
func (a *App) machine() string {
	host, _ := os.Hostname()
	return host + ":" + a.Home
}

// live reports whether a process holds a run, on any machine.
func (a *App) live(ctx context.Context, run string) (bool, error) {
	if here, err := a.locked(run); here || err != nil {
		return here, err
	}
	return a.elsewhere(ctx, run)
}

// elsewhere reports whether another machine holds a run.
func (a *App) elsewhere(ctx context.Context, run string) (bool, error) {
	if !a.journal.Shared() {
		return false, nil
	}
	holder, err := a.journal.Log(run).LeaseHolder(ctx)
	return holder != "" && holder != a.machine(), err
}
