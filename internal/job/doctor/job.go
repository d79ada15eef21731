// Package doctor finds what would stop a run before one is started: it checks git, the sandbox, each model, each
// notification target and the project's commands. Start with [Run].
package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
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

// Options say what to check besides the machine.
type Options struct {
	// Fleet checks the models and the notification targets, and Project tries the project's commands.
	Fleet, Project bool
	// OnTrial is called before the project's commands are tried, which can take minutes. It may be nil.
	OnTrial func(commandsFrom string)
	// SendTests sends a test message to each notification target.
	SendTests bool
}

// Report is a diagnosis.
type Report struct {
	// ID names the job under which the calls are recorded.
	ID        string     `json:"doctor,omitempty"`
	OK        bool       `json:"ok"`
	Machine   []Check    `json:"machine"`
	Project   *Project   `json:"project,omitempty"`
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

// Run checks the machine, the fleet and the project. Its calls are metered like any others, and count toward the day's budget.
// With an error, the report still has the checks that came before it.
func Run(ctx context.Context, h *home.Home, o Options) (Report, error) {
	r := Report{Machine: checkMachine(ctx, h.Root), Models: []Check{}, Providers: []Exposure{}, Warnings: []string{}}
	path, err := h.FleetPath()
	if err != nil {
		return r, err
	}
	f, fleetErr := h.LoadFleetWithoutKeys(path)
	// The project's commands can be tried before there is a fleet, or with one that lists no model yet.
	// Opening the sandbox still refuses a faulty fleet that grants something.
	if fleetErr != nil && o.Fleet && (!o.Project || !errors.Is(fleetErr, fs.ErrNotExist)) {
		return r, fleetErr
	}
	spec := job.Spec{Kind: JobKind()}
	if o.Fleet {
		spec.Fleet = f
	} else {
		fleetErr = nil
	}
	if o.SendTests && spec.Fleet != nil && len(f.Notify) == 0 {
		return r, usage.Errorf("%s has nobody to notify; list a target under `notify`, as docs/notify.md shows", f.Path)
	}
	_, err = job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (*Report, error) {
		r.ID = env.ID
		var tried []Check
		if o.Project && allOK(r.Machine) {
			var err error
			r.Project, err = checkProject(ctx, h, env, f, o)
			if err != nil {
				return &r, err
			}
			tried = r.Project.Checks
		}
		if env.Fleet != nil {
			r.Models = probeModels(ctx, f, env.Models, env.Log)
			r.Providers = exposures(f, r.Models)
			r.Warnings = append(r.Warnings, f.Warnings()...)
			r.Notify = checkNotifyTargets(ctx, f, h.WorkDir, o.SendTests)
		}
		r.OK = fleetErr == nil && allOK(slices.Concat(r.Machine, tried, r.Models, r.Notify))
		bill, err := env.End(ctx, nil)
		r.Metered = bill.Metered
		return &r, err
	})
	return r, cmp.Or(err, fleetErr)
}

func allOK(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(c Check) bool { return !c.OK })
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
