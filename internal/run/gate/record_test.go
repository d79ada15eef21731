package gate

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"bob/internal/base/testkit"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// recorder makes real checkouts, in the real sandbox, of the trees of a memoryRepo. It is used only under -record.
type recorder struct {
	t     *testing.T
	repo  *memoryRepo
	pool  *workspace.Pool
	empty string
}

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), sandbox.Options{}) })

func newRecorder(t *testing.T, repo *memoryRepo, needs []string) *recorder {
	testkit.Need(t, needs...)
	box, err := openSandbox()
	must(t, err)
	dir := filepath.Join(t.TempDir(), "pool")
	t.Cleanup(func() { must(t, sandbox.Remove(dir)) })
	clone, err := git.Open(t.Context(), filepath.Join(dir, "git"), git.NoUserRepo("sha1"), "")
	must(t, err)
	empty, err := clone.Base(t.Context(), time.Unix(0, 0))
	must(t, err)
	pool := &workspace.Pool{Dir: dir, Clone: clone, Sandbox: box, Timeout: 5 * time.Minute}
	return &recorder{t: t, repo: repo, pool: pool, empty: empty}
}

// store copies files from the memoryRepo into git, and returns them with git's ids.
func (r *recorder) store(ctx context.Context, files []git.File) []git.File {
	stored := slices.Clone(files)
	for i, f := range files {
		if f.Mode != git.Absent {
			var err error
			stored[i], err = r.pool.Clone.WithContent(ctx, f, r.repo.blobs[f.ID])
			must(r.t, err)
		}
	}
	return stored
}

func (r *recorder) checkout(ctx context.Context, files tree) *recordedCheckout {
	id, err := r.pool.Clone.Overlay(ctx, r.empty, r.store(ctx, slices.Collect(maps.Values(files))))
	must(r.t, err)
	commit, err := r.pool.Clone.Commit(ctx, id, r.empty, "Record")
	must(r.t, err)
	c, err := r.pool.Checkout(ctx, commit)
	must(r.t, err)
	return &recordedCheckout{sandboxCheckout: sandboxCheckout{c}, t: r.t}
}

type recordedCheckout struct {
	sandboxCheckout
	t             *testing.T
	reportPattern string
}

// record runs a command for real, and returns what it printed, in a form that is the same on every run.
func (c *recordedCheckout) record(ctx context.Context, cmd sandbox.Command) recordedRun {
	run := recordedRun{script: cmd.Script}
	isSuite := cmd.Stdout != nil
	var stdout strings.Builder
	if isSuite {
		cmd.Stdout = &stdout
	}
	// The gates derive a timeout from the tests' clock, which says nothing about this machine.
	cmd.Timeout = 0
	// With more threads, Rust's tests would finish in any order.
	cmd.Script = "export RUST_TEST_THREADS=1\n" + cmd.Script
	result, err := c.Run(ctx, cmd)
	must(c.t, err)
	if result.TimedOut {
		c.t.Fatalf("timed out: %s", run.script)
	}
	run.exit = result.Exit

	add := func(name, content string) {
		content = normalize(strings.ReplaceAll(content, c.SandboxPath(), "/project"))
		run.printed = append(run.printed, txtar.File{Name: name, Data: []byte(content)})
	}
	if stdout.Len() > 0 {
		add("stdout", stdout.String())
	}
	if result.Output != "" {
		add("output", result.Output)
	}
	if isSuite {
		reports, err := c.ReadReports(c.reportPattern)
		must(c.t, err)
		for _, report := range reports {
			add("report", string(report))
		}
	}
	return run
}

// normalizations remove from a runner's output what differs between runs or machines, and bulk that nothing reads.
var normalizations = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	// Times and durations.
	{regexp.MustCompile(`"Time":"[^"]*",|,"Elapsed":[\d.e-]+| (time|timestamp|hostname)="[^"]*"`), ""},
	{regexp.MustCompile(`\d+\.\d+s\b|\(cached\)`), "0.00s"},
	{regexp.MustCompile(`(duration_ms:?) [\d.]+`), "$1 0"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d_]+Z`), "TIME"},
	// Addresses, ids and hashes.
	{regexp.MustCompile(`\b0x[0-9a-f]+`), "0x0"},
	{regexp.MustCompile(`goroutine \d+`), "goroutine 1"},
	{regexp.MustCompile(`(thread '[^']*') \(\d+\)`), "$1"},
	{regexp.MustCompile(`(deps/\w+)-[0-9a-f]{16}`), "$1"},
	// The paths and versions of toolchains.
	{regexp.MustCompile(`/[\w./-]*/lib/python[\d.]+/`), "/python/"},
	{regexp.MustCompile(`/[\w./-]*/src/(testing|runtime)/`), "/go/src/$1/"},
	{regexp.MustCompile(`/rustc/[0-9a-f]{40}/`), "/rustc/"},
	{regexp.MustCompile(`(?m)^(platform \w+ -- Python|plugins:) .*\n`), ""},
	// Node's own stack frames, and the padding of pytest's headings.
	{regexp.MustCompile(`(?m)^\s+at .*\bnode:.*[^{\n]\n`), ""},
	{regexp.MustCompile(`(\(node:[\w/]+):\d+:\d+`), "$1"},
	{regexp.MustCompile(`(={3})=+|(_{3})_+|(-{4})-+|( ) {20,}`), "$1$2$3$4"},
	// A line that would start a section of the recording.
	{regexp.MustCompile(`(?m)^(-- .* --)$`), " $1"},
}

func normalize(output string) string {
	for _, n := range normalizations {
		output = n.pattern.ReplaceAllString(output, n.replacement)
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return output
}

func TestRecordingsNameNoMachine(t *testing.T) {
	recordings := os.DirFS("testdata/recordings")
	must(t, fs.WalkDir(recordings, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(recordings, name)
		for _, prefix := range []string{"/root/", "/home/", "/Users/", "/tmp/", "/usr/", "/var/", "/opt/", "/dev/shm/"} {
			if strings.Contains(string(content), prefix) {
				t.Errorf("%s has a path under %s: add a rule to normalizations, and record it again", name, prefix)
			}
		}
		return err
	}))
}
