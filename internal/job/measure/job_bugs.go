package measure

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home"
)

const defaultCommitCount = 20

// RunBugs measures how well models review this repository's own commits, some of which get a planted bug.
func RunBugs(ctx context.Context, h *home.Home, o Options) (Report, error) {
	r := Report{Subject: Bugs, Seed: o.Seed, Synthetic: true}
	f, err := h.LoadFleet()
	if err != nil {
		return r, err
	}
	// The models are checked first, because planting the bugs takes long.
	if _, err := chooseCritics(f, o.Models); err != nil {
		return r, err
	}
	deps, err := preflight.Load(ctx, h, f, h.WorkDir, o.NoSandbox)
	if err != nil {
		return r, err
	}
	query := preflight.ProjectQuery{Own: project.Project{Setup: o.Setup}, Commit: deps.User.Head}
	settings, err := preflight.ResolveProject(ctx, deps.User, query)
	if err != nil {
		return r, err
	}
	// The pool is made before the job, because the job's key depends on the commits that take a bug.
	pool, removePool, err := h.NewScratchPool(ctx, "bugs", deps.Scratch(deps.User.Head))
	if err != nil {
		return r, err
	}
	defer removePool()
	// A critic could find a planted bug by comparing its commit with the trunk.
	pool.Clone.HideRefs()
	history, err := pool.Clone.History(ctx)
	if err != nil {
		return r, err
	}
	// A planted bug only has to compile, which needs no service.
	b := board.Board{Project: project.Project{Setup: settings.Setup, Env: settings.Env}}
	changes, err := PickChanges(ctx, pool, b, history, cmp.Or(o.Items, defaultCommitCount), o.Seed)
	if err != nil {
		return r, err
	}
	if len(changes) < 2 {
		return r, usage.Errorf("too few of the last %s take a bug that compiles. "+
			"They must add logic in Go, Python, JavaScript, TypeScript, Rust or Java; "+
			"if they do, give --setup, or in a shallow clone run `git fetch --unshallow`", text.Count(len(history), "commit"))
	}
	r.Set = fmt.Sprintf("the history of %s up to %.10s", filepath.Base(deps.User.Root), deps.User.Head)
	key := []string{fmt.Sprint(o.Seed)}
	for _, change := range changes {
		key = append(key, change.Of.ID)
	}
	return runCriticJob(ctx, h, f, o, r, key, func(ctx context.Context, runner Runner) ([]Item, error) {
		return runner.Bugs(ctx, pool, b, changes)
	})
}
