package measure

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"image"
	"regexp"

	"bob/internal/agent"
	"bob/internal/config/fleet"
	"bob/internal/evidence/screen/vision"
	"bob/internal/evidence/verify"
	"bob/internal/job/measure/pages"
	"bob/internal/record/journal"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Point is x and y, in pixels of the screenshot.
type Point [2]int

func pointOf(p image.Point) Point { return Point{p.X, p.Y} }

// Target is what was to be found on one page, with each model's attempt.
type Target struct {
	What     string             `json:"what"`
	Layout   string             `json:"layout"`
	Dark     bool               `json:"dark"`
	Small    bool               `json:"small"`
	Box      [2]Point           `json:"box"`
	Hit      Point              `json:"hit"` // the planted clicks
	Miss     Point              `json:"miss"`
	MissKind string             `json:"miss_kind"`
	Attempts map[string]Attempt `json:"attempts"`
}

// Attempt is what one model made of one page.
type Attempt struct {
	Answered bool     `json:"answered"` // readably, if only to say that the target is not there
	Point    *Point   `json:"point"`
	Off      *float64 `json:"pixel_error"` // from the target's centre, in pixels of the interface
	Inside   bool     `json:"inside"`
	Agreed   bool     `json:"anchor_agreed"` // with Point

	Naive    Verdicts `json:"naive"`
	Anchored Verdicts `json:"anchored"`
}

// Verdicts say whether each planted click was confirmed.
type Verdicts struct {
	Hit  Answer `json:"hit"`
	Miss Answer `json:"miss"`
}

// Screens measures how models find targets on generated pages, and how they confirm clicks.
func (m Runner) Screens(ctx context.Context, f *fleet.Fleet, seed uint64, screens int, scale float64) ([]Target, error) {
	targets := make([]Target, screens)
	var errs []error
	for n, e := range m.Models {
		errs = append(errs, e.Models.Each(screens, m.Concurrency, func(i int) (err error) {
			page := pages.Draw(seed, i, scale) // one at a time, since they are large
			if n == 0 {
				targets[i] = targetOf(page)
			}
			eye := vision.New(f, e.Models, m.Log, fmt.Sprint(e.Key, "/", i+1))
			eye.Fleet = []*fleet.Model{f.Models[e.Model]}
			targets[i].Attempts[e.Model], err = attempt(ctx, eye, page)
			return err
		}, func(done, of int) { m.Progress(n*of+done, of*len(m.Models)) }))
	}
	return targets, errors.Join(errs...)
}

func targetOf(p pages.Page) Target {
	t := Target{What: p.What, Layout: p.Layout, Dark: p.Dark, Small: p.Small, Box: [2]Point{pointOf(p.Box.Min), pointOf(p.Box.Max)},
		Hit: pointOf(p.Hit), Miss: pointOf(p.Miss), MissKind: "near miss", Attempts: map[string]Attempt{}}
	if p.LookAlike {
		t.MissKind = "look-alike"
	}
	return t
}

// attempt leaves as an error whatever it could not ask.
func attempt(ctx context.Context, eye vision.Locator, p pages.Page) (Attempt, error) {
	a := Attempt{Naive: Verdicts{Errored, Errored}, Anchored: Verdicts{Errored, Errored}}
	seen, err := eye.Locate(ctx, p.Shot, p.Scale, p.What)
	if err != nil {
		return a, verify.Interruption(err)
	}
	a.Answered = !seen.Unreadable
	if seen.Found {
		a.Point = new(pointOf(seen.Point))
		a.Off = new(vision.Distance(seen.Point, p.Centre, p.Scale))
		a.Inside = seen.Point.In(p.Box)
	}

	again, err := eye.Relocate(ctx, p.Shot, p.Scale, p.What)
	if err != nil {
		return a, verify.Interruption(err)
	}
	a.Anchored = Verdicts{anchored(again, p.Hit, p.Scale), anchored(again, p.Miss, p.Scale)}
	a.Agreed = seen.Found && anchored(again, seen.Point, p.Scale) == Passed

	question := prompts.Render("naive.md", p.What)
	said, err := eye.Ask(ctx, p.Marked(p.Hit), question)
	a.Naive.Hit = naive(said)
	if err == nil {
		said, err = eye.Ask(ctx, p.Marked(p.Miss), question)
		a.Naive.Miss = naive(said)
	}
	return a, verify.Interruption(err)
}

func anchored(s vision.Location, click image.Point, scale float64) Answer {
	switch {
	case s.Unreadable:
		return Errored
	case s.Found && vision.Near(s.Point, click, scale):
		return Passed
	}
	return Rejected
}

var yes, no = regexp.MustCompile(`(?i)\byes\b`), regexp.MustCompile(`(?i)\bno\b`)

func naive(said journal.MessageAdded) Answer {
	switch confirms, denies := yes.MatchString(said.Message.Text), no.MatchString(said.Message.Text); {
	case confirms == denies:
		return Errored
	case confirms:
		return Passed
	}
	return Rejected
}
