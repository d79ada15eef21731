package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// LongestAnswer is in bytes. An answer stays in every later prompt of its sprint.
const LongestAnswer = 32 << 10

// Answer gives a halted sprint an answer, and says whether a live
// process will take it up.
func (a *App) Answer(ctx context.Context, run, sprint, text string, overrule []string) (live bool, err error) {
	return a.say(ctx, run, sprint, text, func(r *state.Run, text string) (journal.Event, error) {
		s, err := halted(r, sprint)
		if err != nil {
			return nil, err
		}
		if err := a.mayAnswer(s); err != nil {
			return nil, err
		}
		answer := journal.AnswerGiven{Text: text, By: a.Actor}
		for _, id := range overrule {
			i := slices.IndexFunc(s.Verdicts.Findings, func(f state.Finding) bool { return strings.EqualFold(f.ID, strings.TrimSpace(id)) && !f.Closed })
			if i < 0 {
				return nil, misuse("the sprint %s has no open finding %q; `bob status` shows those that it has", sprint, id)
			}
			answer.Overrule = append(answer.Overrule, s.Verdicts.Findings[i].ID)
		}
		return answer, nil
	})
}

// Note is Answer for a sprint that has not asked. Its worker reads the note before its work can merge.
func (a *App) Note(ctx context.Context, run, sprint, text string) (live bool, err error) {
	return a.say(ctx, run, sprint, text, func(r *state.Run, text string) (journal.Event, error) {
		open := func(s state.Sprint) bool {
			return !s.Steering.Dropped && !s.Verdicts.Published && s.Verdicts.Merged == nil && (!s.Final || s.Rounds.Current > 0)
		}
		if s, ok := r.Sprint(sprint); !ok || !open(s) {
			return nil, misuse("run %s has no sprint %q that is yet to be merged; those that are: %s", r.ID, sprint, those(r, open))
		}
		return journal.NoteAdded{Text: text}, nil
	})
}

func (a *App) say(ctx context.Context, run, sprint, text string, word func(*state.Run, string) (journal.Event, error)) (live bool, err error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return false, Misuse("the text is empty; say what the worker should do")
	case len(text) > LongestAnswer:
		return false, misuse("the text is longer than %d KiB; shorten it", LongestAnswer>>10)
	}
	log, live, err := a.look(ctx, run)
	if err != nil {
		return false, err
	}
	tracker := state.Track(log)
	path, err := state.Read(ctx, tracker, func(r *state.Run) string { return r.Process.Fleet })
	if err != nil {
		return false, err
	}
	if f, err := fleet.LoadWithoutKeys(path, os.Getenv); err == nil {
		a.conceal(f)
	}
	err = state.Update(ctx, tracker, sprint, func(r *state.Run) ([]journal.Event, error) {
		live = live && r.Ended == nil
		event, err := word(r, text)
		return []journal.Event{event}, err
	})
	return live, err
}

func halted(r *state.Run, id string) (state.Sprint, error) {
	s, ok := r.Sprint(id)
	if !ok || s.Steering.Dropped || s.Halt == nil {
		return s, misuse("run %s has no sprint %q that waits for an answer or has failed; those that do: %s", r.ID, id, those(r, func(s state.Sprint) bool { return s.Halt != nil }))
	}
	return s, nil
}

func those(r *state.Run, wanted func(state.Sprint) bool) string {
	var ids []string
	for _, s := range r.Sprints() {
		if wanted(s) {
			ids = append(ids, s.ID)
		}
	}
	return cmp.Or(text.List(ids, 10), "none")
}

const stopWithin = time.Minute

// Stop asks a run's process to stop, and waits until it has. It says whether there was one.
func (a *App) Stop(ctx context.Context, run string) (was bool, err error) {
	log, live, err := a.look(ctx, run)
	if err != nil || !live {
		return false, err
	}
	if err := log.Append(ctx, journal.StopRequested{By: a.Actor}); err != nil {
		return true, err
	}
	for deadline := time.Now().Add(stopWithin); live && err == nil; live, err = a.live(ctx, log.Run) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return true, fmt.Errorf("run %s was asked to stop, and has not yet; killing its process is safe", log.Run)
		}
		time.Sleep(followEvery / 2)
	}
	return true, err
}
