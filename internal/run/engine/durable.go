// Package engine runs jobs as DBOS workflows, so that a process that starts
// after a crash takes up the ones that were under way.
//
// A job is one step, repeated until it says that it is done. The step decides
// what to do from the journal, and may run twice for one decision. So the
// workflow's shape never changes, any later binary can replay it, and its
// checkpoints are a cache that may be deleted.
package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // the driver
)

// Workflow names one stretch of a sprint, which ends at a halt, or where the sprint takes or leaves a lane.
type Workflow struct {
	Sprint          string
	Episode         int
	IntegrationOnly bool // it takes the stages that need no lane, and any other job the rest
}

func (j Workflow) id() string { return fmt.Sprintf("%s/%d", j.Sprint, j.Episode) }

// Step takes a job one step further. An error stops the engine as a crash
// would, so that the step is taken again at the next start.
type Step func(ctx context.Context, job Workflow) (done bool, err error)

// Engine runs the jobs of one run. Only one may be open on a file at a time:
// a second would take over the first one's jobs.
type Engine struct {
	dbos   dbos.Context
	step   Step
	broken chan error
}

const (
	pollEvery = 20 * time.Millisecond
	drainFor  = 20 * time.Second

	app, workflow = "bob", "sprint"
	version       = "1" // the default, a hash of the binary, strands jobs at an upgrade
)

// Start opens the checkpoints at path and takes up the unfinished jobs.
func Start(path string, step Step) (*Engine, error) {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)" +
		"&_pragma=journal_mode(WAL)&_pragma=foreign_keys(ON)&_pragma=synchronous(NORMAL)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	e, err := open(dbos.Config{SQLiteSystemDB: db}, step)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the checkpoints (%s is only a cache, and may be deleted): %w", path, err), db.Close())
	}
	return e, dbos.Launch(e.dbos)
}

func open(config dbos.Config, step Step) (*Engine, error) {
	// These would override the configuration.
	if err := errors.Join(os.Unsetenv("DBOS__APPVERSION"), os.Unsetenv("DBOS__VMID")); err != nil {
		return nil, err
	}
	config.AppName = app
	config.ApplicationVersion = version
	config.Logger = slog.New(slog.DiscardHandler)
	// A context that can be cancelled would turn Ctrl-C into a lasting cancellation.
	ctx, err := dbos.NewContext(context.Background(), config)
	if err != nil {
		return nil, err
	}
	e := &Engine{dbos: ctx, step: step, broken: make(chan error, 1)}
	dbos.RegisterWorkflow(ctx, e.workflow, dbos.WithWorkflowName(workflow), dbos.WithMaxRecoveryAttempts(-1))
	return e, nil
}

func (e *Engine) workflow(ctx dbos.Context, job Workflow) (bool, error) {
	for {
		done, err := dbos.RunAsStep(ctx, func(ctx context.Context) (bool, error) {
			done, err := e.step(ctx, job)
			if err != nil && ctx.Err() == nil {
				// DBOS would checkpoint the error and replay it for ever.
				e.fail(err)
				<-ctx.Done()
				return false, ctx.Err()
			}
			return done, err
		}, dbos.WithStepName("step"))
		if done || err != nil {
			return done, err
		}
	}
}

func (e *Engine) fail(err error) {
	select {
	case e.broken <- err:
	default:
	}
}

// Errors delivers the first error of any step.
func (e *Engine) Errors() <-chan error { return e.broken }

// Run starts a job, or joins it if it is under way, and waits until it is done.
func (e *Engine) Run(job Workflow) error {
	err := e.await(job)
	if err == nil || e.dbos.Err() != nil {
		return err
	}
	// The checkpoints could not be replayed. The journal knows where to go on.
	return e.await(job)
}

// await leaves no checkpoint of a job that has ended, to answer for a later one.
func (e *Engine) await(job Workflow) error {
	id := job.id()
	handle, err := dbos.RunWorkflow(e.dbos, e.workflow, job, dbos.WithWorkflowID(id))
	if err == nil {
		_, err = handle.GetResult(dbos.WithHandlePollingInterval(pollEvery))
	}
	if e.dbos.Err() != nil {
		return e.dbos.Err()
	}
	return errors.Join(err, dbos.DeleteWorkflows(e.dbos, []string{id}))
}

// Stop cancels the steps in flight and waits for them. Their jobs stay unfinished.
func (e *Engine) Stop() error { return dbos.Shutdown(e.dbos, drainFor) }
