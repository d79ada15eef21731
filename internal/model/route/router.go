// Package route resolves a role to a model, and keeps a run going when models fail. It retries, falls back to
// the next model and records that, waits for an outage to end, and finally reports that no model is left.
// Start reading at [Router.Complete].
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
	fleet *fleet.Fleet
	// models holds each model by its name in the fleet, already wrapped in its retries and budget.
	models map[string]llm.Model
	log    journal.Log

	// halted holds the first error of [Router.Each]. Every later call fails with it.
	halted atomic.Pointer[error]

	mu      sync.Mutex
	health  health
	resumes int
	// frontier counts, for each audit, the calls to a frontier model that were answered or are in flight.
	frontier map[string]int
}

// New returns a router. frontierAudits names the audits in which the run has used a frontier model so far.
func New(f *fleet.Fleet, models map[string]llm.Model, log journal.Log, frontierAudits []string) *Router {
	r := &Router{fleet: f, models: models, log: log, health: newHealth(), frontier: map[string]int{}}
	for _, task := range frontierAudits {
		r.frontier[task] = 1
	}
	return r
}

// Resumed tells the router how often the run has been resumed. Each new resume gives every model another
// chance.
func (r *Router) Resumed(times int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if times > r.resumes {
		r.health = newHealth()
		r.resumes = times
	}
}

// PromptBytes returns how many bytes the first choice for a role accepts, or 0 if there is none. It ignores
// outages, so that a resumed run divides its work in the same way as before.
func (r *Router) PromptBytes(role llm.Role, excludedFamilies []string) int {
	if models := Eligible(r.fleet, role, excludedFamilies); len(models) > 0 {
		return PromptBytes(models[0])
	}
	return 0
}

// Families returns [FamiliesOf] the router's fleet.
func (r *Router) Families() journal.Families { return FamiliesOf(r.fleet) }

// NextWorker returns the worker that would take over a sprint. It returns false if that worker was tried
// already, or if its family would leave too few critics.
func (r *Router) NextWorker(tried, authors []string) (string, bool) {
	next := demote(Eligible(r.fleet, llm.Worker, nil), tried)[0]
	return next.Name, !slices.Contains(tried, next.Name) && r.CanJudge(append(slices.Clip(authors), next.Family))
}

// CanJudge reports whether the fleet has enough families of critics outside the authors' families.
func (r *Router) CanJudge(authors []string) bool {
	families := map[string]bool{}
	for _, m := range Eligible(r.fleet, llm.Critic, authors) {
		families[m.Family] = true
	}
	return len(families) >= r.fleet.Limits.CriticFamilies
}

// Each calls do for each index below count, at most concurrency at a time, and returns the first error. After
// that error, every call to the router fails with it at once. So an outage is waited for only once, and
// replies that are recorded still replay.
func (r *Router) Each(count, concurrency int, do func(i int) error, progress func(done, of int)) error {
	var group errgroup.Group
	var counting sync.Mutex
	done := 0
	group.SetLimit(concurrency)
	for i := range count {
		group.Go(func() error {
			err := do(i)
			if err != nil {
				r.halted.CompareAndSwap(nil, &err)
			}
			counting.Lock()
			defer counting.Unlock()
			done++
			progress(done, count)
			return err
		})
	}
	return group.Wait()
}

// First returns the name of the first choice for a role, or "" if there is none.
func (r *Router) First(role llm.Role, excludedFamilies, demoted []string) string {
	if models := demote(Eligible(r.fleet, role, excludedFamilies), demoted); len(models) > 0 {
		return models[0].Name
	}
	return ""
}

// Complete sends the request to the best available model. If no model can answer, the error is a
// [*NoModelError], or a [*TooLongError] if a shorter request might succeed.
func (r *Router) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if halted := r.halted.Load(); halted != nil {
		return llm.Reply{}, *halted
	}
	log := r.log.For(req.Caller.Sprint)
	var deadline time.Time
	// tried makes sure that each model is tried once before any is tried again.
	tried := map[string]unavailability{}
	for {
		m, skipped := r.choose(req, tried)
		if m == nil {
			noModel := &NoModelError{req.Caller.Role, req.ExcludeFamilies, skipped}
			if req.Optional {
				return llm.Reply{}, cmp.Or[error](r.announce(ctx, log, req.Caller, "", skipped), noModel)
			}
			isNewOutage := deadline.IsZero()
			if isNewOutage {
				deadline = time.Now().Add(r.fleet.Limits.Outage)
			}
			if err := waitForModel(ctx, log, noModel, deadline, isNewOutage); err != nil {
				return llm.Reply{}, err
			}
			clear(tried)
			continue
		}

		reply, err := r.call(ctx, log, req, m, skipped)
		r.recordOutcome(m, req.Caller, err == nil)
		failure, failed := errors.AsType[*llm.Failure](err)
		switch {
		case !failed:
			return reply, err
		case failure.Class == llm.Overflow:
			return llm.Reply{}, &TooLongError{Model: m.Name, PromptBytes: req.Size() * 3 / 4, Cause: failure.Error()}
		case failure.Stalled && req.FailOnStall:
			return llm.Reply{}, &TooLongError{Model: m.Name, PromptBytes: req.Size() / 2, Cause: failure.Error(), Stalled: true}
		}
		tried[m.Name] = r.recordFailure(m, req.Caller, failure)
	}
}

// waitForModel sleeps until one of the models that noModel lists may be tried again, or for maxPause at most.
// It returns noModel if no model is due back before the deadline. If warn is set, it tells the user about the wait.
func waitForModel(ctx context.Context, log journal.Log, noModel *NoModelError, deadline time.Time, warn bool) error {
	back := earliestReturn(noModel.skipped)
	if back.IsZero() || back.After(deadline) || time.Now().After(deadline) {
		return noModel
	}
	if warn {
		text := fmt.Sprintf("waiting for a model to come back, until %s at most: %v", deadline.Format(time.TimeOnly), noModel)
		if err := log.Append(ctx, journal.Warned{Text: text}); err != nil {
			return err
		}
	}
	return wait.Sleep(ctx, min(time.Until(back), maxPause))
}

// call records the fallbacks that led to m, and then calls m if the request fits it.
func (r *Router) call(
	ctx context.Context, log journal.Log, req llm.Request, m *fleet.Model, skipped []skippedModel,
) (llm.Reply, error) {
	if err := r.announce(ctx, log, req.Caller, m.Name, skipped); err != nil {
		return llm.Reply{}, err
	}
	if req.Size() > PromptBytes(m) {
		cause := fmt.Sprintf("the request is too long for its context of %d tokens", m.Context)
		return llm.Reply{}, &TooLongError{Model: m.Name, PromptBytes: PromptBytes(m), Cause: cause}
	}
	return r.models[m.Name].Complete(ctx, req)
}

func isFrontierAudit(m *fleet.Model, c llm.Caller) bool {
	return m.Tier == fleet.Frontier && c.Role == llm.Critic
}

// choose returns the model to call next, or nil, and the models that it skipped. Choosing a frontier critic
// counts against the limit on frontier audits.
func (r *Router) choose(req llm.Request, tried map[string]unavailability) (*fleet.Model, []skippedModel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	candidates := demote(Eligible(r.fleet, req.Caller.Role, req.ExcludeFamilies), req.Demoted)
	m, skipped := choose(candidates, req.Size(), func(m *fleet.Model) (unavailability, bool) {
		if cause, ok := req.ExcludeModels[m.Name]; ok {
			return unavailability{cause: cause, threadOnly: true}, true
		}
		if isFrontierAudit(m, req.Caller) && req.Optional {
			return unavailability{cause: "frontier audits are kept for what a run needs", threadOnly: true}, true
		}
		isNewAudit := r.frontier[req.Caller.Task] == 0
		if isFrontierAudit(m, req.Caller) && isNewAudit && len(r.frontier) >= r.fleet.Limits.FrontierAudits {
			return unavailability{cause: "limits.frontier_audits is used up"}, true
		}
		if why, ok := tried[m.Name]; ok {
			return why, true
		}
		return r.health.lookUp(m.Name, req.Caller.Thread, time.Now())
	})
	if m != nil && isFrontierAudit(m, req.Caller) {
		r.frontier[req.Caller.Task]++
	}
	return m, skipped
}

// announce records a fallback for each skipped model, unless the same one was recorded before.
func (r *Router) announce(ctx context.Context, log journal.Log, c llm.Caller, chosen string, skipped []skippedModel) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, s := range skipped {
		to := chosen
		if i+1 < len(skipped) {
			to = skipped[i+1].model.Name
		}
		step := fallback{c.Sprint, c.Role, modelScope{model: s.model.Name}, to, s.until.IsZero()}
		if s.threadOnly {
			step.from.thread = c.Thread
		}
		if !r.health.announced[step] {
			used := journal.FallbackUsed{Role: c.Role, From: s.model.Name, To: step.to, Cause: s.cause}
			if err := log.Append(ctx, used); err != nil {
				return err
			}
			r.health.announced[step] = true
		}
	}
	return nil
}

func (r *Router) recordFailure(m *fleet.Model, c llm.Caller, f *llm.Failure) unavailability {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.health.recordFailure(m.Name, c.Thread, f, time.Now(), r.fleet.Limits.Stall/3)
}

// recordOutcome updates the model's health and the count of frontier audits after a call. A frontier audit
// counts only once it has had a reply, which is also how a resumed run counts them from the journal.
func (r *Router) recordOutcome(m *fleet.Model, c llm.Caller, answered bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if answered {
		r.health.recordSuccess(m.Name, c.Thread, time.Now())
	} else if isFrontierAudit(m, c) {
		r.frontier[c.Task]--
		if r.frontier[c.Task] == 0 {
			delete(r.frontier, c.Task)
		}
	}
}
