package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"bob/internal/fleet"
	"bob/internal/journal"
	"bob/internal/llm"
	"bob/internal/receipts"
	"bob/internal/route"
	"bob/internal/verify"
)

// VerifyOptions say what to check.
type VerifyOptions struct {
	Claims   []verify.Claim
	Authors  []string // families, of all the claims
	Families int      // that must agree; 0 is the fleet's critic_families
	Spending
}

// Verified is the check of some claims.
type Verified struct {
	ID          string                 `json:"verification"`
	Counts      map[verify.Outcome]int `json:"counts"`
	Results     []verify.Result        `json:"results"`
	Interrupted string                 `json:"interrupted,omitempty"`
	Metered     journal.Dollars        `json:"metered_usd"`
	Plan        journal.Dollars        `json:"plan_usd"`
	Fallbacks   []receipts.Fallback    `json:"fallbacks"`
}

// Verify has claims judged against their sources.
func (a *App) Verify(ctx context.Context, o VerifyOptions) (Verified, error) {
	f, err := a.loadFleet()
	if err != nil {
		return Verified{}, err
	}
	if o.Families == 0 {
		o.Families = f.Limits.CriticFamilies
	}
	from, claims := []string{fmt.Sprint(o.Families)}, slices.Clone(o.Claims)
	for i := range claims {
		c := &claims[i]
		c.Authors = lineages(f, slices.Concat(c.Authors, o.Authors))
		if have := criticFamilies(f, c.Authors); len(have) < o.Families {
			return Verified{}, misuse("%s has critics of %d families besides the authors' (%s), and %d must agree; add one", f.Path, len(have), strings.Join(c.Authors, ", "), o.Families)
		}
		from = append(from, c.Text, c.Source.Text, strings.Join(c.Authors, " "))
	}
	j, err := a.takeJob(ctx, f, o.Spending, "verify", from...)
	if err != nil {
		return Verified{}, err
	}
	defer j.close()

	v := verify.Verifier{Models: j.router(f.Roles[llm.Critic]), Log: j.log, Families: o.Families}
	out := Verified{ID: j.log.Run, Results: make([]verify.Result, len(claims)),
		Counts: map[verify.Outcome]int{verify.Supported: 0, verify.Contradicted: 0, verify.Insufficient: 0, verify.NotChecked: 0}}
	var mu sync.Mutex
	done := 0
	note := func(i int, r verify.Result) {
		mu.Lock()
		defer mu.Unlock()
		out.Results[i] = r
		out.Counts[r.Outcome]++
		done++
		o.Done(done, len(claims))
	}
	interruption := verify.Each(len(claims), f.Limits.Parallel, func(i int) error {
		r, err := v.Check(ctx, fmt.Sprint("claim/", i+1), claims[i])
		note(i, r)
		return err
	}, func(i int, cause error) { note(i, verify.Unchecked(claims[i], cause)) })
	bill, why, err := j.end(ctx, interruption)
	out.Interrupted, out.Metered, out.Plan, out.Fallbacks = why, bill.Metered, bill.Plan, bill.Fallbacks
	return out, err
}

// lineages is the families of some authors, who may be named as models of the fleet.
func lineages(f *fleet.Fleet, authors []string) (families []string) {
	for _, author := range authors {
		families = append(families, author)
		for _, m := range f.Models {
			if strings.EqualFold(m.Name, author) || strings.EqualFold(m.ID, author) {
				families = append(families, m.Family)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(families)))
}

func criticFamilies(f *fleet.Fleet, not []string) (all []string) {
	for _, m := range route.Eligible(f, llm.Critic, not) {
		all = append(all, m.Family)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
