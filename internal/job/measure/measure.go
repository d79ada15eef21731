package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Candidate is one model, behind a router that has no other.
type Candidate struct {
	journal.ModelRef
	Key    string // differs if the model or its settings do
	Models *route.Router
}

// Runner puts items to models. Given the same log, it pays for no reply twice.
type Runner struct {
	Log         journal.Log
	Models      []Candidate
	Concurrency int
	Progress    func(done, of int)
}

// trial has a model answer the item at an index. Its error is one that verify.Interruption lets through.
type trial func(ctx context.Context, e Candidate, task string, i int) (Answer, error)

// run fills in the answers. With an error, those that are missing count as errors for now.
func (m Runner) run(ctx context.Context, items []Item, try trial) error {
	// An unreadable reply is a result. Asking again until one can be read would flatter the model.
	lost, err := journal.All[journal.ReplyUnreadable](ctx, m.Log, "")
	if err != nil {
		return err
	}
	var errs []error
	for n, e := range m.Models {
		errs = append(errs, e.Models.Each(len(items), m.Concurrency, func(i int) (err error) {
			task := fmt.Sprint(e.Key, "/", i+1)
			answer := Errored
			if !slices.Contains(lost, journal.ReplyUnreadable{Task: task}) {
				answer, err = try(ctx, e, task, i)
				if answer == Errored && err == nil {
					err = m.Log.Append(ctx, journal.ReplyUnreadable{Task: task})
				}
			}
			items[i].Answers[e.Model] = answer
			return err
		}, func(done, of int) { m.Progress(n*of+done, of*len(m.Models)) }))
	}
	return errors.Join(errs...)
}
