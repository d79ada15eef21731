package run

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/sprint/sprinttest"
)

// dispatcherHarness runs the real dispatcher and the real sprint loop on the fakes of package sprinttest.
type dispatcherHarness struct {
	*sprinttest.Harness
	waitForUser bool
}

func newDispatcherHarness(t *testing.T) *dispatcherHarness {
	return &dispatcherHarness{Harness: sprinttest.New(t)}
}

// start starts or resumes the run, and returns its dispatcher.
func (h *dispatcherHarness) start() *dispatcher {
	h.Helper()
	sprints := h.Start()
	return &dispatcher{
		log:         h.Log,
		state:       h.State,
		slots:       h.Fleet.Limits.Parallel,
		waitForUser: h.waitForUser,
		sprints:     sprints,
		gates:       h.Gates(),
		git:         h.Repo,
		lanes:       sprints.Lanes,
		models:      h.Router,
		conductor:   sprints.Advisors,
		transport:   oneMachine{},
		cluster:     oneMachine{},
		startEngine: startFakeEngine,
		learn:       func(context.Context, state.Sprint) []journal.Event { return nil },
	}
}

// run starts or resumes the run. When no sprint can go on, it checks the states, as in "waiting alpha=waiting".
func (h *dispatcherHarness) run(wantStates string) {
	h.Helper()
	h.Must(runUntilStopped(h.Context(), h.State, h.start().run))
	h.Record("", journal.ProcessEnded{})
	if got := h.States(); got != wantStates {
		for _, s := range h.Load().Sprints() {
			h.Logf("the halt of %s: %+v", s.ID, s.Halt)
		}
		h.Fatalf("states: got %s, want %s", got, wantStates)
	}
}

// integrated returns a file on the integration branch, or "absent".
func (h *dispatcherHarness) integrated(path string) string {
	content, ok := h.Branch(state.Integration)[path]
	if !ok {
		return "absent"
	}
	return content
}

// history returns the commits of the integration branch, the newest first.
func (h *dispatcherHarness) history() []sprinttest.Commit {
	var commits []sprinttest.Commit
	for _, id := range h.Repo.History(h.Repo.Head(state.Branch(h.Log.Run, state.Integration))) {
		commits = append(commits, h.Repo.Show(id))
	}
	return commits
}

// startOrder returns the sprint of each call to the worker's model.
func (h *dispatcherHarness) startOrder() []string {
	var ids []string
	for _, req := range h.Requests("author") {
		ids = append(ids, req.Caller.Sprint)
	}
	return ids
}

// moves returns the conductor's moves, as in "alpha split half".
func (h *dispatcherHarness) moves() string {
	var moves []string
	for _, d := range h.Load().Decisions {
		moves = append(moves, strings.TrimSpace(fmt.Sprint(d.Sprint, " ", d.Move, " ", strings.Join(d.Needs(), ","))))
	}
	return strings.Join(moves, "; ")
}

func (h *dispatcherHarness) interventions() []string {
	var kinds []string
	for _, i := range h.Receipts().Interventions {
		kinds = append(kinds, string(i.Kind))
	}
	return kinds
}

// setWorker gives one sprint a worker of its own. The others keep theirs.
func (h *dispatcherHarness) setWorker(sprintID string, worker func(*sprinttest.Turn)) {
	others := h.Worker
	h.Worker = func(t *sprinttest.Turn) {
		if t.Sprint.ID == sprintID {
			worker(t)
		} else {
			others(t)
		}
	}
}

// askUntilAnswered is a worker that asks a question, and builds its sprint once the user or the manager has answered.
func askUntilAnswered(t *sprinttest.Turn) {
	if len(t.Sprint.Steering.Answers)+len(t.Sprint.Advice.Replies) == 0 {
		t.Question = "Round up or down?"
	} else {
		t.Build()
	}
}

// breakSuite is a worker whose work fails the suite, differently in each round.
func breakSuite(t *sprinttest.Turn) {
	t.Files[t.Sprint.ID+"/lib.sh"] = fmt.Sprint(sprinttest.Broken, t.Sprint.Rounds.Current)
}

// fakeEngine repeats a step as the real engine does, but keeps no checkpoints.
type fakeEngine struct {
	step engine.Step
	errs chan error

	ctx    context.Context
	cancel context.CancelFunc
	// stepping is read-locked by each workflow, so that Stop can wait for all of them.
	stepping sync.RWMutex
}

func startFakeEngine(step engine.Step) (workflowEngine, error) {
	ctx, cancel := context.WithCancel(context.Background())
	return &fakeEngine{step: step, errs: make(chan error), ctx: ctx, cancel: cancel}, nil
}

func (e *fakeEngine) Run(w engine.Workflow) error {
	e.stepping.RLock()
	defer e.stepping.RUnlock()
	for e.ctx.Err() == nil {
		done, err := e.step(e.ctx, w)
		if err != nil {
			select {
			case e.errs <- err:
			case <-e.ctx.Done():
			}
			<-e.ctx.Done()
		} else if done {
			return nil
		}
	}
	return e.ctx.Err()
}

func (e *fakeEngine) Errors() <-chan error { return e.errs }

func (e *fakeEngine) Stop() error {
	e.cancel()
	e.stepping.Lock()
	defer e.stepping.Unlock()
	return nil
}
