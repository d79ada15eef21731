package audit

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// newFinding is a finding that has no id yet.
type newFinding struct {
	journal.Finding
	// repeats is the id of the earlier finding that the critic says this one repeats, if any.
	repeats string
}

// assignIDs gives each finding its id. One that is raised again gets its earlier id, and any other gets the next number.
// If two critics report the same finding, it is kept once, and is serious if either of them says so.
func assignIDs(earlier []state.Finding, found []newFinding) []journal.Finding {
	var findings []journal.Finding
	idInUse := func(id string) bool {
		return slices.ContainsFunc(findings, func(f journal.Finding) bool { return f.ID == id })
	}
	next := len(earlier) + 1
	for _, f := range found {
		same := func(other journal.Finding) bool { return other.File == f.File && other.Problem == f.Problem }
		if i := slices.IndexFunc(findings, same); i >= 0 {
			if !findings[i].Severity.Serious() {
				findings[i].Severity = f.Severity
			}
			continue
		}
		i := slices.IndexFunc(earlier, func(e state.Finding) bool { return e.ID == f.repeats || same(e.Finding) })
		if i >= 0 && !idInUse(earlier[i].ID) {
			f.ID = earlier[i].ID
		} else {
			f.ID = fmt.Sprint("F", next)
			next++
		}
		findings = append(findings, f.Finding)
	}
	return findings
}

// maxRepros is the limit on repros that are run in one audit.
const maxRepros = 10

// runRepros runs the repros of the serious findings, and returns the findings with the results.
// Each repro gets a fresh checkout, so that none fails because of what another left behind.
func (s session) runRepros(ctx context.Context, findings []journal.Finding) ([]journal.Finding, error) {
	ran := 0
	for i := range findings {
		f := &findings[i]
		if f.Repro == "" || f.Reproduced != "" || !f.Severity.Serious() || ran == maxRepros {
			continue
		}
		ran++
		var err error
		f.Reproduced, f.Output, err = s.workspace().RunRepro(ctx, s.commit, s.Board.Project, f.Repro)
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
}
