package fleet

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/yamlfile"
)

var allRoles = []llm.Role{llm.Worker, llm.Critic, llm.Conductor, llm.Manager, llm.Coordinator, llm.Vision, llm.Embedder}

func readRoles(v *yamlfile.Value, models catalog[Model], limits Limits) map[llm.Role][]*Model {
	var names []string
	for _, role := range allRoles {
		names = append(names, string(role))
	}
	require(v, "list the models of each role, as in roles: {worker: [flash], critic: [glm]}").Only(names...)

	roles := map[llm.Role][]*Model{}
	for _, role := range allRoles {
		for _, item := range v.Get(string(role)).Texts() {
			m := models.find(item)
			if m == nil {
				continue
			}
			if slices.Contains(roles[role], m) {
				item.Failf("lists %s twice; keep one", yamlfile.Quote(m.Name))
				continue
			}
			if m.Tier == Frontier {
				checkFrontier(item, role, m, limits)
			}
			roles[role] = append(roles[role], m)
		}
	}
	checkAuditable(v, roles, limits.CriticFamilies)
	return roles
}

// checkFrontier keeps frontier models out of the build, except for audits that the user opts into.
func checkFrontier(item *yamlfile.Value, role llm.Role, m *Model, limits Limits) {
	name := yamlfile.Quote(m.Name)
	switch {
	case role == llm.Worker || role == llm.Coordinator:
		item.Failf("lists the frontier model %s, which may not build; use a commodity or local model", name)
	case role == llm.Critic && limits.FrontierAudits == 0:
		item.Failf("lists the frontier model %s, but no frontier audit is allowed; set limits.frontier_audits, or remove the model", name)
	case role == llm.Critic && m.Provider != nil && m.Provider.Plan == nil:
		item.Failf("lists the frontier model %s, which may audit only on a subscription; "+
			"use a provider with a plan, or remove the model", name)
	}
}

// checkAuditable checks that there is a worker, and that enough critic families can audit the first one.
func checkAuditable(v *yamlfile.Value, roles map[llm.Role][]*Model, families int) {
	worker := v.Get(string(llm.Worker))
	critic := v.Get(string(llm.Critic))
	if len(worker.Texts()) == 0 {
		worker.Missing("list at least one commodity or local model")
	}
	if len(critic.Texts()) == 0 {
		critic.Missing("list at least one model of another family than the worker's")
	}
	workers := roles[llm.Worker]
	critics := roles[llm.Critic]
	if len(workers) == 0 || len(workers) < len(worker.Texts()) || len(critics) < len(critic.Texts()) {
		// A model's name is wrong, which is already reported and must be fixed first.
		return
	}
	first := workers[0]
	n := countCriticFamilies(critics, first)
	switch {
	case first.Family == "":
		// The missing family is already reported.
	case n == 0:
		critic.Failf("has no commodity or local model outside the family %s of the first worker, %s; add one of another family",
			yamlfile.Quote(first.Family), yamlfile.Quote(first.Name))
	case n < families:
		critic.Failf("has only %d of the %d families that limits.critic_families asks for, besides that of the first worker; "+
			"add a critic, or lower the limit", n, families)
	}
}

// countCriticFamilies counts the families that can audit a worker. It leaves out frontier critics, whose audits can run
// out.
func countCriticFamilies(critics []*Model, worker *Model) int {
	families := map[string]bool{}
	for _, c := range critics {
		if c.Tier != Frontier && c.Family != worker.Family {
			families[c.Family] = true
		}
	}
	return len(families)
}

func (f *Fleet) providersInUse() []*Provider {
	var used []*Provider
	for _, role := range allRoles {
		for _, m := range f.Roles[role] {
			if m.Provider != nil && !slices.Contains(used, m.Provider) {
				used = append(used, m.Provider)
			}
		}
	}
	return used
}

// Warnings returns the weaknesses of the fleet that do not stop a run from starting.
func (f *Fleet) Warnings() []string {
	var warnings []string
	for _, w := range f.Roles[llm.Worker] {
		for _, c := range f.Roles[llm.Critic] {
			if c.Family != w.Family && (strings.HasPrefix(c.Family, w.Family) || strings.HasPrefix(w.Family, c.Family)) {
				warnings = append(warnings, fmt.Sprintf(
					"%q may audit %q, but their families, %q and %q, look like one lineage; if they are, give them one name",
					c.Name, w.Name, c.Family, w.Family))
			}
		}
		switch n := countCriticFamilies(f.Roles[llm.Critic], w); {
		case n == 0:
			warnings = append(warnings, fmt.Sprintf(
				"no commodity or local critic could audit the fallback worker %q; add a critic outside the family %q", w.Name, w.Family))
		case n < f.Limits.CriticFamilies:
			warnings = append(warnings, fmt.Sprintf(
				"only %d of the %d families that limits.critic_families asks for could audit the fallback worker %q; "+
					"add a critic of another family",
				n, f.Limits.CriticFamilies, w.Name))
		}
	}
	return warnings
}
