package state

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"bob/internal/config/board"
)

// addedNeed is a need that the conductor added to the board: the sprint From now needs the sprint To.
type addedNeed struct {
	From, To string
	// Created is the sprint To, if the conductor created that too.
	Created *board.Sprint
}

// withAddedNeeds returns the user's board with the conductor's additions.
// If both have a sprint of the same id, the user's is kept.
func withAddedNeeds(written board.Board, needs []addedNeed) board.Board {
	b := written
	b.Sprints = slices.Clone(written.Sprints)
	index := func(id string) int {
		return slices.IndexFunc(b.Sprints, func(s board.Sprint) bool { return strings.EqualFold(s.ID, id) })
	}
	for _, need := range needs {
		if need.Created != nil && index(need.To) < 0 {
			b.Sprints = append(b.Sprints, *need.Created)
		}
	}

	// A sprint of the conductor's may need one that the user has since removed.
	removed := func(id string) bool {
		_, found := b.Sprint(id)
		return !found
	}
	for i := len(written.Sprints); i < len(b.Sprints); i++ {
		if slices.ContainsFunc(b.Sprints[i].Needs, removed) {
			b.Sprints[i].Needs = slices.DeleteFunc(slices.Clone(b.Sprints[i].Needs), removed)
		}
	}

	for _, need := range needs {
		from := index(need.From)
		to := index(need.To)
		if from >= 0 && to >= 0 && !slices.Contains(b.Sprints[from].Needs, b.Sprints[to].ID) {
			b.Sprints[from].Needs = append(slices.Clip(b.Sprints[from].Needs), b.Sprints[to].ID)
		}
	}
	return b
}

// survivingNeeds returns the conductor's additions that still apply to a board that the user has changed.
// They are those made for a sprint that is unchanged, and those that involve merged work.
func (r *Run) survivingNeeds(written board.Board) []addedNeed {
	return slices.DeleteFunc(slices.Clone(r.addedNeeds), func(need addedNeed) bool {
		root := r.Root(need.From)
		before, _ := r.Written.Sprint(root)
		after, _ := written.Sprint(root)
		if reflect.DeepEqual(before, after) {
			return false
		}
		return r.sprints[need.To].Verdicts.Merged == nil && r.sprints[need.From].Verdicts.Merged == nil
	})
}

// Root returns the id of the user's sprint for which the conductor created a sprint, directly or not.
// For one of the user's own sprints, it returns the same id.
func (r *Run) Root(id string) string {
	for r.sprints[id] != nil && r.sprints[id].CreatedFor != "" {
		id = r.sprints[id].CreatedFor
	}
	return id
}

// Commands returns the settings of a board that all of its sprints share, in a form that can be compared.
func Commands(b board.Board) string { return fmt.Sprintf("%q %q", b.E2E, b.Fingerprint()) }

// setBoard gives the run a board. A sprint that changes loses its verdicts.
// One that is dropped keeps its history, in case it comes back.
func (r *Run) setBoard(written board.Board, needs []addedNeed) {
	b := withAddedNeeds(written, needs)
	commandsChanged := Commands(r.Board) != Commands(b)
	if commandsChanged {
		r.Baseline = nil
		r.CommandsChanged = len(r.Merges) > 0
	}
	for _, s := range r.sprints {
		s.Steering.Dropped = true
	}
	r.order = nil
	for _, spec := range append(b.Order(), finalReview(b)) {
		s := r.sprints[spec.ID]
		if s == nil {
			s = &Sprint{Final: spec.ID == FinalReview, Advice: Advice{Planned: r.Planned}}
			r.sprints[spec.ID] = s
		} else if s.Verdicts.Merged == nil && (commandsChanged || !reflect.DeepEqual(s.Sprint, spec)) {
			s.amend(spec, commandsChanged)
			s.ChangedAt = r.Seq
		}
		s.Sprint = spec
		s.Steering.Dropped = false
		r.order = append(r.order, spec.ID)
	}
	r.sprints[FinalReview].UserPaths = finalReview(written).Paths
	r.Written = written
	r.addedNeeds = needs
	r.Board = b
}

// amend discards whatever rests on the sprint's present entry on the board, which is about to be replaced by spec.
func (s *Sprint) amend(spec board.Sprint, commandsChanged bool) {
	if s.BeforeFirstRound() {
		s.Advice.Briefed = nil
		s.Division.Divided = nil
	}
	if s.Rounds.Current == 0 {
		return
	}
	for _, id := range spec.Needs {
		if !slices.Contains(s.Needs, id) {
			s.Workspace.AddedNeeds = append(slices.Clip(s.Workspace.AddedNeeds), id)
			s.Workspace.Behind = true
		}
	}
	// A change of needs alone is no amendment that the worker must be told of.
	spec.Needs = s.Needs
	if commandsChanged || !reflect.DeepEqual(s.Sprint, spec) {
		s.Steering.Amendments++
		s.Division.JoinNow = true
	}
	// The final review keeps its list, because its repairs need not meet a criterion that is not listed.
	if !s.Final {
		s.Workspace.CriteriaTrueAtBase = nil
	}
	s.Verdicts.discardCommit()
	s.restart()
}

// CheckBoardChange returns an error if the run cannot go on with a board that the user has changed.
func (r *Run) CheckBoardChange(written board.Board) error {
	b := withAddedNeeds(written, r.survivingNeeds(written))
	if !b.CanOrder() {
		return errors.New("the board's needs make a cycle with those that the conductor has added; `bob status` shows them")
	}
	for _, s := range r.sprints {
		if s.Verdicts.Merged == nil {
			continue
		}
		if s.Final {
			return errors.New("the repairs of the final review are already merged; start a new run for further work")
		}
		if changed, _ := b.Sprint(s.ID); !reflect.DeepEqual(changed, s.Sprint) {
			return fmt.Errorf("the sprint %q is already merged, so it must stay as it was; add a new sprint for further work", s.ID)
		}
	}
	return nil
}

// FinalReview is the id of the sprint that bob adds to every board. The ids on a user's board cannot contain a dot.
const FinalReview = "final.review"

// finalReview returns the board entry of the final review. It needs every other sprint,
// may change any file that they may, and has all of their run criteria.
func finalReview(b board.Board) board.Sprint {
	final := board.Sprint{ID: FinalReview, Kind: board.Refactor, Goal: "Repair what the review of the finished branch found."}
	seen := map[board.Criterion]bool{}
	for _, s := range b.Sprints {
		final.Needs = append(final.Needs, s.ID)
		// A part of a split sprint is limited to the paths of that sprint, so it adds none.
		if s.Within == nil {
			final.Paths = append(final.Paths, s.Paths...)
		}
		final.HeldOut = append(final.HeldOut, s.HeldOut...)
		final.Exempt = append(final.Exempt, s.Exempt...)
		for _, c := range s.Done {
			if c.Means == board.Run && !seen[c] {
				final.Done = append(final.Done, c)
				seen[c] = true
			}
		}
	}
	slices.Sort(final.Paths)
	final.Paths = slices.Compact(final.Paths)
	return final
}
