package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"bob/internal/board"
	"bob/internal/fleet"
	"bob/internal/journal"
	"bob/internal/repo"
	"bob/internal/sandbox"
	"bob/internal/state"
)

// Options say how to start or resume a run.
type Options struct {
	Board     string // the file; at a resume, empty keeps the run's board
	NoSandbox bool
	Wait      bool         // for a person, instead of ending
	Caps      journal.Caps // new ones, at a resume
}

// kit is all that a run needs, checked before any of it is recorded or paid for.
type kit struct {
	user    repo.User
	fleet   *fleet.Fleet
	sandbox *sandbox.Sandbox
}

func (a *App) equip(ctx context.Context, dir, fleetPath string, noSandbox bool, hide []string) (k kit, err error) {
	if k.fleet, err = fleet.Load(fleetPath, os.Getenv); err != nil {
		return k, err
	}
	a.conceal(k.fleet)
	k.user, k.sandbox, err = a.confine(ctx, dir, sandbox.Options{Hide: append(hide, k.fleet.Path), Keys: k.fleet.KeyEnvs(), Off: noSandbox})
	return k, err
}

// confine finds the repository around a folder, and opens a sandbox that hides it.
func (a *App) confine(ctx context.Context, dir string, o sandbox.Options) (repo.User, *sandbox.Sandbox, error) {
	if _, err := repo.CheckGit(ctx); err != nil {
		return repo.User{}, nil, err
	}
	user, err := repo.Find(ctx, dir)
	if err != nil {
		return user, nil, err
	}
	o.Hide = append(o.Hide, user.Root, user.GitDir, a.Home)
	box, err := sandbox.Open(ctx, o)
	return user, box, err
}

func (k kit) launched() []journal.Event {
	events := []journal.Event{journal.Launched{Fleet: k.fleet.Path, Caps: capsOf(k.fleet), Sandbox: string(k.sandbox.Backend()), Gaps: k.sandbox.Gaps(),
		FrontierAudits: k.fleet.Limits.FrontierAudits}}
	for _, w := range k.fleet.Warnings() {
		events = append(events, journal.Warned{Text: w})
	}
	return events
}

// check reads the board and equips a new run.
func (a *App) check(ctx context.Context, o Options) (journal.RunStarted, kit, error) {
	b, path, err := a.loadBoard(ctx, o.Board)
	if err != nil {
		return journal.RunStarted{}, kit{}, err
	}
	fleetPath, err := a.FleetPath()
	if err != nil {
		return journal.RunStarted{}, kit{}, err
	}
	k, err := a.equip(ctx, a.Dir, fleetPath, o.NoSandbox, unseen(b, path))
	if err == nil {
		err = k.admits(ctx, k.user.Head, b, path)
	}
	return journal.RunStarted{Repo: k.user.Root, Commit: k.user.Head, Board: b, BoardPath: path}, k, err
}

func newID() string { return time.Now().Format("20060102-1504-") + strings.ToLower(rand.Text()[:4]) }

var errBusy = errors.New("another bob is at work in this repository; watch it with `bob log --follow`, or end it with `bob stop`")

// Start records a new run, and takes it.
func (a *App) Start(ctx context.Context, o Options) (*Held, error) {
	started, k, err := a.check(ctx, o)
	if err != nil {
		return nil, err
	}
	id := newID()
	release, err := a.take(ctx, repoLock(k.user.Root), id)
	if errors.Is(err, errHeld) {
		return nil, errBusy
	} else if err != nil {
		return nil, err
	}
	log, err := a.journal.Begin(ctx, id, started, k.launched()...)
	if err != nil {
		release()
		return nil, err
	}
	return &Held{ID: id, app: a, log: log, kit: k, wait: o.Wait, release: release}, nil
}

// Resume takes a run again. It returns nil where there is nothing to take: the
// run is green, or its own process is alive and has been told to go on.
func (a *App) Resume(ctx context.Context, run string, o Options) (_ *Held, err error) {
	log, err := a.find(ctx, run)
	if err != nil {
		return nil, err
	}
	r, err := state.Load(ctx, log)
	switch {
	case err != nil:
		return nil, err
	case r.Green() && o.Board != "":
		return nil, misuse("run %s is green; merge it, and start a new run for more work", r.ID)
	case r.Green() && r.Ended != nil:
		return nil, nil
	}
	release, err := a.take(ctx, repoLock(r.Repo), r.ID)
	if errors.Is(err, errHeld) {
		return nil, a.nudge(ctx, log, r, o)
	} else if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	if r, err = state.Load(ctx, log); err != nil { // now that nobody else can move it
		return nil, err
	}
	amendment, err := a.amend(ctx, r, o.Board)
	if err != nil {
		return nil, err
	}
	for _, e := range amendment { // the sandbox follows the new board
		r.Apply(journal.Entry{Seq: r.Seq, Event: e})
	}
	k, err := a.equip(ctx, r.Repo, cmp.Or(a.Fleet, r.Launch.Fleet), o.NoSandbox, unseen(r.Board, r.BoardPath))
	if err != nil {
		return nil, err
	}
	if err := k.admits(ctx, r.Commit, r.Board, r.BoardPath); err != nil {
		return nil, err
	}
	if err := k.user.Unlock(state.Branch(r.ID, "")); err != nil {
		return nil, err
	}
	held := &Held{ID: r.ID, Seq: r.Seq, app: a, log: log, kit: k, wait: o.Wait, release: release}
	return held, log.Append(ctx, slices.Concat([]journal.Event{journal.Resumed{Caps: o.Caps}}, k.launched(), amendment)...)
}

// nudge tells a live run to try again what it has paused.
func (a *App) nudge(ctx context.Context, log journal.Log, r *state.Run, o Options) error {
	live, err := a.live(r.ID)
	paused := slices.ContainsFunc(r.Sprints(), func(s state.Sprint) bool { return s.Halt != nil && !s.Halt.Why.NeedsAnswer() })
	switch {
	case err != nil:
		return err
	case !live:
		return errBusy
	case o.Board != "":
		return fmt.Errorf("run %s is alive; end it with `bob stop` before you change its board", r.ID)
	case !paused && o.Caps == journal.Caps{}:
		return fmt.Errorf("run %s is alive in another process; watch it with `bob log --follow`, or end it with `bob stop`", r.ID)
	}
	return log.Append(ctx, journal.Resumed{Caps: o.Caps})
}

// amend returns the events that give a run a changed board.
func (a *App) amend(ctx context.Context, r *state.Run, path string) ([]journal.Event, error) {
	if path == "" {
		if b, err := board.Load(r.BoardPath); err == nil && !reflect.DeepEqual(b, r.Board) {
			return []journal.Event{journal.Warned{Text: r.BoardPath + " has changed, but the run keeps the board that it has; `bob resume --board FILE` takes the new one"}}, nil
		}
		return nil, nil
	}
	b, abs, err := a.loadBoard(ctx, path)
	if err != nil || reflect.DeepEqual(b, r.Board) {
		return nil, err
	}
	if err := r.Admits(b); err != nil {
		return nil, misuse("%s: %v", path, err)
	}
	return []journal.Event{journal.BoardChanged{Board: b, Path: abs}}, nil
}
