package app

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/evidence/document"
	"bob/internal/evidence/verify"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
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
	receipts.Bill
}

// ClaimsOn reads a source, and numbers some claims about it.
func ClaimsOn(ctx context.Context, name string, source io.Reader, texts ...string) ([]verify.Claim, error) {
	claims := make([]verify.Claim, len(texts))
	for i, text := range texts {
		claims[i] = verify.Claim{ID: fmt.Sprint(i + 1), Text: strings.TrimSpace(text)}
		if err := verify.CheckClaim(claims[i].Text); err != nil {
			return nil, Misuse(err.Error())
		}
	}
	read, err := document.Read(ctx, name, source)
	if err != nil {
		return nil, Misuse(err.Error())
	}
	for i := range claims {
		claims[i].Source = read
	}
	return claims, nil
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
	var authors []string
	from := []string{fmt.Sprint(o.Families)}
	claims := slices.Clone(o.Claims)
	for i := range claims {
		c := &claims[i]
		named := slices.Concat(c.Authors, o.Authors)
		c.Authors = lineages(f, named)
		authors = append(authors, named...)
		if have := criticFamilies(f, c.Authors); len(have) < o.Families {
			return Verified{}, misuse("%s has critics of %d families besides the authors' (%s), and %d must agree; add one", f.Path, len(have), strings.Join(c.Authors, ", "), o.Families)
		}
		barred := slices.DeleteFunc(slices.Clone(f.Roles[llm.Critic]), func(m *fleet.Model) bool { return !slices.Contains(c.Authors, m.Family) })
		from = append(from, c.Text, c.Source.Text, fmt.Sprint(c.Authors, names(barred)))
	}
	ctx, j, err := a.takeJob(ctx, f, o.Spending, journal.VerifyJob, from...)
	if err != nil {
		return Verified{}, err
	}
	defer j.close()
	if err := j.log.Append(ctx, unbarred(f, authors)...); err != nil {
		return Verified{}, err
	}

	v := verify.Verifier{Models: j.router(f.Roles[llm.Critic]), Log: j.log, Families: o.Families}
	out := Verified{ID: j.log.Run, Results: make([]verify.Result, len(claims)),
		Counts: map[verify.Outcome]int{verify.Supported: 0, verify.Contradicted: 0, verify.Insufficient: 0, verify.NotChecked: 0}}
	interruption := v.Models.Each(len(claims), f.Limits.Parallel, func(i int) (err error) {
		out.Results[i], err = v.Check(ctx, fmt.Sprint("claim/", i+1), claims[i])
		return err
	}, o.Done)
	for _, r := range out.Results {
		out.Counts[r.Outcome]++
	}
	bill, why, err := j.end(ctx, interruption)
	out.Interrupted = why
	out.Bill = bill.Bill()
	return out, err
}
