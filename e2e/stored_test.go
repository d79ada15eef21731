package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"

	"bob/internal/base/testkit"
	"bob/internal/model/fake"
	"bob/internal/report/status"
	"bob/internal/workspace/sandbox"
)

var store = flag.String("store", "", "write testdata/stored/`NAME`.tar.gz with this version of bob")

// storedRoot is where every archive is written and opened, since the journal
// names absolute paths and its hash chain forbids changing them.
const storedRoot = "/tmp/bob-stored"

// storedRun holds what the version that wrote an archive reported about one run in it.
type storedRun struct {
	ID string
	// Reports holds the JSON that each command printed.
	Reports map[string]any
	// Replies counts the worker's replies that are already paid for.
	Replies int
}

// storedWorkers holds the worker's replies for each sprint, and each sprint has a run to itself. The archives
// contain the first replies, so those must not change.
var storedWorkers = map[string][]fake.Reply{
	"finished":    round(module("finished")),
	"waiting":     countedRound("waiting", fake.Use("ask", doc{"question": "Twice or thrice?"})),
	"interrupted": countedRound("interrupted"),
}

// countedRound returns a round whose first command leaves a trace that shows if it is lost or repeated.
func countedRound(id string, then ...fake.Reply) []fake.Reply {
	return slices.Concat(first(fake.Shell(fmt.Sprintf("mkdir -p %s; echo once >> %[1]s/count", id))), then,
		fake.Write(module(id)), first(fake.Finish("Done.", []string{id + "/count", id + "/lib.sh", id + "/lib_test.sh"})))
}

func storedWorker(c fake.Call) fake.Reply { return rounds(storedWorkers[c.Sprint])(c) }

// storedWorld returns a shell world at storedRoot, and locks that folder for the test.
func storedWorld(t *testing.T) *world {
	w := shellWorld(t)
	testkit.Need(w, "tar")
	parent := filepath.Dir(storedRoot)
	if real, _ := filepath.EvalSymlinks(parent); real != parent {
		testkit.Skip(w, parent+" is not a real folder")
	}
	// The folder itself is locked, because a lock file would belong to one user.
	lock := flock.New(parent, flock.SetFlag(os.O_RDONLY))
	w.must(lock.Lock())
	t.Cleanup(func() { w.must(sandbox.Remove(storedRoot), lock.Unlock()) })
	w.must(sandbox.Remove(storedRoot))
	w.must(os.Mkdir(storedRoot, 0o700))
	w.must(os.CopyFS(storedRoot, os.DirFS(w.root)))

	relocate := strings.NewReplacer(w.root, storedRoot, "TMPDIR="+os.TempDir(), "TMPDIR="+parent)
	w.env = slices.DeleteFunc(w.env, func(pair string) bool { return strings.HasPrefix(pair, "GOCACHE=") })
	for i, pair := range w.env {
		w.env[i] = relocate.Replace(pair)
	}
	w.root = storedRoot
	w.repo = relocate.Replace(w.repo)
	w.model("author", "ash", storedWorker)
	return w
}

func TestStoredHomeOpensAndResumes(t *testing.T) {
	archives, _ := filepath.Glob("testdata/stored/*.tar.gz")
	if len(archives) == 0 {
		t.Fatal("there is no archive")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			w := storedWorld(t)
			runs := w.extractArchive(archive)
			for _, run := range runs {
				w.requireSameReports(run)
			}
			w.wantContains(w.bob(0, "recheck", runs["finished"].ID), ": confirmed")
			w.wantContains(w.bob(0, "memory", "search", "staging"), "Staging is rebuilt on Mondays.")
			w.wantContains(w.bob(0, "memory", "search", "doubling"), "Doubling is spelt twice.")
			wantEqual(w, "model calls made by reading", len(w.server.Calls()), 0)

			w.resumeToGreen("interrupted", runs["interrupted"])
			w.bob(0, "answer", "--run", runs["waiting"].ID, "waiting", "Twice, please.")
			w.resumeToGreen("waiting", runs["waiting"])
			w.wantContains(w.textSentTo("author"), "Twice, please.")
			w.requireSameReports(runs["finished"])
		})
	}
}

// extractArchive extracts an archive into the world, and returns its runs by the id of their sprint.
func (w *world) extractArchive(archive string) (runs map[string]storedRun) {
	w.Helper()
	w.must(os.RemoveAll(w.repo))
	w.tar("-xzpf", archive, "--no-same-owner", "-C", w.root)
	data, err := os.ReadFile(w.path("runs.json"))
	w.must(err, json.Unmarshal(data, &runs))
	return runs
}

func (w *world) tar(args ...string) {
	w.Helper()
	if out, err := exec.Command("tar", args...).CombinedOutput(); err != nil {
		w.Fatalf("tar %v: %v: %s", args, err, out)
	}
}

// reports returns the JSON that each reporting command prints about a run.
func (w *world) reports(id string) map[string]any {
	w.Helper()
	all := map[string]any{}
	for _, command := range []string{"status", "log", "receipts"} {
		p := w.start(command, id, "--json")
		p.wantExit(0)
		var values []any
		for d := json.NewDecoder(strings.NewReader(p.stdout.String())); d.More(); {
			var value any
			w.must(d.Decode(&value))
			values = append(values, value)
		}
		all[command] = values
	}
	return all
}

// requireSameReports checks that the reporting commands print all that they printed when the archive was written.
func (w *world) requireSameReports(run storedRun) {
	w.Helper()
	w.requireSuperset(run.ID, w.reports(run.ID), run.Reports)
}

// requireSuperset checks that the JSON in now contains all of the JSON in was. It may have more fields.
func (w *world) requireSuperset(path string, now, was any) {
	w.Helper()
	switch was := was.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for field, value := range was {
			if got, ok := now[field]; ok {
				w.requireSuperset(path+"."+field, got, value)
			} else {
				w.Errorf("%s.%s is gone", path, field)
			}
		}
	case []any:
		now, _ := now.([]any)
		wantEqual(w, "the length of "+path, len(now), len(was))
		for i := range min(len(now), len(was)) {
			w.requireSuperset(fmt.Sprintf("%s[%d]", path, i), now[i], was[i])
		}
	// The last bit of a sum depends on the order of its terms, and on the processor.
	case float64:
		if got, ok := now.(float64); !ok || math.Abs(got-was) > 1e-12 {
			w.Errorf("%s: got %v, want %v", path, now, was)
		}
	default:
		wantEqual(w, path, now, was)
	}
}

// resumeToGreen resumes a run, and checks that it retains its lane's work and pays only for the replies that it lacked.
func (w *world) resumeToGreen(sprint string, run storedRun) {
	w.Helper()
	before := reported[bill](w, 0, "receipts", run.ID)
	callsBefore := len(w.callsTo("author"))
	billedBefore := costOf(w.server.Calls())
	w.bob(0, "resume", run.ID)

	now := reported[status.Run](w, 0, "status", run.ID)
	after := reported[bill](w, 0, "receipts", run.ID)
	wantEqual(w, "the state", now.State, "green")
	wantEqual(w, "the lane's work", w.git("show", now.Branch+":"+sprint+"/count"), "once")
	wantEqual(w, "the worker's replies", run.Replies+len(w.callsTo("author"))-callsBefore, len(storedWorkers[sprint]))
	paid := after.Metered - after.InDoubt - (before.Metered - before.InDoubt)
	billed := costOf(w.server.Calls()) - billedBefore
	if math.Abs(paid-billed) > 1e-9 {
		w.Errorf("the provider billed %v more, and the receipts say %v", billed, paid)
	}
	wantEqual(w, "a call is in doubt", after.InDoubt > 0, sprint == "interrupted")
	w.wantContains(w.bob(0, "recheck", run.ID), ": confirmed")
}

// TestStore writes a new archive if -store names one. Otherwise it checks that writing one still works.
func TestStore(t *testing.T) {
	w := storedWorld(t)
	// The hooks are git's samples, which would only bloat the archive.
	w.must(os.RemoveAll(filepath.Join(w.repo, ".git", "hooks")))
	w.write(w.path("handbook"), files{"style.md": "Doubling is spelt twice.\n"})
	w.bob(0, "memory", "add", w.path("handbook"))
	w.bob(0, "memory", "remember", "Staging is rebuilt on Mondays.")

	runs := map[string]storedRun{}
	record := func(id, states string, run func()) {
		w.sprints(sprint(id))
		run()
		wantEqual(w, "states", w.states(), states)
		replies := slices.DeleteFunc(w.callsTo("author"), func(c fake.Call) bool { return c.Sprint != id || c.Billed.Prompt == 0 })
		runs[id] = storedRun{ID: w.status().ID, Reports: w.reports(w.status().ID), Replies: len(replies)}
	}
	record("finished", "green finished=green", func() { w.run(0) })
	record("waiting", "waiting waiting=waiting", func() { w.run(3) })
	record("interrupted", "interrupted interrupted=pending", w.killDuringCall)

	data, err := json.Marshal(runs)
	w.must(err, os.WriteFile(w.path("runs.json"), data, 0o644))
	if *store != "" && !t.Failed() {
		w.writeArchive(filepath.Join("testdata", "stored", *store+".tar.gz"))
	}
}

// killDuringCall starts a run, and kills it during the model call that follows the worker's first new file.
func (w *world) killDuringCall() {
	var hung atomic.Bool
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if !c.Says("Created") {
			return storedWorker(c)
		}
		hung.Store(true)
		<-c.Done
		return fake.Error(500, "", "nobody is listening")
	})
	w.set("limits", "stall", "10m")
	run := w.start("run", w.path("board.yaml"))
	w.waitFor("it hung", hung.Load)
	w.must(run.Process.Kill())
	run.wantExit(killed)
}

// writeArchive writes a new archive. It fails if the archive exists, or would contain this machine's paths.
func (w *world) writeArchive(archive string) {
	if _, err := os.Stat(archive); err == nil {
		w.Fatal(archive, "exists, and is never written again")
	}
	source, err := filepath.Abs("..")
	home, _ := os.UserHomeDir()
	w.must(err, filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, own := range []string{source, home + "/", goCache, filepath.Dir(binary)} {
			if bytes.Contains(data, []byte(own)) {
				w.Fatalf("%s names %s", path, own)
			}
		}
		return err
	}))
	w.must(os.MkdirAll(filepath.Dir(archive), 0o755))
	w.tar("-czf", archive, "--owner=0", "--group=0", "--numeric-owner", "--sort=name",
		"-C", w.root, "runs.json", "state", "handbook", filepath.Base(w.repo))
}
