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
	"bob/internal/record/journal"
)

// DetachedCommand is the argument on which this executable must call [Detached].
const DetachedCommand = "__detached"

// order is what a detached process is to do. It arrives on standard input.
type order struct {
	Place   Place
	Run     string // to resume; empty starts one
	Options Options
}

// outcome is its one reply, on descriptor 3.
type outcome struct {
	ID, Error string
	Misuse    bool
}

// StartDetached is Start and Run in a process of its own, which outlives this
// one. It returns once the run is recorded and held.
func (a *App) StartDetached(ctx context.Context, o Options) (id string, err error) {
	return a.detach(ctx, a.Dir, order{a.Place, "", o})
}

// ResumeDetached is the same for Resume, and for research. It refuses a budget on
// which the run would halt at once, since its caller will not see that happen.
func (a *App) ResumeDetached(ctx context.Context, run string, o Options) error {
	log, err := a.find(ctx, run)
	if err == nil && journal.JobKindOf(run) == journal.ScreenJob && a.Actor == journal.Person {
		err = misuse("an errand on a screen may need your word, so it is not detached; go on with: bob resume %s --wait", run)
	}
	if err == nil {
		err = suffice(ctx, log, o.Caps)
	}
	if err == nil {
		_, err = a.detach(ctx, a.Home, order{a.Place, log.Run, o})
	}
	return err
}

func (a *App) detach(ctx context.Context, dir string, o order) (id string, err error) {
	for _, path := range []*string{&o.Place.Fleet, &o.Options.Board} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	self, selfErr := os.Executable()
	input, inputErr := json.Marshal(o)
	if err := errors.Join(err, selfErr, inputErr); err != nil {
		return "", err
	}
	// The journal has how a run goes. This has what the journal could not take, such as a crash.
	output, err := os.OpenFile(filepath.Join(a.Home, "detached.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer output.Close()
	replies, theirs, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer replies.Close()
	stop, err := proc.Detach(proc.Daemon{Path: self, Args: []string{DetachedCommand}, Dir: dir, Env: os.Environ(),
		Stdin: bytes.NewReader(input), Output: output, Files: []*os.File{theirs}})
	theirs.Close()
	if err != nil {
		return "", err
	}
	keep := context.AfterFunc(ctx, stop) // no run goes on for a caller who gave up
	var got outcome
	switch err := json.NewDecoder(replies).Decode(&got); {
	case !keep():
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("the run's process ended before it took the run; see %s", output.Name())
	case got.Misuse:
		return "", Misuse(got.Error)
	case got.Error != "":
		return "", errors.New(got.Error)
	}
	return got.ID, nil
}

// Detached is the whole life of a process that StartDetached or ResumeDetached began.
func Detached(ctx context.Context) error {
	var o order
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return Misuse("this command is bob's own; use `bob run --detach`")
	}
	caller := replyTo{to: os.NewFile(3, "reply")}
	err := o.obey(ctx, func(id string) {
		o.Run = id
		caller.send(outcome{ID: id})
	})
	switch {
	case err == nil:
		caller.send(outcome{ID: o.Run})
	case !caller.send(outcome{Error: err.Error(), Misuse: IsMisuse(err)}):
		return fmt.Errorf("%s: %w", o.Run, err)
	}
	return nil
}

type replyTo struct {
	once sync.Once
	to   io.WriteCloser
}

// send reports whether this was the first outcome, which alone the caller waits for.
func (r *replyTo) send(o outcome) (first bool) {
	r.once.Do(func() {
		first = errors.Join(json.NewEncoder(r.to).Encode(o), r.to.Close()) == nil
	})
	return first
}

func (o order) obey(ctx context.Context, taken func(id string)) error {
	a, err := Open(ctx, o.Place)
	if err != nil {
		return err
	}
	defer a.Close()
	var held *Held
	switch {
	case journal.JobKindOf(o.Run) == journal.ResearchJob:
		_, err = a.ResumeResearch(ctx, o.Run, Spending{Cap: o.Options.Caps.Run, Events: func(journal.Entry) { taken(o.Run) }, Done: func(int, int) {}})
	case o.Run == "":
		held, err = a.Start(ctx, o.Options)
	default:
		held, err = a.Resume(ctx, o.Run, o.Options)
	}
	if err != nil || held == nil {
		return err
	}
	taken(held.ID)
	return held.Run(ctx)
}
