// Package review runs the gates and the audit on a branch that no board built, and changes nothing.
// Start with [Run] in job.go. review.go has the steps of the review itself.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/config/project"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/run/preflight"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
	"bob/internal/workspace/services"
)

// JobKind describes a review to the lifecycle.
func JobKind() job.Kind { return job.Kind{Name: journal.ReviewJob, Continues: job.Never} }

// Options say what to review, and how.
type Options struct {
	Range string
	// Commands has the settings that the user gave, which win over those of the project.
	Commands project.Project
	// Sprint says what the change may do. Only its Kind, ChangesTests and Exempt are used.
	Sprint board.Sprint
	// Authors lists the families that wrote the change, besides those that its commits name.
	Authors   []string
	NoAudit   bool
	NoSandbox bool
	// Timeout limits each command. Zero means the fleet's limit.
	Timeout time.Duration
	job.Settings
}

func (o Options) validate() error {
	switch {
	case !slices.Contains([]board.Kind{"", board.Feature, board.Refactor, board.Tests, board.Docs}, o.Sprint.Kind):
		return usage.Error("--kind must be feature, refactor, tests or docs")
	case o.Commands.TestReport != "" && o.Commands.Test == "":
		return usage.Error("--test-report needs --test, the command that writes it")
	}
	return nil
}

// Run reviews a range of commits.
func Run(ctx context.Context, h *home.Home, o Options) (Report, error) {
	if err := o.validate(); err != nil {
		return Report{}, err
	}
	deps, err := loadDeps(ctx, h, o)
	if err != nil {
		return Report{}, err
	}
	r := &reviewer{sprint: o.Sprint}
	r.commits, err = deps.User.Range(ctx, o.Range)
	if errors.Is(err, git.ErrRange) {
		return Report{}, usage.Error(err.Error())
	}
	if err != nil {
		return Report{}, err
	}
	if !o.NoAudit {
		r.authors, err = authorFamilies(deps.Fleet, r.commits, o.Authors)
		if err != nil {
			return Report{}, err
		}
	}
	settings, err := resolveProject(ctx, deps.User, r.commits, o.Commands)
	if err != nil {
		return Report{}, err
	}
	if err := services.Check(deps.Sandbox, settings.Project); err != nil {
		return Report{}, err
	}
	r.commands = board.Board{Project: settings.Project}

	key := append(jobKey(r.commits, o), settings.Fingerprint())
	spec := job.Spec{Kind: JobKind(), Key: key, Fleet: deps.Fleet, Sandbox: deps.Sandbox, Settings: o.Settings}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Report, error) {
		if err := env.Log.Append(ctx, preflight.Warnings(settings.Notes)...); err != nil {
			return Report{}, err
		}
		if err := r.open(ctx, env, deps.Repo, o); err != nil {
			return Report{}, err
		}
		report, err := r.run(ctx)
		report.CommandsFrom = settings.Source
		interruption := err
		if report.Unaudited != "" {
			interruption = errors.New(report.Unaudited)
		}
		bill, endErr := env.End(ctx, interruption)
		report.Bill = bill.Bill()
		return report, errors.Join(err, endErr)
	})
}

// resolveProject returns the settings that judge a range of commits.
func resolveProject(ctx context.Context, user git.UserRepo, commits git.Range, given project.Project) (preflight.Project, error) {
	p, err := preflight.ResolveProject(ctx, user, preflight.ProjectQuery{Own: given, OwnSource: "the flags", Review: &commits})
	if err == nil && p.Test == "" {
		const advice = "bob cannot tell how this project is tested; name the command with --test, " +
			"and if need be --setup and --test-report, or give them in an untracked " + project.FileName
		err = usage.Error(strings.Join(append([]string{advice}, p.Notes...), "\n"))
	}
	return p, err
}

// jobKey identifies a review by its commits and options. It has no path, so it is the same in every clone.
func jobKey(commits git.Range, o Options) []string {
	return []string{
		commits.Base, commits.Head, o.Commands.Setup, o.Commands.Test, o.Commands.TestReport,
		fmt.Sprintf("%q %q %q %q %t", o.Sprint.Kind, o.Sprint.ChangesTests, o.Sprint.Exempt, o.Authors, o.NoAudit),
	}
}

// loadDeps loads the repository and the sandbox. With NoAudit the fleet is nil, but its file is still hidden.
func loadDeps(ctx context.Context, h *home.Home, o Options) (preflight.Deps, error) {
	path, err := h.FleetPath()
	if err != nil {
		return preflight.Deps{}, err
	}
	if o.NoAudit {
		repo, err := h.OpenRepo(ctx, h.WorkDir, sandbox.Options{Off: o.NoSandbox})
		return preflight.Deps{Repo: repo}, err
	}
	f, err := h.LoadFleetAt(path)
	if err != nil {
		return preflight.Deps{}, usage.Errorf("%v\nWith --no-audit, the gates run alone, and need no fleet.", err)
	}
	return preflight.Load(ctx, h, f, h.WorkDir, o.NoSandbox)
}

// authorFamilies returns the families that may not judge a range, and checks that enough critics are left.
func authorFamilies(f *fleet.Fleet, commits git.Range, named []string) ([]string, error) {
	families := slices.Concat(creditedFamilies(commits.Messages(), job.CriticFamilies(f, nil)), job.AuthorFamilies(f, named))
	slices.Sort(families)
	families = slices.Compact(families)
	if len(job.CriticFamilies(f, families)) < f.Limits.CriticFamilies {
		return nil, usage.Errorf("%s has too few critics outside the authors' families (%s); add one, or use --no-audit",
			f.Path, strings.Join(families, ", "))
	}
	return families, nil
}

// open gives the reviewer its log, models and checkouts.
func (r *reviewer) open(ctx context.Context, env *job.Env, repo home.Repo, o Options) (err error) {
	r.log = env.Log
	timeout := fleet.DefaultCommandTimeout
	if !o.NoAudit {
		if err := env.Log.Append(ctx, job.WarnUnknownAuthors(env.Fleet, o.Authors)...); err != nil {
			return err
		}
		r.models, err = env.Models.Router(ctx)
		if err != nil {
			return err
		}
		r.criticFamilies = env.Fleet.Limits.CriticFamilies
		timeout = env.Fleet.Limits.Command
	}
	r.pool, err = env.ScratchPool(ctx, home.Scratch{Repo: repo, Commit: r.commits.Head, Timeout: cmp.Or(o.Timeout, timeout)})
	if err != nil {
		return err
	}
	if err := r.pool.Clone.Fetch(ctx, r.commits.Base); err != nil {
		return err
	}
	// The branch under review does not get to choose how its files are checked out.
	return r.pool.Clone.TrustAttributes(ctx, r.commits.Base, &journal.RepoView{})
}
