package run

import (
	"context"
	"errors"

	"bob/internal/base/wait"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/gate"
	"bob/internal/run/sprint"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/git"
)

// Scheduler contains the real dependencies of one run, and wires them into the dispatcher that schedules its sprints.
// Only the process that has the run's lock and lease may call Run.
type Scheduler struct {
	// Sprints has the dependencies that the scheduler shares with the sprint loop. Run or CheckBaseline sets its Gates.
	Sprints sprint.Deps
	State   *state.Tracker
	// Checkpoints is the path of the engine's SQLite file.
	Checkpoints string
	// Wait keeps the run alive while its sprints wait for the user.
	Wait bool

	// Remote and Database are the git remote and the Postgres URL of a run that is shared between machines.
	Remote   git.Remote
	Database string
}

// ErrStopped is returned when the user has stopped the run.
var ErrStopped = errors.New("stopped")

// Run takes steps until no sprint can go on. The journal says how the sprints ended:
// one that failed or waits for an answer is no error.
func (s *Scheduler) Run(ctx context.Context) error {
	return runUntilStopped(ctx, s.State, func(ctx context.Context) error {
		if err := s.Sprints.Pool.RemoveLeftovers(); err != nil {
			return err
		}
		corpora, err := s.openGates(ctx)
		if err != nil {
			return err
		}
		return s.newDispatcher(corpora).run(ctx)
	})
}

// runUntilStopped calls do with a context that `bob stop` cancels. If that or Ctrl-C ends it, the error is ErrStopped.
func runUntilStopped(ctx context.Context, tracker *state.Tracker, do func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go watchForStop(ctx, tracker, cancel)

	err := do(ctx)
	if err == nil || ctx.Err() == nil {
		return err
	}
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return ErrStopped
}

// watchForStop calls cancel when the journal has a request to stop, or cannot be read.
func watchForStop(ctx context.Context, tracker *state.Tracker, cancel context.CancelCauseFunc) {
	for wait.Sleep(ctx, pollInterval) == nil {
		requested, err := state.Read(ctx, tracker, func(r *state.Run) bool { return r.StopRequested })
		if err != nil {
			cancel(err)
		} else if requested {
			cancel(ErrStopped)
		}
	}
}

// newDispatcher returns a dispatcher that uses the scheduler's dependencies as they are now.
func (s *Scheduler) newDispatcher(corpora corpus.Set) *dispatcher {
	deps := s.Sprints
	sprints := deps.Loop()
	l := &dispatcher{
		log:         deps.Log,
		state:       s.State,
		slots:       deps.Limits.Parallel,
		waitForUser: s.Wait,
		corpora:     corpora,

		sprints:     sprints,
		gates:       realMergeGates{deps.Gates, deps.Pool.Clone},
		git:         deps.Pool.Clone,
		lanes:       sprints.Lanes,
		models:      deps.Models,
		conductor:   sprints.Advisors,
		transport:   oneMachine{},
		cluster:     oneMachine{},
		startEngine: func(step engine.Step) (workflowEngine, error) { return engine.Start(s.Checkpoints, step) },
		learn: func(ctx context.Context, merged state.Sprint) []journal.Event {
			return deps.Memory.Learn(ctx, deps.Models, merged)
		},
	}
	if deps.Shared {
		remote := &remoteTransport{deps: deps, remote: s.Remote}
		l.transport = remote
		l.cluster = newNodeCluster(s, remote)
	}
	return l
}

type realMergeGates struct {
	*gate.Runner
	clone *git.Clone
}

func (g realMergeGates) CheckScripts(ctx context.Context, files []git.File, b board.Board, stuck board.Sprint) ([]string, error) {
	return gate.CheckScripts(ctx, g.clone, files, b, stuck)
}
