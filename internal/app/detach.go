package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"bob/internal/base/proc"
	"bob/internal/base/usage"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

// DetachedCommand is the argument on which this executable must call [RunDetached].
const DetachedCommand = "__detached"

// detachRequest is what a background process is to do. It arrives on standard input.
type detachRequest struct {
	Config home.Config
	// ID names the run or the job to resume. If it is empty, a new run is started.
	ID      string
	Options control.Options
}

// detachReply is the background process's one reply, on file descriptor 3.
type detachReply struct {
	ID, Error  string
	UsageError bool
}

// StartDetached starts a run in a process of its own, which outlives this one.
// It returns once that process has recorded and acquired the run.
func StartDetached(ctx context.Context, h *home.Home, o control.Options) (id string, err error) {
	return detach(ctx, h.WorkDir, detachRequest{h.Config, "", o})
}

// ResumeDetached is [StartDetached] for resuming a run, or a job whose kind allows it.
func ResumeDetached(ctx context.Context, h *home.Home, id string, o control.Options) error {
	log, err := h.Find(ctx, id)
	if err != nil {
		return err
	}
	kind, _ := JobKindOf(id)
	if kind.Continues == job.ByResume && kind.ResumeDetached == nil && h.Actor == journal.Person {
		return usage.Errorf("%s may need your approval, so it is not detached; continue with: bob resume %[1]s --wait", id)
	}
	if err := control.CheckCaps(ctx, log, o.Caps); err != nil {
		return err
	}
	_, err = detach(ctx, h.Root, detachRequest{h.Config, log.Run, o})
	return err
}

// detach starts the background process in dir, and waits for its reply.
func detach(ctx context.Context, dir string, request detachRequest) (id string, err error) {
	input, err := request.encode()
	if err != nil {
		return "", err
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	// This file gets only what the journal cannot, such as the trace of a crash.
	output, err := os.OpenFile(filepath.Join(request.Config.Root, "detached.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer output.Close()
	replies, childEnd, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer replies.Close()
	stop, err := proc.Detach(proc.Daemon{
		Path:   self,
		Args:   []string{DetachedCommand},
		Dir:    dir,
		Env:    os.Environ(),
		Stdin:  bytes.NewReader(input),
		Output: output,
		Files:  []*os.File{childEnd},
	})
	childEnd.Close()
	if err != nil {
		return "", err
	}

	// If the caller gives up before the reply, the process is stopped, so that no run continues unknown to it.
	cancelStop := context.AfterFunc(ctx, stop)
	var reply detachReply
	err = json.NewDecoder(replies).Decode(&reply)
	stillRunning := cancelStop()
	switch {
	case !stillRunning:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("the run's process ended before it took the run; see %s", output.Name())
	case reply.UsageError:
		return "", usage.Error(reply.Error)
	case reply.Error != "":
		return "", errors.New(reply.Error)
	}
	return reply.ID, nil
}

// encode returns the request as JSON, with absolute paths, since the background process may have another working directory.
func (r detachRequest) encode() ([]byte, error) {
	for _, path := range []*string{&r.Config.Fleet, &r.Options.Board} {
		if *path == "" {
			continue
		}
		abs, err := filepath.Abs(*path)
		if err != nil {
			return nil, err
		}
		*path = abs
	}
	return json.Marshal(r)
}

// RunDetached is the main function of a process that [StartDetached] or [ResumeDetached] has started.
func RunDetached(ctx context.Context) error {
	var request detachRequest
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return usage.Error("this command is bob's own; use `bob run --detach`")
	}
	parent := replyPipe{out: os.NewFile(3, "reply")}
	id := request.ID
	err := request.execute(ctx, func(acquired string) {
		id = acquired
		parent.send(detachReply{ID: id})
	})
	if err == nil {
		parent.send(detachReply{ID: id})
		return nil
	}
	if delivered := parent.send(detachReply{Error: err.Error(), UsageError: IsUsageError(err)}); !delivered {
		return fmt.Errorf("%s: %w", id, err)
	}
	return nil
}

// replyPipe sends the first reply to the parent process, which waits for no other.
type replyPipe struct {
	once sync.Once
	out  io.WriteCloser
}

func (p *replyPipe) send(reply detachReply) (delivered bool) {
	p.once.Do(func() {
		err := errors.Join(json.NewEncoder(p.out).Encode(reply), p.out.Close())
		delivered = err == nil
	})
	return delivered
}

// execute does the requested work to its end. It calls onAcquired, at least once, when this process has the run or the job.
func (r detachRequest) execute(ctx context.Context, onAcquired func(id string)) error {
	h, err := home.Open(ctx, r.Config)
	if err != nil {
		return err
	}
	defer h.Close()
	if kind, _ := JobKindOf(r.ID); kind.ResumeDetached != nil {
		// A job's first event shows that it has been acquired.
		return kind.ResumeDetached(ctx, h, r.ID, job.Settings{Cap: r.Options.Caps.Run, OnEvent: func(journal.Entry) { onAcquired(r.ID) }})
	}
	var execution *control.Execution
	if r.ID == "" {
		execution, err = control.Start(ctx, h, r.Options)
	} else {
		execution, err = control.Resume(ctx, h, r.ID, r.Options)
	}
	if err != nil || execution == nil {
		return err
	}
	onAcquired(execution.ID)
	return execution.Run(ctx)
}
