package route

import (
	"fmt"
	"slices"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Eligible lists the models that may ever answer for a role, in order. These
// are the rules that no fallback bends: no family judges itself, no frontier
// model writes, and a frontier audit is opt-in, on a plan, and the last resort.
func Eligible(f *fleet.Fleet, role llm.Role, notFamilies []string) []*fleet.Model {
	if role == llm.Driver {
		role = llm.Worker
	}
	var usual, lastResort []*fleet.Model
	for _, m := range f.Roles[role] {
		switch {
		case slices.Contains(notFamilies, m.Family):
		case m.Tier != fleet.Frontier || role == llm.Conductor || role == llm.Manager:
			usual = append(usual, m)
		case role == llm.Critic && m.Provider.Plan != nil && f.Limits.FrontierAudits > 0:
			lastResort = append(lastResort, m)
		}
	}
	return append(usual, lastResort...)
}

func demote(models []*fleet.Model, last []string) []*fleet.Model {
	place := func(m *fleet.Model) int {
		if m.Tier == fleet.Frontier && len(last) > 0 { // it stays the last resort
			return len(last)
		}
		return slices.Index(last, m.Name)
	}
	slices.SortStableFunc(models, func(a, b *fleet.Model) int { return place(a) - place(b) })
	return models
}

// PromptBytes is about how many bytes of prompt a model can take.
func PromptBytes(m *fleet.Model) int { return llm.BytesForTokens(m.Context - m.MaxOutput) }

// absence is why a model cannot answer now.
type absence struct {
	cause string
	until time.Time // zero when waiting will not bring it back
	local bool      // it holds for this conversation alone
}

type passed struct {
	model *fleet.Model
	absence
}

// choose picks the first model that can answer, and lists the ones passed over.
// A fallback that has no room for the request gives way to a later one that has.
func choose(models []*fleet.Model, size int, absent func(*fleet.Model) (absence, bool)) (*fleet.Model, []passed) {
	fits := func(m *fleet.Model) bool {
		_, away := absent(m)
		return !away && size <= PromptBytes(m) && m.Tier != fleet.Frontier
	}
	var over []passed
	for i, m := range models {
		why, away := absent(m)
		if !away && i > 0 && size > PromptBytes(m) && slices.ContainsFunc(models[i+1:], fits) {
			why = absence{cause: fmt.Sprintf("its context of %d tokens is too small", m.Context), local: true}
			away = true
		}
		if !away {
			return m, over
		}
		over = append(over, passed{m, why})
	}
	return nil, over
}

// soonest is when the first of the models is due back, or zero if none is.
func soonest(over []passed) time.Time {
	var first time.Time
	for _, p := range over {
		if !p.until.IsZero() && (first.IsZero() || p.until.Before(first)) {
			first = p.until
		}
	}
	return first
}

// FamiliesOf sums a fleet up by its families. Frontier audits are bounded, so they are not counted on.
func FamiliesOf(f *fleet.Fleet) journal.Families {
	crew := journal.Families{Worker: Eligible(f, llm.Worker, nil)[0].Family}
	for _, m := range Eligible(f, llm.Critic, nil) {
		if m.Tier != fleet.Frontier && !slices.Contains(crew.Critics, m.Family) {
			crew.Critics = append(crew.Critics, m.Family)
		}
	}
	return crew
}
