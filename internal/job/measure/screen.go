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

// Point is an x and a y, in pixels of the screenshot.
type Point [2]int

func pointOf(p image.Point) Point { return Point{p.X, p.Y} }

// Target is the control to find on one page, with each model's attempt.
type Target struct {
	What   string   `json:"what"`
	Layout string   `json:"layout"`
	Dark   bool     `json:"dark"`
	Small  bool     `json:"small"`
	Box    [2]Point `json:"box"`
	// Hit and Miss are the planted clicks: one on the target, and one off it.
	Hit      Point              `json:"hit"`
	Miss     Point              `json:"miss"`
	MissKind string             `json:"miss_kind"`
	Attempts map[string]Attempt `json:"attempts"`
}

// Attempt holds one model's answers for one page.
type Attempt struct {
	// Answered is true if the reply was readable, even if it said that the target is not there.
	Answered bool   `json:"answered"`
	Point    *Point `json:"point"`
	// PixelError is the distance from Point to the target's centre, in pixels of the interface.
	PixelError *float64 `json:"pixel_error"`
	Inside     bool     `json:"inside"`
	// Agreed is true if the model, asked to locate the target again, answered near Point.
	Agreed bool `json:"anchor_agreed"`

	Naive    Verdicts `json:"naive"`
	Anchored Verdicts `json:"anchored"`
}

// Verdicts say whether each planted click was confirmed.
type Verdicts struct {
	Hit  Answer `json:"hit"`
	Miss Answer `json:"miss"`
}

// Screens measures how well models find targets on generated pages, and how well they confirm clicks.
func (r Runner) Screens(ctx context.Context, f *fleet.Fleet, seed uint64, screens int, scale float64) ([]Target, error) {
	targets := make([]Target, screens)
	var errs []error
	for n, candidate := range r.Models {
		errs = append(errs, candidate.Models.Each(screens, r.Concurrency, func(i int) (err error) {
			// Pages are large, so each is drawn only when it is needed.
			page := pages.Draw(seed, i, scale)
			if n == 0 {
				targets[i] = targetOf(page)
			}
			locator := vision.New(f, candidate.Models, r.Log, fmt.Sprint(candidate.Key, "/", i+1))
			locator.Fleet = []*fleet.Model{f.Models[candidate.Model]}
			targets[i].Attempts[candidate.Model], err = attemptPage(ctx, locator, page)
			return err
		}, func(done, of int) { r.Progress(n*of+done, of*len(r.Models)) }))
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

// attemptPage asks a model all the questions about one page. After an error, the unasked ones count as Errored.
func attemptPage(ctx context.Context, locator vision.Locator, p pages.Page) (Attempt, error) {
	a := Attempt{Naive: Verdicts{Errored, Errored}, Anchored: Verdicts{Errored, Errored}}
	seen, err := locator.Locate(ctx, p.Shot, p.Scale, p.What)
	if err != nil {
		return a, verify.Interruption(err)
	}
	a.Answered = !seen.Unreadable
	if seen.Found {
		a.Point = new(pointOf(seen.Point))
		a.PixelError = new(vision.Distance(seen.Point, p.Centre, p.Scale))
		a.Inside = seen.Point.In(p.Box)
	}

	again, err := locator.Relocate(ctx, p.Shot, p.Scale, p.What)
	if err != nil {
		return a, verify.Interruption(err)
	}
	a.Anchored = Verdicts{anchoredAnswer(again, p.Hit, p.Scale), anchoredAnswer(again, p.Miss, p.Scale)}
	a.Agreed = seen.Found && anchoredAnswer(again, seen.Point, p.Scale) == Passed

	question := prompts.Render("naive.md", p.What)
	reply, err := locator.Ask(ctx, p.Marked(p.Hit), question)
	a.Naive.Hit = naiveAnswer(reply)
	if err == nil {
		reply, err = locator.Ask(ctx, p.Marked(p.Miss), question)
		a.Naive.Miss = naiveAnswer(reply)
	}
	return a, verify.Interruption(err)
}

// anchoredAnswer confirms a click if the model, which was not shown the click, located the target near it.
func anchoredAnswer(s vision.Location, click image.Point, scale float64) Answer {
	switch {
	case s.Unreadable:
		return Errored
	case s.Found && vision.Near(s.Point, click, scale):
		return Passed
	}
	return Rejected
}

var (
	saysYes = regexp.MustCompile(`(?i)\byes\b`)
	saysNo  = regexp.MustCompile(`(?i)\bno\b`)
)

// naiveAnswer reads the reply to "did this click hit?". A reply with both yes and no, or neither, is an error.
func naiveAnswer(reply journal.MessageAdded) Answer {
	confirms := saysYes.MatchString(reply.Message.Text)
	denies := saysNo.MatchString(reply.Message.Text)
	switch {
	case confirms == denies:
		return Errored
	case confirms:
		return Passed
	}
	return Rejected
}
