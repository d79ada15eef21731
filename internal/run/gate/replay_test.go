package gate

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"bob/internal/base/proc"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// The tests of the gates run no toolchain. Each replays its file in testdata/recordings, which has what the real
// runners printed for each tree and command. A test fails if the gates ask for a run that is not in the file,
// leave one unused, or reach other verdicts than those at the top of the file.
//
// After adding a case, or changing on purpose what the gates run, record again and read the diff:
//
//	go test ./internal/run/gate -record -run 'TestCases/go/guts_the_helper'
//
// Without -run it records everything, which needs the sandbox, Go, Python with pytest, Node and Cargo.
var record = flag.Bool("record", false, "run the real toolchains, and write testdata/recordings anew")

const recordAgain = "If that is intended, run this test with -record, and read the diff of its recording."

// runDuration is how long every command takes on the tests' clock, so that the gates' time limits fall the same way each time.
const runDuration = 400 * time.Millisecond

// recordedRun is one command on one tree.
type recordedRun struct {
	tree, script string
	exit         int
	// printed has the sections "stdout" (of the suite alone), "output", and a "report" for each test report.
	printed []txtar.File
}

// replay is the backend of one test: a repository in memory, a clock, and the runs of its recording.
type replay struct {
	t    *testing.T
	repo *memoryRepo
	now  time.Time
	// runs has the runs not yet replayed or, under -record, those made so far.
	runs []recordedRun
	// verdicts has a line for each check that the test has got.
	verdicts strings.Builder
	// recorder is set under -record.
	recorder *recorder
}

// newReplay returns a Runner on the test's recording. Recording it needs some programs.
func newReplay(t *testing.T, needs ...string) (*Runner, *replay) {
	t.Parallel()
	r := &replay{t: t, repo: newMemoryRepo(t)}
	name := regexp.MustCompile(`[^\w/-]`).ReplaceAllString(t.Name(), "")
	file := filepath.Join("testdata", "recordings", name+".txtar")
	if *record {
		r.recorder = newRecorder(t, r.repo, needs)
		t.Cleanup(func() { r.save(file) })
	} else {
		verdicts := r.load(file)
		t.Cleanup(func() { r.finish(verdicts) })
	}
	now := func() time.Time { return r.now }
	return &Runner{backend: backend{repo: r.repo, log: &memoryLog{}, newCheckout: r.newCheckout, now: now}}, r
}

// note adds checks to the verdicts that the recording pins.
func (r *replay) note(step string, checks []journal.Check) {
	fmt.Fprintf(&r.verdicts, "%s: %s\n", step, summarize(checks))
}

// summarize lists the gates of some checks. It puts ! before one that failed, and ? before one that is not applicable.
func summarize(checks []journal.Check) string {
	var words []string
	for _, c := range checks {
		switch {
		case !c.Passed:
			words = append(words, "!"+string(c.Gate))
		case c.NotApplicable:
			words = append(words, "?"+string(c.Gate))
		default:
			words = append(words, string(c.Gate))
		}
	}
	return strings.Join(words, " ")
}

func (r *replay) finish(wantVerdicts string) {
	switch got := r.verdicts.String(); {
	case r.t.Failed():
	case got != wantVerdicts:
		r.t.Errorf("the verdicts changed from\n%sto\n%s%s", wantVerdicts, got, recordAgain)
	case len(r.runs) > 0:
		r.t.Errorf("the gates no longer run, on the tree %s:\n%s\n%s", r.runs[0].tree, r.runs[0].script, recordAgain)
	}
}

// next returns the first unused run of a script on a tree. The same run can be recorded many times, with different results.
func (r *replay) next(tree, script string) (recordedRun, error) {
	i := slices.IndexFunc(r.runs, func(run recordedRun) bool { return run.tree == tree && run.script == script })
	if i < 0 {
		return recordedRun{}, fmt.Errorf("this run on the tree %s is not in the recording:\n%s\n%s", tree, script, recordAgain)
	}
	run := r.runs[i]
	r.runs = slices.Delete(r.runs, i, i+1)
	return run, nil
}

const (
	runHeading  = "run %d on the tree %s exits %d"
	sameHeading = "printed the same as run %d"
)

func (r *replay) save(file string) {
	archive := txtar.Archive{Comment: []byte(r.verdicts.String())}
	sameSection := func(a, b txtar.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	for i, run := range r.runs {
		heading := fmt.Sprintf(runHeading, i+1, run.tree, run.exit)
		archive.Files = append(archive.Files, txtar.File{Name: heading, Data: []byte(run.script + "\n")})
		first := slices.IndexFunc(r.runs, func(other recordedRun) bool {
			return slices.EqualFunc(other.printed, run.printed, sameSection)
		})
		if first < i && len(run.printed) > 0 {
			archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf(sameHeading, first+1)})
		} else {
			archive.Files = append(archive.Files, run.printed...)
		}
	}
	if !r.t.Skipped() {
		writeFiles(r.t, ".", map[string]string{file: string(txtar.Format(&archive))})
	}
}

// load reads the runs of a recording, and returns its verdicts.
func (r *replay) load(file string) string {
	archive, err := txtar.ParseFile(file)
	if errors.Is(err, os.ErrNotExist) {
		r.t.Fatalf("there is no recording at %s: run this test with -record", file)
	}
	must(r.t, err)
	for _, section := range archive.Files {
		var number int
		switch {
		case strings.HasPrefix(section.Name, "run "):
			run := recordedRun{script: strings.TrimSuffix(string(section.Data), "\n")}
			_, err = fmt.Sscanf(section.Name, runHeading, &number, &run.tree, &run.exit)
			must(r.t, err)
			r.runs = append(r.runs, run)
		case strings.HasPrefix(section.Name, "printed "):
			_, err = fmt.Sscanf(section.Name, sameHeading, &number)
			must(r.t, err)
			r.runs[len(r.runs)-1].printed = r.runs[number-1].printed
		default:
			last := &r.runs[len(r.runs)-1]
			last.printed = append(last.printed, section)
		}
	}
	return string(archive.Comment)
}

// replayCheckout is a checkout that only keeps track of which files it would contain.
type replayCheckout struct {
	*replay
	files   tree
	reports [][]byte
	// real is set under -record, and has every change made to it too.
	real *recordedCheckout
}

func (r *replay) newCheckout(ctx context.Context, commit string) (checkout, error) {
	c := &replayCheckout{replay: r, files: r.repo.trees[commit]}
	if r.recorder != nil {
		c.real = r.recorder.checkout(ctx, c.files)
	}
	return c, nil
}

func (c *replayCheckout) Run(ctx context.Context, cmd sandbox.Command) (proc.Result, error) {
	var run recordedRun
	if c.real != nil {
		run = c.real.record(ctx, cmd)
		run.tree = c.files.id()
		c.runs = append(c.runs, run)
	} else {
		var err error
		run, err = c.next(c.files.id(), cmd.Script)
		if err != nil {
			// The test fails here, because a gate could drop the error.
			c.t.Fatal(err)
		}
	}

	c.now = c.now.Add(runDuration)
	result := proc.Result{Exit: run.exit, Took: runDuration}
	for _, section := range run.printed {
		switch section.Name {
		case "stdout":
			_, err := io.Copy(cmd.Stdout, bytes.NewReader(section.Data))
			must(c.t, err)
		case "output":
			result.Output = string(section.Data)
		case "report":
			c.reports = append(c.reports, section.Data)
		}
	}
	return result, nil
}

func (c *replayCheckout) Setup(ctx context.Context, p project.Project) (proc.Result, error) {
	if p.Setup == "" {
		return proc.Result{}, nil
	}
	return c.Run(ctx, workspace.Script(p.Setup))
}

func (c *replayCheckout) Reproduce(ctx context.Context, repro string) (journal.Repro, string, error) {
	result, err := c.Run(ctx, sandbox.Command{Script: repro})
	if result.OK() {
		return journal.ReproPasses, result.Output, err
	}
	return journal.ReproFails, result.Output, err
}

func (c *replayCheckout) Replace(ctx context.Context, files []git.File) error {
	c.files = c.files.with(files)
	if c.real == nil {
		return nil
	}
	return c.real.Replace(ctx, c.recorder.store(ctx, files))
}

func (c *replayCheckout) Restore(ctx context.Context) error {
	if c.real == nil {
		return nil
	}
	return c.real.Restore(ctx)
}

func (c *replayCheckout) CopyIn(dir string, files fs.FS) error {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		c.files = c.files.with([]git.File{c.repo.file(path.Join(dir, name), git.Plain, string(content))})
		return err
	})
	if err != nil || c.real == nil {
		return err
	}
	return c.real.CopyIn(dir, files)
}

func (c *replayCheckout) RemoveReports(pattern string) error {
	c.reports = nil
	if c.real == nil {
		return nil
	}
	c.real.reportPattern = pattern
	return c.real.RemoveReports(pattern)
}

func (c *replayCheckout) ReadReports(string) ([][]byte, error) { return c.reports, nil }

func (c *replayCheckout) SaveCaches() error {
	if c.real == nil {
		return nil
	}
	return c.real.SaveCaches()
}

func (c *replayCheckout) Close() error {
	if c.real == nil {
		return nil
	}
	return c.real.Close()
}
