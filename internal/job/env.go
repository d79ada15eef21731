package job

import (
	"context"
	"errors"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/workspace"
	"bob/internal/workspace/home"
)

// Env is what [Run] gives a job to work with.
type Env struct {
	ID  string
	Log journal.Log
	// Fleet and Models are nil if the job has no fleet.
	Fleet  *fleet.Fleet
	Models *model.Set

	home       *home.Home
	onProgress func(done, total int)
	removePool func()
	ended      bool
}

// Progress tells the user how many of the job's items are done.
func (e *Env) Progress(done, total int) {
	if e.onProgress != nil {
		e.onProgress(done, total)
	}
}

// Router returns a router in which the given models fill the given roles.
// It does not wait long for an outage to end, because the user is waiting for the result.
func (e *Env) Router(roles map[llm.Role][]*fleet.Model) *route.Router {
	f := *e.Fleet
	f.Roles = roles
	f.Limits.Outage = min(f.Limits.Outage, f.Limits.Stall)
	return route.New(&f, e.Models.Chat, e.Log, nil)
}

// WorkerCriticRouter returns a [Env.Router] with the fleet's workers and critics alone.
func (e *Env) WorkerCriticRouter() *route.Router {
	return e.Router(map[llm.Role][]*fleet.Model{llm.Worker: e.Fleet.Roles[llm.Worker], llm.Critic: e.Fleet.Roles[llm.Critic]})
}

// ScratchPool returns a pool of checkouts that is removed when the job ends. A job may have only one.
func (e *Env) ScratchPool(ctx context.Context, s home.Scratch) (pool *workspace.Pool, err error) {
	pool, e.removePool, err = e.home.ScratchPool(ctx, e.ID, s)
	return pool, err
}

func (e *Env) removeScratch() {
	if e.removePool != nil {
		e.removePool()
	}
}

// Receipts returns what the job has cost so far, in this process and in earlier ones.
func (e *Env) Receipts(ctx context.Context) (receipts.Receipts, error) {
	return receipts.Load(ctx, e.Log, false)
}

// End records the end of the job, and returns its bill.
// interruption is what kept the job from finishing, or nil. An interrupted job can be continued.
func (e *Env) End(ctx context.Context, interruption error) (receipts.Receipts, error) {
	return e.end(ctx, journal.ProcessEnded{Stopped: interruption != nil})
}

// Fail is [Env.End] for a job that has finished without a result. The same command then starts a new job.
func (e *Env) Fail(ctx context.Context, reason string) (receipts.Receipts, error) {
	return e.end(ctx, journal.ProcessEnded{Error: reason})
}

func (e *Env) end(ctx context.Context, ended journal.ProcessEnded) (receipts.Receipts, error) {
	e.ended = true
	err := e.Log.Append(ctx, ended)
	bill, billErr := e.Receipts(ctx)
	return bill, errors.Join(err, billErr)
}

// DescribeInterruption tells the user why a job did not finish, and how to continue. It returns "" for a nil cause.
// ctx is the context that the job was given.
func DescribeInterruption(ctx context.Context, cause error) string {
	if cause == nil {
		return ""
	}
	reason := cause.Error()
	if capErr, ok := errors.AsType[*budget.CapError](cause); ok {
		reason = capErr.JobMessage()
	} else if ctx.Err() != nil {
		reason = "it was stopped."
	}
	return reason + "\nThe same command goes on from here, and pays for no reply again."
}
