package plan

import (
	"strings"
	"testing"

	"bob/internal/config/project"
	"bob/internal/job/trial"
	"bob/internal/lang/detect"
	"bob/internal/run/preflight"
)

func TestWhichCommandsABoardCarries(t *testing.T) {
	usual := project.Project{Setup: "fetch", Test: "suite", Checks: []project.Check{{Name: "lint", Run: "vet"}}}
	detected := knownCommands{hasCode: true, Project: preflight.Project{Project: usual, Detected: detect.Result{Project: usual}}}
	written := knownCommands{hasCode: true, Project: preflight.Project{Project: usual, File: &usual}}
	broken := written
	broken.tried = trial.Result{Steps: []trial.Step{{Broken: true}}}
	for name, c := range map[string]struct {
		known    knownCommands
		proposed Commands
		want     string
	}{
		"nothing proposed":      {detected, Commands{}, ""},
		"the detected ones":     {detected, Commands{Setup: "fetch", Test: "suite"}, ""},
		"the checks are kept":   {detected, Commands{Test: "mine", Checks: []project.Check{}}, "test: mine\nchecks:\n  lint: vet\n"},
		"only another setup":    {detected, Commands{Setup: "mine"}, "setup: mine\ntest: suite\nchecks:\n  lint: vet\n"},
		"a file that works":     {written, Commands{Test: "mine"}, ""},
		"a file that is broken": {broken, Commands{Test: "mine"}, "test: mine\n"},
	} {
		if got := c.known.own(c.proposed).YAML(); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
		prompt := prompts.Render("task.md", promptData{planner: planner{Known: c.known}})
		if strings.Contains(prompt, "throwaway copy") != c.known.NeedSearch() || !strings.Contains(prompt, "test: suite") {
			t.Errorf("%s: the prompt is:\n%s", name, prompt)
		}
	}
}
