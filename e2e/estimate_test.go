package e2e

import (
	"strings"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/report/preview"
)

// dryRun is a dry run's report, and its text.
func (w *world) dryRun() (preview.Run, string) {
	w.Helper()
	return reported[preview.Run](w, 0, "run", w.path("board.yaml"), "--dry-run"), w.run(0, "--dry-run")
}

func TestDryRunEstimateIsBesideTheBudget(t *testing.T) {
	w := shellWorld(t)
	plan, text := w.dryRun()
	low := plan.Estimate.Low
	high := plan.Estimate.High
	wantEqual(w, "0 < low < high", 0 < low && low < high, true)
	w.wantContains(text, "Budget: "+plan.Budget.String()+"\n  Building may cost "+low.String()+" to "+high.String()+", as a rough guess.")
	w.wantAbsent(text+strings.Join(plan.Warnings, "\n"), "budget.run_usd", "is metered")
	w.wantContains(w.run(0, "--dry-run", "--json"), `"estimate"`, `"low_usd"`, `"high_usd"`)
	wantEqual(w, "calls", len(w.server.Calls()), 0)
}

func TestDryRunEstimateWarnsOverTheBudget(t *testing.T) {
	w := shellWorld(t)
	w.set("budget", "run_usd", 0.001)
	plan, text := w.dryRun()
	wantEqual(w, "warnings in the text", strings.Count(text, "budget.run_usd"), 1)
	w.wantContains(strings.Join(plan.Warnings, "\n"), "budget.run_usd", plan.Estimate.Low.String(), plan.Budget.String())

	for _, enough := range []float64{journal.Money(plan.Estimate.Low).USD(), 0.05} {
		w.set("budget", "run_usd", enough)
		plan, text = w.dryRun()
		wantEqual(w, "the high end is over the budget", plan.Estimate.High > plan.Budget, true)
		w.wantAbsent(text+strings.Join(plan.Warnings, "\n"), "budget.run_usd")
	}
}

func TestDryRunEstimateWithNothingMetered(t *testing.T) {
	w := shellWorld(t)
	local := doc{"tier": "local", "price": nil}
	w.model("author", "ash", builds, local)
	_, text := w.dryRun()
	w.wantContains(text, "rough guess") // the critic is still paid
	w.wantAbsent(text, "is metered")

	w.model("reviewer", "birch", approves, local)
	plan, text := w.dryRun()
	w.wantContains(text, "No model that would be used is metered")
	w.wantAbsent(text+strings.Join(plan.Warnings, "\n"), "rough guess", "budget.run_usd")
	wantEqual(w, "the low end", plan.Estimate.Low, 0)
	wantEqual(w, "the high end", plan.Estimate.High, 0)
}
