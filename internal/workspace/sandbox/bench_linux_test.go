package sandbox

import (
	"os"
	"slices"
	"testing"
	"time"

	"bob/internal/base/testkit"
)

// eachOnThisHost measures every driver with the user's real toolchains and caches.
func eachOnThisHost(b *testing.B, measure func(*testing.B, *world)) {
	for _, name := range allDrivers {
		b.Run(name, func(b *testing.B) {
			home := os.Getenv("HOME")
			cache := os.Getenv("GOCACHE")
			w := newWorld(b, name)
			b.Setenv("HOME", home)
			b.Setenv("GOCACHE", cache)
			measure(b, w)
		})
	}
}

// repeat runs the benchmark's loop. It also reports the median and the best time, which a busy machine
// disturbs less than the mean.
func repeat(b *testing.B, step func()) {
	var took []float64
	for b.Loop() {
		began := time.Now()
		step()
		took = append(took, time.Since(began).Seconds()*1000)
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2], "median-ms")
	b.ReportMetric(took[0], "best-ms")
}

func BenchmarkOpen(b *testing.B) {
	eachOnThisHost(b, func(b *testing.B, w *world) {
		repeat(b, func() {
			w.opened = nil
			w.sandbox()
		})
	})
}

func BenchmarkCommand(b *testing.B) {
	eachOnThisHost(b, func(b *testing.B, w *world) {
		w.ok("true")
		repeat(b, func() { w.ok("true") })
	})
}

// BenchmarkGoTest runs one test in a new box, as a gate does after the baseline.
func BenchmarkGoTest(b *testing.B) {
	testkit.Need(b, "go")
	eachOnThisHost(b, func(b *testing.B, w *world) {
		write(b, w.box.Dir, map[string]string{
			"go.mod":    "module m\ngo 1.22\n",
			"m_test.go": `package m; import "testing"; func TestName(t *testing.T) { t.Log(t.Name()) }`,
		})
		const script = "go test -count=1 ./..."
		w.ok(script)
		w.box.Seed = w.box.Private
		w.box.Private = w.newBox("gate").Private
		repeat(b, func() {
			w.ok(script)
			check(b, Remove(w.box.Private))
		})
	})
}
