// Package route resolves a role to a model, and keeps a run going when models
// fail: it retries, falls back loudly, waits out an outage, and at last says
// that nobody is left.
package route

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bob/internal/fleet"
	"bob/internal/journal"
	"bob/internal/llm"
)

// Router is the llm.Model that the rest of bob talks to.
type Router struct {
	fleet  *fleet.Fleet
	models map[string]llm.Model // by the fleet's name, each with its retries and budget
	log    journal.Log

	mu       sync.Mutex
	health   health
	resumes  int
	frontier []string // the audits that have taken a frontier model
}

// New returns a router. frontierAudits are those that the run has had so far.
func New(f *fleet.Fleet, models map[string]llm.Model, log journal.Log, frontierAudits []string) *Router {
	return &Router{fleet: f, models: models, log: log, health: newHealth(), frontier: frontierAudits}
}

// Resumed says how often the run has been resumed. Each time gives every model
// another chance.
func (r *Router) Resumed(times int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if times > r.resumes {
		r.health, r.resumes = newHealth(), times
	}
}

// Room is how many bytes the first choice for a role can take, or 0 if there
// is none. It depends on no outage, so a resumed run plans as the first did.
func (r *Router) Room(role llm.Role, notFamilies []string) int {
	if models := Eligible(r.fleet, role, notFamilies); len(models) > 0 {
		return Room(models[0])
	}
	return 0
}

// Complete has the best available model answer. Where none can, its error is a
// *NoModel, or a *TooLong if a shorter request might do.
func (r *Router) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	log := r.log.For(req.Caller.Sprint)
	var giveUp time.Time
	tried := map[string]absence{} // so that each model has its turn before any has a second
	for {
		m, over := r.choose(req, tried)
		if m == nil {
			none, back := &NoModel{req.Caller.Role, req.NotFamilies, over}, soonest(over)
			first := giveUp.IsZero()
			if first {
				giveUp = time.Now().Add(r.fleet.Limits.Outage)
			}
			if back.IsZero() || back.After(giveUp) || time.Now().After(giveUp) {
				return llm.Reply{}, none
			}
			if first {
				text := fmt.Sprintf("waiting for a model to come back, until %s at most: %v", giveUp.Format(time.TimeOnly), none)
				if err := log.Append(ctx, journal.Warned{Text: text}); err != nil {
					return llm.Reply{}, err
				}
			}
			if err := sleep(ctx, min(time.Until(back), longestPause)); err != nil {
				return llm.Reply{}, err
			}
			clear(tried)
			continue
		}

		if err := r.announce(ctx, log, req.Caller, m, over); err != nil {
			return llm.Reply{}, err
		}
		if req.Size() > Room(m) {
			return llm.Reply{}, &TooLong{Model: m.Name, Room: Room(m), Cause: fmt.Sprintf("the request is too long for its context of %d tokens", m.Context)}
		}
		reply, err := r.models[m.Name].Complete(ctx, req)
		failure, failed := errors.AsType[*llm.Failure](err)
		switch {
		case !failed:
			if err == nil {
				r.recovered(m)
			}
			return reply, err
		case failure.Class == llm.Overflow:
			return llm.Reply{}, &TooLong{Model: m.Name, Room: req.Size() * 3 / 4, Cause: failure.Error()}
		case failure.Stalled && req.Impatient:
			return llm.Reply{}, &TooLong{Model: m.Name, Room: req.Size() / 2, Cause: failure.Error(), Stalled: true}
		}
		tried[m.Name] = r.failed(m, req.Caller, failure)
	}
}

func (r *Router) choose(req llm.Request, tried map[string]absence) (*fleet.Model, []passed) {
	r.mu.Lock()
	defer r.mu.Unlock()
	frontierAudit := func(m *fleet.Model) bool {
		return m.Tier == fleet.Frontier && req.Caller.Role == llm.Critic && !slices.Contains(r.frontier, req.Caller.Task)
	}
	m, over := choose(Eligible(r.fleet, req.Caller.Role, req.NotFamilies), req.Size(), func(m *fleet.Model) (absence, bool) {
		if cause, ok := req.NotModels[m.Name]; ok {
			return absence{cause: cause}, true
		}
		if frontierAudit(m) && len(r.frontier) >= r.fleet.Limits.FrontierAudits {
			return absence{cause: "limits.frontier_audits is used up"}, true
		}
		if why, ok := tried[m.Name]; ok {
			return why, true
		}
		return r.health.absence(m.Name, req.Caller.Thread, time.Now())
	})
	if m != nil && frontierAudit(m) {
		r.frontier = append(r.frontier, req.Caller.Task)
	}
	return m, over
}

// announce records a fallback, once for each sprint and step down the class.
func (r *Router) announce(ctx context.Context, log journal.Log, c llm.Caller, chosen *fleet.Model, over []passed) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, p := range over {
		to := chosen
		if i+1 < len(over) {
			to = over[i+1].model
		}
		if step := (fallback{c.Sprint, c.Role, p.model.Name, to.Name}); !r.health.announced[step] {
			if err := log.Append(ctx, journal.FellBack{Role: c.Role, From: step.from, To: step.to, Cause: p.cause}); err != nil {
				return err
			}
			r.health.announced[step] = true
		}
	}
	return nil
}

func (r *Router) failed(m *fleet.Model, c llm.Caller, f *llm.Failure) absence {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.health.failed(m.Name, c.Thread, f, time.Now(), r.fleet.Limits.Stall/3)
}

func (r *Router) recovered(m *fleet.Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.health.recovered(m.Name)
}
