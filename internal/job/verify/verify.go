// Package verify is the job behind `bob verify`: it has critics check claims against their sources.
// Start with [Run]. The check of one claim is in evidence/verify.
package verify

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/evidence/document"
	"bob/internal/evidence/verify"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/workspace/home"
)

// JobKind describes a verification to the lifecycle.
func JobKind() job.Kind { return job.Kind{Name: journal.VerifyJob} }

// Options say what to check.
type Options struct {
	Claims []verify.Claim
	// Authors lists the families that wrote all of the claims, besides those that each claim names.
	Authors []string
	// Families is the number of families that must agree. Zero means the fleet's critic_families.
	Families int
	job.Settings
}

// Report is the outcome of a verification.
type Report struct {
	ID          string                 `json:"verification"`
	Counts      map[verify.Outcome]int `json:"counts"`
	Results     []verify.Result        `json:"results"`
	Interrupted string                 `json:"interrupted,omitempty"`
	receipts.Bill
}

// NewClaims reads a source, and returns claims about it that are numbered from 1.
func NewClaims(ctx context.Context, name string, source io.Reader, texts ...string) ([]verify.Claim, error) {
	claims := make([]verify.Claim, len(texts))
	for i, text := range texts {
		claims[i] = verify.Claim{ID: fmt.Sprint(i + 1), Text: strings.TrimSpace(text)}
		if err := verify.CheckClaim(claims[i].Text); err != nil {
			return nil, usage.Error(err.Error())
		}
	}
	doc, err := document.Read(ctx, name, source)
	if err != nil {
		return nil, usage.Error(err.Error())
	}
	for i := range claims {
		claims[i].Source = doc
	}
	return claims, nil
}

// Run checks each claim against its source.
func Run(ctx context.Context, h *home.Home, o Options) (Report, error) {
	f, err := h.LoadFleet()
	if err != nil {
		return Report{}, err
	}
	if o.Families == 0 {
		o.Families = f.Limits.CriticFamilies
	}
	var namedAuthors []string
	claims := slices.Clone(o.Claims)
	for i := range claims {
		named := slices.Concat(claims[i].Authors, o.Authors)
		namedAuthors = append(namedAuthors, named...)
		authors := job.AuthorFamilies(f, named)
		if critics := job.CriticFamilies(f, authors); len(critics) < o.Families {
			return Report{}, usage.Errorf("%s has critics of %d families besides the authors' (%s), and %d must agree; add one",
				f.Path, len(critics), strings.Join(authors, ", "), o.Families)
		}
		claims[i].Authors = authors
	}

	spec := job.Spec{Kind: JobKind(), Key: jobKey(f, claims, o.Families), Fleet: f, Settings: o.Settings}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Report, error) {
		if err := env.Log.Append(ctx, job.WarnUnknownAuthors(f, namedAuthors)...); err != nil {
			return Report{}, err
		}
		return checkAll(ctx, env, claims, o.Families)
	})
}

// jobKey includes the critics that each claim excludes, so that no recorded verdict is reused once its critic is excluded.
func jobKey(f *fleet.Fleet, claims []verify.Claim, families int) []string {
	key := []string{fmt.Sprint(families)}
	for _, c := range claims {
		excluded := slices.DeleteFunc(slices.Clone(f.Roles[llm.Critic]), func(m *fleet.Model) bool {
			return !slices.Contains(c.Authors, m.Family)
		})
		key = append(key, c.Text, c.Source.Text, fmt.Sprint(c.Authors, job.ModelNames(excluded)))
	}
	return key
}

func checkAll(ctx context.Context, env *job.Env, claims []verify.Claim, families int) (Report, error) {
	router := env.WorkerCriticRouter()
	verifier := verify.Verifier{Models: router, Log: env.Log, Families: families}
	report := Report{
		ID:      env.ID,
		Results: make([]verify.Result, len(claims)),
		Counts:  map[verify.Outcome]int{verify.Supported: 0, verify.Contradicted: 0, verify.Insufficient: 0, verify.NotChecked: 0},
	}
	interruption := router.Each(len(claims), env.Fleet.Limits.Parallel, func(i int) (err error) {
		report.Results[i], err = verifier.Check(ctx, fmt.Sprint("claim/", i+1), claims[i])
		return err
	}, env.Progress)
	for _, result := range report.Results {
		report.Counts[result.Outcome]++
	}
	bill, err := env.End(ctx, interruption)
	report.Interrupted = job.DescribeInterruption(ctx, interruption)
	report.Bill = bill.Bill()
	return report, err
}
