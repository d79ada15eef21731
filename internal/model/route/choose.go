package route

import (
	"fmt"
	"slices"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Eligible returns the models that may ever answer for a role, in order. It applies the rules that no
// fallback may break: no family judges its own work, no frontier model writes code, and a frontier audit is
// opt-in, on a plan, and the last resort.
func Eligible(f *fleet.Fleet, role llm.Role, excludedFamilies []string) []*fleet.Model {
	if role == llm.Driver {
		role = llm.Worker
	}
	var preferred, lastResort []*fleet.Model
	for _, m := range f.Roles[role] {
		switch {
		case slices.Contains(excludedFamilies, m.Family):
		case m.Tier != fleet.Frontier || role == llm.Conductor || role == llm.Manager:
			preferred = append(preferred, m)
		case role == llm.Critic && m.Provider.Plan != nil && f.Limits.FrontierAudits > 0:
			lastResort = append(lastResort, m)
		}
	}
	return append(preferred, lastResort...)
}

// demote sorts the models named in demoted to the end, in that order, and returns models.
func demote(models []*fleet.Model, demoted []string) []*fleet.Model {
	rank := func(m *fleet.Model) int {
		// A frontier model stays the last resort.
		if m.Tier == fleet.Frontier && len(demoted) > 0 {
			return len(demoted)
		}
		return slices.Index(demoted, m.Name)
	}
	slices.SortStableFunc(models, func(a, b *fleet.Model) int { return rank(a) - rank(b) })
	return models
}

// PromptBytes estimates how many bytes of prompt a model accepts.
func PromptBytes(m *fleet.Model) int { return llm.BytesForTokens(m.Context - m.MaxOutput) }

// unavailability says why a model cannot answer now.
type unavailability struct {
	cause string
	// until is when the model may be tried again. It is zero if waiting will not help.
	until time.Time
	// threadOnly is set if the cause applies to one conversation alone.
	threadOnly bool
}

// skippedModel is a model that was not chosen, with the reason.
type skippedModel struct {
	model *fleet.Model
	unavailability
}

// choose returns the first model that can answer, or nil, and the models that it skipped. A fallback whose
// context is too small for the request is skipped if a later one is large enough.
func choose(
	models []*fleet.Model, size int, checkUnavailable func(*fleet.Model) (unavailability, bool),
) (*fleet.Model, []skippedModel) {
	fits := func(m *fleet.Model) bool {
		_, unavailable := checkUnavailable(m)
		return !unavailable && size <= PromptBytes(m) && m.Tier != fleet.Frontier
	}
	var skipped []skippedModel
	for i, m := range models {
		why, unavailable := checkUnavailable(m)
		if !unavailable && i > 0 && size > PromptBytes(m) && slices.ContainsFunc(models[i+1:], fits) {
			why = unavailability{cause: fmt.Sprintf("its context of %d tokens is too small", m.Context), threadOnly: true}
			unavailable = true
		}
		if !unavailable {
			return m, skipped
		}
		skipped = append(skipped, skippedModel{m, why})
	}
	return nil, skipped
}

// earliestReturn returns when the first of the skipped models may be tried again, or zero if none may.
func earliestReturn(skipped []skippedModel) time.Time {
	var first time.Time
	for _, s := range skipped {
		if !s.until.IsZero() && (first.IsZero() || s.until.Before(first)) {
			first = s.until
		}
	}
	return first
}

// FamiliesOf returns the families of a fleet's first worker and of its critics. Frontier critics are left
// out, because their audits are limited in number.
func FamiliesOf(f *fleet.Fleet) journal.Families {
	families := journal.Families{Worker: Eligible(f, llm.Worker, nil)[0].Family}
	for _, m := range Eligible(f, llm.Critic, nil) {
		if m.Tier != fleet.Frontier && !slices.Contains(families.Critics, m.Family) {
			families.Critics = append(families.Critics, m.Family)
		}
	}
	return families
}
