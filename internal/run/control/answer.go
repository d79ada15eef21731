package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/home"
)

// MaxAnswerBytes limits an answer or a note, which stays in every later prompt of its sprint.
const MaxAnswerBytes = 32 << 10

// Answer records an answer to a halted sprint, which also closes the findings in overrule.
// It reports whether a live process will take the answer up.
func Answer(ctx context.Context, h *home.Home, run, sprint, message string, overrule []string) (live bool, err error) {
	return send(ctx, h, run, sprint, message, func(r *state.Run, message string) (journal.Event, error) {
		s, err := haltedSprint(r, sprint)
		if err != nil {
			return nil, err
		}
		if err := checkAgentMayAnswer(h.Actor, s); err != nil {
			return nil, err
		}
		answer := journal.AnswerGiven{Text: message, By: h.Actor}
		for _, id := range overrule {
			i := slices.IndexFunc(s.Verdicts.Findings, func(f state.Finding) bool {
				return strings.EqualFold(f.ID, strings.TrimSpace(id)) && !f.Closed
			})
			if i < 0 {
				return nil, usage.Errorf("the sprint %s has no open finding %q; `bob status` shows those that it has", sprint, id)
			}
			answer.Overrule = append(answer.Overrule, s.Verdicts.Findings[i].ID)
		}
		return answer, nil
	})
}

// Note is [Answer] for a sprint that has not asked anything. Its worker reads the note before its work can be merged.
func Note(ctx context.Context, h *home.Home, run, sprint, message string) (live bool, err error) {
	return send(ctx, h, run, sprint, message, func(r *state.Run, message string) (journal.Event, error) {
		if s, ok := r.Sprint(sprint); !ok || !acceptsNotes(s) {
			return nil, usage.Errorf("run %s has no sprint %q that is yet to be merged; those that are: %s",
				r.ID, sprint, listSprints(r, acceptsNotes))
		}
		return journal.NoteAdded{Text: message}, nil
	})
}

// acceptsNotes reports whether a worker will still work on a sprint. The final review has one only once it has findings.
func acceptsNotes(s state.Sprint) bool {
	done := s.Steering.Dropped || s.Verdicts.Published || s.Verdicts.Merged != nil
	return !done && (!s.Final || s.Rounds.Current > 0)
}

// send checks the user's message, and records the event that eventFor makes of it from the run's current state.
func send(ctx context.Context, h *home.Home, run, sprint, message string,
	eventFor func(r *state.Run, message string) (journal.Event, error),
) (live bool, err error) {
	message = strings.TrimSpace(message)
	switch {
	case message == "":
		return false, usage.Error("the text is empty; say what the worker should do")
	case len(message) > MaxAnswerBytes:
		return false, usage.Errorf("the text is longer than %d KiB; shorten it", MaxAnswerBytes>>10)
	}
	log, live, err := h.FindLive(ctx, run)
	if err != nil {
		return false, err
	}
	tracker := state.Track(log)
	fleetPath, err := state.Read(ctx, tracker, func(r *state.Run) string { return r.Process.Fleet })
	if err != nil {
		return false, err
	}
	// Loading the fleet has the journal redact any key that the user pasted. An answer needs no fleet otherwise.
	_, _ = h.LoadFleetWithoutKeys(fleetPath)
	err = state.Update(ctx, tracker, sprint, func(r *state.Run) ([]journal.Event, error) {
		live = live && r.Ended == nil
		event, err := eventFor(r, message)
		return []journal.Event{event}, err
	})
	return live, err
}

func haltedSprint(r *state.Run, id string) (state.Sprint, error) {
	isHalted := func(s state.Sprint) bool { return s.Halt != nil }
	s, ok := r.Sprint(id)
	if !ok || s.Steering.Dropped || !isHalted(s) {
		return s, usage.Errorf("run %s has no sprint %q that waits for an answer or has failed; those that do: %s",
			r.ID, id, listSprints(r, isHalted))
	}
	return s, nil
}

// listSprints returns the ids of the sprints that match, for a message.
func listSprints(r *state.Run, match func(state.Sprint) bool) string {
	var ids []string
	for _, s := range r.Sprints() {
		if match(s) {
			ids = append(ids, s.ID)
		}
	}
	return cmp.Or(text.List(ids, 10), "none")
}
