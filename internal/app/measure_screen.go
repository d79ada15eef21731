package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/job/measure"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

const (
	usualPages = 100
	mostPages  = 10_000
)

// MeasureScreen measures how vision models find targets and confirm clicks.
func (a *App) MeasureScreen(ctx context.Context, o MeasureOptions) (measure.Grounding, error) {
	g := measure.Grounding{Subject: measure.Screen, Synthetic: true, Seed: o.Seed, Scale: o.Scale}
	pages := cmp.Or(o.Items, usualPages)
	if !(o.Scale >= 1 && o.Scale <= 3) {
		return g, misuse("--scale must be from 1 to 3, as a screen's is")
	} else if pages > mostPages {
		return g, misuse("--items must be %d or fewer", mostPages)
	}
	f, err := a.loadFleet()
	if err != nil {
		return g, err
	}
	models, err := seers(f, o.Models)
	if err != nil {
		return g, err
	}
	ctx, j, err := a.takeJob(ctx, f, o.Spending, journal.MeasureJob, append(names(models), fmt.Sprint(g.Subject, o.Seed, pages, o.Scale))...)
	if err != nil {
		return g, err
	}
	defer j.close()
	m, all := j.exam(llm.Vision, models, o.Done)
	items, interruption := m.Screens(ctx, f, o.Seed, pages, o.Scale)
	bill, why, err := j.end(ctx, interruption)
	g.ID = j.log.Run
	g.Items = items
	g.Interrupted = why
	g.Summarize(all, bill, o.Bar)
	return g, errors.Join(err, keep(ctx, j, text.List(names(models), 4)+" on generated screens", g))
}

// seers are the named models, or else those of the vision role.
func seers(f *fleet.Fleet, named []string) ([]*fleet.Model, error) {
	if len(named) == 0 {
		named = names(route.Eligible(f, llm.Vision, nil))
		if len(named) == 0 {
			return nil, misuse("%s has no commodity or local model under roles.vision; add one, or name one with --model", f.Path)
		}
	}
	for _, name := range named {
		if m := f.Models[name]; m != nil && (m.Tier == fleet.Frontier || m.Provider.Kind.IsCLI()) {
			return nil, misuse("%s cannot hold the vision role, which needs a commodity or local model of an HTTP kind; name another", name)
		}
	}
	return examinees(f, named)
}
