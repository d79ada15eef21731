package measure

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"

	"bob/internal/base/text"
	"bob/internal/evidence/document"
	"bob/internal/evidence/verify"
	"bob/internal/job/measure/claims"
)

// Labelled is a claim whose truth is known. Only the claim and its source reach a model.
type Labelled struct {
	verify.Claim
	Kind  string
	Sound bool
}

// FromGenerated converts generated claims to a labelled set. It keeps their order, in which any prefix is a fair sample.
func FromGenerated(items []claims.Item) (set []Labelled) {
	for _, item := range items {
		claim := verify.Claim{ID: item.ID, Text: item.Claim, Source: document.FromText("", item.Source)}
		set = append(set, Labelled{Claim: claim, Kind: string(item.Kind), Sound: item.Kind == claims.True})
	}
	return set
}

var outcomeByLabel = map[string]verify.Outcome{
	"supported": verify.Supported, "supports": verify.Supported, "true": verify.Supported,
	"contradicted": verify.Contradicted, "refutes": verify.Contradicted, "false": verify.Contradicted,
	"insufficient": verify.Insufficient, "not enough info": verify.Insufficient,
}

// CheckLabel returns an error if a row of a user's set has no known label.
func CheckLabel(row verify.Row) error {
	if outcomeByLabel[strings.ToLower(row.Label)] == "" {
		return errors.New(`the label is missing or unknown; give "supported", "contradicted" or "insufficient"`)
	}
	return nil
}

// FromRows returns a user's rows as a labelled set. The order is random but seeded, so that any prefix is a fair
// sample.
func FromRows(rows []verify.Row, seed uint64) (set []Labelled) {
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(rows)) {
		row := rows[i]
		label := outcomeByLabel[strings.ToLower(rows[i].Label)]
		kind := string(label)
		if row.Kind != "" {
			kind = text.Line(row.Kind, 40)
		}
		// With no authors, no model's family is excluded from judging the claim.
		row.Authors = nil
		set = append(set, Labelled{row.Claim, kind, label == verify.Supported})
	}
	return set
}

// Claims measures the whole check of a claim, as `bob verify` runs it with one model family.
func (r Runner) Claims(ctx context.Context, set []Labelled) ([]Item, error) {
	items := make([]Item, len(set))
	for i, c := range set {
		items[i] = Item{c.ID, c.Kind, c.Sound, c.Text, map[string]Answer{}}
	}
	return items, r.collectAnswers(ctx, items,
		func(ctx context.Context, candidate Candidate, task string, i int) (Answer, error) {
			result, err := verify.Verifier{Models: candidate.Models, Log: r.Log}.Check(ctx, task, set[i].Claim)
			switch {
			case result.Outcome == verify.Supported:
				return Passed, err
			case result.Outcome == verify.NotChecked:
				return Errored, err
			case result.Vetoed:
				return Vetoed, err
			}
			return Rejected, err
		})
}
