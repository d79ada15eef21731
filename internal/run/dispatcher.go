package run

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/sprint"
	"bob/internal/workspace/corpus"
)

// pollInterval is how often the journal is read for what other processes write, such as an answer or a request to stop.
const pollInterval = 200 * time.Millisecond

// dispatcher schedules a run's sprints and takes their steps. It needs all of its dependencies.
type dispatcher struct {
	log   journal.Log
	state *state.Tracker
	// slots is how many sprints may work on this machine at once.
	slots int
	// waitForUser keeps the dispatcher alive while sprints wait for the user.
	waitForUser bool
	corpora     corpus.Set

	sprints     sprintLoop
	gates       branchGates
	git         repository
	lanes       laneRemover
	models      modelRouter
	conductor   sprint.Proposer
	transport   transport
	cluster     cluster
	startEngine func(engine.Step) (workflowEngine, error)
	// learn stores the lessons of a merged sprint in memory, and returns the events that record them.
	learn func(context.Context, state.Sprint) []journal.Event

	// mergeMu is locked from the start of a merge until its event is recorded, because the event is what moves the tip.
	mergeMu sync.Mutex
	// publishMu is locked from reading the tip until the branch has moved, so that the branch never moves back.
	publishMu sync.Mutex
}

// run records the baseline, and then takes steps until no sprint can go on.
func (d *dispatcher) run(ctx context.Context) error {
	if err := d.recordBaseline(ctx); err != nil {
		return err
	}
	if err := d.schedule(ctx); err != nil {
		return err
	}
	return d.recordCorporaUnchanged(ctx)
}

// recordBaseline runs the suite on the base commit and creates the integration branch, before any money is spent.
// A resumed run keeps its baseline, unless its commands or its corpora have changed.
func (d *dispatcher) recordBaseline(ctx context.Context) error {
	r, err := state.Load(ctx, d.log)
	if err != nil {
		return err
	}
	if err := d.transport.fetchRun(ctx, r); err != nil {
		return err
	}
	if r.Baseline != nil {
		return nil
	}
	base, err := d.git.Base(ctx, r.Started)
	if err != nil {
		return err
	}
	baseline, suiteErr := d.gates.Baseline(ctx, r.Board, base)
	if err := errors.Join(suiteErr, d.corpora.Check(ctx)); err != nil {
		return err
	}
	if err := d.git.Publish(ctx, state.Branch(r.ID, state.Integration), cmp.Or(r.Tip, base)); err != nil {
		return err
	}
	return d.log.Append(ctx, baseline)
}

// schedule starts the sprints that are ready, on this machine or on nodes, until none is ready or running.
func (d *dispatcher) schedule(ctx context.Context) (err error) {
	if err := d.cluster.open(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.cluster.close(ctx)) }()
	workflows, err := d.startEngine(d.step)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workflows.Stop()) }()

	// This context ends with the dispatcher, which frees the goroutines that still wait to report.
	loopCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan workflowEnd)
	running := map[string]state.Start{}
	for {
		if err := d.cluster.poll(ctx); err != nil {
			return err
		}
		next, err := d.readAgenda(ctx, running)
		if err != nil {
			return err
		}
		if next.question != nil {
			if err := d.chooseOrder(ctx, *next.question); err != nil {
				return err
			}
			continue
		}
		for _, start := range next.starts {
			if start.Node == "" {
				running[start.Sprint.ID] = start
				go runWorkflow(loopCtx, workflows, start, ended)
			} else if err := d.cluster.place(ctx, start.Sprint, start.Node); err != nil {
				return err
			}
		}
		idle := len(running)+len(next.starts)+next.onNodes == 0
		if idle && (next.green || !d.waitForUser) {
			// The last sprint may have come back from its node since the poll above.
			return d.cluster.poll(ctx)
		}

		select {
		case end := <-ended:
			if end.err != nil {
				return end.err
			}
			delete(running, end.sprintID)
		case err := <-workflows.Errors():
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// agenda is what the run's state asks of the scheduler at one moment.
type agenda struct {
	starts []state.Start
	// question is set if the conductor should put the ready sprints in order before any of them starts.
	question *orderQuestion
	// onNodes counts the sprints that are placed on nodes.
	onNodes int
	green   bool
}

func (d *dispatcher) readAgenda(ctx context.Context, running map[string]state.Start) (agenda, error) {
	return state.Read(ctx, d.state, func(r *state.Run) agenda {
		next := agenda{starts: r.Starts(running, d.slots, time.Now()), onNodes: len(r.Placed), green: r.Green()}
		if d.hasConductor() {
			next.question = newOrderQuestion(r, running, next.starts)
		}
		return next
	})
}

type workflowEnd struct {
	sprintID string
	err      error
}

// runWorkflow runs a sprint's workflow to its end, and reports that on ended unless ctx is done first.
func runWorkflow(ctx context.Context, workflows workflowEngine, start state.Start, ended chan<- workflowEnd) {
	s := start.Sprint
	err := workflows.Run(engine.Workflow{Sprint: s.ID, Generation: s.Steering.Wakeups, IntegrationOnly: start.IntegrationOnly})
	select {
	case ended <- workflowEnd{s.ID, err}:
	case <-ctx.Done():
	}
}
