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

// Decision is a move of the conductor's on one sprint.
type Decision struct {
	Sprint string
	journal.MoveDecided
}

// The bounds of the conductor's moves, besides limits.decisions.
const (
	MaxMoves  = 3 // for one of a person's sprints, with all that is made for it
	MostAdded = 4 // sprints in one move
)

// MovesSpent reports whether the conductor has had all its moves for a sprint, or for the run.
func (r *Run) MovesSpent(id string) bool {
	made := 0
	for _, d := range r.Decisions {
		if d.Move != journal.Ask && r.Root(d.Sprint) == r.Root(id) {
			made++
		}
	}
	return made >= MaxMoves || len(r.Decisions) >= r.Process.Decisions
}

// Moves lists what the conductor may do about a stuck sprint. With none, it goes to a person.
func (r *Run) Moves(id string, why journal.HaltReason) []journal.Move {
	s := r.sprints[id]
	// A new start would let the worker put a dispute to the critic until it gives way.
	if s == nil || !s.Active() || r.MovesSpent(id) || slices.ContainsFunc(s.Verdicts.Findings, Finding.Deadlocked) {
		return nil
	}
	var moves []journal.Move
	switch why {
	case journal.RoundsSpent, journal.Stalemate:
		moves = []journal.Move{journal.Retry, journal.NextWorker}
	case journal.NoModel: // each worker got nowhere
		moves = []journal.Move{journal.Retry}
	case journal.Asked: // guidance would be an answer in a person's place
		moves = []journal.Move{journal.NextWorker}
	default:
		return nil
	}
	if !s.Final {
		moves = append(moves, journal.Split, journal.Prerequisite)
	}
	return append(moves, journal.Ask)
}

// CheckMove says why a move is not legal, if it is not.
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
	case len(d.Sprints) == 0 && d.Need == "" || len(d.Sprints) > MostAdded:
		return fmt.Errorf("the move %s needs 1 to %d new sprints", d.Move, MostAdded)
	}
	s := r.sprints[id]
	if need := r.sprints[d.Need]; d.Need != "" && (need == nil || need.Steering.Dropped || need.Final || slices.Contains(s.Needs, d.Need)) {
		return fmt.Errorf("need must name a sprint of the board that %s does not yet need", id)
	}
	left := slices.DeleteFunc(slices.Clone(s.Done), func(c board.Criterion) bool { return c.Means == board.Manual })
	taken := append(slices.Collect(maps.Keys(r.sprints)), Integration)
	for _, added := range d.Sprints {
		if slices.ContainsFunc(taken, func(id string) bool { return strings.EqualFold(id, added.ID) }) {
			return fmt.Errorf("the id %s is taken", added.ID)
		}
		if err := s.covers(added, d.Move); err != nil {
			return fmt.Errorf("the sprint %s %w", added.ID, err)
		}
		taken = append(taken, added.ID)
		left = slices.DeleteFunc(left, func(c board.Criterion) bool { return slices.Contains(added.Done, c) })
	}
	if len(left) == 0 {
		return fmt.Errorf("%s keeps all of its criteria and is built last, so the new sprints must leave it at least one to make true", id)
	}
	if !compose(r.Written, r.linked(id, d)).CanOrder() {
		return errors.New("those needs make a cycle, or name a sprint that is not there")
	}
	return nil
}

// covers says where a sprint that is made for this one would have more leave than it has.
func (s Sprint) covers(added board.Sprint, move journal.Move) error {
	switch {
	case added.Kind != board.Feature && added.Kind != s.Kind:
		return fmt.Errorf("would need less proof as a %s; give it the kind %s", added.Kind, s.Kind)
	case len(added.HeldOut)+len(added.Exempt) > 0:
		return errors.New("may not have held_out or exempt")
	case move == journal.Prerequisite && len(added.ChangesTests) > 0,
		slices.ContainsFunc(added.ChangesTests, func(t string) bool { return !slices.Contains(s.ChangesTests, t) }):
		return errors.New("would widen changes_tests, which only a person may do")
	case move == journal.Split && slices.ContainsFunc(added.Paths, func(p string) bool { return !slices.Contains(s.Paths, p) && !s.Allows(p) }):
		return fmt.Errorf("is a part of %s, so its paths must lie within %s", s.ID, strings.Join(s.Paths, ", "))
	}
	return nil
}

// linked is the run's links with those that a move makes.
func (r *Run) linked(id string, d journal.MoveDecided) []link {
	s := r.sprints[id]
	links := slices.Clip(r.links)
	for _, added := range d.Sprints {
		added.Needs = slices.Concat(s.Needs, added.Needs)
		if d.Move == journal.Split {
			added.Exempt = s.Exempt
			added.Within = s.Within
			if s.Within == nil {
				added.Within = s.Paths
			}
		}
		links = append(links, link{id, added.ID, &added})
	}
	if d.Need != "" {
		links = append(links, link{From: id, To: d.Need})
	}
	return links
}

func (r *Run) decide(id string, d journal.MoveDecided) {
	r.Decisions = append(r.Decisions, Decision{id, d})
	s := r.sprints[id]
	if s == nil || d.Move == journal.Ask {
		return
	}
	if d.Guidance != "" {
		s.Advice.Guidance = append(slices.Clip(s.Advice.Guidance), AdviceText{d.By, "the conductor's guidance", d.Guidance, s.Workspace.Tree})
	}
	if d.Move == journal.NextWorker {
		s.Advice.DemotedWorkers = append(slices.DeleteFunc(slices.Clone(s.Advice.DemotedWorkers), func(m string) bool { return m == s.Usage.LastWorker }), s.Usage.LastWorker)
	}
	findings := s.Verdicts.Findings
	prior := s.Verdicts.Prior
	if len(d.Sprints) > 0 || d.Need != "" {
		r.adopt(r.Written, r.linked(id, d))
	}
	for _, added := range d.Sprints {
		if made := r.sprints[added.ID]; made != nil && made.Rounds.Current == 0 && r.Root(id) != added.ID { // a record may come from anyone
			made.CreatedFor = id
			made.Advice.Contract = AdviceText{By: d.By, In: "the conductor's sprint", Text: added.AuthoredText()}
		}
	}
	s.Workspace.StartOver = s.Workspace.StartOver || d.Move == journal.Split
	s.restart()
	s.Verdicts.Findings = findings
	s.Verdicts.Prior = prior // only a person's word sets a ruling aside
}

// chosen is the conductor's last order.
func (r *Run) chosen() []string {
	if len(r.Choices) == 0 {
		return nil
	}
	return r.Choices[len(r.Choices)-1].Order
}

// rank deals out the places of the sprints that the conductor has put in order.
// One that has become ready since keeps its own, so the longest path is not starved.
func (r *Run) rank(sprints []Sprint) {
	order := r.chosen()
	var places []int
	var ranked []Sprint
	for i, s := range sprints {
		if slices.Contains(order, s.ID) {
			places = append(places, i)
			ranked = append(ranked, s)
		}
	}
	slices.SortFunc(ranked, func(a, b Sprint) int { return slices.Index(order, a.ID) - slices.Index(order, b.ID) })
	for i, place := range places {
		sprints[place] = ranked[i]
	}
}

// NeedsOrdering reports whether the conductor may choose among sprints, and has not yet.
func (r *Run) NeedsOrdering(sprints []Sprint) bool {
	return len(r.Choices) < r.Process.Decisions && slices.ContainsFunc(sprints, func(s Sprint) bool { return !slices.Contains(r.chosen(), s.ID) })
}
