package app

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Options say how to start or resume a run.
type Options struct {
	Board     string // the file; at a resume, empty keeps the run's board
	Remote    string // through which to share a new run with nodes
	NoSandbox bool
	Wait      bool         // for a person, instead of ending
	Caps      journal.Caps // over the fleet file's
	Retry     string       // a halted sprint, at a resume
	Planned   bool         // the board was planned for this run, whose bill and budget take that in
}

// kit is all that a run needs, checked before any of it is recorded or paid for.
type kit struct {
	user    git.UserRepo
	fleet   *fleet.Fleet
	sandbox *sandbox.Sandbox
	shelf   *tool.Memory
}

func (a *App) equip(ctx context.Context, dir, fleetPath string, noSandbox bool, hide []string) (k kit, err error) {
	if k.fleet, err = a.keyedFleet(fleetPath); err != nil {
		return k, err
	}
	k.user, k.sandbox, err = a.confine(ctx, dir, sandbox.Options{Hide: append(hide, k.fleet.Path), Keys: k.fleet.KeyEnvs(), Off: noSandbox})
	return k, err
}

// confine finds the repository around a folder, and opens a sandbox that hides it.
func (a *App) confine(ctx context.Context, dir string, o sandbox.Options) (git.UserRepo, *sandbox.Sandbox, error) {
	if _, err := git.CheckGit(ctx); err != nil {
		return git.UserRepo{}, nil, err
	}
	user, err := git.Find(ctx, dir)
	if err != nil {
		return user, nil, err
	}
	o.Hide = append(o.Hide, user.Root, user.GitDir, a.Home)
	box, err := sandbox.Open(ctx, o)
	return user, box, err
}

func (k kit) launched() []journal.Event {
	events := []journal.Event{journal.ProcessStarted{Fleet: k.fleet.Path, Caps: capsOf(k.fleet), Sandbox: string(k.sandbox.Backend()), Gaps: k.sandbox.Gaps(),
		FrontierAudits: k.fleet.Limits.FrontierAudits, Decisions: k.fleet.Limits.Decisions}}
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
	if err == nil {
		k.shelf, err = a.shelf(ctx, k, b, path, time.Now())
	}
	started := journal.RunStarted{Repo: k.user.Root, Commit: k.user.Head, Board: b, BoardPath: path, Capped: o.Caps}
	if err == nil {
		started.Remote, err = a.remote(ctx, k.user, b, o.Remote)
	}
	return started, k, err
}

func newID() string { return time.Now().Format("20060102-1504-") + strings.ToLower(rand.Text()[:4]) }

var errBusy = errors.New("another bob is at work in this repository; watch it with `bob log --follow`, or end it with `bob stop`")

// Start records a new run, and takes it.
func (a *App) Start(ctx context.Context, o Options) (*Held, error) {
	started, k, err := a.check(ctx, o)
	if err == nil {
		err = a.mayStart(ctx)
	}
	if err != nil {
		return nil, err
	}
	id := newID()
	charges, planned, err := a.planOf(ctx, started.Board.Plan, id, o.Planned)
	if err != nil {
		return nil, err
	}
	c, err := a.hold(ctx, id, repoLock(k.user.Root))
	if errors.Is(err, errHeld) {
		return nil, errBusy
	} else if err != nil {
		return nil, err
	}
	if _, err := a.journal.Begin(ctx, id, started, charges, append(k.launched(), planned...)...); err != nil {
		c.release()
		return nil, err
	}
	return &Held{ID: id, app: a, claim: c, kit: k, wait: o.Wait}, nil
}

// MayRun finds what would keep a board from being run here, before its planning is paid for.
func (a *App) MayRun(ctx context.Context, o Options, memory []string) error {
	user, err := git.Find(ctx, a.Dir)
	if err != nil && o.Remote == "" {
		return nil //nolint:nilerr // planning makes a repository, or says why not
	} else if err != nil {
		return err
	}
	if _, err := a.remote(ctx, user, board.Board{Memory: memory}, o.Remote); err != nil {
		return err
	}
	if busy, err := a.locked(repoLock(user.Root)); !busy {
		return err
	}
	return errBusy
}
