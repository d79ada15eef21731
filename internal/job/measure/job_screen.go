package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/job"
	"bob/internal/model/route"
	"bob/internal/workspace/home"
)

const (
	defaultPageCount = 100
	maxPageCount     = 10_000
)

// RunScreen measures how well vision models find targets and confirm clicks.
func RunScreen(ctx context.Context, h *home.Home, o Options) (Grounding, error) {
	g := Grounding{Subject: Screen, Synthetic: true, Seed: o.Seed, Scale: o.Scale}
	count := cmp.Or(o.Items, defaultPageCount)
	// The comparisons are written so that a scale of NaN fails them.
	if scaleFits := o.Scale >= 1 && o.Scale <= 3; !scaleFits {
		return g, usage.Error("--scale must be from 1 to 3, as a screen's is")
	}
	if count > maxPageCount {
		return g, usage.Errorf("--items must be %d or fewer", maxPageCount)
	}
	f, err := h.LoadFleet()
	if err != nil {
		return g, err
	}
	models, err := chooseVisionModels(f, o.Models)
	if err != nil {
		return g, err
	}
	key := append(job.ModelNames(models), fmt.Sprint(g.Subject, o.Seed, count, o.Scale))
	spec := job.Spec{Kind: JobKind(), Key: key, Fleet: f, Settings: o.Settings}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Grounding, error) {
		runner, refs := newJobRunner(env, llm.Vision, models)
		items, interruption := runner.Screens(ctx, f, o.Seed, count, o.Scale)
		bill, err := env.End(ctx, interruption)
		g.ID = env.ID
		g.Items = items
		g.Interrupted = job.DescribeInterruption(ctx, interruption)
		g.Summarize(refs, bill, o.Bar)
		return g, errors.Join(err, env.SaveReport(ctx, text.List(job.ModelNames(models), 4)+" on generated screens", g))
	})
}

// chooseVisionModels returns the named models, or else those of the vision role.
func chooseVisionModels(f *fleet.Fleet, named []string) ([]*fleet.Model, error) {
	if len(named) == 0 {
		named = job.ModelNames(route.Eligible(f, llm.Vision, nil))
	}
	if len(named) == 0 {
		return nil, usage.Errorf("%s has no commodity or local model under roles.vision; add one, or name one with --model", f.Path)
	}
	for _, name := range named {
		if m := f.Models[name]; m != nil && (m.Tier == fleet.Frontier || m.Provider.Kind.IsCLI()) {
			return nil, usage.Errorf("%s cannot hold the vision role, which needs a commodity or local model of an HTTP kind; name another", name)
		}
	}
	return findNamedModels(f, named)
}
