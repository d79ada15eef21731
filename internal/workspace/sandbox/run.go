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
	memory int64 // bytes
	tasks  int   // processes and threads
}

// prelude is the first program inside. Its byte on descriptor 3 tells a sandbox
// that failed from a script that did, and cannot be sent once bob is dead. It
// stays as the script's parent because it may be process 1, which ignores signals.
// The option that limits processes is -u in bash and -p in dash.
const prelude = `{ ulimit -c 0; ulimit -u %[1]d || ulimit -p %[1]d; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
printf . >&3 || exit; exec 3>&-; "$@"; exit $?`

// startError is what a backend printed when it could not set the box up.
type startError string

func (e startError) Error() string { return string(e) }

const (
	busyRetries = 8
	busyDelay   = 10 * time.Millisecond
)

// Run runs c in b. An error means that the sandbox did not start, or that ctx
// ended. How the script fared is in the result.
func (s *Sandbox) Run(ctx context.Context, b Box, c Command) (proc.Result, error) {
	copying := false // whether clones are copied even where caches are layered
	for try := 0; ; try++ {
		layered := s.layered()
		result, err := s.attempt(ctx, b, c, layered, copying)
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		said, _ := errors.AsType[startError](err)
		switch {
		case strings.Contains(string(said), "busy") && try < busyRetries:
			// The last command's overlays are still being unmounted.
			_ = wait.Sleep(ctx, busyDelay<<try) // the next attempt sees if ctx has ended
		case said != "" && layered && len(b.Clones) > 0 && !copying:
			// Some systems refuse one bubblewrap in another, or an overlay of this folder.
			copying = true
		case strings.Contains(string(said), "overlay") && layered:
			s.cold.Store(true)
		default:
			return proc.Result{}, fmt.Errorf("%s sandbox: %w", s.Backend(), err)
		}
	}
}

func (s *Sandbox) attempt(ctx context.Context, b Box, c Command, layered, copying bool) (proc.Result, error) {
	p, err := s.prepare(ctx, b, c, layered, copying)
	if err != nil {
		return proc.Result{}, err
	}
	heard, tell, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer heard.Close()
	result, err := s.driver.run(ctx, p, proc.Cmd{
		Files: []*os.File{tell}, Timeout: c.Timeout, Stdin: c.Stdin, Stdout: c.Stdout, MaxOutput: c.MaxOutput,
	})
	tell.Close()
	if err != nil || result.TimedOut {
		return result, err
	}
	if n, _ := heard.Read(make([]byte, 1)); n == 0 {
		return result, startError(fmt.Sprintf("did not start (exit %d): %s", result.Exit, strings.TrimSpace(result.Output)))
	}
	return result, nil
}
