package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"bob/internal/fleet"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/state"
)

// LongestAnswer is in bytes. An answer stays in every later prompt of its sprint.
const LongestAnswer = 32 << 10

// Answer gives a halted sprint a person's answer, and says whether a live
// process will take it up.
func (a *App) Answer(ctx context.Context, run, sprint, text string, overrule []string) (live bool, err error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return false, Misuse("the answer is empty; say what the worker should do")
	case len(text) > LongestAnswer:
		return false, misuse("the answer is longer than %d KiB; shorten it", LongestAnswer>>10)
	}
	log, err := a.find(ctx, run)
	if err != nil {
		return false, err
	}
	r, err := state.Load(ctx, log)
	if err != nil {
		return false, err
	}
	s, ok := r.Sprint(sprint)
	if !ok || s.Dropped || s.Halt == nil {
		var halted []string
		for _, s := range r.Sprints() {
			if s.Halt != nil {
				halted = append(halted, s.ID)
			}
		}
		return false, misuse("run %s has no sprint %q that waits for an answer; those that do: %s", r.ID, sprint, cmp.Or(plain.List(halted, 10), "none"))
	}
	answer := journal.Answered{Text: text}
	for _, id := range overrule {
		i := slices.IndexFunc(s.Findings, func(f state.Finding) bool { return strings.EqualFold(f.ID, strings.TrimSpace(id)) && !f.Closed })
		if i < 0 {
			return false, misuse("the sprint %s has no open finding %q; `bob status` shows those that it has", sprint, id)
		}
		answer.Overrule = append(answer.Overrule, s.Findings[i].ID)
	}
	if f, err := fleet.LoadUnkeyed(r.Launch.Fleet, os.Getenv); err == nil {
		a.conceal(f)
	}
	if err := log.For(sprint).Append(ctx, answer); err != nil {
		return false, err
	}
	return a.live(r.ID)
}

const stopWithin = time.Minute

// Stop asks a run's process to stop, and waits until it has. It says whether there was one.
func (a *App) Stop(ctx context.Context, run string) (was bool, err error) {
	log, live, err := a.look(ctx, run)
	if err != nil || !live {
		return false, err
	}
	if err := log.Append(ctx, journal.StopAsked{}); err != nil {
		return true, err
	}
	for deadline := time.Now().Add(stopWithin); live && err == nil; live, err = a.live(log.Run) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return true, fmt.Errorf("run %s was asked to stop, and has not yet; killing its process is safe", log.Run)
		}
		time.Sleep(followEvery / 2)
	}
	return true, err
}
