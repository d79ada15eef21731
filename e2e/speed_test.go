package e2e

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkSpeed measures bob against each of its targets. docs/measurements.md gives the method.
func BenchmarkSpeed(b *testing.B) {
	// The files go to a real disk, because durability would cost nothing in memory.
	b.Setenv("TMPDIR", usualTemp)
	for _, part := range []struct {
		name string
		run  func(*testing.B)
	}{
		{"Turn", turnSpeed}, {"Memory", memorySpeed}, {"Status", statusSpeed},
		{"Schedule", scheduleSpeed}, {"Scale", scaleSpeed}, {"Checkout", checkoutSpeed},
	} {
		b.Run(part.name, func(b *testing.B) {
			for b.Loop() {
				part.run(b)
			}
		})
	}
}

// speedWorld returns a world with a user's default settings.
func speedWorld(b *testing.B) *world {
	w := shellWorld(b)
	w.env = slices.DeleteFunc(w.env, func(setting string) bool { return strings.HasPrefix(setting, "GOGC=") })
	delete(w.fleet, "limits")
	w.fleet["budget"] = doc{"run_usd": 1000}
	return w
}

// cost is the time and memory that one command took.
type cost struct {
	// processor includes the time of all the processes that the command started.
	wall, processor time.Duration
	peakMiB         float64 // of the largest process
}

// measure runs bob, which must succeed, and returns its cost.
func (w *world) spend(args ...string) cost {
	w.Helper()
	// Linux starts a child's peak memory at its parent's, so the peak of this process is reset first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	p := w.command(args...)
	began := time.Now()
	w.must(p.Start())
	p.wantExit(0)
	peak := float64(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	return cost{time.Since(began), p.ProcessState.UserTime() + p.ProcessState.SystemTime(), peak}
}

func (w *world) spendOnRun() cost { return w.spend("run", w.path("board.yaml")) }

func median[T cmp.Ordered](all []T) T { return slices.Sorted(slices.Values(all))[len(all)/2] }

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// size returns a benchmark's size, which an environment variable may override.
func size(b *testing.B, variable string, usual int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(variable), fmt.Sprint(usual)))
	if err != nil || n <= 0 {
		b.Fatalf("%s must be a number above 0", variable)
	}
	return n
}

func say(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "NOT MET"
}

// compare prints a figure, its ratio to another, and whether that ratio is within the target. A target of 0
// means that there is none.
func compare(what string, got float64, other string, theirs float64, unit string, target float64) {
	line := fmt.Sprintf("%s: %.1f %s", what, got, unit)
	if theirs > 0 {
		line += fmt.Sprintf("; %s: %.1f %s; ratio %.2f", other, theirs, unit, got/theirs)
		if target > 0 {
			line += fmt.Sprintf(", target %.2f: %s", target, verdict(got/theirs <= target))
		}
	}
	say("%s", line)
}

// peer holds another agent's figures, measured on the same machine.
type peer struct{ turnMS, firstBytes, peakMiB float64 }

// peers reads the file that BOB_BENCH_PEERS names, if any. Its rows are
// "name | seconds to start | ms a turn | bytes of the first request | peak MiB".
func peers(b *testing.B) map[string]peer {
	all := map[string]peer{}
	path := os.Getenv("BOB_BENCH_PEERS")
	if path == "" {
		return all
	}
	table, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for row := range strings.Lines(string(table)) {
		var name string
		var p peer
		if _, err := fmt.Sscanf(row, "%s | %f | %f | %f | %f", &name, new(float64), &p.turnMS, &p.firstBytes, &p.peakMiB); err == nil {
			all[name] = p
		}
	}
	return all
}
