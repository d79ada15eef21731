// Package engine runs the steps of sprints in DBOS workflows, so that a process that starts after a crash
// recovers the workflows that were under way.
//
// A workflow is one [Step], repeated until it reports that it is done. The step decides what to do from the
// journal, and may run twice for one decision. So the workflow's shape never changes, any later binary can
// replay it, and its checkpoints are a cache that may be deleted.
//
// [Start] opens the engine of a run's own machine, on SQLite. [Listen] opens that of a node, on Postgres,
// and [Queues] sends workflows to it.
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
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // registers the driver
)

// Workflow identifies a series of steps of one sprint. It ends when the sprint halts, or when it passes between
// the stages that use its lane and those that use the integration branch. Checkpoints store it as JSON.
type Workflow struct {
	Sprint string
	// Generation tells this workflow from the sprint's earlier ones. It is how often the sprint has gone on after
	// a halt, or in a node's queue the sequence number of the sprint's placement.
	Generation int `json:"Episode"`
	// IntegrationOnly is set if the workflow takes the stages that use the integration branch. Otherwise it takes the rest.
	IntegrationOnly bool `json:"Errand"`
}

func (w Workflow) id() string { return fmt.Sprintf("%s/%d", w.Sprint, w.Generation) }

// Step advances a workflow by one step. An error is delivered on [Engine.Errors] and is not checkpointed. So
// it acts like a crash, and the step is taken again at the next start.
type Step func(ctx context.Context, w Workflow) (done bool, err error)

// Engine runs the workflows of one run. Only one engine may be open on a file at a time, because a second
// would take over the first one's workflows.
type Engine struct {
	dbos dbos.Context
	step Step
	errs chan error
}

const (
	resultPollInterval = 20 * time.Millisecond
	shutdownTimeout    = 20 * time.Second

	appName      = "bob"
	workflowName = "sprint"
	// appVersion is fixed. The default is a hash of the binary, with which an upgrade would strand unfinished workflows.
	appVersion = "1"
)

// Start opens the checkpoints at path, and recovers the unfinished workflows.
func Start(path string, step Step) (*Engine, error) {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)" +
		"&_pragma=journal_mode(WAL)&_pragma=foreign_keys(ON)&_pragma=synchronous(NORMAL)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	e, err := open(dbos.Config{SQLiteSystemDB: db}, step)
	if err != nil {
		err = fmt.Errorf("open the checkpoints (%s is only a cache, and may be deleted): %w", path, err)
		return nil, errors.Join(err, db.Close())
	}
	return e, dbos.Launch(e.dbos)
}

func open(config dbos.Config, step Step) (*Engine, error) {
	// These variables would override the configuration.
	if err := errors.Join(os.Unsetenv("DBOS__APPVERSION"), os.Unsetenv("DBOS__VMID")); err != nil {
		return nil, err
	}
	config.AppName = appName
	config.ApplicationVersion = appVersion
	config.Logger = slog.New(slog.DiscardHandler)
	// DBOS would record a cancelled context as the end of its workflows, so Ctrl-C must not reach this one.
	ctx, err := dbos.NewContext(context.Background(), config)
	if err != nil {
		return nil, err
	}
	e := &Engine{dbos: ctx, step: step, errs: make(chan error, 1)}
	dbos.RegisterWorkflow(ctx, e.workflow, dbos.WithWorkflowName(workflowName), dbos.WithMaxRecoveryAttempts(-1))
	return e, nil
}

func (e *Engine) workflow(ctx dbos.Context, w Workflow) (bool, error) {
	for {
		done, err := dbos.RunAsStep(ctx, func(ctx context.Context) (bool, error) {
			done, err := e.step(ctx, w)
			if err != nil && ctx.Err() == nil {
				// DBOS would checkpoint the error and replay it forever. So the step reports it, and waits for Stop.
				e.report(err)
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

func (e *Engine) report(err error) {
	select {
	case e.errs <- err:
	default:
	}
}

// Errors delivers the first error of any step.
func (e *Engine) Errors() <-chan error { return e.errs }

// Run starts a workflow, or joins it if it is under way, and waits until it is done.
func (e *Engine) Run(w Workflow) error {
	err := e.runOnce(w)
	if err == nil || e.dbos.Err() != nil {
		return err
	}
	// The checkpoints could not be replayed, and are now deleted. A new workflow finds its place from the
	// journal.
	return e.runOnce(w)
}

// runOnce runs a workflow and then deletes its checkpoints, or they would answer for a later workflow with
// the same id.
func (e *Engine) runOnce(w Workflow) error {
	id := w.id()
	handle, err := dbos.RunWorkflow(e.dbos, e.workflow, w, dbos.WithWorkflowID(id))
	if err == nil {
		_, err = handle.GetResult(dbos.WithHandlePollingInterval(resultPollInterval))
	}
	if e.dbos.Err() != nil {
		return e.dbos.Err()
	}
	return errors.Join(err, dbos.DeleteWorkflows(e.dbos, []string{id}))
}

// Stop cancels the steps in flight and waits for them. Their workflows stay unfinished.
func (e *Engine) Stop() error { return dbos.Shutdown(e.dbos, shutdownTimeout) }
