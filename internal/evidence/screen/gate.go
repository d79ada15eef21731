package screen

import (
	"fmt"
	"image"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/vision"
)

// aim is the place at which an action is aimed.
type aim struct {
	target driver.ID
	point  image.Point
	// description is what the vision model was asked to find. It is empty if the point came from the element tree.
	description string
	// visionOnly is true if nothing but the vision model says that the point is the right one.
	visionOnly bool
	// secondPoint is where the vision model found the target when it was asked again, if it did.
	secondPoint *image.Point
	// hit is the element that a click at the point would reach on the current screen.
	hit driver.ID
}

// proposal is an input, with everything that the gate needs to decide on it.
type proposal struct {
	driver.Input
	// secret is true if the text to type is a secret.
	secret bool
	// aims has two entries for a drag, none for a navigation, and otherwise one.
	aims []aim
	// seen is the screen on which the model decided, and now is the screen just before the input.
	seen, now driver.View
	allows    func(place string) bool

	// actionsLeft is how many more actions the task may send.
	actionsLeft int
	// rateDelay is the time until the rate limit allows another action.
	rateDelay time.Duration
}

// refusal is the reason why an action was not sent. It is shown to the model, and does not end the task.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// gate checks an input before it is sent, and returns a refusal or the input's risks. The caller may send a risky input
// only once its risks are permitted or approved. The gate is a pure function, and no option turns it off.
func gate(p proposal) (risks []driver.Risk, err error) {
	switch {
	case p.actionsLeft <= 0:
		return nil, refuse("the limit of actions is reached")
	case p.rateDelay > 0:
		return nil, refuse("it comes too soon after the last action")
	case p.Kind == driver.Navigate:
		u, err := url.Parse(p.Text)
		if err != nil || !p.now.Tree || !p.allows(p.Text) {
			return nil, refuse("that address is not on the allow-list")
		}
		return driver.RisksOf(driver.URLAction(u)), nil
	case len(p.aims) == 0:
		return nil, refuse("it has no target")
	case p.now.Address != p.seen.Address || p.now.Shot.Rect != p.seen.Shot.Rect:
		return nil, refuse("another page is on the screen than was looked at")
	case p.Kind == driver.Key && (p.now.Focus != p.seen.Focus || p.now.Focus != p.aims[0].target):
		return nil, refuse("the focus has moved since it was looked at")
	}
	for _, a := range p.aims {
		e, there := p.now.Element(a.target)
		if !there {
			return nil, refuse("the target is gone")
		}
		if !p.allows(e.Place) {
			return nil, refuse("the target is in %q, which is not on the allow-list", e.Place)
		}
		targetRisks := p.risks(a, e)
		if err := p.checkTarget(a, e, len(targetRisks) > 0); err != nil {
			return nil, err
		}
		risks = append(risks, driver.Uncleared(targetRisks, risks)...)
	}
	return risks, nil
}

// checkTarget refuses an aim whose target, e, cannot take the input or has changed since the model saw it.
func (p proposal) checkTarget(a aim, e driver.Element, risky bool) error {
	was, _ := p.seen.Element(a.target)
	switch {
	case p.Kind == driver.Scroll && p.By == image.Point{}, p.Kind == driver.Key && onlyMovesFocus(p.Key):
		// Scrolling an element into view and moving the focus involve no point.
		return nil
	case e.Hidden && e.Role != driver.File:
		return refuse("the target is not visible")
	case e.Disabled && p.Kind != driver.Scroll:
		return refuse("the target is disabled")
	case p.Kind == driver.Type && !e.Editable && !e.Opaque:
		return refuse("the target takes no text; if it is a slider, click it and press the arrow keys, or drag it")
	case p.Kind == driver.Select && e.Role != driver.File && !slices.Contains(e.Options, p.Text):
		return refuse("the target is no list with that option; open any other menu with a click")
	case p.secret && !e.Editable:
		return refuse("a secret is typed only into a page's text field, where it can be kept out of sight")
	case e.Role != was.Role || e.Name != was.Name || e.Words != was.Words:
		return refuse("the target has changed since it was looked at")
	case (risky || hasDuplicate(p.now, e)) && e.Context != was.Context:
		return refuse("the words around the target have changed since it was looked at")
	case p.Kind == driver.Key && e.Role == driver.Page, p.Kind == driver.Select && e.Hidden:
		// These involve no point either. A file field is often hidden behind a styled button.
		return nil
	case !a.point.In(p.now.Shot.Rect), e.OffScreen && a.hit != a.target:
		return refuse("the target is off the screen; scroll to it first")
	case e.Box != was.Box:
		return refuse("the target has moved since it was looked at")
	case a.hit != a.target:
		return refuse("the point is not on the target but on %s; the target may be covered, or need scrolling to",
			labelByID(p.now, a.hit))
	case p.Kind == driver.Scroll:
		return nil
	case a.visionOnly && (a.secondPoint == nil || !vision.Near(*a.secondPoint, a.point, p.now.Scale)):
		return refuse("the vision model did not find the target in the same place twice")
	case pixelsDiffer(p.seen.Shot, p.now.Shot, p.stableArea(a, e)):
		return refuse("that part of the screen has changed since it was looked at")
	}
	return nil
}

// stableArea returns the part of the screenshot that must not have changed.
func (p proposal) stableArea(a aim, e driver.Element) image.Rectangle {
	if p.Kind == driver.Key {
		return e.Box
	}
	reach := image.Pt(int(64*p.now.Scale), int(32*p.now.Scale))
	return e.Box.Intersect(image.Rectangle{a.point.Sub(reach), a.point.Add(reach)})
}

// hasDuplicate reports whether another element has the same role and name as e.
func hasDuplicate(v driver.View, e driver.Element) bool {
	return slices.ContainsFunc(v.Elements, func(other driver.Element) bool {
		return other.ID != e.ID && other.Role == e.Role && other.Name == e.Name
	})
}

// pixelsDiffer reports whether more than 1% of the pixels in an area have changed. A blinking caret changes fewer.
func pixelsDiffer(a, b *image.RGBA, in image.Rectangle) bool {
	in = in.Intersect(a.Rect).Intersect(b.Rect)
	changed := 0
	for y := in.Min.Y; y < in.Max.Y; y++ {
		for x := in.Min.X; x < in.Max.X; x++ {
			p := a.RGBAAt(x, y)
			q := b.RGBAAt(x, y)
			if max(absDiff(p.R, q.R), absDiff(p.G, q.G), absDiff(p.B, q.B)) > 24 {
				changed++
			}
		}
	}
	return changed*100 > in.Dx()*in.Dy()
}

func absDiff(a, b uint8) uint8 { return max(a, b) - min(a, b) }

// onlyMovesFocus reports whether a key does nothing but move the focus elsewhere.
func onlyMovesFocus(c driver.Chord) bool {
	return !c.Ctrl && !c.Alt && (c.Key == "Tab" || c.Key == "Escape")
}

// risks returns the risks of the action on one of its targets.
func (p proposal) risks(a aim, e driver.Element) []driver.Risk {
	writeRisks := slices.Clone(e.Risks)
	if e.Password || p.secret {
		writeRisks = append(writeRisks, driver.Password)
	}
	switch key := p.Key; {
	case p.Kind == driver.Scroll, p.Kind == driver.Key && onlyMovesFocus(key):
		return nil
	case e.Opaque, a.visionOnly:
		return slices.Concat(writeRisks, driver.RisksOf(a.description+" "+e.Words), []driver.Risk{driver.Blind})
	case p.Kind == driver.Type:
		return writeRisks
	case p.Kind == driver.Select && e.Role != driver.File:
		return append(writeRisks, driver.RisksOf(p.Text)...)
	case p.Kind != driver.Key && e.Editable:
		return nil
	case p.Kind != driver.Key:
		return activationRisks(e)
	case key.Alt, key.Ctrl && (key.Key != "a" || !e.Editable):
		return append(writeRisks, driver.Blind)
	case key.Key == "Enter" && e.Editable:
		return driver.RisksOf(e.Submits)
	case e.Editable:
		return writeRisks
	case key.Key == "Enter":
		return append(activationRisks(e), driver.RisksOf(e.Submits)...)
	case key.Key == "Space":
		return activationRisks(e)
	case key.Key == "Delete", key.Key == "Backspace":
		return []driver.Risk{driver.Delete}
	case !slices.Contains(driver.Keys, key.Key):
		// A character key could be the page's shortcut for anything.
		return []driver.Risk{driver.Blind}
	}
	return nil
}

// activationRisks returns the risks of pressing an element, whether by a click or by a key.
func activationRisks(e driver.Element) []driver.Risk {
	risks := append(driver.RisksOf(e.Name+" "+e.Words), e.Risks...)
	named := strings.ContainsFunc(e.Name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if !named && !slices.Contains([]driver.Role{"checkbox", "radio", "combobox", "slider", driver.File}, e.Role) {
		risks = append(risks, driver.Blind)
	}
	return risks
}
