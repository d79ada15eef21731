package research

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"bob/internal/base/llm"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/evidence/fetch"
	"bob/internal/job"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/report/overview"
	"bob/internal/run/recall"
	"bob/internal/workspace/home"
)

// JobKind describes research to the lifecycle.
func JobKind() job.Kind {
	return job.Kind{
		Name:         journal.ResearchJob,
		Continues:    job.ByResume,
		Notifies:     true,
		ReadsCorpora: true,
		ResumeDetached: func(ctx context.Context, h *home.Home, id string, s job.Settings) error {
			_, err := Resume(ctx, h, id, s)
			return err
		},
		List: func(_ context.Context, o *overview.Overview, j overview.Job, _ journal.Log) error {
			o.Research = append(o.Research, j)
			return nil
		},
	}
}

// Run answers a question in a cited report. Once a model has been called, a failure is in the report and not an error.
func Run(ctx context.Context, h *home.Home, o Options) (Report, error) {
	f, err := h.LoadFleet()
	if err != nil {
		return Report{}, err
	}
	store := recall.NewStore(h.Root)
	defer store.Close()
	request, err := o.request(ctx, f, store)
	if err != nil {
		return Report{}, err
	}
	return runRequest(ctx, h, f, store, request, o.Settings)
}

// Resume continues research, or returns its report if it has finished.
func Resume(ctx context.Context, h *home.Home, id string, s job.Settings) (Report, error) {
	// An agent may not resume research, since the user may have allowed it to reach private hosts.
	if h.Actor == journal.Agent {
		return Report{}, usage.Errorf("%s is no run; ask its question again to continue it", id)
	}
	log, r, err := job.Load(ctx, h, id)
	if err != nil {
		return Report{}, err
	}
	if job.IsFinished(r) {
		return LoadReport(ctx, h, id)
	}
	requests, err := journal.All[journal.ResearchStarted](ctx, log, "")
	if err != nil || len(requests) == 0 {
		return Report{}, errors.Join(err, job.NotBegunError(id))
	}
	f, err := job.ResumeFleet(h, r)
	if err != nil {
		return Report{}, err
	}
	store := recall.NewStore(h.Root)
	defer store.Close()
	return runRequest(ctx, h, f, store, requests[len(requests)-1], s)
}

func runRequest(ctx context.Context, h *home.Home, f *fleet.Fleet, store *recall.Store, request journal.ResearchStarted, s job.Settings,
) (Report, error) {
	fetcher, err := fetch.New(request.Allow)
	if err != nil {
		return Report{}, usage.Errorf("--allow-private: %v", err)
	}
	if request.Web && f.Search != nil {
		if err := f.Search.CheckKey(); err != nil {
			return Report{}, usage.Errorf("%v, or give --no-web", err)
		}
	}
	if request.Out != "" {
		if err := checkOutFolder(ctx, store, request.Out); err != nil {
			return Report{}, err
		}
	}

	key := []string{
		request.Question,
		fmt.Sprintf("%q %q %q", request.Given, request.Corpora, request.Allow),
		fmt.Sprint(request.Web, request.FollowUps, request.Sources),
	}
	spec := job.Spec{Kind: JobKind(), Key: key, Fleet: f, Settings: s}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Report, error) {
		if err := env.Log.Append(ctx, request, journal.ResearchProgressed{Text: "researching as " + env.ID}); err != nil {
			return Report{}, err
		}
		finders, err := newFinders(ctx, env, store, request)
		// A stop always ends in a report, even one that comes this early.
		if err != nil && ctx.Err() == nil {
			return Report{}, err
		}
		researcher := &Researcher{
			ResearchStarted: request,
			Log:             env.Log,
			Models:          env.WorkerCriticRouter(),
			Fetcher:         fetcher,
			Finders:         finders,
			PromptBytes:     smallestPromptBytes(f.Roles[llm.Worker]),
			Parallel:        f.Limits.Parallel,
			Families:        f.Limits.CriticFamilies,
			Done:            env.Progress,
		}
		report, interruption := researcher.Run(ctx)
		_, overCap := errors.AsType[*budget.CapError](interruption)
		report.Paused = overCap || interruption != nil && ctx.Err() != nil
		report.Interrupted = job.DescribeInterruption(ctx, interruption)
		return finishJob(context.WithoutCancel(ctx), env, report, reportDir(h, env.ID), request.Out, interruption)
	})
}

// smallestPromptBytes returns the size of prompt that fits every one of the models.
func smallestPromptBytes(models []*fleet.Model) int {
	smallest := math.MaxInt
	for _, m := range models {
		smallest = min(smallest, route.PromptBytes(m))
	}
	return smallest
}

// finishJob writes the report to dir, and a copy for sharing to out if that is set. It ends the job only afterwards, so
// that after a failure to write, the same command continues at no cost.
func finishJob(ctx context.Context, env *job.Env, report Report, dir, out string, interruption error) (Report, error) {
	bill, err := env.Receipts(ctx)
	if err != nil {
		return report, err
	}
	report.Bill = bill.Bill()
	written := report
	written.Folder = dir
	err = report.Save(dir)
	if err == nil && out != "" {
		written, err = report.Export(out)
	}
	if err != nil {
		return report, fmt.Errorf("%w; the research is kept, and the same command writes its report at no cost", err)
	}
	if err := env.SaveReport(ctx, report.Question, report); err != nil {
		return written, err
	}
	_, err = env.End(ctx, interruption)
	return written, err
}

func reportDir(h *home.Home, id string) string { return filepath.Join(h.Root, "research", id) }

// LoadReport returns the latest report of a research job.
func LoadReport(ctx context.Context, h *home.Home, id string) (Report, error) {
	report, err := job.LoadReport[Report](ctx, h, JobKind(), id)
	report.Folder = reportDir(h, id)
	return report, err
}

// Snapshot is the saved text of one source of a report.
type Snapshot struct {
	Research string `json:"research"`
	Origin   string `json:"origin"`
	Text     string `json:"text"`
}

// LoadSnapshot returns a source of a report, by the path that the report gives for it.
func LoadSnapshot(ctx context.Context, h *home.Home, id, path string) (Snapshot, error) {
	report, err := LoadReport(ctx, h, id)
	for _, s := range report.Sources {
		if s.Snapshot == path {
			content, err := os.ReadFile(filepath.Join(report.Folder, s.Snapshot))
			return Snapshot{id, s.Origin, string(content)}, err
		}
	}
	return Snapshot{}, errors.Join(err, usage.Errorf("%s has no snapshot %q", id, path))
}
