package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/wait"
)

const maxTasks = 4096

// limits bounds all the processes of one command together.
type limits struct {
	memory int64 // in bytes
	tasks  int   // processes and threads
}

// prelude is the first program that runs inside a box. It sets resource limits and runs the script.
//
// It first writes a byte to descriptor 3, which tells a sandbox that failed to start from a script that
// failed. That write fails if bob has died, and then the script does not run. The prelude stays on as the
// script's parent because it may be process 1, which ignores signals, and a script must not. The option that
// limits processes is -u in bash and -p in dash.
const prelude = `{ ulimit -c 0; ulimit -u %[1]d || ulimit -p %[1]d; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
printf . >&3 || exit; exec 3>&-; "$@"; exit $?`

// startError is what a backend printed when it could not set the box up.
type startError string

func (e startError) Error() string { return string(e) }

const (
	busyRetries = 8
	busyDelay   = 10 * time.Millisecond
)

// Run runs c in b. It returns an error only if the sandbox did not start or ctx ended. The script's own
// failure is in the result.
func (s *Sandbox) Run(ctx context.Context, b Box, c Command) (proc.Result, error) {
	// copyClones is set once corpus clones must be copied, even though the caches can still use overlays.
	copyClones := false
	for try := 0; ; try++ {
		overlays := s.usesOverlays()
		result, err := s.runOnce(ctx, b, c, overlays, copyClones)
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		startFailure, _ := errors.AsType[startError](err)
		switch {
		case strings.Contains(string(startFailure), "busy") && try < busyRetries:
			// The last command's overlays are still being unmounted.
			_ = wait.Sleep(ctx, busyDelay<<try) // The next try notices if ctx has ended.
		case startFailure != "" && overlays && len(b.Clones) > 0 && !copyClones:
			// Some systems refuse one bubblewrap inside another, or an overlay of the clone's folder.
			copyClones = true
		case strings.Contains(string(startFailure), "overlay") && overlays:
			s.overlaysRefused.Store(true)
		default:
			return proc.Result{}, fmt.Errorf("%s sandbox: %w", s.Backend(), err)
		}
	}
}

// runOnce tries once to run c. It returns a startError if the prelude was never reached.
func (s *Sandbox) runOnce(ctx context.Context, b Box, c Command, overlays, copyClones bool) (proc.Result, error) {
	p, err := s.prepare(ctx, b, c, overlays, copyClones)
	if err != nil {
		return proc.Result{}, err
	}
	startedReader, startedWriter, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer startedReader.Close()
	result, err := s.driver.run(ctx, p, proc.Cmd{
		Files: []*os.File{startedWriter}, Timeout: c.Timeout, Stdin: c.Stdin, Stdout: c.Stdout, MaxOutput: c.MaxOutput,
	})
	startedWriter.Close()
	if err != nil || result.TimedOut {
		return result, err
	}
	if n, _ := startedReader.Read(make([]byte, 1)); n == 0 {
		return result, startError(fmt.Sprintf("did not start (exit %d): %s", result.Exit, strings.TrimSpace(result.Output)))
	}
	return result, nil
}
