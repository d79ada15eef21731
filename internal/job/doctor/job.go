// Package doctor finds what would stop a run before one is started: it checks git, the sandbox, each model and each
// notification target. Start with [Run].
package doctor

import (
	"context"
	"slices"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// JobKind describes a diagnosis to the lifecycle.
func JobKind() job.Kind {
	return job.Kind{Name: journal.DoctorJob, Continues: job.Never, NoRetries: true}
}

// Options say what to check besides the machine and the models.
type Options struct {
	// SendTests sends a test message to each notification target.
	SendTests bool
}

// Report is a diagnosis.
type Report struct {
	// ID names the job under which the calls are recorded.
	ID        string     `json:"doctor,omitempty"`
	OK        bool       `json:"ok"`
	Machine   []Check    `json:"machine"`
	Models    []Check    `json:"models"`
	Notify    []Check    `json:"notify,omitempty"`
	Providers []Exposure `json:"providers"`
	Warnings  []string   `json:"warnings"`
	// Metered is what the checks cost.
	Metered journal.Dollars `json:"metered_usd"`
}

// Check is the result of one test.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
}

// newCheck returns a check that failed with err, or else one that passed with detail.
func newCheck(name, detail string, err error) Check {
	if err != nil {
		return Check{Name: name, Detail: err.Error()}
	}
	return Check{Name: name, OK: true, Detail: detail}
}

// Run checks the machine and the fleet. Its calls are metered like any others, and count toward the day's budget.
// With an error, the report still has the checks that came before it.
func Run(ctx context.Context, h *home.Home, o Options) (Report, error) {
	r := Report{Machine: checkMachine(ctx, h.Root), Models: []Check{}, Providers: []Exposure{}, Warnings: []string{}}
	path, err := h.FleetPath()
	if err != nil {
		return r, err
	}
	f, err := h.LoadFleetWithoutKeys(path)
	if err != nil {
		return r, err
	}
	if o.SendTests && len(f.Notify) == 0 {
		return r, usage.Errorf("%s has nobody to notify; list a target under `notify`, as docs/notify.md shows", f.Path)
	}
	_, err = job.Run(ctx, h, job.Spec{Kind: JobKind(), Fleet: f}, func(ctx context.Context, env *job.Env) (*Report, error) {
		r.ID = env.ID
		r.Models = probeModels(ctx, f, env.Models, env.Log)
		r.Providers = exposures(f, r.Models)
		r.Warnings = append(r.Warnings, f.Warnings()...)
		r.Notify = checkNotifyTargets(ctx, f, h.WorkDir, o.SendTests)
		r.OK = !slices.ContainsFunc(slices.Concat(r.Machine, r.Models, r.Notify), func(c Check) bool { return !c.OK })
		bill, err := env.End(ctx, nil)
		r.Metered = bill.Metered
		return &r, err
	})
	return r, err
}

func checkMachine(ctx context.Context, homeRoot string) []Check {
	version, gitErr := git.CheckGit(ctx)
	var backend string
	box, sandboxErr := sandbox.Open(ctx, sandbox.Options{Hide: []string{homeRoot}})
	if sandboxErr == nil {
		backend = strings.Join(append([]string{string(box.Backend())}, box.Gaps()...), "\n")
	}
	return []Check{newCheck("git", version, gitErr), newCheck("sandbox", backend, sandboxErr)}
}
