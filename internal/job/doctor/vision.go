package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/evidence/screen/vision"
	"bob/internal/job/measure/pages"
	"bob/internal/record/journal"
)

// probeVision has a model point at a large button, which tests both that it sees images and that its coordinates are
// configured correctly.
func probeVision(ctx context.Context, m *fleet.Model, model llm.Model, log journal.Log) Check {
	c := Check{Name: m.Name}
	page := pages.Easy()
	began := time.Now()
	locator := vision.Locator{Models: model, Log: log, Caller: llm.Caller{Role: llm.Vision, Thread: m.Name}, Fleet: []*fleet.Model{m}}
	location, err := locator.Locate(ctx, page.Shot, page.Scale, page.What)
	failure, failed := errors.AsType[*llm.Failure](err)
	switch {
	case failed:
		c.Detail = "shown an image: " + failure.Message
		c.Fix = fixFor(failure)
	case err != nil:
		c.Detail = err.Error()
	case !location.Found || !location.Point.In(page.Box):
		c.Detail = "it answered, but did not point at the one button in an image"
		c.Fix = fmt.Sprintf("check that its server takes images and that its `coordinates` are %s, "+
			"or use a model that is trained to point", m.Coordinates)
	default:
		c.OK = true
		c.Detail = "found a button in an image in " + elapsed(began)
	}
	return c
}
