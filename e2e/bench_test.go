package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/job/scaffold"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/gate"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// BenchmarkGates times the gates on one real commit, as for a feature sprint, before and at its merge. It
// compares that with one run of the suite in a clean checkout.
func BenchmarkGates(b *testing.B) {
	dir := os.Getenv("BOB_BENCH_REPO")
	spec := cmp.Or(os.Getenv("BOB_BENCH_COMMIT"), "HEAD")
	if dir == "" {
		b.Skip("set BOB_BENCH_REPO to a repository, and BOB_BENCH_COMMIT to a commit that adds code and its tests")
	}
	ctx := b.Context()
	must := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	user, err := git.Find(ctx, dir)
	must(err)
	r, err := user.Range(ctx, spec+"^.."+spec)
	must(err)
	box, err := sandbox.Open(ctx, sandbox.Options{})
	must(err)
	commands := board.Board{Project: scaffold.Detect(dir, "").Project}
	s := state.Sprint{Sprint: board.Sprint{Paths: []string{"."}, Kind: board.Feature}, Workspace: state.Workspace{Base: r.Base}, Verdicts: state.Verdicts{Submitted: &journal.WorkSubmitted{Commit: r.Head}}}

	var setup, suite, gates time.Duration
	for b.Loop() {
		yard := &workspace.Pool{Dir: b.TempDir(), Sandbox: box, Timeout: fleet.DefaultCommandTimeout}
		yard.Clone, err = git.Open(ctx, filepath.Join(yard.Dir, "git"), user, r.Head)
		must(err)
		j, err := journal.Open(ctx, filepath.Join(yard.Dir, "journal.db"))
		must(err)
		keeper, err := gate.Open(ctx, yard, j.Log("bench"), nil)
		must(err)
		_, err = keeper.Baseline(ctx, commands, r.Base)
		must(err)

		var c *workspace.Checkout
		var set time.Duration
		// The second checkout may reuse the setup of the first, as the gates will.
		for range 2 {
			c, err = yard.Checkout(ctx, r.Head)
			must(err)
			began := time.Now()
			_, err = c.Setup(ctx, commands.Project)
			must(err)
			set = time.Since(began)
		}
		ran, err := c.Run(ctx, workspace.Script(commands.Test))
		must(cmp.Or(err, c.Close()))
		setup = setup + set
		suite = suite + ran.Took

		began := time.Now()
		gated, err := keeper.Inspect(ctx, commands, s)
		must(err)
		merged, err := keeper.CheckMerge(ctx, commands, s, r.Base, r.Head, nil)
		must(err)
		gates += time.Since(began)
		if failed := journal.Failures(append(gated.Checks, merged.Checks...)); len(failed) > 0 {
			b.Fatalf("the commit is not clean: %+v", failed)
		}
		must(cmp.Or(j.Close(), sandbox.Remove(yard.Dir)))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(setup.Seconds()/float64(b.N), "setup-s")
	b.ReportMetric(suite.Seconds()/float64(b.N), "suite-s")
	b.ReportMetric(gates.Seconds()/float64(b.N), "gates-s")
	b.ReportMetric(float64(gates-setup)/float64(suite), "suites")
}
