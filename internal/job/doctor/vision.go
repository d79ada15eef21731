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

// probeSight has a model point at a large button, which shows both that it sees and how it counts.
func probeSight(ctx context.Context, m *fleet.Model, model llm.Model, log journal.Log) Check {
	c := Check{Name: m.Name}
	page := pages.Easy()
	began := time.Now()
	eye := vision.Locator{Models: model, Log: log, Caller: llm.Caller{Role: llm.Vision, Thread: m.Name}, Fleet: []*fleet.Model{m}}
	seen, err := eye.Locate(ctx, page.Shot, page.Scale, page.What)
	switch failure, failed := errors.AsType[*llm.Failure](err); {
	case failed:
		c.Detail = "shown an image: " + failure.Message
		c.Fix = mend(failure)
	case err != nil:
		c.Detail = err.Error()
	case !seen.Found || !seen.Point.In(page.Box):
		c.Detail = "it answered, but did not point at the one button in an image"
		c.Fix = fmt.Sprintf("check that its server takes images and that its `coordinates` are %s, or use a model that is trained to point", m.Coordinates)
	default:
		c.OK = true
		c.Detail = "found a button in an image in " + time.Since(began).Round(10*time.Millisecond).String()
	}
	return c
}
