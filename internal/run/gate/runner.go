package gate

import (
	"context"
	"sync"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Runner runs the gates of one run. It is safe for concurrent use.
type Runner struct {
	// Corpora lists the corpora as they were when Open cloned them.
	Corpora []journal.Corpus
	// Machine is the name of the node. A suite's result is compared only with results from the same machine.
	Machine string
	// Lenient is for a run without [journal.RunStarted.StrictBaseline]. Its baseline need not earn trust,
	// and its suite need not build every module that changes.
	Lenient bool

	backend
	// clone is the repository behind backend.repo. Only Baseline needs more of it than that interface.
	clone *git.Clone
	// suiteLocks maps the thread of a suite's result to a *sync.Mutex.
	suiteLocks sync.Map
	// builtModules has a key for each module that the suite is known to build.
	builtModules sync.Map
}

// Open returns the Runner of a run. It first clones the corpora, and adds them to every checkout of the pool.
func Open(ctx context.Context, pool *workspace.Pool, log journal.Log, corpora corpus.Set) (*Runner, error) {
	newCheckout := func(ctx context.Context, commit string) (checkout, error) {
		c, err := pool.Checkout(ctx, commit)
		if err != nil {
			return nil, err
		}
		return sandboxCheckout{c}, nil
	}
	r := &Runner{
		backend: backend{repo: pool.Clone, log: log, newCheckout: newCheckout, grants: pool.GrantsFingerprint(), now: time.Now},
		clone:   pool.Clone,
	}
	r.withheld = poolWithholdings{pool}
	for _, c := range corpora {
		cloned, err := c.Sync(ctx)
		if err != nil {
			return nil, err
		}
		r.Corpora = append(r.Corpora, journal.Corpus(cloned))
		pool.Corpora = append(pool.Corpora, sandbox.CorpusClone{Dir: c.Clone(), Of: c.Path})
	}
	return r, nil
}

// WithLog returns a copy of the Runner that writes to another log.
func (r *Runner) WithLog(log journal.Log) *Runner {
	other := &Runner{Corpora: r.Corpora, Machine: r.Machine, Lenient: r.Lenient, backend: r.backend, clone: r.clone}
	other.log = log
	return other
}

// Check runs the gates on the commit that a sprint's worker has submitted. It stops after the first stage with a failure.
func (r *Runner) Check(ctx context.Context, b board.Board, s state.Sprint) (journal.GatesRan, error) {
	sub := submission{board: b, sprint: s, base: s.Workspace.Base, commit: s.Verdicts.Submitted.Commit}
	v, err := r.runGates(ctx, sub, sprintGates)
	return v.GatesRan, err
}

// Inspect is like Check, for a commit with no worker behind it. It expects no report, and goes on after a failure.
func (r *Runner) Inspect(ctx context.Context, b board.Board, s state.Sprint) (journal.GatesRan, error) {
	sub := submission{board: b, sprint: s, base: s.Workspace.Base, commit: s.Verdicts.Submitted.Commit, inspecting: true}
	v, err := r.runGates(ctx, sub, sprintGates)
	return v.GatesRan, err
}

// CheckMerge runs the gates on commit, which is a sprint's merge with the tip of the integration branch.
// mergedSince lists the sprints that have merged since the sprint's lane began.
func (r *Runner) CheckMerge(
	ctx context.Context, b board.Board, s state.Sprint, tip, commit string, mergedSince []state.Sprint,
) (journal.SprintMerged, error) {
	sub := submission{board: b, sprint: s, base: tip, commit: commit, mergedSince: mergedSince}
	v, err := r.runGates(ctx, sub, mergeGates)
	return journal.SprintMerged{
		Commit:  commit,
		Checks:  v.Checks,
		Suite:   v.suites.after.summary(),
		Retired: v.suites.retired,
		Flaky:   v.Flaky,
	}, err
}

// lockSuite keeps two sprints from running the suite on the same tree at once. thread is the journal thread of its result.
func (r *Runner) lockSuite(thread string) (unlock func()) {
	stored, _ := r.suiteLocks.LoadOrStore(thread, new(sync.Mutex))
	mu := stored.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}
