package sandbox

import (
	"os/exec"
	"strings"
	"testing"
)

// fakeBubblewrap puts a bwrap on PATH that runs script, and then the real one.
func fakeBubblewrap(w *world, script string) {
	path, err := exec.LookPath("bwrap")
	check(w, err)
	write(w, w.root, map[string]string{"fake/bwrap": "#!/bin/sh\n" + script + "\nexec " + quote(path) + ` "$@"`})
	prependPath(w, w.root+"/fake")
}

func TestOpenPicksTheBestBackendThatWorks(t *testing.T) {
	newWorld(t, "namespaces")
	w := newWorld(t, "bubblewrap")
	expect := func(o Options, want Backend) {
		t.Helper()
		s, err := Open(t.Context(), o)
		check(t, err)
		if s.Backend() != want {
			t.Errorf("got %s, want %s", s.Backend(), want)
		}
	}
	expect(Options{}, Bubblewrap)
	expect(Options{Off: true}, None)
	fakeBubblewrap(w, "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
	expect(Options{}, Landlock)
}

func TestOpenSaysWhatToDoWithoutABackend(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	_, err := Open(t.Context(), Options{})
	if err == nil || !strings.Contains(err.Error(), "install bubblewrap") || !strings.Contains(err.Error(), "--no-sandbox") {
		t.Errorf("got %v", err)
	}
}

func TestOldBubblewrapRunsWithoutOverlays(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	withCache(w)
	fakeBubblewrap(w, `case "$*" in *--overlay-src*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1; esac`)
	if gaps := strings.Join(w.sandbox().Gaps(), " "); !strings.Contains(gaps, "cold") {
		t.Errorf("gaps: %s", gaps)
	}
	w.ok(`touch "$GOCACHE/own"`)
	w.prints(`ls "$GOCACHE"`, "own")
}

func TestBusyOverlayIsTriedAgain(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	once := quote(w.root, "refused")
	fakeBubblewrap(w, "if [ ! -e "+once+" ]; then : > "+once+"; echo 'bwrap: overlay mount: Device or resource busy' >&2; exit 1; fi")
	w.prints("echo ran", "ran")
	if !exists(w.root+"/refused") || !w.sandbox().usesOverlays() {
		t.Errorf("gaps: %v", w.sandbox().Gaps())
	}
}
