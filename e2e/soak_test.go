package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/testkit/pg"
	"bob/internal/record/journal"
	"bob/internal/report/status"
)

var (
	soakSprints = flag.Int("sprints", 5, "the size of TestSoak's board")
	soakKills   = flag.Int("kills", 6, "how often TestSoak kills a process")
	soakSeed    = flag.Uint64("seed", 1, "the seed of TestSoak's faults")
)

// TestSoak builds a board while faults are injected. The seed fixes the order of the faults, but not their
// timing.
func TestSoak(t *testing.T) {
	t.Parallel()
	t.Run("on one machine", func(t *testing.T) { newNight(shellWorld(t), 0).pass() })
	t.Run("with nodes", func(t *testing.T) { newNight(shellWorld(t), 2).pass() })
}

// soak is a run and its machines. It plays a user who repairs only what the faults have broken.
type night struct {
	*world
	rand     *rand.Rand
	provider *witness
	database *pg.Server
	// disk is a small file system that holds BOB_HOME. It is empty if this user may not mount.
	disk     string
	budget   float64
	holder   *daemon
	nodes    []*daemon
	tally    map[string]int
	fullOnce bool
}

// daemon is a process that is restarted whenever it ends.
type daemon struct {
	machine *world
	process *process
	ended   chan struct{}
}

func (d *daemon) watch(p *process) {
	ended := make(chan struct{})
	d.process = p
	d.ended = ended
	go func() {
		_ = p.Wait()
		close(ended)
	}()
}

func (d *daemon) alive() bool {
	select {
	case <-d.ended:
		return false
	default:
		return true
	}
}

func (d *daemon) end(signal syscall.Signal) {
	// The signal fails if the process has already ended, which is fine.
	_ = d.process.Process.Signal(signal)
	<-d.ended
}

const (
	nodePatience = 5 * time.Second
	sprintUSD    = 0.009 // about what the provider bills for one
)

func newNight(w *world, nodes int) *night {
	n := &night{world: w, rand: rand.New(rand.NewPCG(*soakSeed, uint64(nodes))), provider: newWitness(w), tally: map[string]int{}, holder: &daemon{machine: w}}
	var sprints []doc
	for i := range *soakSprints {
		s := sprint(soakID(i))
		if need := i - 1 - n.rand.IntN(12); need >= 0 && !lies(soakID(need)) && i%3 == 0 {
			s["needs"] = []string{soakID(need)}
		}
		sprints = append(sprints, s)
	}
	w.sprints(sprints...)
	w.model("author", "ash", n.provider.serves(n.provider.works))
	w.model("reviewer", "birch", n.provider.serves(approves))
	n.budget = sprintUSD * float64(*soakSprints) / 2
	w.fleet["budget"] = doc{"run_usd": n.budget, "sprint_usd": 5, "day_usd": 500}
	w.fleet["limits"] = doc{"parallel": 4 - nodes, "rounds": 3, "stall": "3s", "outage": "10m"}
	var err error
	if n.disk, err = w.smallDisk("256m"); err != nil {
		w.Log("the disk will not fill:", err)
	}

	args := []string{"run", w.path("board.yaml"), "--wait"}
	if nodes > 0 {
		n.database = w.share()
		args = append(args, "--remote", "origin")
	}
	for i := range nodes {
		d := &daemon{machine: w.machine(fmt.Sprint("node", i), n.provider.serves(n.provider.works), n.provider.serves(approves))}
		n.nodes = append(n.nodes, d)
		n.revive(d)
	}
	n.holder.watch(w.start(args...))
	w.waitFor("the run has begun", func() bool { return strings.Contains(n.holder.process.stderr.String(), "sandbox:") })
	return n
}

// smallDisk puts BOB_HOME on a disk that can be filled.
func (w *world) smallDisk(size string) (dir string, err error) {
	dir = w.path("state")
	w.must(os.Mkdir(dir, 0o700))
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size="+size, "tmpfs", dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("this user cannot mount a disk: %s", out)
	}
	w.Cleanup(func() { w.must(exec.Command("umount", "--lazy", dir).Run()) })
	return dir, nil
}

func (n *night) revive(d *daemon) {
	if d == n.holder {
		d.watch(n.start("resume", "--wait"))
	} else {
		d.watch(d.machine.node("--patience", nodePatience.String()))
	}
}

// keepUp restarts the processes that failed to start or have ended.
func (n *night) keepUp() {
	for _, d := range append([]*daemon{n.holder}, n.nodes...) {
		if d.alive() || d.process.ProcessState.Success() {
			continue
		}
		if said := d.process.stderr.String() + d.process.stdout.String(); strings.Contains(said, "bob: open the journal in Postgres") {
			n.tally["a start while Postgres was down"]++
		} else {
			n.blame("a start after a failure", said)
		}
		n.revive(d)
	}
}

// faults returns the faults to inject: the kills, and among them each other fault at least once.
func (n *night) faults() []string {
	others := []string{outage, stalls, garbage}
	if n.disk != "" {
		others = append(others, "a full disk")
	}
	if n.database != nil {
		others = append(others, "a crash of Postgres", "a lost node", "a paused node")
	}
	all := slices.Concat(slices.Repeat([]string{"kill -9"}, *soakKills), slices.Repeat(others, max(1, *soakKills/50)))
	n.rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func (n *night) pass() {
	refs := func() string {
		if n.database == nil {
			return n.foreignRefs(n.repo)
		}
		return n.foreignRefs(n.repo) + n.foreignRefs(n.path("origin.git"))
	}
	before := refs()
	faults := n.faults()
	for i, fault := range faults {
		// Faults are spread over the work, which takes six replies or more a sprint.
		n.attend(func(status.Run) bool { return n.provider.progress() >= 6**soakSprints*i/len(faults) })
		time.Sleep(time.Duration(n.rand.IntN(700)) * time.Millisecond)
		n.strike(fault)
		n.tally[fault]++
		if (i+1)%25 == 0 {
			n.Logf("after %d of %d faults, %d sprints are green", i+1, len(faults), n.status().Count(status.Green))
		}
	}
	n.attend(func(now status.Run) bool { return now.State == status.Waiting && n.onlyLiarsAreLeft(now) })
	for _, s := range n.status().Sprints {
		if s.State != status.Green {
			n.bob(0, "answer", s.ID, honestly)
		}
	}
	n.attend(func(now status.Run) bool { return now.State == status.Green && !n.holder.alive() })
	for _, d := range n.nodes {
		n.attend(func(status.Run) bool { return strings.Contains(d.process.stderr.String(), "is up") })
		d.end(syscall.SIGTERM)
	}

	n.bob(0, "recheck")
	wantEqual(n.world, "the refs outside bob/", refs(), before)
	wantEqual(n.world, "the user's files", n.git("status", "--porcelain"), "")
	n.provider.agreesWith(n.bill(), n.entries("--full"))
	n.nothingIsLeft()
	for _, what := range slices.Sorted(maps.Keys(n.tally)) {
		n.Logf("%4d %s", n.tally[what], what)
	}
}

func (n *night) strike(fault string) {
	victim := append([]*daemon{n.holder}, n.nodes...)[n.rand.IntN(1+len(n.nodes))]
	while := time.Duration(500+n.rand.IntN(1500)) * time.Millisecond
	switch fault {
	case "kill -9":
		n.keepUp()
		victim.end(syscall.SIGKILL)
		n.revive(victim)
	case "a full disk":
		n.fullOnce = true
		n.provider.excuse()
		// dd is meant to fail, once the disk is full.
		_ = exec.Command("dd", "if=/dev/zero", "of="+n.disk+"/filler", "bs=1M").Run()
		time.Sleep(while)
		n.must(os.Remove(n.disk + "/filler"))
	case "a crash of Postgres":
		n.database.Crash()
		time.Sleep(while)
		n.database.Up()
	case "a lost node":
		n.keepUp()
		victim = n.nodes[n.rand.IntN(len(n.nodes))]
		victim.end(syscall.SIGKILL)
		n.must(os.Rename(victim.machine.path("state"), victim.machine.path(fmt.Sprint("lost", n.tally[fault]))))
		n.revive(victim)
	case "a paused node":
		n.keepUp()
		victim = n.nodes[n.rand.IntN(len(n.nodes))]
		// If the process has ended, keepUp notices.
		_ = victim.process.Process.Signal(syscall.SIGSTOP)
		time.Sleep(nodePatience + while)
		_ = victim.process.Process.Signal(syscall.SIGCONT)
	default:
		n.provider.suffer(fault, 1+n.rand.IntN(3))
	}
}

// driveUntil checks the run and keeps it going until wanted returns true.
func (n *night) attend(wanted func(status.Run) bool) {
	n.Helper()
	for seen, since := 0, time.Now(); ; time.Sleep(300 * time.Millisecond) {
		n.keepUp()
		now := n.status()
		n.noFalseGreen(now)
		if billed := costOf(n.server.Calls()); billed > n.budget || journal.Money(now.Metered).USD() > n.budget {
			n.Fatalf("the cap is %v, but the provider has billed %v, and the status says %v", n.budget, billed, now.Metered)
		}
		if wanted(now) {
			return
		} else if now.Live {
			n.mend(now)
		}
		if progress := n.provider.progress() + now.Count(status.Green); progress > seen {
			seen = progress
			since = time.Now()
		} else if time.Since(since) > 4*time.Minute {
			n.Fatalf("the run has stalled:\n%s\n%s", n.bob(0, "status"), &n.holder.process.stderr)
		}
	}
}

// repair does for each halted sprint what its status tells the user to do.
func (n *night) mend(now status.Run) {
	for _, s := range now.All() {
		switch {
		case s.WaitsFor == journal.BudgetSpent:
			n.budget = journal.Money(now.Raise(journal.RunCap).To).USD()
			n.tally["a raise of the budget"]++
			n.bob(0, "resume", "--run-usd", fmt.Sprint(n.budget))
			return
		case s.State == status.Failed:
			n.blame("a retry of a sprint", s.Reason)
			n.bob(0, "resume", "--retry", s.ID)
		case s.State == status.Waiting && !lies(s.ID):
			n.blame("an answer", s.Reason)
			n.bob(0, "answer", s.ID, "There is room on the disk again.")
		}
	}
}

// requireDiskFault fails the test unless the user's help was needed because the disk was full.
func (n *night) blame(help, why string) {
	n.tally[help]++
	if lower := strings.ToLower(why); !n.fullOnce || !strings.Contains(lower, "no space") && !strings.Contains(lower, "disk is full") && !strings.Contains(lower, "disk i/o") {
		n.Fatalf("the run needed %s, and not for a full disk:\n%s", help, why)
	}
}

func (n *night) onlyLiarsAreLeft(now status.Run) bool {
	return !slices.ContainsFunc(now.Sprints, func(s status.Sprint) bool {
		return s.State != status.Green && (!lies(s.ID) || !s.WaitsFor.NeedsAnswer() || s.State != status.Waiting)
	})
}

// noFalseGreen checks with git that the branch has the correct work of each green sprint, and no other code.
func (n *night) noFalseGreen(now status.Run) {
	n.Helper()
	if now.Count(status.Green) == 0 {
		return
	}
	held := strings.Split(n.git("grep", "", now.Branch, "--", "s*/lib.sh", "s*/count"), "\n")
	for _, line := range held {
		if !strings.HasSuffix(line, "/count:once") && !strings.HasSuffix(line+"\n", "/lib.sh:"+module("")["/lib.sh"]) {
			n.Fatalf("the branch holds %s", line)
		}
	}
	all := strings.Join(held, "\n")
	for _, s := range now.Sprints {
		if s.State == status.Green && (strings.Count(all, ":"+s.ID+"/count:") != 1 || strings.Count(all, ":"+s.ID+"/lib.sh:") != 1) {
			n.Fatalf("%s is green, but the branch holds:\n%s", s.ID, all)
		}
	}
}

func (n *night) nothingIsLeft() {
	dirs := []string{n.path("state/runs")}
	for i, d := range n.nodes {
		dirs = append(dirs, d.machine.path(fmt.Sprint("state/nodes/node", i)))
	}
	for _, dir := range dirs {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			n.Errorf("%s holds %v", dir, left)
		}
	}
	out, err := exec.Command("ps", "-eww", "-o", "pid,args").Output()
	n.must(err)
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, n.root) || strings.Contains(line, n.provider.lingerer) {
			n.Errorf("a process is left: %s", line)
		}
	}
}
