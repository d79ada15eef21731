package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/report/status"
	"bob/internal/run/control"
)

// tallies is a worker whose first call must take effect once, wherever the others are made.
func tallies(c fake.Call) fake.Reply {
	written := module(c.Sprint)
	return rounds(first(fake.Shell("mkdir -p "+c.Sprint+"; echo once >> "+c.Sprint+"/count")), fake.Write(written),
		first(fake.Finish("Done.", []string{c.Sprint + "/count", c.Sprint + "/lib.sh", c.Sprint + "/lib_test.sh"})))(c)
}

func turnOf(c fake.Call) int {
	return len(slices.DeleteFunc(slices.Clone(c.Messages), func(m fake.Message) bool { return m.Role != "assistant" }))
}

// heldUntil holds a model's calls until a channel is closed.
func heldUntil(open <-chan struct{}, m fake.Model) fake.Model {
	return func(c fake.Call) fake.Reply {
		select {
		case <-open:
		case <-c.Done:
		}
		return m(c)
	}
}

func (w *world) hears(p *process, text string) {
	w.Helper()
	defer func() {
		if w.Failed() {
			w.Log(p.stderr.String())
		}
	}()
	w.waitFor("bob said "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func TestThreeNodesFinishABoardWhileOneIsKilledAndOneIsPaused(t *testing.T) {
	w := shellWorld(t)
	w.share()
	w.set("limits", "parallel", 1)
	w.set("limits", "stall", "5m")
	ids := []string{"a", "b", "c", "d", "e", "f"}
	w.sprints(sprint("a"), sprint("b"), sprint("c"), sprint("d"), sprint("e", doc{"needs": ids[:4]}), sprint("f", doc{"needs": []string{"e"}}))
	woken := make(chan struct{})
	placed := make(chan struct{})
	w.model("author", "ash", heldUntil(woken, tallies)) // so that the run lasts, and the nodes get the rest

	nodes := map[string]*process{}
	var struck sync.WaitGroup
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "paused": syscall.SIGSTOP} {
		struck.Add(1)
		var once sync.Once
		nodes[name] = w.machine(name, heldUntil(placed, func(c fake.Call) fake.Reply {
			if turnOf(c) == 2 {
				once.Do(func() {
					_ = nodes[name].Process.Signal(signal)
					struck.Done()
				})
			}
			return tallies(c)
		}), approves).node("--patience", "6s")
	}
	sound := w.machine("sound", heldUntil(placed, tallies), approves)
	nodes["sound"] = sound.node()
	before := w.foreignRefs(w.repo) + w.foreignRefs(w.path("origin.git"))

	run := w.start("run", w.path("board.yaml"), "--remote", "origin")
	for _, node := range nodes {
		w.hears(node, "took ")
	}
	now := w.status()
	w.wantContains(sound.bob(0, "status", now.ID), "running", "killed-", "paused-", "sound-")
	close(placed)
	struck.Wait()
	w.waitFor("the sound node has finished the others' sprints", func() bool { return strings.Count(run.stderr.String(), ": green") >= 3 })

	branches := func() string {
		return w.git("-C", w.path("origin.git"), "for-each-ref") + w.git("for-each-ref")
	}
	refs := branches()
	asked := len(w.callsTo("author-paused"))
	w.must(nodes["paused"].Process.Signal(syscall.SIGCONT))
	w.waitFor("it has joined anew", func() bool { return strings.Count(nodes["paused"].stderr.String(), "joined as") == 2 })
	wantEqual(w, "the refs", branches(), refs)
	wantEqual(w, "its calls", len(w.callsTo("author-paused")), asked)
	close(woken)
	w.wantContains(run.wantExit(0), "missed its heartbeat")

	left := map[string]bool{}
	for _, e := range w.entries() {
		if left[e.Data.Node] {
			w.Errorf("%s has the event %s after it left", e.Data.Node, e.Kind)
		}
		if e.Kind == "node_left" {
			left[e.Data.Node] = true
		}
	}
	for _, id := range ids {
		wantEqual(w, id+"'s count", w.integrated(id+"/count"), "once")
	}
	bill := w.bill()
	billed := costOf(w.server.Calls())
	if bill.InDoubt == 0 || bill.Metered < billed || bill.Metered-bill.InDoubt > billed {
		w.Errorf("the provider billed %v, and the receipts say %+v", billed, bill)
	}
	wantEqual(w, "the refs outside bob/", w.foreignRefs(w.repo)+w.foreignRefs(w.path("origin.git")), before)
	wantEqual(w, "the remote's branches", w.git("-C", w.path("origin.git"), "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads/bob"),
		now.Branch+" "+w.git("rev-parse", now.Branch))
	w.bob(0, "recheck")

	w.must(nodes["sound"].Process.Signal(os.Interrupt))
	nodes["sound"].wantExit(0)
	lanes, _ := os.ReadDir(sound.path("state/nodes/sound"))
	wantEqual(w, "what the node has left", len(lanes), 0)
}

func TestNodesTakeOnlyWhatTheyCanServeAndKeepToTheBudget(t *testing.T) {
	w := shellWorld(t)
	w.share()
	w.set("limits", "parallel", 1)
	w.set("limits", "stall", "5m")
	w.set("budget", "run_usd", 0.05)
	w.sprints(sprint("a"), sprint("b"), sprint("c"), sprint("d"))
	dear := func(c fake.Call) fake.Reply {
		reply := tallies(c)
		reply.Tokens = 4000
		return reply
	}
	ready := make(chan struct{})
	w.model("author", "ash", heldUntil(ready, dear))

	kin := w.machine("kin", nil, nil) // the holder's only critic is of its worker's family
	kin.model("author-kin", "birch", dear)
	kin.model("reviewer-kin", "cedar", approves)
	broke := w.machine("broke", func(fake.Call) fake.Reply { return fake.Error(401, "invalid_api_key", "no such key") }, approves)
	good := w.machine("good", heldUntil(ready, dear), approves)
	good.set("budget", "run_usd", 100)
	kinNode := kin.node()
	brokeNode := broke.node()
	goodNode := good.node()

	run := w.start("run", w.path("board.yaml"), "--remote", w.path("origin.git"))
	w.hears(kinNode, "cannot serve this run")
	w.hears(brokeNode, "handed back")
	w.hears(goodNode, "took ")
	close(ready)
	w.wantContains(run.wantExit(3), "the node kin cannot serve this run", "returned the sprint, and gets no work", "no such key", "the run's budget is spent")
	if billed := costOf(w.server.Calls()); billed > 0.05 || billed < 0.03 || w.bill().Metered > 0.05 {
		w.Errorf("the provider billed %v of 0.05, and the receipts say %v", billed, w.bill().Metered)
	}
	wantEqual(w, "the calls of the node that cannot serve", len(w.callsTo("author-kin")), 0)
	w.bob(0, "resume", "--run-usd", "1")
	for _, id := range []string{"a", "b", "c", "d"} {
		wantEqual(w, id+"'s count", w.integrated(id+"/count"), "once")
	}
}

func TestASharedRunIsSteeredAndResumedFromAnotherMachine(t *testing.T) {
	w := shellWorld(t)
	server := w.share()
	w.set("limits", "parallel", 1)
	w.set("limits", "stall", "5m")
	w.sprints(sprint("a"), sprint("b"), sprint("c", doc{"needs": []string{"a", "b"}}))
	var asked atomic.Value
	asks := func(c fake.Call) fake.Reply {
		asked.CompareAndSwap(nil, c.Sprint)
		if asked.Load() != c.Sprint {
			return tallies(c)
		}
		if turn := turnOf(c); turn == 1 {
			return fake.Use("ask", fake.Args{"question": "Twice or thrice?"})
		} else if turn > 1 {
			c.Messages = slices.Delete(slices.Clone(c.Messages), 0, slices.IndexFunc(c.Messages, func(m fake.Message) bool { return m.Role == "assistant" })+1)
		}
		return tallies(c)
	}
	stopping := make(chan struct{})
	w.model("author", "ash", heldUntil(stopping, tallies))
	far := w.machine("far", asks, approves)
	node := far.node()
	run := w.start("run", w.path("board.yaml"), "--remote", "origin", "--wait")
	w.hears(node, "did its part")
	server.Crash()
	w.hears(run, "waiting up to")
	server.Up()
	close(stopping)
	w.hears(run, ": green")

	id := w.status().ID
	sprint := fmt.Sprint(asked.Load())
	wantEqual(w, "the work that the node had done", w.git("show", "bob/"+id+"/"+sprint+":"+sprint+"/count"), "once")
	w.wantContains(far.bob(2, "status"), id)
	w.wantContains(far.bob(0, "status", id), "Twice or thrice?")
	w.wantContains(far.bob(1, "resume", id), "alive")
	w.wantContains(far.bob(0, "stop", id), "Stopped")
	run.wantExit(3)
	far.bob(0, "answer", "--run", id, sprint, "Twice.")

	// The first machine is gone for good.
	w.must(node.Process.Signal(syscall.SIGTERM), os.RemoveAll(w.path("state")), os.Remove(w.path("fleet.yaml")), os.Rename(w.repo, w.path("gone")))
	node.wantExit(0)
	w.wantContains(far.bob(2, "resume", id), "clone "+w.path("origin.git"))
	far.git("clone", "-q", "-b", "main", w.path("origin.git"), far.path("clone"))
	far.repo = far.path("clone")
	end := reported[status.Run](far, 0, "resume", id)
	for _, s := range end.Sprints {
		wantEqual(w, s.ID+"'s count", far.git("show", end.Branch+":"+s.ID+"/count"), "once")
	}
	far.bob(0, "recheck", id)

	// It comes back, with a branch that is behind.
	w.must(os.Rename(w.path("gone"), w.repo))
	w.wantContains(w.bob(1, "recheck"), "it is behind")
	w.wantContains(w.bob(0, "status"), "git merge "+end.Tip[:10], "git fetch ")
	w.git("fetch", "-q", w.path("origin.git"), end.Branch+":"+end.Branch)
	w.bob(0, "recheck")

	far.write(far.path("state/nodes/killed"), files{"lane": "12345"})
	wantEqual(w, "the bytes of a killed node", reported[control.CleanResult](far, 0, "clean", "--all").Bytes >= 5, true)
	left, _ := filepath.Glob(far.path("state/nodes/*"))
	wantEqual(w, "nodes' folders", len(left), 0)
}

func TestSharingIsRefusedWithItsCause(t *testing.T) {
	w := shellWorld(t)
	w.wantContains(w.run(2, "--remote", "origin"), "BOB_DATABASE_URL")
	w.wantContains(w.bob(2, "node"), "BOB_DATABASE_URL")
	server := w.share()
	w.wantContains(w.run(2, "--remote", "upstream"), "--remote", "upstream")
	w.wantAbsent(w.run(2, "--remote", "https://me:hunter2@127.0.0.1/x.git"), "hunter2")
	w.wantContains(w.bob(2, "node", "--name", "../x"), "--name")
	w.wantContains(w.bob(2, "node", "--patience", "1s"), "--patience")
	w.git("-C", w.path("origin.git"), "config", "receive.hideRefs", "refs/heads/bob")
	w.set("limits", "outage", "6h")
	w.wantContains(w.run(1, "--remote", "origin"), "once you may push there")
	wantEqual(w, "calls", len(w.server.Calls()), 0)

	// Without a remote, the journal is shared and the work is not.
	w.model("author", "ash", rounds(first(fake.Use("ask", fake.Args{"question": "Which?"}))))
	w.run(3)
	w.wantContains(w.machine("far", builds, approves).bob(2, "resume", w.status().ID), "resume it there")
	server.Crash()
	w.wantContains(w.bob(1, "status"), "BOB_DATABASE_URL", "refused")
}
