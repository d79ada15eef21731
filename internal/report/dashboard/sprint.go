package dashboard

import (
	"context"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

// Sprint is the data of a sprint's page.
type Sprint struct {
	Run    string        `json:"run"`
	Live   bool          `json:"live"`
	Status status.Sprint `json:"status"`
	Needs  []string      `json:"needs"`
	// Concerns lists the concerns that block the sprint.
	Concerns []Concern `json:"concerns"`
	// Evidence has one entry for each of Status.Criteria.
	Evidence []journal.Evidence `json:"evidence"`
	Receipts *receipts.Sprint   `json:"receipts"`
	Log      []Line             `json:"log"`
	Diff     Diff               `json:"diff"`
	// Threads names the sprint's conversations. The caller fills it in if it can serve their transcripts.
	Threads []string `json:"transcripts"`
}

// Sprint returns the data of the page of a sprint or of the final review, and reports whether the run has it.
// It reads the diff from the user's repository.
func (r Run) Sprint(ctx context.Context, id string) (Sprint, bool) {
	current, cost, found := r.findSprint(id)
	if !found {
		return Sprint{}, false
	}
	s, _ := r.state.Sprint(id)
	from, to := s.CommitRange()
	doesNotBlock := func(c Concern) bool { return !c.Blocks() || !slices.Contains(c.Sprints, id) }
	return Sprint{
		Run:      r.Status.ID,
		Live:     r.Status.Live,
		Status:   current,
		Needs:    append([]string{}, r.Needs[id]...),
		Concerns: slices.DeleteFunc(slices.Clone(r.Concerns), doesNotBlock),
		// The status of the final review lists no criteria, so it gets no evidence.
		Evidence: s.Criteria()[:len(current.Criteria)],
		Receipts: cost,
		Log:      slices.DeleteFunc(slices.Clone(r.fullLog), func(l Line) bool { return l.Sprint != id }),
		Diff:     r.loadDiff(ctx, from, to),
		Threads:  []string{},
	}, true
}

func (r Run) findSprint(id string) (status.Sprint, *receipts.Sprint, bool) {
	// The receipts list the board's sprints in the same order as the status does.
	for i, s := range r.Status.Sprints {
		if s.ID == id {
			return s, r.Receipts.Sprints[i], true
		}
	}
	return r.Status.Review, r.Receipts.Review, id == r.Status.Review.ID
}
