package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/home"
)

// SaveReport records the job's report, with the subject under which the dashboard lists it.
func (e *Env) SaveReport(ctx context.Context, subject string, report any) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	saved := journal.ReportSaved{InThread: journal.InThread{Thread: journal.ReportThread}, Report: data}
	return e.Log.Append(ctx, saved, journal.ReportSummarized{Subject: subject})
}

// LoadReport returns the latest report that a job of the given kind has saved.
func LoadReport[R any](ctx context.Context, h *home.Home, kind Kind, id string) (report R, err error) {
	saved, err := journal.All[journal.ReportSaved](ctx, h.Journal.Log(id), journal.ReportThread)
	if err != nil || len(saved) == 0 || journal.JobKindOf(id) != kind.Name {
		return report, errors.Join(err, usage.Errorf("there is no report of %q", id))
	}
	err = json.Unmarshal(saved[len(saved)-1].Report, &report)
	return report, err
}

// Load returns the log and the state of the job that the user wants to resume.
func Load(ctx context.Context, h *home.Home, id string) (journal.Log, *state.Run, error) {
	log, err := h.Find(ctx, id)
	if err != nil {
		return log, nil, err
	}
	r, err := state.Load(ctx, log)
	return log, r, err
}

// ResumeFleet loads the fleet with which a job is resumed: the one that the user named, or else the one that it last had.
func ResumeFleet(h *home.Home, r *state.Run) (*fleet.Fleet, error) {
	return h.LoadFleetAt(cmp.Or(h.Fleet, r.Process.Fleet))
}

// NotBegunError returns the error for resuming a job that was interrupted before it recorded what it was asked.
func NotBegunError(id string) error {
	return usage.Errorf("%s had not begun; give its command again", id)
}
