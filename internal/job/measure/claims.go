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

// Planted is generated claims, of which any first few are a fair sample.
func Planted(items []claims.Item) (set []Labelled) {
	for _, item := range items {
		set = append(set, Labelled{verify.Claim{ID: item.ID, Text: item.Claim, Source: document.FromText("", item.Source)}, string(item.Kind), item.Kind == claims.True})
	}
	return set
}

var labels = map[string]verify.Outcome{
	"supported": verify.Supported, "supports": verify.Supported, "true": verify.Supported,
	"contradicted": verify.Contradicted, "refutes": verify.Contradicted, "false": verify.Contradicted,
	"insufficient": verify.Insufficient, "not enough info": verify.Insufficient,
}

// CheckLabel refuses a row of a set that does not say what is true.
func CheckLabel(row verify.Row) error {
	if labels[strings.ToLower(row.Label)] == "" {
		return errors.New(`the label is missing or unknown; give "supported", "contradicted" or "insufficient"`)
	}
	return nil
}

// Shuffled is a labelled set in a seeded order, so that any first few are a fair sample.
func Shuffled(rows []verify.Row, seed uint64) (set []Labelled) {
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(rows)) {
		row := rows[i]
		label := labels[strings.ToLower(rows[i].Label)]
		kind := string(label)
		if row.Kind != "" {
			kind = text.Line(row.Kind, 40)
		}
		row.Authors = nil // every model is to see every claim
		set = append(set, Labelled{row.Claim, kind, label == verify.Supported})
	}
	return set
}

// Claims measures the whole check, as `bob verify` makes it with one family.
func (m Runner) Claims(ctx context.Context, set []Labelled) ([]Item, error) {
	items := make([]Item, len(set))
	for i, c := range set {
		items[i] = Item{c.ID, c.Kind, c.Sound, c.Text, map[string]Answer{}}
	}
	return items, m.run(ctx, items, func(ctx context.Context, e Candidate, task string, i int) (Answer, error) {
		r, err := verify.Verifier{Models: e.Models, Log: m.Log}.Check(ctx, task, set[i].Claim)
		switch {
		case r.Outcome == verify.Supported:
			return Passed, err
		case r.Outcome == verify.NotChecked:
			return Errored, err
		case r.Vetoed:
			return Vetoed, err
		}
		return Rejected, err
	})
}
