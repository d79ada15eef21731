package screen

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/evidence/screen"
	"bob/internal/record/journal"
	"bob/internal/report/overview"
	"bob/internal/workspace/home"
)

// IsID reports whether an id names a screen task.
func IsID(id string) bool { return journal.JobKindOf(id) == journal.ScreenJob }

// IsStepName reports whether a name has the form ID/N, by which the user approves a step of a screen task.
func IsStepName(name string) bool { return IsID(name) && strings.Contains(name, "/") }

// Consent records the user's approval or refusal of the step at which a screen task is waiting.
func Consent(ctx context.Context, h *home.Home, id string, step int, approve bool) error {
	log, live, err := h.FindLive(ctx, id)
	if err != nil {
		return err
	}
	if !live {
		return usage.Errorf("%s is not alive, and an approval is valid only for the screen on which it was asked; "+
			"continue with: bob resume %[1]s --wait", id)
	}
	waiting, err := screen.RecordApproval(ctx, log, traceName, step, approve)
	if err == nil && !waiting {
		return usage.Errorf("step %d of %s does not wait for approval; `bob log %[2]s` shows which does", step, id)
	}
	return err
}

// TracePage is the record of a screen task, with the screenshots of one step or else of its end.
type TracePage struct {
	Run  string `json:"run"`
	Live bool   `json:"live"`
	screen.Trace
	Step   int    `json:"step"`
	Before []byte `json:"before_png"`
	After  []byte `json:"after_png"`
}

// LoadTrace returns the trace of a screen task, or with a name the trace of a run's criterion. Step 0 means the latest.
func LoadTrace(ctx context.Context, h *home.Home, id, name string, step int) (TracePage, error) {
	log, live, err := h.FindLive(ctx, id)
	if err != nil {
		return TracePage{}, err
	}
	trace, err := screen.ReadTrace(ctx, log, cmp.Or(name, traceName))
	if err != nil {
		return TracePage{}, err
	}
	if trace.Task.Goal == "" || step < 0 || step > len(trace.Steps) {
		return TracePage{}, usage.Errorf("%s has no such trace or step", id)
	}
	if step == 0 && trace.Outcome == "" {
		step = len(trace.Steps)
	}
	before := ""
	after := trace.Shot
	if step > 0 {
		before = trace.Steps[step-1].Before
		after = trace.Steps[step-1].After
	}
	page := TracePage{Run: id, Live: live, Trace: trace, Step: step}
	// A step may have no screenshot, or the user may have deleted it.
	page.Before, _ = os.ReadFile(filepath.Join(h.ScreenDir(id), before))
	page.After, _ = os.ReadFile(filepath.Join(h.ScreenDir(id), after))
	return page, nil
}

// list adds a screen task to the overview, with its outcome and whether it waits for the user.
func list(ctx context.Context, o *overview.Overview, j overview.Job, log journal.Log) error {
	trace, err := screen.ReadTrace(ctx, log, traceName)
	if _, waiting := trace.Waiting(); waiting && j.State == overview.Running {
		j.State = overview.Waiting
	}
	j.Outcome = trace.Outcome
	o.Screens = append(o.Screens, j)
	return err
}
