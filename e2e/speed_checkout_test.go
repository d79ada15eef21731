package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/config/fleet"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// checkoutSpeed calls the workspace package directly, because no command makes a checkout and nothing else.
func checkoutSpeed(b *testing.B) {
	w := speedWorld(b)
	ctx := b.Context()
	count := size(b, "BOB_BENCH_FILES", 50_000)
	var history strings.Builder
	history.WriteString("commit refs/heads/large\ncommitter Test <test@example.com> 0 +0000\ndata 0\n")
	for n := range count {
		text := strings.Repeat(fmt.Sprintf("a line of the file %d\n", n), 1+n%200)
		fmt.Fprintf(&history, "M 644 inline p%d/q%d/f%d.txt\ndata %d\n%s\n", n/1000, n/20, n, len(text), text)
	}
	load := w.gitCommand("fast-import", "--quiet")
	load.Stdin = strings.NewReader(history.String())
	w.must(load.Run())
	commit := w.git("rev-parse", "large")

	user, err := git.Find(ctx, w.repo)
	w.must(err)
	box, err := sandbox.Open(ctx, sandbox.Options{})
	w.must(err)
	yard := &workspace.Pool{Dir: w.path("yard"), Sandbox: box, Timeout: fleet.DefaultCommandTimeout}
	yard.Clone, err = git.Open(ctx, w.path("yard/git"), user, commit)
	w.must(err)

	makers := []func(name string){
		func(name string) { w.git("worktree", "add", "-q", "--detach", w.path(name), commit) },
		func(name string) {
			_, err := yard.Lane(ctx, workspace.LaneSpec{Sprint: name, Base: commit, Ignore: func(string) bool { return false }})
			w.must(err)
		},
		func(string) {
			_, err := yard.Checkout(ctx, commit)
			w.must(err)
		},
	}
	// Nothing is removed meanwhile, since a file system is slow to reuse what was just freed.
	times := make([][]time.Duration, len(makers))
	for try := range 3 {
		for i := range makers {
			i = (i + try) % len(makers)
			syscall.Sync() //nolint:errcheck // it cannot fail
			began := time.Now()
			makers[i](fmt.Sprint("try", try))
			times[i] = append(times[i], time.Since(began))
		}
	}
	for i, what := range []string{"lane", "gate checkout"} {
		compare(fmt.Sprintf("A %s of %d files", what, count), ms(median(times[i+1])), "git worktree add", ms(median(times[0])), "ms", 1.5)
	}
}
