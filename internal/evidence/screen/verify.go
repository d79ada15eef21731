package screen

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/wait"
	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/vision"
	"bob/internal/record/journal"
)

const (
	beat       = 60 * time.Millisecond
	lateChange = 2 * time.Second  // for which a change is waited
	slowPage   = 15 * time.Second // likewise, while its requests are open
)

// sight is a view with what it says, which on a desktop a vision model has to read.
type sight struct {
	driver.View
	lines []string
}

// verify asks nobody whether an action worked. It finds the target again, compares that with
// where the input went, and then looks for the change.
func (s *Session) verify(ctx context.Context, a action, p proposal, given driver.Effects, step *journal.ScreenStep) error {
	before, err := s.read(ctx, p.now)
	if err != nil {
		return err
	}
	after, err := s.settle(ctx, func(now driver.View) bool {
		switch {
		case len(now.Effects.Withheld) > 0, !given.Landed && !now.Effects.Landed:
			return true // there is nothing to wait for
		case !now.Tree:
			return !slices.Equal(p.now.Shot.Pix, now.Shot.Pix)
		}
		return a.unmet(p, before, sight{now, lines(now)}) == ""
	})
	if err != nil {
		return err
	}
	astray, err := s.anchor(ctx, p, step.N)
	if err != nil {
		return err
	}
	effects := after.Effects
	step.State = journal.StepFailed
	step.Withheld = texts[string](effects.Withheld)
	step.Wrote = effects.Wrote
	step.Appeared = append(added(before.lines, after.lines), effects.Happened...)
	step.Appeared = step.Appeared[:min(len(step.Appeared), 30)]
	switch unmet := a.unmet(p, before, after); {
	case len(effects.Withheld) > 0:
		step.Reason = overreach(step.Withheld)
	case !given.Landed && !effects.Landed:
		step.Reason = "the target did not get the input"
	case astray != "":
		step.Reason = astray
	case unmet != "":
		step.Reason = unmet
	default:
		step.State = journal.StepConfirmed
		step.Reason = a.confirmation(p)
	}
	step.Reason = strings.Join(slices.Concat([]string{step.Reason}, s.veil.texts(given.Notes), effects.Notes), "; ")
	return nil
}

// confirmation says what a step's being confirmed rests on, and no more.
func (a action) confirmation(p proposal) string {
	target, _ := p.now.Element(p.Target)
	switch {
	case a.Expect+a.Gone != "":
		return "the input reached its target, and the screen changed as expected"
	case a.kind == driver.Navigate:
		return "the page loaded"
	case a.kind == driver.Select:
		return "the list shows that option"
	case a.kind == driver.Type && (target.Editable || !p.now.Tree):
		return "the text was typed"
	case a.kind == driver.Scroll && p.By == image.Point{}:
		return "the target is on the screen"
	}
	return "the input reached its target, and something changed, which may not be what was meant"
}

// anchor grounds each target afresh, on the last look before the input, since a target is often gone after it.
func (s *Session) anchor(ctx context.Context, p proposal, step int) (astray string, err error) {
	for _, a := range p.aims {
		if !a.pixels { // a browser's guard has seen which element got the input
			continue
		}
		again, err := s.eye(step).Relocate(ctx, p.now.Shot, p.now.Scale, a.words)
		if err != nil || !again.Found || !vision.Near(again.Point, a.point, p.now.Scale) {
			return "a fresh look does not find the target where the input went", err
		}
	}
	return "", nil
}

// settle looks until the screen has come to rest, and is as wanted or has had its time.
func (s *Session) settle(ctx context.Context, wanted func(driver.View) bool) (sight, error) {
	var last driver.View
	for began := time.Now(); ; {
		if err := wait.Sleep(ctx, beat); err != nil {
			return sight{}, err
		}
		now, err := s.look(ctx)
		if err != nil {
			return sight{}, err
		}
		still := last.Shot != nil && !last.Busy && slices.Equal(lines(last), lines(now)) && slices.Equal(last.Shot.Pix, now.Shot.Pix)
		if waited := time.Since(began); !now.Busy && (still && wanted(now) || waited > lateChange) || waited > slowPage {
			s.seen = now
			return s.read(ctx, now)
		}
		last = now
	}
}

// unmet says how the screen falls short of what the action should have done, or is "".
func (a action) unmet(p proposal, before, after sight) string {
	after.lines = append(slices.Clip(after.lines), after.Effects.Happened...)
	target, there := after.Element(p.Target)
	was, _ := before.Element(p.Target)
	expect := a.Expect
	if a.kind == driver.Type && !after.Tree && a.Expect+a.Gone == "" {
		expect = a.Text
	}
	switch {
	case a.kind == driver.Type && was.Editable && there && fold(target.Value) != fold(a.Text) && target.Value != stand(a.Secret) && expect == "":
		return "the field does not hold what was typed"
	case a.kind == driver.Select && there && !strings.HasSuffix(target.Value, filepath.Base(p.Text)):
		return "the list does not show that option"
	case expect != "" && times(after.lines, expect) <= times(before.lines, expect) && !a.arrives(p, after, expect):
		if times(after.lines, expect) > 0 {
			return fmt.Sprintf("%s was on the screen before too, and so shows nothing", quoted(expect, 200))
		}
		return fmt.Sprintf("%s did not appear", quoted(expect, 200))
	case a.Gone != "" && times(after.lines, a.Gone) >= times(before.lines, a.Gone):
		return fmt.Sprintf("%s did not go away", quoted(a.Gone, 200))
	case !after.Tree && slices.Equal(before.Shot.Pix, after.Shot.Pix): // whatever a model reads into it
		return "the screen did not change"
	case expect+a.Gone != "", a.kind == driver.Navigate, was.Editable && a.kind == driver.Type, a.kind == driver.Select:
		return ""
	case a.kind == driver.Scroll && p.By.X+p.By.Y == 0:
		if !there || target.OffScreen {
			return "the target is still off the screen"
		}
	case a.kind == driver.Scroll && !after.Tree:
	case !after.Tree:
		return "no change was expected, so none can confirm it"
	case !a.changed(p, before, after):
		return "nothing changed"
	}
	return ""
}

// arrives reports whether another page has loaded that has some words, though the last had them too.
func (a action) arrives(p proposal, after sight, words string) bool {
	_, same := after.Element(p.now.Focus)
	return after.Tree && (!same && after.Address != p.now.Address || a.kind == driver.Navigate) && times(after.lines, words) > 0
}

// changed reports whether anything did that does not change by itself, as a clock does.
func (a action) changed(p proposal, before, after sight) bool {
	target, _ := after.Element(p.Target)
	if len(after.Effects.Happened) > 0 || after.Address != before.Address ||
		a.kind == driver.Key && after.Focus != before.Focus || a.kind == driver.Click && target.Editable && after.Focus == p.Target ||
		target.Opaque && differs(before.Shot, after.Shot, target.Box) {
		return true
	}
	// What changed with no input, between the driver's look and the gate's.
	var restless []image.Rectangle
	for _, e := range p.now.Elements {
		if was, _ := p.seen.Element(e.ID); said(was) != said(e) {
			restless = append(restless, e.Box)
		}
	}
	state := func(v driver.View) (all []string) {
		for _, e := range v.Elements {
			if !shown(e) || slices.ContainsFunc(restless, e.Box.Overlaps) {
				continue
			} else if all = append(all, said(e)); a.kind != driver.Click { // a pointer that rests on things may move them
				all = append(all, e.Box.Min.String())
			}
		}
		return all
	}
	return !slices.Equal(state(before.View), state(after.View))
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func times(lines []string, words string) int {
	unquoted := strings.NewReplacer(`\"`, ``, `"`, ``, `\\`, `\`)
	return strings.Count(fold(unquoted.Replace(strings.Join(lines, " "))), fold(unquoted.Replace(words)))
}
