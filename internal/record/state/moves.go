package state

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Decision is a move of the conductor, with the sprint that it was made for.
type Decision struct {
	Sprint string
	journal.MoveDecided
}

// These bound the conductor's moves, besides limits.decisions in the fleet file.
const (
	// MaxMoves is the limit on moves for one of the user's sprints, including any sprints that are added for it.
	MaxMoves = 3
	// maxAddedSprints is the limit on new sprints in one move.
	maxAddedSprints = 4
)

// MovesSpent reports whether the conductor has used all of its moves, for a sprint or for the whole run.
func (r *Run) MovesSpent(id string) bool {
	made := 0
	for _, d := range r.Decisions {
		if d.Move != journal.Ask && r.Root(d.Sprint) == r.Root(id) {
			made++
		}
	}
	return made >= MaxMoves || len(r.Decisions) >= r.Process.Decisions
}

// Moves lists what the conductor may do about a stuck sprint. If there is nothing, the sprint waits for the
// user.
func (r *Run) Moves(id string, why journal.HaltReason) []journal.Move {
	s := r.sprints[id]
	// A deadlocked finding allows no move, because with each new start the worker could dispute it until a
	// critic gives way.
	if s == nil || !s.Active() || r.MovesSpent(id) || slices.ContainsFunc(s.Verdicts.Findings, Finding.Deadlocked) {
		return nil
	}
	var moves []journal.Move
	switch why {
	case journal.RoundsSpent, journal.Stalemate:
		moves = []journal.Move{journal.Retry, journal.NextWorker}
	case journal.NoModel:
		// Every worker has made no progress, so there is no next one.
		moves = []journal.Move{journal.Retry}
	case journal.Asked:
		// A retry needs guidance, which would answer the question in the user's place.
		moves = []journal.Move{journal.NextWorker}
	default:
		return nil
	}
	if !s.Final {
		moves = append(moves, journal.Split, journal.Prerequisite)
	}
	return append(moves, journal.Ask)
}

// CheckMove returns an error if a move is not legal. The conductor is shown the error, and may try again.
func (r *Run) CheckMove(id string, d journal.MoveDecided) error {
	moves := r.Moves(id, d.Why)
	adds := d.Move == journal.Split || d.Move == journal.Prerequisite
	switch {
	case !slices.Contains(moves, d.Move):
		return fmt.Errorf("%.40q is not a move that may be made here; those are %v", d.Move, moves)
	case d.Reason == "":
		return errors.New("a move needs a reason")
	case d.Move == journal.Retry && d.Guidance == "":
		return errors.New("a retry needs guidance: what the worker should do differently")
	case d.Guidance != "" && (d.Why == journal.Asked || d.Move == journal.Ask):
		return errors.New("only a person may answer this sprint, so leave out guidance")
	case !adds && len(d.Sprints) > 0 || d.Need != "" && d.Move != journal.Prerequisite:
		return fmt.Errorf("the move %s takes no such field: sprints is for a split or a prerequisite, and need for a prerequisite", d.Move)
	case !adds:
		return nil
	case len(d.Sprints) == 0 && d.Need == "" || len(d.Sprints) > maxAddedSprints:
		return fmt.Errorf("the move %s needs 1 to %d new sprints", d.Move, maxAddedSprints)
	}
	return r.checkAdditions(r.sprints[id], d)
}

// checkAdditions returns an error if a split or a prerequisite may not add its sprints and needs to the board.
func (r *Run) checkAdditions(s *Sprint, d journal.MoveDecided) error {
	if d.Need != "" {
		need := r.sprints[d.Need]
		if need == nil || need.Steering.Dropped || need.Final || slices.Contains(s.Needs, d.Need) {
			return fmt.Errorf("need must name a sprint of the board that %s does not yet need", s.ID)
		}
	}
	criteriaLeft := slices.DeleteFunc(slices.Clone(s.Done), func(c board.Criterion) bool { return c.Means == board.Manual })
	usedIDs := append(slices.Collect(maps.Keys(r.sprints)), Integration)
	for _, added := range d.Sprints {
		if slices.ContainsFunc(usedIDs, func(id string) bool { return strings.EqualFold(id, added.ID) }) {
			return fmt.Errorf("the id %s is taken", added.ID)
		}
		if err := s.checkNoWeaker(added, d.Move); err != nil {
			return fmt.Errorf("the sprint %s %w", added.ID, err)
		}
		usedIDs = append(usedIDs, added.ID)
		criteriaLeft = slices.DeleteFunc(criteriaLeft, func(c board.Criterion) bool { return slices.Contains(added.Done, c) })
	}
	if len(criteriaLeft) == 0 {
		return fmt.Errorf("%s keeps all of its criteria and is built last, so the new sprints must leave it at least one to make true", s.ID)
	}
	if !withAddedNeeds(r.Written, r.needsAfterMove(s.ID, d)).CanOrder() {
		return errors.New("those needs make a cycle, or name a sprint that is not there")
	}
	return nil
}

// checkNoWeaker returns an error if a sprint that is added for this one would be checked less strictly, or be allowed more.
func (s Sprint) checkNoWeaker(added board.Sprint, move journal.Move) error {
	outsidePaths := func(p string) bool { return !slices.Contains(s.Paths, p) && !s.Allows(p) }
	switch {
	case added.Kind != board.Feature && added.Kind != s.Kind:
		return fmt.Errorf("would need less proof as a %s; give it the kind %s", added.Kind, s.Kind)
	case len(added.HeldOut)+len(added.Exempt) > 0:
		return errors.New("may not have held_out or exempt")
	case move == journal.Prerequisite && len(added.ChangesTests) > 0,
		slices.ContainsFunc(added.ChangesTests, func(t string) bool { return !slices.Contains(s.ChangesTests, t) }):
		return errors.New("would widen changes_tests, which only a person may do")
	case move == journal.Split && slices.ContainsFunc(added.Paths, outsidePaths):
		return fmt.Errorf("is a part of %s, so its paths must lie within %s", s.ID, strings.Join(s.Paths, ", "))
	}
	return nil
}

// needsAfterMove returns the run's added needs, followed by those that a move adds.
func (r *Run) needsAfterMove(id string, d journal.MoveDecided) []addedNeed {
	s := r.sprints[id]
	needs := slices.Clip(r.addedNeeds)
	for _, added := range d.Sprints {
		added.Needs = slices.Concat(s.Needs, added.Needs)
		if d.Move == journal.Split {
			added.Exempt = s.Exempt
			added.Within = s.Within
			if s.Within == nil {
				added.Within = s.Paths
			}
		}
		needs = append(needs, addedNeed{From: id, To: added.ID, Created: &added})
	}
	if d.Need != "" {
		needs = append(needs, addedNeed{From: id, To: d.Need})
	}
	return needs
}

// applyMove changes the board as a move says, and lets the stuck sprint go on. The sprint's parts fold in the rest of the move.
func (r *Run) applyMove(id string, d journal.MoveDecided) {
	r.Decisions = append(r.Decisions, Decision{Sprint: id, MoveDecided: d})
	s := r.sprints[id]
	if s == nil || d.Move == journal.Ask {
		return
	}
	if len(d.Sprints) > 0 || d.Need != "" {
		// A change of the board reopens disputes, which only the user may do.
		before := s.Verdicts
		r.setBoard(r.Written, r.needsAfterMove(id, d))
		s.Verdicts.Findings = before.Findings
		s.Verdicts.Prior = before.Prior
	}
	for _, added := range d.Sprints {
		// `bob recheck` folds records that anyone may have written, so a move may name any sprint. Root must never meet a cycle.
		created := r.sprints[added.ID]
		if created != nil && created.Rounds.Current == 0 && r.Root(id) != added.ID {
			created.CreatedFor = id
			created.Advice.Contract = AdviceText{By: d.By, In: "the conductor's sprint", Text: added.AuthoredText()}
		}
	}
	s.endHalt()
	s.Rounds.renewAllowance()
}
