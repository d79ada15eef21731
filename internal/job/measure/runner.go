// Package measure scores critics and vision models on items whose right answer is known.
//
// An item is either sound, and should pass, or a plant, which has a known fault and should be rejected. A [Runner]
// puts the items to each model: claims (claims.go), commits (bugs.go) or screenshots (screen.go). [Report] and
// [Grounding] turn the answers into rates with 95% intervals, and compare them with [Thresholds].
package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Candidate is a model to measure. Its router has no other model, so that no fallback can answer for it.
type Candidate struct {
	journal.ModelRef
	// Key prefixes the model's threads in the journal. It changes if the model or its settings do.
	Key    string
	Models *route.Router
}

// Runner puts items to models. When it is run again on the same log, it pays for no reply twice.
type Runner struct {
	Log         journal.Log
	Models      []Candidate
	Concurrency int
	Progress    func(done, of int)
}

// answerFunc asks one model about the item at index i. It returns only errors that interrupt the measurement, as
// selected by verify.Interruption.
type answerFunc func(ctx context.Context, candidate Candidate, task string, i int) (Answer, error)

// collectAnswers asks every model about every item, and stores the answers in the items. After an error, the missing
// answers count as Errored until the measurement is resumed.
func (r Runner) collectAnswers(ctx context.Context, items []Item, ask answerFunc) error {
	// An unreadable reply is a final result. Asking again after a resume would make the model look better than it is.
	unreadable, err := journal.All[journal.ReplyUnreadable](ctx, r.Log, "")
	if err != nil {
		return err
	}
	var errs []error
	for n, candidate := range r.Models {
		errs = append(errs, candidate.Models.Each(len(items), r.Concurrency, func(i int) (err error) {
			task := fmt.Sprint(candidate.Key, "/", i+1)
			answer := Errored
			if !slices.Contains(unreadable, journal.ReplyUnreadable{Task: task}) {
				answer, err = ask(ctx, candidate, task, i)
				if answer == Errored && err == nil {
					err = r.Log.Append(ctx, journal.ReplyUnreadable{Task: task})
				}
			}
			items[i].Answers[candidate.Model] = answer
			return err
		}, func(done, of int) { r.Progress(n*of+done, of*len(r.Models)) }))
	}
	return errors.Join(errs...)
}
