// Package route resolves a role to a model, and keeps a run going when models
// fail: it retries, falls back loudly, waits out an outage, and at last says
// that nobody is left.
package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"bob/internal/base/llm"
	"bob/internal/base/wait"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Router is the llm.Model that the rest of bob talks to.
type Router struct {
	fleet  *fleet.Fleet
	models map[string]llm.Model // by the fleet's name, each with its retries and budget
	log    journal.Log

	halted atomic.Pointer[error]

	mu       sync.Mutex
	health   health
	resumes  int
	frontier map[string]int // by audit: the calls to a frontier model that have been answered, or may yet be
}

// New returns a router. frontierAudits are those that the run has had so far.
func New(f *fleet.Fleet, models map[string]llm.Model, log journal.Log, frontierAudits []string) *Router {
	r := &Router{fleet: f, models: models, log: log, health: newHealth(), frontier: map[string]int{}}
	for _, task := range frontierAudits {
		r.frontier[task] = 1
	}
	return r
}

// Resumed says how often the run has been resumed. Each time gives every model
// another chance.
func (r *Router) Resumed(times int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if times > r.resumes {
		r.health = newHealth()
		r.resumes = times
	}
}

// PromptBytes is how many bytes the first choice for a role can take, or 0 if there
// is none. It depends on no outage, so a resumed run plans as the first did.
func (r *Router) PromptBytes(role llm.Role, notFamilies []string) int {
	if models := Eligible(r.fleet, role, notFamilies); len(models) > 0 {
		return PromptBytes(models[0])
	}
	return 0
}

// Families is the fleet by its families.
func (r *Router) Families() journal.Families { return FamiliesOf(r.fleet) }

// NextWorker is the worker that would take over a sprint, if there is one that
// has not had its turn and that leaves enough critics.
func (r *Router) NextWorker(tried, authors []string) (string, bool) {
	next := demote(Eligible(r.fleet, llm.Worker, nil), tried)[0]
	return next.Name, !slices.Contains(tried, next.Name) && r.CanJudge(append(slices.Clip(authors), next.Family))
}

// CanJudge reports whether the fleet has enough families of critics outside some authors'.
func (r *Router) CanJudge(authors []string) bool {
	families := map[string]bool{}
	for _, m := range Eligible(r.fleet, llm.Critic, authors) {
		families[m.Family] = true
	}
	return len(families) >= r.fleet.Limits.CriticFamilies
}

// Each does jobs side by side, and returns the first error. After that, every call
// gets the same at once: an outage is waited out once, and what is recorded still replays.
func (r *Router) Each(jobs, atOnce int, do func(i int) error, progress func(done, of int)) error {
	var group errgroup.Group
	var counting sync.Mutex
	done := 0
	group.SetLimit(atOnce)
	for i := range jobs {
		group.Go(func() error {
			err := do(i)
			if err != nil {
				r.halted.CompareAndSwap(nil, &err)
			}
			counting.Lock()
			defer counting.Unlock()
			done++
			progress(done, jobs)
			return err
		})
	}
	return group.Wait()
}

// First is the first choice for a role, or "" if there is none.
func (r *Router) First(role llm.Role, notFamilies, demoted []string) string {
	if models := demote(Eligible(r.fleet, role, notFamilies), demoted); len(models) > 0 {
		return models[0].Name
	}
	return ""
}

// Complete has the best available model answer. Where none can, its error is a
// *NoModel, or a *TooLong if a shorter request might do.
func (r *Router) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if halted := r.halted.Load(); halted != nil {
		return llm.Reply{}, *halted
	}
	log := r.log.For(req.Caller.Sprint)
	var giveUp time.Time
	tried := map[string]absence{} // so that each model has its turn before any has a second
	for {
		m, over := r.choose(req, tried)
		if m == nil {
			none := &NoModelError{req.Caller.Role, req.ExcludeFamilies, over}
			back := soonest(over)
			if req.Optional {
				return llm.Reply{}, cmp.Or[error](r.announce(ctx, log, req.Caller, "", over), none)
			}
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
			if err := wait.Sleep(ctx, min(time.Until(back), longestPause)); err != nil {
				return llm.Reply{}, err
			}
			clear(tried)
			continue
		}

		reply, err := r.call(ctx, log, req, m, over)
		r.ended(m, req.Caller, err == nil)
		failure, failed := errors.AsType[*llm.Failure](err)
		switch {
		case !failed:
			return reply, err
		case failure.Class == llm.Overflow:
			return llm.Reply{}, &TooLongError{Model: m.Name, PromptBytes: req.Size() * 3 / 4, Cause: failure.Error()}
		case failure.Stalled && req.FailOnStall:
			return llm.Reply{}, &TooLongError{Model: m.Name, PromptBytes: req.Size() / 2, Cause: failure.Error(), Stalled: true}
		}
		tried[m.Name] = r.failed(m, req.Caller, failure)
	}
}

func (r *Router) call(ctx context.Context, log journal.Log, req llm.Request, m *fleet.Model, over []passed) (llm.Reply, error) {
	if err := r.announce(ctx, log, req.Caller, m.Name, over); err != nil {
		return llm.Reply{}, err
	}
	if req.Size() > PromptBytes(m) {
		return llm.Reply{}, &TooLongError{Model: m.Name, PromptBytes: PromptBytes(m), Cause: fmt.Sprintf("the request is too long for its context of %d tokens", m.Context)}
	}
	return r.models[m.Name].Complete(ctx, req)
}

func frontierAudit(m *fleet.Model, c llm.Caller) bool {
	return m.Tier == fleet.Frontier && c.Role == llm.Critic
}

func (r *Router) choose(req llm.Request, tried map[string]absence) (*fleet.Model, []passed) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, over := choose(demote(Eligible(r.fleet, req.Caller.Role, req.ExcludeFamilies), req.Demoted), req.Size(), func(m *fleet.Model) (absence, bool) {
		if cause, ok := req.ExcludeModels[m.Name]; ok {
			return absence{cause: cause, local: true}, true
		}
		if frontierAudit(m, req.Caller) && req.Optional {
			return absence{cause: "frontier audits are kept for what a run needs", local: true}, true
		}
		if frontierAudit(m, req.Caller) && r.frontier[req.Caller.Task] == 0 && len(r.frontier) >= r.fleet.Limits.FrontierAudits {
			return absence{cause: "limits.frontier_audits is used up"}, true
		}
		if why, ok := tried[m.Name]; ok {
			return why, true
		}
		return r.health.absence(m.Name, req.Caller.Thread, time.Now())
	})
	if m != nil && frontierAudit(m, req.Caller) {
		r.frontier[req.Caller.Task]++
	}
	return m, over
}

// announce records a fallback, once for each sprint, step down the class and
// absence.
func (r *Router) announce(ctx context.Context, log journal.Log, c llm.Caller, chosen string, over []passed) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, p := range over {
		to := chosen
		if i+1 < len(over) {
			to = over[i+1].model.Name
		}
		step := fallback{c.Sprint, c.Role, seat{model: p.model.Name}, to, p.until.IsZero()}
		if p.local {
			step.from.thread = c.Thread
		}
		if !r.health.announced[step] {
			if err := log.Append(ctx, journal.FallbackUsed{Role: c.Role, From: p.model.Name, To: step.to, Cause: p.cause}); err != nil {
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

// ended notes how a model's turn went. A frontier audit counts only once it
// has had a reply, as it does in the record that a resumed run starts from.
func (r *Router) ended(m *fleet.Model, c llm.Caller, answered bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if answered {
		r.health.recovered(m.Name, c.Thread, time.Now())
	} else if frontierAudit(m, c) {
		r.frontier[c.Task]--
		if r.frontier[c.Task] == 0 {
			delete(r.frontier, c.Task)
		}
	}
}
