package trial

import (
	"strings"
	"testing"

	"bob/internal/base/proc"
	"bob/internal/config/project"
	"bob/internal/run/gate"
)

func TestOnlyACommandThatCannotRunIsBroken(t *testing.T) {
	for ran, works := range map[*proc.Result]bool{{}: true, {Exit: 1}: true, {Exit: exitNotFound}: false, {Exit: -1, TimedOut: true}: false} {
		step := commandStep("check lint", gate.CommandResult{Command: "lint", Result: *ran}, "")
		r := Result{Steps: []Step{step}}
		if r.Works() != works || step.OK != ran.OK() || r.Excusing(project.Project{Format: "other"}).Works() != works {
			t.Errorf("%+v: got %+v", ran, step)
		}
		if !r.Excusing(project.Project{Checks: []project.Check{{Run: "lint"}}}).Works() {
			t.Errorf("%+v is not excused", ran)
		}
	}
}

func TestModelIsNotToldWhatIsWithheld(t *testing.T) {
	step := refusedStep("setup", &gate.BaselineError{What: "It failed.", Fix: "Fix it.", Withheld: []string{"NPM_TOKEN is withheld."}})
	faults := strings.Join(Result{Steps: []Step{step}}.Excusing(project.Project{}).Faults(), "")
	if !strings.Contains(step.Fix, "NPM_TOKEN") || faults != "setup: It failed.\nFix it." {
		t.Errorf("the user is told %q, and the model %q", step.Fix, faults)
	}
}

func TestServicesThatFailedAreNotTriedAgain(t *testing.T) {
	// There is no runner, so a second try would panic.
	if (need{name: servicesStep}).isMet(t.Context(), nil, "", &gate.BaselineError{OfService: true}) {
		t.Error("the services count as working")
	}
}
