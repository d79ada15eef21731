package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/sprint"
)

// errSprintChanged ends a step whose result would be discarded.
var errSprintChanged = errors.New("the sprint was changed during the step")

// step takes a sprint's next step and records it. It is the [engine.Step] of every workflow.
// A step that fails halts only its own sprint. An error from step itself ends the whole run.
func (d *dispatcher) step(ctx context.Context, w engine.Workflow) (done bool, err error) {
	in, err := d.readInput(ctx, w)
	if in == nil {
		d.transport.forget(w.Sprint)
		return err == nil, err
	}
	if in.Sprint.Stage() == state.Merge {
		d.mergeMu.Lock()
		defer d.mergeMu.Unlock()
	}

	events, err := d.runStage(ctx, *in)
	switch {
	case ctx.Err() != nil:
		// The interruption may have caused whatever the step found, so nothing is recorded.
		return false, ctx.Err()
	case errors.Is(err, errSprintChanged):
		return false, nil
	case errors.Is(err, journal.ErrLeaseRevoked):
		return false, err
	case err != nil:
		halt := haltFor(err)
		if d.log.Node != "" && halt.Why != journal.BudgetSpent {
			return false, nodeError(halt.Text)
		}
		events = []journal.Event{halt}
	}
	return false, d.record(ctx, in.Sprint, events)
}

// readInput returns the input for a workflow's next step, or nil if the workflow is over. It is over when its
// sprint is done, halted, dropped or waits for another sprint, and when the sprint's next stage belongs to another workflow.
func (d *dispatcher) readInput(ctx context.Context, w engine.Workflow) (*sprint.Input, error) {
	var resumes int
	in, err := state.Read(ctx, d.state, func(r *state.Run) *sprint.Input {
		resumes = r.Resumes
		s, ok := r.Sprint(w.Sprint)
		if !ok || !r.CanStep(s) || s.Steering.Wakeups != w.Generation || s.Stage().UsesIntegrationBranch() != w.IntegrationOnly {
			return nil
		}
		return new(sprint.InputFor(r, s))
	})
	if in == nil {
		return nil, err
	}
	d.models.Resumed(resumes)
	in.CheckCurrent = func(ctx context.Context) error {
		changed, err := state.Read(ctx, d.state, func(r *state.Run) bool { return changedSince(r, in.Sprint) })
		if changed {
			return errSprintChanged
		}
		return err
	}
	in.CurrentAuthors = func(ctx context.Context) ([]journal.ModelRef, error) {
		return state.Read(ctx, d.state, func(r *state.Run) []journal.ModelRef {
			s, _ := r.Sprint(w.Sprint)
			return s.Usage.Authors
		})
	}
	return in, nil
}

// changedSince reports whether a sprint was changed or dropped after the given copy of it was made.
func changedSince(r *state.Run, before state.Sprint) bool {
	now, _ := r.Sprint(before.ID)
	return now.ChangedAt != before.ChangedAt || now.Steering.Dropped
}

// runStage does the work of a sprint's current stage, and returns the events to record. The first is the step's result.
func (d *dispatcher) runStage(ctx context.Context, in sprint.Input) ([]journal.Event, error) {
	if err := d.transport.receive(ctx, in); err != nil {
		return nil, err
	}
	var event journal.Event
	var err error
	switch in.Sprint.Stage() {
	case state.Publish:
		return d.publish(ctx, in.Sprint)
	case state.Merge:
		event, err = d.merge(ctx, in)
	default:
		event, err = d.sprints.Step(ctx, in)
	}
	if allWorkersStuck(in.Sprint, err) {
		event = haltFor(err)
	} else if err != nil {
		return nil, err
	}

	if halt, ok := event.(journal.SprintHalted); ok {
		if err := in.CheckCurrent(ctx); err != nil {
			return nil, err
		}
		return d.helpStuckSprint(ctx, in, halt)
	}
	sent, err := d.transport.send(ctx, in.Sprint, event)
	return append([]journal.Event{event}, sent...), err
}

// allWorkersStuck reports whether err says that every worker model answers, but got nowhere with an undivided sprint.
// Unlike an outage, that is a halt which the conductor may be able to end.
func allWorkersStuck(s state.Sprint, err error) bool {
	noModel, ok := errors.AsType[*route.NoModelError](err)
	return ok && noModel.AllStuck() && s.Rounds.Working && s.Tasks() == nil
}

// haltFor returns the halt of a sprint whose step has failed.
func haltFor(err error) journal.SprintHalted {
	if capped, ok := errors.AsType[*budget.CapError](err); ok {
		return journal.SprintHalted{Why: journal.BudgetSpent, Text: err.Error(), Used: capped.Used, Next: capped.Next}
	}
	if _, ok := errors.AsType[*route.NoModelError](err); ok {
		return journal.SprintHalted{Why: journal.NoModel, Text: err.Error()}
	}
	return journal.SprintHalted{Why: journal.Failure, Text: err.Error()}
}

// record writes a step's events to the journal. It discards them if the sprint has changed since the step began,
// because a verdict counts only for the goal and criteria that it judged. The workflow then takes the step again.
func (d *dispatcher) record(ctx context.Context, s state.Sprint, events []journal.Event) error {
	switch events[0].(type) {
	case journal.SprintMerged, journal.BranchReviewed:
		// Nothing may turn green after a corpus has changed.
		if err := d.corpora.Check(ctx); err != nil {
			return err
		}
	}
	return state.Update(ctx, d.state, s.ID, func(r *state.Run) ([]journal.Event, error) {
		if changedSince(r, s) {
			return nil, nil
		}
		switch result := events[0].(type) {
		case journal.MoveDecided:
			// A move on another sprint may have made this one illegal since it was checked.
			if r.CheckMove(s.ID, result) != nil {
				return nil, nil //nolint:nilerr // The step is taken again, and the conductor chooses another move.
			}
		case journal.Canary:
			return slices.Concat(events, d.announceDemotion(r, s, result)), nil
		}
		return events, nil
	})
}

// announceDemotion returns the event that tells the user of a critic's demotion, if this canary causes one.
func (d *dispatcher) announceDemotion(r *state.Run, s state.Sprint, canary journal.Canary) []journal.Event {
	before := r.CanaryScore(canary.Critic)
	after := before.After(canary)
	if before.Demoted || !after.Demoted {
		return nil
	}
	cause := fmt.Sprintf("demoted: it caught %d of %d planted bugs", after.Caught, after.Planted)
	demoted := append(slices.Clip(r.DemotedCritics), after.Model)
	if next := d.models.First(llm.Critic, s.AuthorFamilies(), demoted); next != after.Model {
		return []journal.Event{journal.FallbackUsed{Role: llm.Critic, From: after.Model, To: next, Cause: cause}}
	}
	warning := fmt.Sprintf("the critic %s is %s. No other can take its place, so trust its audits little", after.Model, cause)
	return []journal.Event{journal.Warned{Text: warning}}
}
