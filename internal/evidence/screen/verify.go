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
	// settleInterval is the pause between observations while the screen settles.
	settleInterval = 60 * time.Millisecond
	// changeTimeout is how long to wait for an expected change.
	changeTimeout = 2 * time.Second
	// busyTimeout is how long to wait while the page has open requests.
	busyTimeout = 15 * time.Second
)

// reading is a view with its lines of text. On a desktop, the vision model has read them from the screenshot.
type reading struct {
	driver.View
	lines []string
}

// verify sets the state of a step whose input was sent. It never asks a model whether the action worked. It locates the
// target again, compares that with where the input went, and looks for the expected change.
func (s *Session) verify(ctx context.Context, a action, p proposal, sent driver.Effects, step *journal.ScreenStep) error {
	before, err := s.readText(ctx, p.now)
	if err != nil {
		return err
	}
	after, err := s.settle(ctx, func(now driver.View) bool {
		switch {
		case len(now.Effects.Withheld) > 0, !sent.Landed && !now.Effects.Landed:
			// The input missed or was withheld, so there is no change to wait for.
			return true
		case !now.Tree:
			return !slices.Equal(p.now.Shot.Pix, now.Shot.Pix)
		}
		return a.unmetExpectation(p, before, reading{now, viewLines(now)}) == ""
	})
	if err != nil {
		return err
	}
	mismatch, err := s.relocateTargets(ctx, p, step.N)
	if err != nil {
		return err
	}
	effects := after.Effects
	step.State = journal.StepFailed
	step.Withheld = convertStrings[string](effects.Withheld)
	step.Wrote = effects.Wrote
	step.Appeared = append(addedLines(before.lines, after.lines), effects.Happened...)
	step.Appeared = step.Appeared[:min(len(step.Appeared), 30)]
	switch unmet := a.unmetExpectation(p, before, after); {
	case len(effects.Withheld) > 0:
		step.Reason = withheldReason(step.Withheld)
	case !sent.Landed && !effects.Landed:
		step.Reason = "the target did not get the input"
	case mismatch != "":
		step.Reason = mismatch
	case unmet != "":
		step.Reason = unmet
	default:
		step.State = journal.StepConfirmed
		step.Reason = a.confirmation(p)
	}
	step.Reason = strings.Join(slices.Concat([]string{step.Reason}, s.redactor.redactAll(sent.Notes), effects.Notes), "; ")
	return nil
}

// confirmation states the evidence on which a step was confirmed, and claims no more than that.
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

// relocateTargets has the vision model find each vision-only target again, and returns a reason if it is not where the
// input went. It uses the last screenshot before the input, because a target often disappears afterwards.
func (s *Session) relocateTargets(ctx context.Context, p proposal, step int) (mismatch string, err error) {
	for _, a := range p.aims {
		// For other targets, the browser's guard script has seen which element got the input.
		if !a.visionOnly {
			continue
		}
		again, err := s.locator(step).Relocate(ctx, p.now.Shot, p.now.Scale, a.description)
		if err != nil || !again.Found || !vision.Near(again.Point, a.point, p.now.Scale) {
			return "when asked again, the vision model did not find the target where the input went", err
		}
	}
	return "", nil
}

// settle observes the screen until it is stable and wanted returns true, or until a timeout. It sets s.seen.
func (s *Session) settle(ctx context.Context, wanted func(driver.View) bool) (reading, error) {
	var last driver.View
	for began := time.Now(); ; {
		if err := wait.Sleep(ctx, settleInterval); err != nil {
			return reading{}, err
		}
		now, err := s.observe(ctx)
		if err != nil {
			return reading{}, err
		}
		stable := last.Shot != nil && !last.Busy && slices.Equal(viewLines(last), viewLines(now)) &&
			slices.Equal(last.Shot.Pix, now.Shot.Pix)
		waited := time.Since(began)
		if !now.Busy && (stable && wanted(now) || waited > changeTimeout) || waited > busyTimeout {
			s.seen = now
			return s.readText(ctx, now)
		}
		last = now
	}
}

// unmetExpectation says how the screen differs from what the action should have produced. It returns "" if the action
// had its effect.
func (a action) unmetExpectation(p proposal, before, after reading) string {
	after.lines = append(slices.Clip(after.lines), after.Effects.Happened...)
	target, there := after.Element(p.Target)
	was, _ := before.Element(p.Target)
	expect := a.Expect
	if a.kind == driver.Type && !after.Tree && a.Expect+a.Gone == "" {
		expect = a.Text
	}
	switch {
	case a.kind == driver.Type && was.Editable && there && normalize(target.Value) != normalize(a.Text) &&
		target.Value != placeholder(a.Secret) && expect == "":
		return "the field does not hold what was typed"
	case a.kind == driver.Select && there && !strings.HasSuffix(target.Value, filepath.Base(p.Text)):
		return "the list does not show that option"
	case expect != "" && countMatches(after.lines, expect) <= countMatches(before.lines, expect) &&
		!a.loadedPageWith(p, after, expect):
		if countMatches(after.lines, expect) > 0 {
			return fmt.Sprintf("%s was on the screen before too, and so shows nothing", quoted(expect, 200))
		}
		return fmt.Sprintf("%s did not appear", quoted(expect, 200))
	case a.Gone != "" && countMatches(after.lines, a.Gone) >= countMatches(before.lines, a.Gone):
		return fmt.Sprintf("%s did not go away", quoted(a.Gone, 200))
	case !after.Tree && slices.Equal(before.Shot.Pix, after.Shot.Pix):
		// Equal pixels overrule any difference between two readings by the vision model.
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
	case !a.changedScreen(p, before, after):
		return "nothing changed"
	}
	return ""
}

// loadedPageWith reports whether a new page has loaded that contains the words. They then count as having appeared,
// even if the previous page had them too.
func (a action) loadedPageWith(p proposal, after reading, words string) bool {
	_, same := after.Element(p.now.Focus)
	return after.Tree && (!same && after.Address != p.now.Address || a.kind == driver.Navigate) &&
		countMatches(after.lines, words) > 0
}

// changedScreen reports whether the screen changed, ignoring what changes by itself, such as a clock.
func (a action) changedScreen(p proposal, before, after reading) bool {
	target, _ := after.Element(p.Target)
	if len(after.Effects.Happened) > 0 || after.Address != before.Address ||
		a.kind == driver.Key && after.Focus != before.Focus ||
		a.kind == driver.Click && target.Editable && after.Focus == p.Target ||
		target.Opaque && pixelsDiffer(before.Shot, after.Shot, target.Box) {
		return true
	}
	// Elements that changed between the model's view and the gate's, with no input, change by themselves.
	var selfChanging []image.Rectangle
	for _, e := range p.now.Elements {
		if was, _ := p.seen.Element(e.ID); elementLine(was) != elementLine(e) {
			selfChanging = append(selfChanging, e.Box)
		}
	}
	state := func(v driver.View) (all []string) {
		for _, e := range v.Elements {
			if !isListed(e) || slices.ContainsFunc(selfChanging, e.Box.Overlaps) {
				continue
			}
			all = append(all, elementLine(e))
			// Positions do not count after a click, because hovering alone can move elements.
			if a.kind != driver.Click {
				all = append(all, e.Box.Min.String())
			}
		}
		return all
	}
	return !slices.Equal(state(before.View), state(after.View))
}

// normalize lowers the case of text and collapses its white space.
func normalize(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// countMatches counts the occurrences of words in lines, ignoring case, spacing and quotation marks.
func countMatches(lines []string, words string) int {
	unquoted := strings.NewReplacer(`\"`, ``, `"`, ``, `\\`, `\`)
	return strings.Count(normalize(unquoted.Replace(strings.Join(lines, " "))), normalize(unquoted.Replace(words)))
}
