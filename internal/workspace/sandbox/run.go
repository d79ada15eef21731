package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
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
const (
	prelude = preludeLimits + `
printf . >&3 || exit; exec 3>&-; "$@"; exit $?`
	preludeLimits = `{ ulimit -c 0; ulimit -u %[1]d || ulimit -p %[1]d; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null`
)

// startError is what a backend printed when it could not set the box up.
type startError string

func (e startError) Error() string { return string(e) }

const (
	busyRetries = 8
	busyDelay   = 10 * time.Millisecond
)

// Run runs c in b, with newly started services. It returns an error only if the sandbox or a service did not start, or
// if ctx ended. The script's own failure is in the result.
func (s *Sandbox) Run(ctx context.Context, b Box, c Command) (proc.Result, error) {
	if b.startsServices(c) && s.SharesLoopback() {
		release, err := claimHostPorts(ctx, b.Services.Ports)
		if err != nil {
			return proc.Result{}, err
		}
		defer release()
	}
	result, failure := s.runRetrying(ctx, b, c)
	if c.Services != TryServices || !IsProjectServiceError(failure) {
		return result, failure
	}
	c.Services = NoServices
	result, err := s.runRetrying(ctx, b, c)
	return withNote(result, failure.Error()), err
}

// withNote puts a remark of bob's before a command's output.
func withNote(r proc.Result, note string) proc.Result {
	if note != "" {
		r.Output = "[" + note + "]\n" + r.Output
	}
	return r
}

// runRetrying runs c in b, and tries again with other mounts if the system refuses the first.
func (s *Sandbox) runRetrying(ctx context.Context, b Box, c Command) (proc.Result, error) {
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
		if _, ok := errors.AsType[*ServiceError](err); ok {
			return proc.Result{}, err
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
	cmd := proc.Cmd{Files: []*os.File{startedWriter}, Timeout: c.Timeout, Stdin: c.Stdin, Stdout: c.Stdout, MaxOutput: c.MaxOutput}
	if b.startsServices(c) {
		return s.runWithServices(ctx, p, cmd, b.Services, startedReader)
	}
	result, err := s.driver.run(ctx, p, cmd)
	startedWriter.Close()
	if err != nil || result.TimedOut {
		return result, err
	}
	if !readsByte(startedReader) {
		return result, newStartError(result)
	}
	return result, nil
}

func readsByte(r *os.File) bool {
	n, _ := r.Read(make([]byte, 1))
	return n == 1
}

func newStartError(r proc.Result) startError {
	return startError(fmt.Sprintf("did not start (exit %d): %s", r.Exit, strings.TrimSpace(r.Output)))
}

// runWithServices runs a plan with [servicesPrelude], which reports on the pipe progress. The command's time begins when
// the services are up.
func (s *Sandbox) runWithServices(ctx context.Context, p plan, cmd proc.Cmd, services *Services, progress *os.File) (proc.Result, error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	deadline := time.AfterFunc(services.startTimeout(serviceTimeout), cancel)
	defer deadline.Stop()
	timeout := cmd.Timeout
	cmd.Timeout = math.MaxInt64

	started := false
	upAt := make(chan time.Time, 1)
	go func() {
		defer close(upAt)
		started = readsByte(progress)
		if started && readsByte(progress) {
			deadline.Reset(timeout)
			upAt <- time.Now()
		}
	}()
	result, err := s.driver.run(limited, p, cmd)
	cmd.Files[0].Close()
	began, up := <-upAt
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		result.TimedOut = true
		err = nil
	}
	switch {
	case err != nil:
		return result, err
	case !started:
		return result, newStartError(result)
	case !up:
		return result, newServiceError(result)
	}
	result.Took = time.Since(began)
	return result, nil
}
