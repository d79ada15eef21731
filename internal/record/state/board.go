package state

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"bob/internal/config/board"
)

// link is a need that the conductor gave a sprint.
type link struct {
	From, To string
	Made     *board.Sprint // if it made the needed sprint too
}

// compose lays the conductor's links over a person's board. A sprint that the
// person names is theirs, whoever made it.
func compose(written board.Board, links []link) board.Board {
	b := written
	b.Sprints = slices.Clone(written.Sprints)
	index := func(id string) int {
		return slices.IndexFunc(b.Sprints, func(s board.Sprint) bool { return strings.EqualFold(s.ID, id) })
	}
	for _, l := range links {
		if l.Made != nil && index(l.To) < 0 {
			b.Sprints = append(b.Sprints, *l.Made)
		}
	}
	for i := len(written.Sprints); i < len(b.Sprints); i++ {
		if gone := func(id string) bool {
			_, there := b.Sprint(id)
			return !there
		}; slices.ContainsFunc(b.Sprints[i].Needs, gone) {
			b.Sprints[i].Needs = slices.DeleteFunc(slices.Clone(b.Sprints[i].Needs), gone)
		}
	}
	for _, l := range links {
		if from, to := index(l.From), index(l.To); from >= 0 && to >= 0 && !slices.Contains(b.Sprints[from].Needs, b.Sprints[to].ID) {
			b.Sprints[from].Needs = append(slices.Clip(b.Sprints[from].Needs), b.Sprints[to].ID)
		}
	}
	return b
}

// lasting lists the links that outlive a person's change of the board: those
// of a sprint that stays as it was, and those to work that is merged.
func (r *Run) lasting(written board.Board) []link {
	return slices.DeleteFunc(slices.Clone(r.links), func(l link) bool {
		root := r.Root(l.From)
		was, _ := r.Written.Sprint(root)
		is, _ := written.Sprint(root)
		return !reflect.DeepEqual(was, is) && r.sprints[l.To].Verdicts.Merged == nil && r.sprints[l.From].Verdicts.Merged == nil
	})
}

// Root is the person's sprint that the conductor made a sprint for, or else the sprint itself.
func (r *Run) Root(id string) string {
	for r.sprints[id] != nil && r.sprints[id].CreatedFor != "" {
		id = r.sprints[id].CreatedFor
	}
	return id
}

// Commands are the part of a board that all of its sprints share.
func Commands(b board.Board) [4]string { return [4]string{b.Setup, b.Test, b.TestReport, b.E2E} }

// adopt takes a board. A sprint whose contract changes loses its verdicts, and
// one that is dropped keeps its history, in case it comes back.
func (r *Run) adopt(written board.Board, links []link) {
	b := compose(written, links)
	retooled := Commands(r.Board) != Commands(b)
	if retooled {
		r.Baseline = nil
		r.CommandsChanged = len(r.Merges) > 0
	}
	for _, s := range r.sprints {
		s.Steering.Dropped = true
	}
	r.order = nil
	for _, spec := range append(b.Order(), finalReview(b)) {
		s := cmp.Or(r.sprints[spec.ID], &Sprint{Final: spec.ID == FinalReview, Advice: Advice{Planned: r.Planned}})
		if s.ID != "" && s.Verdicts.Merged == nil && (retooled || !reflect.DeepEqual(s.Sprint, spec)) {
			s.amend(spec, retooled)
			s.ChangedAt = r.Seq
		}
		s.Sprint = spec
		s.Steering.Dropped = false
		r.sprints[spec.ID], r.order = s, append(r.order, spec.ID)
	}
	r.Written, r.links, r.Board = written, links, b
}

func (s *Sprint) amend(spec board.Sprint, retooled bool) {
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
	spec.Needs = s.Needs
	if retooled || !reflect.DeepEqual(s.Sprint, spec) {
		s.Steering.Amendments++
		s.Division.JoinNow = true
	}
	if !s.Final { // whose repairs would be let off each criterion that is not listed
		s.Workspace.CriteriaTrueAtBase = nil
	}
	s.void()
	s.restart()
}

// CheckBoardChange says why the run cannot take a person's changed board, if it cannot.
func (r *Run) CheckBoardChange(written board.Board) error {
	b := compose(written, r.lasting(written))
	if !b.CanOrder() {
		return errors.New("with the needs that the conductor has added, which `bob status` shows, these make a cycle")
	}
	for _, s := range r.sprints {
		next, _ := b.Sprint(s.ID)
		switch {
		case s.Verdicts.Merged == nil:
		case s.Final:
			return errors.New("the run's last repairs are already merged; start a new run for further work")
		case !reflect.DeepEqual(next, s.Sprint):
			return fmt.Errorf("the sprint %q is already merged, so it must stay as it was; add a new sprint for further work", s.ID)
		}
	}
	return nil
}

// FinalReview is the id of the sprint that bob adds to every board. No user's id has a dot.
const FinalReview = "final.review"

// finalReview may change all that the board's sprints may, and must keep their checks true.
func finalReview(b board.Board) board.Sprint {
	final := board.Sprint{ID: FinalReview, Kind: board.Refactor, Goal: "Repair what the review of the finished branch found."}
	seen := map[board.Criterion]bool{}
	for _, s := range b.Sprints {
		final.Needs = append(final.Needs, s.ID)
		if s.Within == nil { // or another sprint's paths hold them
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
