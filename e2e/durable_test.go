package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"bob/internal/model/fake"
)

// eventful is a run with a step of every kind: an edit that must not happen twice,
// a refusal, a finding, a claim, a fallback, a return from integration and a need.
func eventful(t *testing.T) *world {
	w := shellWorld(t)
	w.board["e2e"] = "test ! -e alpha/junk"
	w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha", "done": []doc{{"claim": "twice doubles."}}}))
	worker := bySprint(map[string]fake.Model{"alpha": rounds(
		round(nil),
		first(fake.Shell("mkdir -p alpha; echo once >> alpha/junk; echo once >> alpha/count")),
		fake.Write(clamped), first(fake.Finish("Done.", []string{"alpha/junk", "alpha/count", "alpha/lib.sh", "alpha/lib_test.sh"})),
		round(merged(module("alpha"), negative), fixed),
		first(fake.Shell("rm alpha/junk"), fake.Finish("Tidied.", []string{"alpha/junk"})))})
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if c.Sprint == "beta" {
			return fake.Error(404, "model_not_found", "withdrawn")
		}
		return worker(c)
	})
	w.model("spare", "cedar", worker)
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		switch {
		case c.Offers("verdict"):
			return fake.Use("verdict", fake.Args{"verdict": "supported", "quote": "$1 * 2", "reason": "It does."})
		case c.Says("-lt 0"):
			return fake.Review(clamp)
		}
		return fake.Review()
	})
	w.set("roles", "worker", []string{"author", "spare"})
	w.set("limits", "rounds", 6)
	return w
}

func (w *world) answered() (n int) {
	for _, c := range w.server.Calls() {
		if c.Billed.Prompt > 0 {
			n++
		}
	}
	return n
}

func TestKillAtEveryKindOfBoundary(t *testing.T) {
	calm := eventful(t)
	calm.env = append(calm.env, "BOB_CRASH_AT=never")
	points := regexp.MustCompile(`crash point: (.*)`).FindAllStringSubmatch(calm.run(0), -1)
	tree := calm.git("rev-parse", calm.status().Branch+"^{tree}")
	replies := calm.answered()
	wantEqual(calm, "the count", calm.integrated("alpha/count"), "once")

	// A boundary's kind is the write, its side, and the write before it. The first
	// point is before the run exists.
	seen := map[string]bool{}
	for i := 1; i < len(points); i++ {
		kind := points[i][1] + " from " + points[i-1][1]
		if seen[kind] && (!strings.HasSuffix(points[i][1], "before said") || i > len(points)/3) {
			continue // early tool calls are all tried, since one of them must not happen twice
		}
		seen[kind] = true
		t.Run(fmt.Sprint(i+1, " ", kind), func(t *testing.T) {
			w := eventful(t)
			w.env = append(w.env, fmt.Sprint("BOB_CRASH_AT=", i+1))
			w.run(killed)
			w.env = w.env[:len(w.env)-1]
			w.bob(0, "resume")

			wantEqual(w, "the tree", w.git("rev-parse", w.status().Branch+"^{tree}"), tree)
			bill := w.bill()
			if extra := w.answered() - replies; extra > 0 && bill.InDoubt == 0 || extra > 2 {
				t.Errorf("%d replies were paid for again", extra)
			}
			if billed := costOf(w.server.Calls()); bill.Metered < billed-1e-9 || bill.Metered-bill.InDoubt > billed+1e-9 {
				t.Errorf("the provider billed %v, and the receipts say %v, with %v in doubt", billed, bill.Metered, bill.InDoubt)
			}
		})
	}
	for _, kind := range strings.Fields("prepared round_began call_began call_ended said submitted suite_ran gated audited reviewed kept returned merged landed fell_back ended") {
		if !seen["after "+kind+" from before "+kind] {
			t.Errorf("no run was killed after %s", kind)
		}
	}
}

// paused has a worker that writes alpha's first file, and then hangs on the first
// try of its next call or command. It returns once that has begun.
func (w *world) paused(inCommand bool) *process {
	var hung atomic.Bool
	steps := round(module("alpha"))
	hang := fake.Shell(`echo once >> alpha/lib.sh.count; [ -e "$TMPDIR/hung" ] || { touch "$TMPDIR/hung" alpha/hanging; sleep 600; }; mv alpha/lib.sh.count "$TMPDIR"; cat "$TMPDIR/lib.sh.count" | wc -l | sed 's/.*\([0-9]\)/ran \1/'`)
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if inCommand {
			return rounds(steps[:1], first(hang), steps[1:])(c)
		}
		if c.Says("Created") && !hung.Swap(true) {
			<-c.Done
			return fake.Error(500, "", "nobody is listening")
		}
		return rounds(steps)(c)
	})
	w.set("limits", "stall", "10m")
	run := w.start("run", w.path("board.yaml"))
	w.waitFor("it hung", func() bool {
		found, _ := filepath.Glob(w.path("state/runs/*/lanes/alpha/files/alpha/hanging"))
		return hung.Load() || len(found) > 0
	})
	return run
}

func TestInterruptedRunGoesOn(t *testing.T) {
	signal := func(s os.Signal, code int) func(*world, *process) {
		return func(w *world, run *process) {
			w.must(run.Process.Signal(s))
			run.wantExit(code)
		}
	}
	for name, interrupt := range map[string]func(*world, *process){
		"Ctrl-C":  signal(os.Interrupt, 3),
		"kill -9": signal(syscall.SIGKILL, killed),
		"bob stop": func(w *world, run *process) {
			said := w.bob(0, "stop")
			w.wantContains(said, "Stopped")
			run.wantExit(3)
			wantEqual(w, "it tells of a call in doubt", strings.Contains(said, "in doubt"), w.bill().InDoubt > 0)
		},
	} {
		for _, inCommand := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " in a command: ", inCommand), func(t *testing.T) {
				w := shellWorld(t)
				interrupt(w, w.paused(inCommand))
				wantEqual(w, "states", w.states(), "interrupted alpha=pending")
				w.bob(0, "resume")
				if inCommand {
					w.wantContains(w.textSentTo("author"), "ran 1")
				} else {
					wantEqual(w, "replies", w.answered(), 5)
					wantEqual(w, "the lost call is charged", w.bill().InDoubt > 0, true)
				}
			})
		}
	}
}

func TestLiveRunCannotBeTakenOver(t *testing.T) {
	w := shellWorld(t)
	run := w.paused(false)
	wantEqual(w, "states", w.states(), "running alpha=running")
	w.wantContains(w.bob(1, "resume"), "alive")
	w.wantContains(w.run(1), "bob stop")
	w.wantContains(w.bob(0, "clean"), "still running")
	wantEqual(w, "calls", len(w.server.Calls()), 2)

	other := *w
	other.repo = w.path("other")
	w.git("clone", "-q", ".", other.repo)
	other.run(0)
	wantEqual(w, "the first run", w.states(), "running alpha=running")
	w.bob(0, "stop")
	run.wantExit(3)
}

func TestCleanSavesWorkAndTheRunGoesOn(t *testing.T) {
	w := shellWorld(t)
	run := w.paused(false)
	w.must(run.Process.Kill())
	run.wantExit(killed)

	w.bob(0, "clean")
	left, _ := filepath.Glob(w.path("state/runs/*/lanes/*/files"))
	wantEqual(w, "lanes left", len(left), 0)
	lane := "bob/" + w.status().ID + "/alpha"
	w.wantContains(w.git("show", lane+":alpha/lib.sh"), "twice")

	// The checkpoints are only a cache.
	checkpoints, _ := filepath.Glob(w.path("state/runs/*/checkpoints.db*"))
	wantEqual(w, "there are checkpoints", len(checkpoints) > 0, true)
	for _, path := range checkpoints {
		w.must(os.Remove(path))
	}
	w.bob(0, "resume")
	wantEqual(w, "replies", w.answered(), 5)
	w.bob(0, "clean")
	wantEqual(w, "branches", w.git("branch", "--list", "--format=%(refname:short)", "bob/*"), w.status().Branch)
}

func TestFullDiskIsNotTheWorkersFault(t *testing.T) {
	w := shellWorld(t)
	disk, err := w.smallDisk("32m")
	if err != nil {
		t.Skip(err)
	}
	filler := filepath.Join(disk, "filler")
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if turnOf(c) == 2 { // before it finishes; the journal keeps some room
			var fs syscall.Statfs_t
			w.must(syscall.Statfs(disk, &fs))
			w.must(os.WriteFile(filler, make([]byte, fs.Bavail*uint64(fs.Bsize)-1000<<10), 0o600))
		}
		return builds(c)
	})
	w.wantContains(w.run(1), "the disk is full", "bob resume")
	w.must(os.Remove(filler))
	w.bob(0, "resume")
	wantEqual(w, "the worker's calls", len(w.callsTo("author")), 3)
}
