// Package screen is the job behind `bob screen`: a model reaches a goal in a browser or a desktop program.
// Start with [Run]. The session that checks and performs each action is in evidence/screen.
package screen

import (
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/evidence/screen"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/evidence/screen/driver/x11"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home"
)

// JobKind describes a screen task to the lifecycle. It cannot be detached, because an action may need approval.
func JobKind() job.Kind {
	return job.Kind{Name: journal.ScreenJob, Continues: job.ByResume, Notifies: true, List: list}
}

// traceName names the trace of a screen task that is a job. In a run, each criterion has a trace of its own.
const traceName = "screen"

// Options say what to do on a screen.
type Options struct {
	journal.ScreenTask
	// OnApprovalNeeded is called when a step waits for the user. If it is nil, the job stops at such a step instead.
	OnApprovalNeeded func(id string, step journal.ScreenStep)
	job.Settings
}

// Result is the outcome of a screen task.
type Result struct {
	ID string `json:"screen"`
	screen.Trace
	// Folder has the task's screenshots and downloads.
	Folder string `json:"folder"`
	receipts.Bill
	Interrupted string `json:"interrupted,omitempty"`
}

// Run reaches a goal on a screen. Once the task has begun, a failure is in the result and not an error.
func Run(ctx context.Context, h *home.Home, o Options) (Result, error) {
	f, err := h.LoadFleet()
	if err != nil {
		return Result{}, err
	}
	return runWithFleet(ctx, h, f, o)
}

// Resume continues a screen task, or returns its result if it has finished. The task in o is ignored.
func Resume(ctx context.Context, h *home.Home, id string, o Options) (Result, error) {
	log, r, err := job.Load(ctx, h, id)
	if err != nil {
		return Result{}, err
	}
	result, err := loadResult(ctx, h, log)
	if err != nil || job.IsFinished(r) {
		return result, err
	}
	o.ScreenTask = result.Task
	if o.Goal == "" {
		return result, job.NotBegunError(id)
	}
	f, err := job.ResumeFleet(h, r)
	if err != nil {
		return result, err
	}
	return runWithFleet(ctx, h, f, o)
}

func loadResult(ctx context.Context, h *home.Home, log journal.Log) (Result, error) {
	trace, err := screen.ReadTrace(ctx, log, traceName)
	bill, billErr := receipts.Load(ctx, log, false)
	return Result{ID: log.Run, Trace: trace, Folder: h.ScreenDir(log.Run), Bill: bill.Bill()}, errors.Join(err, billErr)
}

func runWithFleet(ctx context.Context, h *home.Home, f *fleet.Fleet, o Options) (Result, error) {
	task := o.ScreenTask
	if err := normalize(f, &task); err != nil {
		return Result{}, err
	}
	secrets, err := readSecrets(task)
	if err != nil {
		return Result{}, err
	}
	key := []string{task.Goal, task.URL, task.Display, fmt.Sprintf("%q %t", task.Windows, task.DryRun)}
	spec := job.Spec{Kind: JobKind(), Key: key, Fleet: f, Settings: o.Settings}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Result, error) {
		s := &screen.Session{ScreenTask: task, Name: traceName}
		s.Secrets = secrets
		s.Log = env.Log
		s.Models = env.Router(f.Roles)
		s.Deps = preflight.ScreenDeps(f, s.Models, env.Log, h.ScreenDir(env.ID))
		if o.OnApprovalNeeded != nil {
			s.OnApprovalNeeded = func(step journal.ScreenStep) { o.OnApprovalNeeded(env.ID, step) }
		}
		interruption := runSession(ctx, env, s)
		return finish(ctx, h, env, interruption)
	})
}

// runSession opens the browser or the display, and runs the session on it.
func runSession(ctx context.Context, env *job.Env, s *screen.Session) error {
	err := env.Log.Append(ctx, journal.ReportSummarized{Subject: s.Goal}, journal.ResearchProgressed{Text: "on the screen as " + env.ID})
	if err != nil {
		return err
	}
	if s.URL == "" {
		s.Driver, err = x11.Open(s.Display, s.Windows)
	} else {
		// normalize has already checked the origins.
		origins, _ := chromium.ParseOrigins(append([]string{s.URL}, s.Allow...)...)
		s.Driver, err = chromium.Open(ctx, chromium.Options{
			Origins:   origins,
			Size:      image.Pt(s.Width, s.Height),
			Scale:     s.Scale,
			Downloads: filepath.Join(s.Folder, "downloads"),
			Profile:   filepath.Join(s.Folder, "profile"),
		})
	}
	if err != nil {
		return err
	}
	defer s.Driver.Close()
	_, err = s.Run(ctx)
	return err
}

// finish ends the job, and returns its result. A screen that could not be found or reached is a usage error.
func finish(ctx context.Context, h *home.Home, env *job.Env, interruption error) (Result, error) {
	reason := job.DescribeInterruption(ctx, interruption)
	ctx = context.WithoutCancel(ctx)
	_, endErr := env.End(ctx, interruption)
	_, missing := errors.AsType[driver.MissingError](interruption)
	_, unreachable := errors.AsType[screen.UnreachableError](interruption)
	if missing || unreachable {
		return Result{}, usage.Error(interruption.Error())
	}
	result, readErr := loadResult(ctx, h, env.Log)
	result.Interrupted = reason
	if errors.Is(interruption, screen.ErrWaiting) {
		step, _ := result.Waiting()
		result.Interrupted = describeWaiting(step)
	}
	return result, errors.Join(endErr, readErr)
}

// describeWaiting tells the user how to get past a step that needs approval.
func describeWaiting(step journal.ScreenStep) string {
	alternative := ", or with --permit " + strings.Join(step.Risks, ",")
	if slices.Contains(step.Risks, string(driver.Repeat)) {
		alternative = "; an earlier try may have taken effect, so no flag permits it"
	}
	return fmt.Sprintf("step %d was not done: %s.\nGive the same command with --wait, to be asked%s.", step.N, step.Reason, alternative)
}
