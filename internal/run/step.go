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
func (c *Conductor) step(ctx context.Context, j engine.Job) (done bool, err error) {
	var resumes int
	job, err := state.Read(ctx, c.State, func(r *state.Run) *sprint.Job {
		resumes = r.Resumes
		s, ok := r.Sprint(j.Sprint)
		if !ok || !r.CanStep(s) || s.Episode != j.Episode || s.Stage().Central() != j.Errand {
			return nil
		}
		return new(sprint.JobOf(r, s))
	})
	if job == nil {
		c.arrived.Delete(j.Sprint)
		return err == nil, err
	}
	c.Models.Resumed(resumes)
	void := func(r *state.Run) bool {
		s, _ := r.Sprint(j.Sprint)
		return s.At != job.Sprint.At || s.Dropped
	}
	job.Void = func(ctx context.Context) error {
		if is, err := state.Read(ctx, c.State, void); !is {
			return err
		}
		return errVoid
	}

	if job.Sprint.Stage() == state.Merge {
		// Held until the event is written, since that is what moves the tip.
		c.merging.Lock()
		defer c.merging.Unlock()
	}
	events, err := c.take(ctx, *job)
	if ctx.Err() != nil {
		return false, ctx.Err() // whatever the step found, the interruption may have caused
	}
	if errors.Is(err, errVoid) {
		return false, nil
	} else if errors.Is(err, journal.ErrFenced) {
		return false, err
	} else if err != nil {
		h := halt(err)
		if c.Log.Node != "" && h.Why != journal.BudgetSpent {
			return false, trouble(h.Text)
		}
		events = []journal.Event{h}
	}
	switch events[0].(type) {
	case journal.Merged, journal.Reviewed: // nothing turns green over a corpus that has moved
		if err := c.corpora.Check(ctx); err != nil {
			return false, err
		}
	}
	return false, state.Update(ctx, c.State, j.Sprint, func(r *state.Run) ([]journal.Event, error) {
		// No verdict counts for a contract that a person has changed since. The step is taken again.
		d, moves := events[0].(journal.Decided)
		if overtaken := moves && r.Permits(j.Sprint, d) != nil; overtaken || void(r) {
			return nil, nil
		}
		if canary, ok := events[0].(journal.Canary); ok {
			return slices.Concat(events, c.demotion(r, job.Sprint, canary)), nil
		}
		return events, nil
	})
}

// demotion says loudly that a canary is one miss too many for its critic.
func (c *Conductor) demotion(r *state.Run, s state.Sprint, canary journal.Canary) []journal.Event {
	was := r.Watched(canary.Critic)
	is := was.After(canary)
	if was.Demoted || !is.Demoted {
		return nil
	}
	cause := fmt.Sprintf("demoted: it caught %d of %d planted bugs", is.Caught, is.Planted)
	if next := c.Models.First(llm.Critic, s.Families(), append(slices.Clip(r.DemotedCritics), is.Model)); next != is.Model {
		return []journal.Event{journal.FellBack{Role: llm.Critic, From: is.Model, To: next, Cause: cause}}
	}
	return []journal.Event{journal.Warned{Text: fmt.Sprintf("the critic %s is %s. No other can take its place, so trust its audits little", is.Model, cause)}}
}

func (c *Conductor) take(ctx context.Context, job sprint.Job) (_ []journal.Event, err error) {
	if err := c.arrive(ctx, job); err != nil {
		return nil, err
	}
	var event journal.Event
	switch job.Sprint.Stage() {
	case state.Merge:
		event, err = c.merge(ctx, job)
	case state.Publish:
		event, err = c.publish(ctx, job.Sprint)
		if err == nil {
			return append([]journal.Event{event}, c.Shelf.Learn(ctx, c.Models, job.Sprint)...), nil
		}
	default:
		event, err = c.Step(ctx, job)
	}
	if none, ok := errors.AsType[*route.NoModel](err); ok && none.Floundered() && job.Sprint.Working && job.Sprint.Tasks() == nil {
		event = halt(err)
		err = nil
	}
	if stuck, ok := event.(journal.Halted); ok && err == nil {
		if err := job.Void(ctx); err != nil {
			return nil, err
		}
		return c.rescue(ctx, job, stuck)
	}
	if err != nil {
		return nil, err
	}
	shipped, err := c.depart(ctx, job.Sprint, event)
	return append([]journal.Event{event}, shipped...), err
}

// halt leaves a sprint that cannot go on to a person. The others go on.
func halt(err error) journal.Halted {
	if spent, ok := errors.AsType[*budget.Spent](err); ok {
		return journal.Halted{Why: journal.BudgetSpent, Text: err.Error(), Used: spent.Used, Next: spent.Next}
	}
	if _, ok := errors.AsType[*route.NoModel](err); ok {
		return journal.Halted{Why: journal.NoModel, Text: err.Error()}
	}
	return journal.Halted{Why: journal.Failure, Text: err.Error()}
}
