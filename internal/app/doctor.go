package app

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"bob/internal/config/fleet"
	"bob/internal/job/doctor"
	"bob/internal/model"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Doctor checks the machine and the fleet. Its calls are metered like a run's,
// and count toward the day's budget. With an error, the report has what came before it.
func (a *App) Doctor(ctx context.Context, testTargets bool) (doctor.Report, error) {
	version, err := git.CheckGit(ctx)
	r := doctor.Report{Machine: []doctor.Check{doctor.NewCheck("git", version, err)}, Models: []doctor.Check{}, Providers: []doctor.Exposure{}, Warnings: []string{}}
	var confinement string
	box, err := sandbox.Open(ctx, sandbox.Options{Hide: []string{a.Home}})
	if err == nil {
		confinement = strings.Join(append([]string{string(box.Backend())}, box.Gaps()...), "\n")
	}
	r.Machine = append(r.Machine, doctor.NewCheck("sandbox", confinement, err))

	path, err := a.FleetPath()
	if err != nil {
		return r, err
	}
	f, err := fleet.LoadWithoutKeys(path, os.Getenv)
	if err != nil {
		return r, err
	}
	if testTargets && len(f.Notify) == 0 {
		return r, misuse("%s has nobody to notify; list a target under `notify`, as docs/notify.md shows", f.Path)
	}
	a.conceal(f)
	log := a.journal.Log(journal.DoctorJob.ID(newID()))
	r.ID = log.Run
	if err := log.Append(ctx, journal.ProcessStarted{Fleet: f.Path, Caps: capsOf(f)}); err != nil {
		return r, err
	}
	tracker := state.Track(log)
	models, err := model.OpenWithoutRetries(ctx, f, log, tracker)
	if err != nil {
		return r, err
	}
	r.Models = doctor.Probe(ctx, f, models, log)
	r.Providers = doctor.Exposures(f, r.Models)
	r.Warnings = append(r.Warnings, f.Warnings()...)
	r.Notify = doctor.CheckNotifyTargets(ctx, f, a.Dir, testTargets)
	r.OK = !slices.ContainsFunc(slices.Concat(r.Machine, r.Models, r.Notify), func(c doctor.Check) bool { return !c.OK })
	r.Metered, err = state.Read(ctx, tracker, func(r *state.Run) journal.Dollars { return journal.Dollars(r.Spent) })
	return r, errors.Join(err, log.Append(ctx, journal.ProcessEnded{}))
}
