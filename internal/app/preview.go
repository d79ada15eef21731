package app

import (
	"context"
	"fmt"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/job/plan"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Preview is what a run would do.
type Preview struct {
	Repository string          `json:"repository"`
	Commit     string          `json:"commit"`
	Sandbox    string          `json:"sandbox"`
	Gaps       []string        `json:"sandbox_gaps"`
	Budget     journal.Dollars `json:"budget_usd"`
	Estimate   plan.CostRange  `json:"estimate"`
	Parallel   int             `json:"parallel"`
	Sprints    []Step          `json:"sprints"` // in order of priority
	Crews      []Crew          `json:"crews"`   // in order of preference
	Judges     []Judge         `json:"judges"`
	Warnings   []string        `json:"warnings"`
}

// Step is a sprint's place in the order.
type Step struct {
	ID    string   `json:"id"`
	Goal  string   `json:"goal"`
	Needs []string `json:"needs"`
	Wave  int      `json:"wave"` // 1 more than the latest of its needs
}

// Crew is a worker, and the critics that may judge it.
type Crew struct {
	Worker  string   `json:"worker"`
	Critics []string `json:"critics"`
}

// Judge is a role that adds judgement, and its models.
type Judge struct {
	Role   llm.Role `json:"role"`
	Models []string `json:"models"`
}

// Preview checks all that Start would, and records and spends nothing.
func (a *App) Preview(ctx context.Context, o Options) (Preview, error) {
	started, k, err := a.check(ctx, o)
	if err != nil {
		return Preview{}, err
	}
	capRun(k.fleet, o.Caps.Run)
	p := Preview{Repository: started.Repo, Commit: started.Commit, Sandbox: string(k.sandbox.Backend()), Gaps: k.sandbox.Gaps(),
		Budget: journal.Dollars(capsOf(k.fleet).Run), Parallel: k.fleet.Limits.Parallel, Warnings: k.fleet.Warnings(), Judges: []Judge{}}
	p.Sprints = steps(started.Board)
	p.Estimate = plan.Estimate(k.fleet, len(started.Board.Sprints))
	if p.Estimate.Low > p.Budget {
		p.Warnings = append(p.Warnings, fmt.Sprintf("even the low end of the guess at the cost, %s, is over the budget of %s: raise it with --run-usd, or budget.run_usd in the fleet file",
			p.Estimate.Low, p.Budget))
	}
	for _, role := range []llm.Role{llm.Conductor, llm.Manager, llm.Coordinator} {
		if models := names(route.Eligible(k.fleet, role, nil)); models != nil {
			p.Judges = append(p.Judges, Judge{role, models})
		}
	}
	for _, w := range route.Eligible(k.fleet, llm.Worker, nil) {
		p.Crews = append(p.Crews, Crew{w.Name, names(route.Eligible(k.fleet, llm.Critic, []string{w.Family}))})
	}
	return p, nil
}

func steps(b board.Board) []Step {
	all := []Step{}
	waves := map[string]int{}
	for _, s := range b.Order() {
		for _, need := range s.Needs {
			waves[s.ID] = max(waves[s.ID], waves[need])
		}
		waves[s.ID]++
		all = append(all, Step{s.ID, s.Goal, s.Needs, waves[s.ID]})
	}
	return all
}

func names(models []*fleet.Model) []string {
	var names []string
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}
