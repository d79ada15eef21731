package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/receipts"
)

// jobLog names a job after what it is made from, so that the same command
// goes on with one that was interrupted, and pays for no reply again.
func (a *App) jobLog(ctx context.Context, f *fleet.Fleet, kind journal.JobKind, from ...string) (log journal.Log, seq int64, err error) {
	sum := sha256.New()
	for _, text := range from {
		fmt.Fprintf(sum, "%d:%s", len(text), text)
	}
	for n := 1; ; n++ {
		log = a.journal.Log(kind.ID(fmt.Sprintf("%x-%d", sum.Sum(nil)[:5], n)))
		if r, err := state.Load(ctx, log); err != nil || r.Ended == nil || r.Ended.Stopped {
			a.holdTo(f, r.Process)
			return log, r.Seq, err
		}
	}
}

var errTwice = errors.New("another bob is at work on the same command; wait for it to end")

// Spending says what a job may spend, and shows how it goes.
type Spending struct {
	Cap    journal.Money // 0 is the fleet's budget for a run
	Events func(journal.Entry)
	Done   func(done, of int)
}

// job is one that this process has taken.
type job struct {
	log    journal.Log
	fleet  *fleet.Fleet
	models *model.Set
	close  func()
}

func (a *App) loadFleet() (*fleet.Fleet, error) {
	path, err := a.FleetPath()
	if err != nil {
		return nil, err
	}
	return a.keyedFleet(path)
}

// keyedFleet loads a fleet, and keeps its keys out of the journal.
func (a *App) keyedFleet(path string) (*fleet.Fleet, error) {
	f, err := fleet.Load(path, os.Getenv)
	if err == nil {
		a.conceal(f)
	}
	return f, err
}

// takeJob returns a context that `bob stop` ends.
func (a *App) takeJob(ctx context.Context, f *fleet.Fleet, s Spending, kind journal.JobKind, from ...string) (context.Context, *job, error) {
	log, seq, err := a.jobLog(ctx, f, kind, from...)
	if err != nil {
		return ctx, nil, err
	}
	c, err := a.hold(ctx, log.Run)
	if errors.Is(err, errHeld) {
		return ctx, nil, errTwice
	} else if err != nil {
		return ctx, nil, err
	}
	log = c.log
	release := c.release
	stoppable, stop := heed(ctx, log, seq, s.Events)
	j := &job{log: log, fleet: f, close: func() {
		stop()
		release()
	}}
	capRun(f, s.Cap)
	launched := journal.ProcessStarted{Fleet: f.Path, Caps: capsOf(f)}
	launched.Caps.Sprint = 0
	err = log.Append(ctx, launched)
	if err == nil {
		if kind == journal.ResearchJob || kind == journal.MeasureJob || kind == journal.ScreenJob { // nobody sits through these
			leave := a.notifying(stoppable, f, log, release)
			j.close = func() {
				leave(nil)
				stop()
			}
		}
		j.models, err = model.Open(ctx, f, log, state.Track(log))
	}
	if err != nil {
		j.close()
	}
	return stoppable, j, err
}

// router has some critics answer, and the workers.
func (j *job) router(critics []*fleet.Model) *route.Router {
	return j.routerOf(map[llm.Role][]*fleet.Model{llm.Critic: critics, llm.Worker: j.fleet.Roles[llm.Worker]})
}

// routerOf fills some roles. Someone is waiting, so an outage is not waited out for long.
func (j *job) routerOf(roles map[llm.Role][]*fleet.Model) *route.Router {
	f := *j.fleet
	f.Roles = roles
	f.Limits.Outage = min(f.Limits.Outage, f.Limits.Stall)
	return route.New(&f, j.models.Chat, j.log, nil)
}

// end records whether the job is whole, and returns its bill, and why it is not.
func (j *job) end(ctx context.Context, interruption error) (bill receipts.Receipts, why string, err error) {
	err = j.log.Append(ctx, journal.ProcessEnded{Stopped: interruption != nil})
	bill, billErr := receipts.Load(ctx, j.log, false)
	return bill, interrupted(ctx, interruption), errors.Join(err, billErr)
}

// interrupted says why a job is not whole, if it is not.
func interrupted(ctx context.Context, cause error) string {
	if cause == nil {
		return ""
	}
	why := cause.Error()
	if spent, ok := errors.AsType[*budget.CapError](cause); ok {
		why = spent.JobMessage()
	} else if ctx.Err() != nil {
		why = "it was stopped."
	}
	return why + "\nThe same command goes on from here, and pays for no reply again."
}

// keep records a job's report, and whatever else goes with it.
func keep[R any](ctx context.Context, j *job, subject string, report R, more ...journal.Event) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	kept := []journal.Event{journal.ReportSaved{InThread: journal.InThread{Thread: journal.ReportThread}, Report: data}, journal.ReportSummarized{Subject: subject}}
	return j.log.Append(ctx, append(kept, more...)...)
}
