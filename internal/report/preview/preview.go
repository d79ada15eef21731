// Package preview describes what a run would do before it starts: the order of its sprints, the models that it would
// use, and a rough cost. Start with [Of].
package preview

import (
	"fmt"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/config/project"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Run is what a run would do.
type Run struct {
	Repository string          `json:"repository"`
	Commit     string          `json:"commit"`
	Sandbox    string          `json:"sandbox"`
	Gaps       []string        `json:"sandbox_gaps"`
	Budget     journal.Dollars `json:"budget_usd"`
	Estimate   CostRange       `json:"estimate"`
	Parallel   int             `json:"parallel"`
	Commands   Commands        `json:"commands"`
	// Sprints are in order of priority.
	Sprints []Sprint `json:"sprints"`
	// Workers are in order of preference.
	Workers  []Worker  `json:"crews"`
	Advisors []Advisor `json:"judges"`
	Warnings []string  `json:"warnings"`
}

// Commands says how the project would be built and tested.
type Commands struct {
	project.Project
	// From says where the settings came from.
	From  string   `json:"from"`
	Notes []string `json:"notes,omitempty"`
}

// Sprint is a sprint with its place in the order.
type Sprint struct {
	ID    string   `json:"id"`
	Goal  string   `json:"goal"`
	Needs []string `json:"needs"`
	Wave  int      `json:"wave"`
}

// Worker is a worker model, with the critics that may judge its work.
type Worker struct {
	Model   string   `json:"worker"`
	Critics []string `json:"critics"`
}

// Advisor is an optional role that the fleet fills, with its models.
type Advisor struct {
	Role   llm.Role `json:"role"`
	Models []string `json:"models"`
}

// Of returns what a fleet would do with a board. The caller fills in the repository, the commands and the sandbox.
func Of(f *fleet.Fleet, b board.Board) Run {
	r := Run{
		Budget:   journal.Dollars(journal.USD(f.Budget.RunUSD)),
		Estimate: EstimateCost(f, len(b.Sprints)),
		Parallel: f.Limits.Parallel,
		Sprints:  Sprints(b),
		Advisors: []Advisor{},
		Warnings: f.Warnings(),
	}
	if r.Estimate.Low > r.Budget {
		r.Warnings = append(r.Warnings, fmt.Sprintf("even the low end of the estimated cost, %s, is over the budget of %s: "+
			"raise it with --run-usd, or budget.run_usd in the fleet file", r.Estimate.Low, r.Budget))
	}
	for _, role := range []llm.Role{llm.Conductor, llm.Manager, llm.Coordinator} {
		if models := eligibleNames(f, role); models != nil {
			r.Advisors = append(r.Advisors, Advisor{role, models})
		}
	}
	for _, worker := range route.Eligible(f, llm.Worker, nil) {
		r.Workers = append(r.Workers, Worker{worker.Name, eligibleNames(f, llm.Critic, worker.Family)})
	}
	return r
}

func eligibleNames(f *fleet.Fleet, role llm.Role, excludedFamilies ...string) (names []string) {
	for _, m := range route.Eligible(f, role, excludedFamilies) {
		names = append(names, m.Name)
	}
	return names
}

// Sprints returns a board's sprints in order of priority.
func Sprints(b board.Board) []Sprint {
	needs := map[string][]string{}
	for _, s := range b.Sprints {
		needs[s.ID] = s.Needs
	}
	waves := Waves(needs)
	sprints := []Sprint{}
	for _, s := range b.Order() {
		sprints = append(sprints, Sprint{s.ID, s.Goal, s.Needs, waves[s.ID]})
	}
	return sprints
}

// Waves returns the wave of each sprint, given the ids that each needs. A sprint that needs none is in wave 1, and any
// other is one wave after the latest of its needs.
func Waves(needs map[string][]string) map[string]int {
	waves := map[string]int{}
	var waveOf func(id string) int
	waveOf = func(id string) int {
		if waves[id] == 0 {
			waves[id] = 1
			for _, need := range needs[id] {
				waves[id] = max(waves[id], waveOf(need)+1)
			}
		}
		return waves[id]
	}
	for id := range needs {
		waveOf(id)
	}
	return waves
}
