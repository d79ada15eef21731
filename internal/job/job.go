// Package job is the lifecycle of every paid command other than a run, and groups those commands.
// Start with [Run], which gives a job its id, lock, lease, budget, stop, notifications and bill.
//
// Each job is a package with its options, its result, a function that calls [Run], and a [Kind] in the registry of
// package app.
//
//   - plan: turns an idea into a board, and searches for a project's commands
//   - review: runs the gates and the audit on any branch
//   - verify: checks claims against their sources
//   - measure: scores critics and vision models
//   - research: answers a question in a cited report
//   - screen: reaches a goal in a browser or a desktop program
//   - memory: indexes and searches the user's folders
//   - doctor: checks the machine, the fleet and the project's commands
//
// Three more packages here are commands that pay for nothing, and so need no lifecycle.
//
//   - recheck: confirms a finished run
//   - scaffold: writes the files of `bob init`
//   - demo: sets up the project and the scripted models of `bob demo`
//
// Package trial tries a project's commands, for doctor and plan.
package job

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"bob/internal/config/fleet"
	"bob/internal/model"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/overview"
	"bob/internal/run/lifecycle"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// Kind describes one kind of job. Code outside the job's package reads these fields, and never compares names.
type Kind struct {
	// Name begins the id of each job of this kind.
	Name journal.JobKind
	// Continues says how the user continues a job that was interrupted.
	Continues Continuation
	// Notifies is set for a job that nobody sits through. It sends news to the fleet's notification targets.
	Notifies bool
	// NoRetries is set for a job that wants to see a model's first failure.
	NoRetries bool
	// ReadsCorpora is set for a job that must not be resumed in a BOB_HOME that overlaps a corpus.
	ReadsCorpora bool
	// ResumeDetached continues a job in a background process. It is nil if the job may need the user meanwhile.
	ResumeDetached func(ctx context.Context, h *home.Home, id string, s Settings) error
	// List adds a job to the dashboard's overview. It is nil if the kind is not listed there.
	List overview.Lister
}

// Continuation is a way to continue an interrupted job.
type Continuation int

const (
	// ByRepeating means that the same command continues the job, and pays for no recorded reply again.
	ByRepeating Continuation = iota
	// ByResume means that `bob resume ID` continues it too.
	ByResume
	// Never means that the same command starts a new job, with a new id.
	Never
)

// Settings are the options that every job has.
type Settings struct {
	// Cap is the most that the job may spend. Zero means the fleet's budget for a run.
	Cap journal.Money
	// OnEvent receives each event that the job records, on another goroutine. It may be nil.
	OnEvent func(journal.Entry)
	// OnProgress receives the number of items that are done, from a job that counts them. It may be nil.
	OnProgress func(done, total int)
}

// Spec describes one job to [Run].
type Spec struct {
	Kind Kind
	// Key is all that the job's result depends on. Its hash becomes the job's id, so changing what goes into it means
	// that jobs interrupted under an earlier version of bob start again. For a kind that continues [Never], the key only
	// keeps two equal jobs from running at once, and may be nil.
	Key []string
	// Fleet is nil if the job calls no model this time. Run writes the caps that apply into it.
	Fleet *fleet.Fleet
	// Sandbox is where the job runs commands, for the record. It is nil if the job runs none.
	Sandbox *sandbox.Sandbox
	Settings
}

// ErrAlreadyRunning says that another process, on any machine, is working on the same job.
var ErrAlreadyRunning = errors.New("another bob is at work on the same command; wait for it to end")

// Run acquires a job, and calls work with a context that `bob stop` cancels and with models that are metered against
// the job's caps. If the last job with the same key did not finish, Run continues that one.
//
// work calls [Env.End] when it needs the bill for its result. If it returns no error without doing so, Run records the
// end. If it returns an error without doing so, the job counts as interrupted.
func Run[R any](ctx context.Context, h *home.Home, spec Spec, work func(context.Context, *Env) (R, error)) (result R, err error) {
	releaseKey, err := claimKey(ctx, h, spec)
	if err != nil {
		return result, explainLocked(err)
	}
	defer releaseKey()
	last, err := findUnfinished(ctx, h, spec)
	if err != nil {
		return result, err
	}
	process, err := lifecycle.Acquire(ctx, h, last.ID)
	if err != nil {
		return result, explainLocked(err)
	}
	defer process.Release(nil)
	if spec.Kind.Continues == Never {
		defer h.RemoveLockFile(last.ID)
	}
	ctx = process.Watch(ctx, last.Seq, spec.OnEvent)

	env := &Env{ID: last.ID, Log: process.Log, Fleet: spec.Fleet, home: h, onProgress: spec.OnProgress}
	defer env.removeScratch()
	if spec.Fleet != nil {
		lifecycle.KeepAgentCaps(h.Actor, spec.Fleet, last.Process.Caps)
		lifecycle.OverrideRunCap(spec.Fleet, spec.Cap)
		if err := env.Log.Append(ctx, lifecycle.StartEvents(spec.Fleet, spec.Sandbox)...); err != nil {
			return result, err
		}
		if spec.Kind.Notifies {
			process.Notify(ctx, spec.Fleet)
		}
		env.Models, err = openModels(ctx, spec, env.Log)
		if err != nil {
			return result, err
		}
	}

	result, err = work(ctx, env)
	if err == nil && !env.ended {
		_, err = env.End(ctx, nil)
	}
	return result, err
}

// claimKey locks and leases the key of a job that gets a new id each time, because that id excludes no other process.
// Any other job has its key in its id.
func claimKey(ctx context.Context, h *home.Home, spec Spec) (release func(), err error) {
	if spec.Kind.Continues != Never || spec.Key == nil {
		return func() {}, nil
	}
	claim, err := h.Claim(ctx, spec.Kind.Name.ID(hashKey(spec.Key)))
	return claim.Release, err
}

func explainLocked(err error) error {
	if errors.Is(err, home.ErrLocked) {
		return ErrAlreadyRunning
	}
	return err
}

func hashKey(key []string) string {
	hash := sha256.New()
	for _, part := range key {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:5])
}

// findUnfinished returns the state of the job to work on, which is empty but for its id if the job is new.
// Jobs with the same key are numbered from 1, and the first that has not finished is chosen.
func findUnfinished(ctx context.Context, h *home.Home, spec Spec) (*state.Run, error) {
	if spec.Kind.Continues == Never {
		return state.Fold(spec.Kind.Name.ID(home.NewID()), nil), nil
	}
	hash := hashKey(spec.Key)
	for n := 1; ; n++ {
		id := spec.Kind.Name.ID(fmt.Sprintf("%s-%d", hash, n))
		if r, err := state.Load(ctx, h.Journal.Log(id)); err != nil || !IsFinished(r) {
			return r, err
		}
	}
}

// IsFinished reports whether a job has come to its end, as opposed to being live, stopped or killed.
func IsFinished(r *state.Run) bool { return r.Ended != nil && !r.Ended.Stopped }

func openModels(ctx context.Context, spec Spec, log journal.Log) (*model.Set, error) {
	if spec.Kind.NoRetries {
		return model.OpenWithoutRetries(ctx, spec.Fleet, log, state.Track(log))
	}
	return model.Open(ctx, spec.Fleet, log, state.Track(log))
}
