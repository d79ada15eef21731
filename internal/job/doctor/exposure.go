package doctor

import (
	"maps"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/route"
)

// Exposure lists the roles that would have no model if a provider became unavailable.
type Exposure struct {
	Provider string     `json:"provider"`
	Empty    []llm.Role `json:"roles_left_empty"`
}

// exposures returns the exposure to each provider. A model whose check failed counts as lost already.
func exposures(f *fleet.Fleet, checks []Check) []Exposure {
	all := []Exposure{}
	for _, provider := range slices.Sorted(maps.Keys(f.Providers)) {
		remaining := func(role llm.Role, excludedFamilies ...string) []*fleet.Model {
			return slices.DeleteFunc(route.Eligible(f, role, excludedFamilies), func(m *fleet.Model) bool {
				down := slices.ContainsFunc(checks, func(c Check) bool { return c.Name == m.Name && !c.OK })
				// A frontier critic cannot be relied on, because its audits are limited in number.
				limited := role == llm.Critic && m.Tier == fleet.Frontier
				return down || limited || m.Provider.Name == provider
			})
		}
		exposure := Exposure{Provider: provider, Empty: []llm.Role{}}
		workers := remaining(llm.Worker)
		for _, role := range slices.Sorted(maps.Keys(f.Roles)) {
			var authors []string
			if role == llm.Critic && len(workers) > 0 {
				authors = []string{workers[0].Family}
			}
			if len(remaining(role, authors...)) == 0 {
				exposure.Empty = append(exposure.Empty, role)
			}
		}
		all = append(all, exposure)
	}
	return all
}
