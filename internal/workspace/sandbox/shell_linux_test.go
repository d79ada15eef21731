package sandbox

import (
	"context"
	"errors"
	"testing"
	"time"

	"bob/internal/base/testkit"
)

// whichBox identifies a running box, by the start time of its first process and by its PID namespace.
const whichBox = "cut -d' ' -f22 /proc/1/stat; readlink /proc/self/ns/pid"

func TestShellKeepsItsBoxAndNothingElse(t *testing.T) {
	testkit.Need(t, "perl")
	eachDriver(t, mountingDrivers, func(w *world) {
		box := w.useShell().ok(whichBox)
		w.fails("cd /tmp; export LEFT=1; umask 777; false")
		w.prints(`pwd; echo "${LEFT-}"; umask; ls /proc/self/fd`, "/lane\n\n0022\n0\n1\n2\n3")
		w.fails("cat /proc/1/environ")
		w.fails("echo > /proc/1/fd/3")
		w.fails("echo > " + scriptInside)
		w.prints(whichBox, box)

		// The server hangs up first and does not set SO_REUSEADDR, so the second run needs a new network.
		for range 2 {
			w.ok(`perl -MIO::Socket -e '
				$server = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:8000") or die $!;
				$client = IO::Socket::INET->new("127.0.0.1:8000") or die;
				$server->accept->close; <$client>'`)
		}
	})
}

func TestCommandCannotSignalItsBoxAway(t *testing.T) {
	eachDriver(t, mountingDrivers, func(w *world) {
		w.useShell().prints("for s in HUP INT QUIT ABRT TERM; do kill -$s 1 2>/dev/null || true; done; sleep 0.2; echo alive", "alive")
	})
}

func TestShellGoesOnAfterItsBoxEnds(t *testing.T) {
	eachDriver(t, mountingDrivers, func(w *world) {
		w.useShell().run(Command{Script: "kill -9 -1; kill 1; sleep 5"})
		w.prints("echo again", "again")
		ctx, cancel := context.WithTimeout(w.Context(), 100*time.Millisecond)
		defer cancel()
		r, err := w.shell.Run(ctx, Command{Script: "sleep 600", Timeout: time.Minute})
		if !errors.Is(err, context.DeadlineExceeded) || r.TimedOut {
			w.Errorf("got %+v, %v", r, err)
		}
		w.prints("echo again", "again")
	})
}
