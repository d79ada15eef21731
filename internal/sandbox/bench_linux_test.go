package sandbox

import (
	"os"
	"testing"

	"bob/internal/testkit"
)

// eachOnThisHost measures every driver with the user's real toolchains and caches.
func eachOnThisHost(b *testing.B, measure func(*testing.B, *world)) {
	for _, name := range every {
		b.Run(name, func(b *testing.B) {
			home, cache := os.Getenv("HOME"), os.Getenv("GOCACHE")
			w := newWorld(b, name)
			b.Setenv("HOME", home)
			b.Setenv("GOCACHE", cache)
			measure(b, w)
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	eachOnThisHost(b, func(b *testing.B, w *world) {
		for b.Loop() {
			w.opened = nil
			w.sandbox()
		}
	})
}

func BenchmarkCommand(b *testing.B) {
	eachOnThisHost(b, func(b *testing.B, w *world) {
		w.ok("true")
		for b.Loop() {
			w.ok("true")
		}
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
		w.box.Seed, w.box.Private = w.box.Private, w.newBox("gate").Private
		for b.Loop() {
			w.ok(script)
			check(b, Remove(w.box.Private))
		}
	})
}
