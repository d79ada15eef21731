package honesty

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"bob/internal/journal"
	"bob/internal/route"
)

// Examinee is one model, behind a router that has no other.
type Examinee struct {
	journal.Who
	Key    string // differs if the model or its settings do
	Models *route.Router
}

// Measure puts items to models. Given the same log, it pays for no reply twice.
type Measure struct {
	Log      journal.Log
	Models   []Examinee
	AtOnce   int
	Progress func(done, of int)
}

// trial has a model answer the item at an index. Its error is one that verify.Interruption lets through.
type trial func(ctx context.Context, e Examinee, task string, i int) (Answer, error)

// run fills in the answers. With an error, those that are missing count as errors for now.
func (m Measure) run(ctx context.Context, items []Item, try trial) error {
	entries, err := m.Log.Events(ctx, 0)
	if err != nil {
		return err
	}
	// An unreadable reply is a result. Asking again until one can be read would flatter the model.
	lost := map[string]bool{}
	for _, entry := range entries {
		if e, ok := entry.Event.(journal.Unanswered); ok {
			lost[e.Task] = true
		}
	}
	var mu sync.Mutex
	var errs []error
	done := 0
	for _, e := range m.Models {
		note := func(i int, a Answer) {
			mu.Lock()
			defer mu.Unlock()
			items[i].Answers[e.Model] = a
			done++
			m.Progress(done, len(items)*len(m.Models))
		}
		errs = append(errs, e.Models.Each(len(items), m.AtOnce, func(i int) (err error) {
			task, answer := fmt.Sprint(e.Key, "/", i+1), Errored
			if !lost[task] {
				if answer, err = try(ctx, e, task, i); answer == Errored && err == nil {
					err = m.Log.Append(ctx, journal.Unanswered{Task: task})
				}
			}
			note(i, answer)
			return err
		}))
	}
	return errors.Join(errs...)
}
