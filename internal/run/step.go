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

var errVoid = errors.New("the sprint was changed meanwhile")

// step takes a sprint's next step, and records it.
func (c *Scheduler) step(ctx context.Context, j engine.Workflow) (done bool, err error) {
	var resumes int
	in, err := state.Read(ctx, c.State, func(r *state.Run) *sprint.Input {
		resumes = r.Resumes
		s, ok := r.Sprint(j.Sprint)
		if !ok || !r.CanStep(s) || s.Steering.Wakeups != j.Episode || s.Stage().UsesIntegrationBranch() != j.IntegrationOnly {
			return nil
		}
		return new(sprint.InputFor(r, s))
	})
	if in == nil {
		c.arrived.Delete(j.Sprint)
		return err == nil, err
	}
	c.Sprints.Models.Resumed(resumes)
	void := func(r *state.Run) bool {
		s, _ := r.Sprint(j.Sprint)
		return s.ChangedAt != in.Sprint.ChangedAt || s.Steering.Dropped
	}
	in.CheckCurrent = func(ctx context.Context) error {
		if is, err := state.Read(ctx, c.State, void); !is {
			return err
		}
		return errVoid
	}

	if in.Sprint.Stage() == state.Merge {
		// Held until the event is written, since that is what moves the tip.
		c.merging.Lock()
		defer c.merging.Unlock()
	}
	events, err := c.take(ctx, *in)
	if ctx.Err() != nil {
		return false, ctx.Err() // whatever the step found, the interruption may have caused
	}
	if errors.Is(err, errVoid) {
		return false, nil
	} else if errors.Is(err, journal.ErrFenced) {
		return false, err
	} else if err != nil {
		h := halt(err)
		if c.Sprints.Log.Node != "" && h.Why != journal.BudgetSpent {
			return false, trouble(h.Text)
		}
		events = []journal.Event{h}
	}
	switch events[0].(type) {
	case journal.SprintMerged, journal.BranchReviewed: // nothing turns green over a corpus that has moved
		if err := c.corpora.Check(ctx); err != nil {
			return false, err
		}
	}
	return false, state.Update(ctx, c.State, j.Sprint, func(r *state.Run) ([]journal.Event, error) {
		// No verdict counts for a contract that a person has changed since. The step is taken again.
		d, moves := events[0].(journal.MoveDecided)
		if overtaken := moves && r.CheckMove(j.Sprint, d) != nil; overtaken || void(r) {
			return nil, nil
		}
		if canary, ok := events[0].(journal.Canary); ok {
			return slices.Concat(events, c.demotion(r, in.Sprint, canary)), nil
		}
		return events, nil
	})
}

// demotion says loudly that a canary is one miss too many for its critic.
func (c *Scheduler) demotion(r *state.Run, s state.Sprint, canary journal.Canary) []journal.Event {
	was := r.CanaryScore(canary.Critic)
	is := was.After(canary)
	if was.Demoted || !is.Demoted {
		return nil
	}
	cause := fmt.Sprintf("demoted: it caught %d of %d planted bugs", is.Caught, is.Planted)
	if next := c.Sprints.Models.First(llm.Critic, s.AuthorFamilies(), append(slices.Clip(r.DemotedCritics), is.Model)); next != is.Model {
		return []journal.Event{journal.FallbackUsed{Role: llm.Critic, From: is.Model, To: next, Cause: cause}}
	}
	return []journal.Event{journal.Warned{Text: fmt.Sprintf("the critic %s is %s. No other can take its place, so trust its audits little", is.Model, cause)}}
}

func (c *Scheduler) take(ctx context.Context, in sprint.Input) (_ []journal.Event, err error) {
	if err := c.arrive(ctx, in); err != nil {
		return nil, err
	}
	var event journal.Event
	switch in.Sprint.Stage() {
	case state.Merge:
		event, err = c.merge(ctx, in)
	case state.Publish:
		event, err = c.publish(ctx, in.Sprint)
		if err == nil {
			return append([]journal.Event{event}, c.Sprints.Memory.Learn(ctx, c.Sprints.Models, in.Sprint)...), nil
		}
	default:
		event, err = c.Sprints.Step(ctx, in)
	}
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.AllStuck() && in.Sprint.Rounds.Working && in.Sprint.Tasks() == nil {
		event = halt(err)
		err = nil
	}
	if stuck, ok := event.(journal.SprintHalted); ok && err == nil {
		if err := in.CheckCurrent(ctx); err != nil {
			return nil, err
		}
		return c.rescue(ctx, in, stuck)
	}
	if err != nil {
		return nil, err
	}
	shipped, err := c.depart(ctx, in.Sprint, event)
	return append([]journal.Event{event}, shipped...), err
}

// halt leaves a sprint that cannot go on to a person. The others go on.
func halt(err error) journal.SprintHalted {
	if spent, ok := errors.AsType[*budget.CapError](err); ok {
		return journal.SprintHalted{Why: journal.BudgetSpent, Text: err.Error(), Used: spent.Used, Next: spent.Next}
	}
	if _, ok := errors.AsType[*route.NoModelError](err); ok {
		return journal.SprintHalted{Why: journal.NoModel, Text: err.Error()}
	}
	return journal.SprintHalted{Why: journal.Failure, Text: err.Error()}
}
