package run

import (
	"context"
	"errors"
	"time"

	"bob/internal/base/llm"
	"bob/internal/record/state"
	"bob/internal/run/engine"
)

type agenda struct {
	starts []state.Start
	away   int // sprints on nodes
	green  bool
	choice *choice
}

func (c *Scheduler) agenda(ctx context.Context, running map[string]state.Start) (agenda, error) {
	return state.Read(ctx, c.State, func(r *state.Run) agenda {
		now := agenda{starts: r.Starts(running, c.Sprints.Limits.Parallel, time.Now()), away: len(r.Placed), green: r.Green()}
		if c.Sprints.Models.PromptBytes(llm.Conductor, nil) > 0 {
			now.choice = choiceOf(r, running, now.starts)
		}
		return now
	})
}

// schedule starts the sprints that are ready, here or on nodes, until none is.
func (c *Scheduler) schedule(ctx context.Context) (err error) {
	nodes, err := c.share(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, nodes.recall(ctx)) }()
	engineValue, err := engine.Start(c.Checkpoints, c.step)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engineValue.Stop()) }()

	type ending struct {
		sprint string
		err    error
	}
	ended := make(chan ending)
	over := make(chan struct{})
	defer close(over)
	running := map[string]state.Start{}
	for {
		if err := nodes.tend(ctx); err != nil {
			return err
		}
		now, err := c.agenda(ctx, running)
		if err != nil {
			return err
		}
		if now.choice != nil {
			if err := c.choose(ctx, *now.choice); err != nil {
				return err
			}
			continue
		}
		for _, start := range now.starts {
			s := start.Sprint
			if start.Node != "" {
				if err := nodes.place(ctx, s, start.Node); err != nil {
					return err
				}
				continue
			}
			running[s.ID] = start
			go func() {
				select {
				case ended <- ending{s.ID, engineValue.Run(engine.Workflow{Sprint: s.ID, Episode: s.Steering.Wakeups, IntegrationOnly: start.IntegrationOnly})}:
				case <-over:
				}
			}()
		}
		if len(running)+len(now.starts)+now.away == 0 && (now.green || !c.Wait) {
			return nodes.tend(ctx) // a last sprint may just have come back
		}
		select {
		case e := <-ended:
			if e.err != nil {
				return e.err
			}
			delete(running, e.sprint)
		case err := <-engineValue.Errors():
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}
