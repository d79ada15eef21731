package measure

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/report/overview"
	"bob/internal/workspace/home"
)

// JobKind describes a measurement to the lifecycle.
func JobKind() job.Kind {
	return job.Kind{
		Name:     journal.MeasureJob,
		Notifies: true,
		List: func(_ context.Context, o *overview.Overview, j overview.Job, _ journal.Log) error {
			o.Measurements = append(o.Measurements, j)
			return nil
		},
	}
}

// Options say which models to measure, and on what.
type Options struct {
	// Models names models of the fleet. If it is empty, those of the measured role are used.
	Models []string
	// Items is the size of the set. Zero means the default.
	Items int
	Seed  uint64
	Bar   Thresholds
	job.Settings

	// Set is a file of labelled claims, for [RunClaims].
	Set string
	// Docs lists files and folders to make claims from, for [RunClaims].
	Docs []string

	// Setup and NoSandbox are for [RunBugs].
	Setup     string
	NoSandbox bool

	// Scale is the display scaling, for [RunScreen].
	Scale float64
}

// LoadResult returns the latest report of a measurement of any subject.
func LoadResult(ctx context.Context, h *home.Home, id string) (Result, error) {
	if header, err := job.LoadReport[struct{ Subject Subject }](ctx, h, JobKind(), id); err == nil && header.Subject == Screen {
		return job.LoadReport[Grounding](ctx, h, JobKind(), id)
	}
	return job.LoadReport[Report](ctx, h, JobKind(), id)
}

// runCriticJob measures some models as critics, and completes the report with their answers.
// setKey identifies the set, and judgeSet has the models judge it.
func runCriticJob(ctx context.Context, h *home.Home, f *fleet.Fleet, o Options, r Report, setKey []string,
	judgeSet func(context.Context, Runner) ([]Item, error),
) (Report, error) {
	models, err := chooseCritics(f, o.Models)
	if err != nil {
		return r, err
	}
	// The limit on frontier audits protects builds. A frontier model that the user names here builds nothing.
	f.Limits.FrontierAudits = math.MaxInt
	names := job.ModelNames(models)
	spec := job.Spec{Kind: JobKind(), Key: slices.Concat(setKey, names), Fleet: f, Settings: o.Settings}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Report, error) {
		runner, refs := newJobRunner(env, llm.Critic, models)
		items, interruption := judgeSet(ctx, runner)
		bill, err := env.End(ctx, interruption)
		r.ID = env.ID
		r.Items = items
		r.Interrupted = job.DescribeInterruption(ctx, interruption)
		r.Summarize(refs, bill, o.Bar)
		subject := fmt.Sprintf("%s on %s from %s", text.List(names, 4), r.Subject, r.Set)
		return r, errors.Join(err, env.SaveReport(ctx, subject, r))
	})
}

// newJobRunner returns a runner in which each model fills the role alone, so that none falls back to another.
func newJobRunner(env *job.Env, role llm.Role, models []*fleet.Model) (runner Runner, refs []journal.ModelRef) {
	runner = Runner{Log: env.Log, Concurrency: env.Fleet.Limits.Parallel, Progress: env.Progress}
	for _, m := range models {
		ref := journal.ModelRef{Model: m.Name, Family: m.Family, Tier: m.Tier}
		// The key changes with the model's settings, so that no reply from under other settings is reused.
		key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", m.Name, m.ID, m.Tools, m.Params))
		router := env.Router(map[llm.Role][]*fleet.Model{role: {m}})
		refs = append(refs, ref)
		runner.Models = append(runner.Models, Candidate{ModelRef: ref, Key: fmt.Sprintf("%x", key[:4]), Models: router})
	}
	return runner, refs
}

// chooseCritics returns the named models, or else the fleet's critics that are not frontier models.
func chooseCritics(f *fleet.Fleet, named []string) ([]*fleet.Model, error) {
	if len(named) > 0 {
		return findNamedModels(f, named)
	}
	return slices.DeleteFunc(slices.Clone(f.Roles[llm.Critic]), func(m *fleet.Model) bool { return m.Tier == fleet.Frontier }), nil
}

func findNamedModels(f *fleet.Fleet, names []string) (models []*fleet.Model, err error) {
	for _, name := range names {
		switch m := f.Models[name]; {
		case m == nil:
			return nil, usage.Errorf("%s has no model %q; it has %s", f.Path, name, text.List(slices.Sorted(maps.Keys(f.Models)), 20))
		case m.Tier == fleet.Frontier && m.Provider.Plan == nil:
			return nil, usage.Errorf("%s is a frontier model, which may be a critic only on a subscription; name another", name)
		case m.Provider.KeyMissing():
			return nil, usage.Errorf("%s needs the key in %s; export it", name, m.Provider.KeyEnv)
		case !slices.Contains(models, m):
			models = append(models, m)
		}
	}
	return models, nil
}
