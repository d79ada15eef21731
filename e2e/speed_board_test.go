package e2e

import (
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"testing"
	"time"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

const (
	chains = 10
	lanes  = 4 // bob's default
)

func link(n int) string { return fmt.Sprint("s", n) }

// grownModule returns a module to which some sprints have each added a function and a check of it. The checks
// start no process and write no file, or the suite's time would grow with the board.
func grown(name string, sprints int) files {
	all := module(name)
	for n := 3; n < sprints+3; n++ {
		all[name+"/lib.sh"] += fmt.Sprintf("times%d() { got=$(($1 * %[1]d)); }\n", n)
		all[name+"/lib_test.sh"] += fmt.Sprintf("[ $? = 0 ] && times%d 2 && [ $got = %d ]\n", n, 2*n)
	}
	return all
}

// chainedWorld returns a world whose board has ten chains of sprints, each of which grows one module. The
// number of files and tests stays the same, so that only bob's own cost grows with the board.
func chained(b *testing.B, sprints int, think func(fake.Call)) *world {
	w := speedWorld(b)
	project := files{}
	work := map[string]fake.Model{}
	var board []doc
	for n := range sprints {
		name := fmt.Sprint("m", n%chains)
		s := sprint(link(n), doc{"goal": fmt.Sprintf("Add times%d to %s, with a test.", n/chains+3, name),
			"paths": []string{name}, "done": []doc{{"run": "sh " + name + "/lib_test.sh"}}})
		if n >= chains {
			s["needs"] = []string{link(n - chains)}
		}
		written := grown(name, n/chains+1)
		work[link(n)] = rounds(first(fake.Use("read", fake.Args{"path": name + "/lib.sh"})),
			slices.Insert(round(written), len(written), fake.Shell("sh "+name+"/lib_test.sh")))
		project = merged(project, module(name))
		board = append(board, s)
	}
	w.commit(project)
	w.sprints(board...)
	slow := func(m fake.Model) fake.Model {
		return func(c fake.Call) fake.Reply {
			think(c)
			return m(c)
		}
	}
	w.model("author", "ash", slow(bySprint(work)))
	w.model("reviewer", "birch", slow(approves))
	return w
}

func instantly(fake.Call) {}

// scheduleSpeed compares a board's time with an ideal schedule, in which only the models take time.
func scheduleSpeed(b *testing.B) {
	sprints := size(b, "BOB_BENCH_SCHEDULE", 100)
	mean := time.Duration(size(b, "BOB_BENCH_LATENCY_MS", 1000)) * time.Millisecond
	var mu sync.Mutex
	// modelTime holds the models' time by sprint, and the final review's under "".
	thought := map[string]time.Duration{}
	w := chained(b, sprints, func(c fake.Call) {
		spread := crc32.ChecksumIEEE(fmt.Append(nil, c.Sprint, c.Model, len(c.Messages))) % 1001
		latency := mean/2 + mean*time.Duration(spread)/1000
		mu.Lock()
		thought[c.Sprint] += latency
		mu.Unlock()
		time.Sleep(latency)
	})
	took := w.spendOnRun()

	// No schedule is shorter than one that keeps all slots busy, or than the longest chain. The final review
	// comes on top.
	var all time.Duration
	chain := make([]time.Duration, chains)
	for n := range sprints {
		all += thought[link(n)]
		chain[n%chains] += thought[link(n)]
	}
	ideal := max(all/lanes, slices.Max(chain)) + thought[""] + thought[state.FinalReview]
	compare(fmt.Sprintf("%d sprints, with %d calls of %v", sprints, len(w.server.Calls()), mean), took.wall.Seconds(), "ideal", ideal.Seconds(), "s", 1.15)
	say("A merge was waiting or under way for %.0f%% of the run", 100*w.merging().Seconds()/took.wall.Seconds())
}

// mergeTime returns how long any sprint was between its audit and its merge. If that is nearly all of a run,
// merges limit its speed.
func (w *world) merging() (sum time.Duration) {
	var queued int
	var last time.Time
	for _, e := range w.entries() {
		if queued > 0 {
			sum += e.At.Sub(last)
		}
		queued += map[journal.Kind]int{journal.CommitAudited{}.Kind(): 1, journal.SprintMerged{}.Kind(): -1}[e.Kind]
		last = e.At
	}
	return sum
}

func scaleSpeed(b *testing.B) {
	few := 100
	many := size(b, "BOB_BENCH_SCALE", 1000)
	run := func(sprints int) (each, whole cost, status time.Duration) {
		w := chained(b, sprints, instantly)
		whole = w.spendOnRun()
		n := time.Duration(sprints)
		_, status = w.timeStatus()
		return cost{whole.wall / n, whole.processor / n, whole.peakMiB / float64(n)}, whole, status
	}
	small, smallWhole, smallStatus := run(few)
	large, largeWhole, largeStatus := run(many)
	of := fmt.Sprint(" of ", many)
	against := fmt.Sprint("of ", few)
	const level = 1.25
	compare("Time for each sprint"+of, ms(large.wall), against, ms(small.wall), "ms", level)
	compare("Processor time for each sprint"+of, ms(large.processor), against, ms(small.processor), "ms", level)
	compare("Memory for each sprint"+of, 1024*large.peakMiB, against, 1024*small.peakMiB, "KiB", level)
	compare("Peak memory of a board"+of, largeWhole.peakMiB, against, smallWhole.peakMiB, "MiB", 0)
	compare("Status of a board"+of, ms(largeStatus), against, ms(smallStatus), "ms", 0)
}

// timeStatus returns the time of the first `bob status`, and the median time of later ones.
func (w *world) timeStatus(run ...string) (first, later time.Duration) {
	var times []time.Duration
	for range 12 {
		times = append(times, w.spend(append([]string{"status"}, run...)...).wall)
	}
	return times[0], median(times[1:])
}

// statusSpeed lengthens the record of a real run of 20 sprints, by repeating each sprint's round of work and gates.
func statusSpeed(b *testing.B) {
	w := chained(b, 20, instantly)
	w.spendOnRun()
	j, err := journal.Open(b.Context(), w.path("state/journal.db"))
	w.must(err)
	defer j.Close()
	entries, err := j.Log(w.status().ID).AllEvents(b.Context(), 0)
	w.must(err)

	lengthened := func(events int) time.Duration {
		log, err := j.Begin(b.Context(), fmt.Sprint("long", events), entries[0].Event.(journal.RunStarted), nil)
		w.must(err)
		rounds := map[string][]journal.Event{}
		missing := events - len(entries)
		left := 20
		for _, e := range entries[1:] {
			w.must(log.For(e.Sprint).Append(b.Context(), e.Event))
			rounds[e.Sprint] = append(rounds[e.Sprint], e.Event)
			if _, gated := e.Event.(journal.GatesRan); gated {
				round := rounds[e.Sprint]
				again := slices.Repeat(round, max(0, (missing/left+len(round)/2)/len(round)))
				w.must(log.For(e.Sprint).Append(b.Context(), again...))
				missing = missing - len(again)
				left = left - 1
			}
		}
		first, later := w.timeStatus(log.Run)
		w.wantContains(w.bob(0, "status", log.Run), "green")
		say("The first status on %d events: %.1f ms", events-missing, ms(first))
		return later
	}
	short := lengthened(1000)
	long := lengthened(100_000)
	compare("Status on 100,000 events", ms(long), "on 1,000", ms(short), "ms", 2)
}
