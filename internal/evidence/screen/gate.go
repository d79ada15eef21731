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

// aim is where an action is meant to go.
type aim struct {
	target driver.ID
	point  image.Point
	words  string       // by which the vision model found the point, if it did
	pixels bool         // nothing else says that it is the right one
	again  *image.Point // where a second look then found it
	hit    driver.ID    // what is at the point now
}

// proposal is all that the gate goes by.
type proposal struct {
	driver.Input
	secret    bool  // the text is one
	aims      []aim // a drag has two
	seen, now driver.View
	allows    func(place string) bool

	left  int           // of the actions that may be given
	early time.Duration // before the rate allows another
}

// refusal says why the gate is shut.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// gate is passed before every input. It is a function of its argument alone, and has no off switch.
// An action with risks goes on only once those are cleared.
func gate(p proposal) (risks []driver.Risk, err error) {
	switch {
	case p.left <= 0:
		return nil, refuse("the limit of actions is reached")
	case p.early > 0:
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
		} else if !p.allows(e.Place) {
			return nil, refuse("the target is in %q, which is not on the allow-list", e.Place)
		}
		its := p.risks(a, e)
		if err := p.check(a, e, len(its) > 0); err != nil {
			return nil, err
		}
		risks = append(risks, driver.Uncleared(its, risks)...)
	}
	return risks, nil
}

// check holds an aim to the screen as it is now.
func (p proposal) check(a aim, e driver.Element, risky bool) error {
	was, _ := p.seen.Element(a.target)
	switch {
	case p.Kind == driver.Scroll && p.By == image.Point{}, p.Kind == driver.Key && leaves(p.Key):
		return nil // these go to no point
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
	case (risky || hasTwin(p.now, e)) && e.Context != was.Context:
		return refuse("the words around the target have changed since it was looked at")
	case p.Kind == driver.Key && e.Role == driver.Page, p.Kind == driver.Select && e.Hidden:
		return nil // nor do these: a file field is often behind a styled button
	case !a.point.In(p.now.Shot.Rect), e.OffScreen && a.hit != a.target:
		return refuse("the target is off the screen; scroll to it first")
	case e.Box != was.Box:
		return refuse("the target has moved since it was looked at")
	case a.hit != a.target:
		return refuse("the point is not on the target but on %s; the target may be covered, or need scrolling to", what(p.now, a.hit))
	case p.Kind == driver.Scroll:
		return nil
	case a.pixels && (a.again == nil || !vision.Near(*a.again, a.point, p.now.Scale)):
		return refuse("two looks did not find the target in one place")
	case differs(p.seen.Shot, p.now.Shot, p.surroundings(a, e)):
		return refuse("that part of the screen has changed since it was looked at")
	}
	return nil
}

// surroundings are the pixels that must be as they were.
func (p proposal) surroundings(a aim, e driver.Element) image.Rectangle {
	if p.Kind == driver.Key {
		return e.Box
	}
	reach := image.Pt(int(64*p.now.Scale), int(32*p.now.Scale))
	return e.Box.Intersect(image.Rectangle{a.point.Sub(reach), a.point.Add(reach)})
}

func hasTwin(v driver.View, e driver.Element) bool {
	return slices.ContainsFunc(v.Elements, func(other driver.Element) bool {
		return other.ID != e.ID && other.Role == e.Role && other.Name == e.Name
	})
}

// differs reports whether more than a hundredth of some pixels have changed, which a caret does not.
func differs(a, b *image.RGBA, in image.Rectangle) bool {
	in = in.Intersect(a.Rect).Intersect(b.Rect)
	changed := 0
	for y := in.Min.Y; y < in.Max.Y; y++ {
		for x := in.Min.X; x < in.Max.X; x++ {
			p := a.RGBAAt(x, y)
			q := b.RGBAAt(x, y)
			if max(apart(p.R, q.R), apart(p.G, q.G), apart(p.B, q.B)) > 24 {
				changed++
			}
		}
	}
	return changed*100 > in.Dx()*in.Dy()
}

func apart(a, b uint8) uint8 { return max(a, b) - min(a, b) }

// leaves reports whether a key only takes the focus elsewhere.
func leaves(c driver.Chord) bool { return !c.Ctrl && !c.Alt && (c.Key == "Tab" || c.Key == "Escape") }

// risks are those of the action on one of its targets.
func (p proposal) risks(a aim, e driver.Element) []driver.Risk {
	pressed := func() []driver.Risk {
		all := append(driver.RisksOf(e.Name+" "+e.Words), e.Risks...)
		nameless := !strings.ContainsFunc(e.Name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		if nameless && !slices.Contains([]driver.Role{"checkbox", "radio", "combobox", "slider", driver.File}, e.Role) {
			all = append(all, driver.Blind)
		}
		return all
	}
	written := slices.Clone(e.Risks)
	if e.Password || p.secret {
		written = append(written, driver.Password)
	}
	switch key := p.Key; {
	case p.Kind == driver.Scroll, p.Kind == driver.Key && leaves(key):
		return nil
	case e.Opaque, a.pixels:
		return slices.Concat(written, driver.RisksOf(a.words+" "+e.Words), []driver.Risk{driver.Blind})
	case p.Kind == driver.Type:
		return written
	case p.Kind == driver.Select && e.Role != driver.File:
		return append(written, driver.RisksOf(p.Text)...)
	case p.Kind != driver.Key && e.Editable:
		return nil
	case p.Kind != driver.Key:
		return pressed()
	case key.Alt, key.Ctrl && (key.Key != "a" || !e.Editable):
		return append(written, driver.Blind)
	case key.Key == "Enter" && e.Editable:
		return driver.RisksOf(e.Submits)
	case e.Editable:
		return written
	case key.Key == "Enter":
		return append(pressed(), driver.RisksOf(e.Submits)...)
	case key.Key == "Space":
		return pressed()
	case key.Key == "Delete", key.Key == "Backspace":
		return []driver.Risk{driver.Delete}
	case !slices.Contains(driver.Keys, key.Key): // it may be a page's shortcut for anything
		return []driver.Risk{driver.Blind}
	}
	return nil
}
