package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"bob/internal/base/wait"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/workspace/git"
)

// remoteTransport is the transport of a run that is shared between machines.
// Merged commits move through a git remote, and unfinished work through the journal.
type remoteTransport struct {
	deps   sprint.Deps
	remote git.Remote
	// received has the ids of the sprints whose lanes on this machine are up to date.
	received sync.Map
}

func (t *remoteTransport) fetchRun(ctx context.Context, r *state.Run) error {
	if r.Tip == "" {
		return nil
	}
	return errors.Join(t.deps.Pool.Clone.IgnoreArtifacts(r.Board.Dir), t.fetch(ctx, r.Tip))
}

func (t *remoteTransport) receive(ctx context.Context, in sprint.Input) error {
	if err := t.fetch(ctx, in.Tip); err != nil {
		return err
	}
	_, upToDate := t.received.Load(in.Sprint.ID)
	if upToDate || in.Sprint.Stage() == state.Publish {
		return nil
	}
	if _, err := t.deps.Receive(ctx, in.Sprint); err != nil {
		return err
	}
	t.received.Store(in.Sprint.ID, true)
	return nil
}

func (t *remoteTransport) send(ctx context.Context, s state.Sprint, event journal.Event) ([]journal.Event, error) {
	if merged, ok := event.(journal.SprintMerged); ok {
		return nil, t.push(ctx, git.NextBranch, merged.Commit)
	}
	return t.deps.Send(ctx, s, event)
}

func (t *remoteTransport) pushTip(ctx context.Context, tip string) error {
	return t.push(ctx, state.Integration, tip)
}

func (t *remoteTransport) forget(sprintID string) { t.received.Delete(sprintID) }

func (t *remoteTransport) fetch(ctx context.Context, commit string) error {
	return t.retryRemote(ctx, func() error { return t.deps.Pool.Clone.FetchRemote(ctx, t.remote, commit) })
}

func (t *remoteTransport) push(ctx context.Context, branch, commit string) error {
	return t.retryRemote(ctx, func() error { return t.deps.Pool.Clone.Push(ctx, t.remote, branch, commit) })
}

// retryRemote repeats an operation on the remote until it succeeds, for as long as limits.outage allows for a provider.
// It warns the user before the first pause, and returns the operation's last error if it gives up.
func (t *remoteTransport) retryRemote(ctx context.Context, operation func() error) error {
	const firstPause, maxPause = time.Second, time.Minute
	timeout := t.deps.Limits.Outage
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		err := operation()
		if err == nil || ctx.Err() != nil || time.Since(start)+pause > timeout {
			return err
		}
		if pause == firstPause {
			warning := journal.Warned{Text: fmt.Sprintf("waiting up to %s for the remote: %v", timeout, err)}
			if err := t.deps.Log.Append(ctx, warning); err != nil {
				return err
			}
		}
		if wait.Sleep(ctx, pause) != nil {
			return err
		}
	}
}
