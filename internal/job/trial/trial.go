// Package trial tries a project's commands on one commit, with the code that takes a run's baseline, and says what
// passed. It calls no model. Start with [Run].
package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/run/gate"
)

// Step is the result of one of the project's commands.
type Step struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
	// Broken is set if the command could not do its job, as opposed to a linter that ran and found a fault.
	Broken bool `json:"-"`
	// Command is the command of a check or of the formatter.
	Command string `json:"-"`
	// advice is the part of Fix that a model may see, which names nothing of the user's that bob withholds.
	advice string
}

// Result is the outcome of a trial.
type Result struct {
	// Steps ends early after a step without which the others cannot run.
	Steps []Step
	// Baseline is zero if the suite's step is not OK.
	Baseline journal.BaselineRecorded
}

// Works reports whether every command can do its job.
func (r Result) Works() bool {
	return !slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Broken })
}

// Excusing returns the result as if the checks and the formatter of a project could all do their jobs.
func (r Result) Excusing(p project.Project) Result {
	r.Steps = slices.Clone(r.Steps)
	for i, s := range r.Steps {
		isCheck := slices.ContainsFunc(p.Checks, func(c project.Check) bool { return c.Run == s.Command })
		if s.Command != "" && (isCheck || s.Command == p.Format) {
			r.Steps[i].Broken = false
		}
	}
	return r
}

// Faults describes to a model the steps that are broken.
func (r Result) Faults() (faults []string) {
	for _, s := range r.Steps {
		if s.Broken {
			faults = append(faults, strings.TrimSpace(s.Name+": "+s.Detail+"\n"+s.advice))
		}
	}
	return faults
}

// Run tries the setup, the services, the suite, each check and the formatter of a board.
// A command that fails is in the result, and is not an error.
func Run(ctx context.Context, gates *gate.Runner, b board.Board, commit string) (Result, error) {
	baseline, err := gates.Baseline(ctx, b, commit)
	refusal, refused := errors.AsType[*gate.BaselineError](err)
	if err != nil && !refused {
		return Result{}, err
	}
	// Each check has a step of its own.
	refused = refused && !refusal.OfChecks
	r := Result{Baseline: baseline}
	// A refusal does not always say how far the baseline came, so what the suite needs is then tried alone.
	for _, need := range needs(b) {
		if refused && !need.isMet(ctx, gates, commit, refusal) {
			r.Steps = append(r.Steps, refusedStep(need.name, refusal))
			return r, ctx.Err()
		}
		r.Steps = append(r.Steps, Step{Name: need.name, OK: true, Detail: need.detail})
	}
	if refused {
		r.Steps = append(r.Steps, refusedStep("test", refusal))
	} else {
		r.Steps = append(r.Steps, Step{Name: "test", OK: true, Detail: describeSuite(baseline)})
	}

	checks, err := gates.TryChecks(ctx, b, commit)
	if err != nil {
		return r, err
	}
	for _, check := range checks {
		const fix = "A check that fails before the work guards nothing. Fix what it reports, or correct its command."
		r.Steps = append(r.Steps, commandStep("check "+check.Name, check, fix))
	}
	if b.Format == "" {
		return r, nil
	}
	formatted, err := gates.TryFormat(ctx, b, commit)
	r.Steps = append(r.Steps, commandStep("format", formatted, "Correct `format`, or remove it."))
	return r, err
}

const servicesStep = "services"

// need is something that must be ready before the suite can run, with a board that has no more than that.
type need struct {
	name, detail string
	board        board.Board
}

func needs(b board.Board) (all []need) {
	b.Checks = []project.Check{{Name: "ready", Run: "true"}}
	if b.Setup != "" {
		alone := b
		alone.Services = nil
		all = append(all, need{"setup", oneLine(b.Setup), alone})
	}
	var names []string
	for _, s := range b.Services {
		names = append(names, s.Name)
	}
	if len(names) > 0 {
		all = append(all, need{servicesStep, strings.Join(names, ", "), b})
	}
	return all
}

// isMet tries a need alone after a refusal. Services that have just failed are not waited for again.
func (n need) isMet(ctx context.Context, gates *gate.Runner, commit string, refusal *gate.BaselineError) bool {
	if n.name == servicesStep && refusal.OfService {
		return false
	}
	results, err := gates.TryChecks(ctx, n.board, commit)
	return err == nil && results[0].OK()
}

func refusedStep(name string, refusal *gate.BaselineError) Step {
	fix := strings.TrimSpace(strings.TrimPrefix(refusal.Explain(), refusal.What))
	return Step{Name: name, Detail: refusal.What, Fix: fix, Broken: true, advice: refusal.Fix}
}

func describeSuite(baseline journal.BaselineRecorded) string {
	if !baseline.Suite.PerTest {
		return "it passes, but gives only an exit code"
	}
	detail := text.Count(baseline.Suite.Passed, "test") + " passing"
	if len(baseline.Failing) > 0 {
		detail += fmt.Sprintf(", and %d failing: %s", len(baseline.Failing), text.List(baseline.Failing, 5))
	}
	return detail
}

// The shell exits with these codes if it cannot run a program, or cannot find it.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

const maxOutputBytes = 1500

func commandStep(name string, ran gate.CommandResult, fix string) Step {
	command := oneLine(ran.Command)
	if ran.OK() {
		return Step{Name: name, OK: true, Detail: command}
	}
	step := Step{Name: name, Detail: fmt.Sprintf("`%s` exited %d", command, ran.Exit), Fix: fix, Command: ran.Command}
	switch {
	case ran.TimedOut:
		step.Detail = fmt.Sprintf("`%s` was stopped after %s", command, ran.Took.Round(time.Second))
		step.Fix = "Raise limits.command in the fleet file, or narrow the command."
		step.Broken = true
	case ran.Exit == exitCannotRun || ran.Exit == exitNotFound:
		step.Fix = "A program is missing. Install it in `setup`, or on this machine."
		step.Broken = true
	}
	step.advice = step.Fix
	step.Detail = strings.TrimSpace(step.Detail + "\n" + text.Clip(ran.Output, maxOutputBytes))
	return step
}

func oneLine(script string) string { return text.Line(strings.ReplaceAll(script, "\n", "; "), 200) }
