package screen

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"bob/internal/base/text"
	"bob/internal/evidence/screen/driver"
)

// action holds the arguments of a tool call by the driving model.
type action struct {
	kind driver.Kind
	reference
	ToNumber      int     `json:"to_element"`
	ToDescription string  `json:"to_target"`
	Text          string  `json:"text"`
	Secret        string  `json:"secret"`
	Key           string  `json:"key"`
	Option        string  `json:"option"`
	Direction     string  `json:"direction"`
	URL           string  `json:"url"`
	Seconds       float64 `json:"seconds"`
	Expect        string  `json:"expect"`
	Gone          string  `json:"gone"`
}

const maxTextBytes = 10_000

// propose turns an action into an input for the gate, aimed at the screen that the model saw.
func (s *Session) propose(ctx context.Context, a action, step int) (p proposal, err error) {
	p = proposal{Input: driver.Input{Kind: a.kind}, seen: s.seen, allows: s.Driver.Allows}
	var primary aim
	switch a.kind {
	case driver.Navigate:
		here, _ := url.Parse(s.seen.Address)
		to, err := cmp.Or(here, &url.URL{}).Parse(strings.TrimSpace(a.URL))
		if err != nil {
			return p, refuse("that is not a valid address")
		}
		p.Text = to.String()
		return p, nil
	case driver.Key:
		p.Key, err = driver.ParseChord(a.Key)
		if err != nil {
			return p, refusal(err.Error())
		}
		if s.redactor.secretIn[s.seen.Focus] != "" && !onlyMovesFocus(p.Key) && p.Key != (driver.Chord{Key: "Enter"}) {
			return p, refuse("the field holds a secret; type into it to replace that")
		}
		focused, ok := s.seen.Element(s.seen.Focus)
		if !ok {
			return p, refuse("nothing that bob can name has the focus; click something first")
		}
		primary, err = s.aimAt(ctx, focused)
	case driver.Scroll:
		primary, p.By, err = s.aimScroll(ctx, a)
	default:
		primary, err = s.ground(ctx, s.locator(step), a.reference)
	}
	p.aims = []aim{primary}
	p.Target = primary.target
	p.At = primary.point
	if err != nil {
		return p, err
	}
	target, _ := s.seen.Element(p.Target)
	switch a.kind {
	case driver.Drag:
		primary, err = s.ground(ctx, s.locator(step), reference{a.ToNumber, a.ToDescription})
		p.aims = append(p.aims, primary)
		p.To = primary.point
	case driver.Select:
		p.Text, err = s.resolveOption(target, a.Option)
	case driver.Type:
		p.Text, err = s.textToType(target, a)
		p.secret = a.Secret != ""
	default:
	}
	return p, err
}

var scrollDirections = map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}

// aimScroll returns where to scroll, and by how much. A zero distance means to bring the target into view.
func (s *Session) aimScroll(ctx context.Context, a action) (at aim, by image.Point, err error) {
	e, known := s.seen.Element(s.seen.Focus)
	if a.reference != (reference{}) {
		e, known, err = s.findElement(a.reference)
		if err == nil && !known {
			err = refuse("scroll takes an element's number, or none")
		}
	} else if s.seen.Tree || !known {
		e.Box = s.seen.Shot.Rect
	}
	direction, ok := scrollDirections[strings.ToLower(a.Direction)]
	switch box := e.Box.Intersect(s.seen.Shot.Rect); {
	case err != nil:
	case !ok && (a.Direction != "" || a.reference == reference{} || !s.seen.Tree):
		err = refuse("give a direction: up, down, left or right")
	case !ok:
		at = aim{target: e.ID, point: e.Box.Min}
	case box.Empty(), e.OffScreen && a.reference != reference{}:
		err = refuse("the target is off the screen; scroll to it with no direction")
	default:
		// The wheel scrolls whatever is at the middle of the box.
		at.point = box.Min.Add(box.Max).Div(2)
		by = image.Pt(direction.X*s.seen.Shot.Rect.Dx(), direction.Y*s.seen.Shot.Rect.Dy()).Mul(2).Div(3)
		at.target, err = s.Driver.At(ctx, at.point)
	}
	return at, by, err
}

// resolveOption returns the list's own spelling of an option. For a file field, it returns the path of the user's file
// with that name.
func (s *Session) resolveOption(e driver.Element, name string) (string, error) {
	if e.Role != driver.File {
		i := slices.IndexFunc(e.Options, func(o string) bool { return strings.EqualFold(o, strings.TrimSpace(name)) })
		if i >= 0 && !slices.Contains(e.Options, name) {
			return e.Options[i], nil
		}
		return name, nil
	}
	if i := slices.IndexFunc(s.Uploads, func(path string) bool { return filepath.Base(path) == name }); i >= 0 {
		return s.Uploads[i], nil
	}
	return "", refuse("that is none of the files that the user gave")
}

// textToType returns the action's text, or the value of the secret that it names.
func (s *Session) textToType(e driver.Element, a action) (string, error) {
	switch secret, known := s.Secrets[a.Secret]; {
	case a.Secret != "" && (!known || a.Text != ""):
		names := cmp.Or(text.List(s.ScreenTask.Secrets, 20), "(the user gave none)")
		return "", refuse("give either text, or as secret one of: %s", names)
	case a.Secret != "":
		return secret, nil
	case len(a.Text) > maxTextBytes:
		return "", refuse("the text is longer than %d bytes", maxTextBytes)
	case strings.ContainsFunc(a.Text, func(r rune) bool { return unicode.IsControl(r) && (r != '\n' || !e.Editable) }):
		return "", refuse("the text contains a control character; press that key with the key tool")
	}
	return a.Text, nil
}

// describeAction describes an action for the trace. It names the target as the screen does, not as the model did.
func (s *Session) describeAction(a action, p proposal) string {
	name := func(i int, r reference) string {
		switch {
		case i < len(p.aims) && p.aims[i].visionOnly:
			return quoted(r.Description, 200) + " in " + labelByID(s.seen, p.aims[i].target)
		case i < len(p.aims) && p.aims[i].target != "":
			return labelByID(s.seen, p.aims[i].target)
		case r.Number != 0:
			return fmt.Sprint("element ", r.Number)
		}
		return quoted(r.Description, 200)
	}
	switch target := name(0, a.reference); {
	case a.kind == driver.Navigate:
		return "navigate to " + quoted(cmp.Or(p.Text, a.URL), 300)
	case a.kind == driver.Key:
		return "press " + quoted(a.Key, 30) + " in " + labelByID(s.seen, s.seen.Focus)
	case a.kind == driver.Scroll && a.Direction != "":
		return "scroll " + text.Line(a.Direction, 10)
	case a.kind == driver.Scroll:
		return "scroll to " + target
	case a.kind == driver.Drag:
		return "drag " + target + " to " + name(1, reference{a.ToNumber, a.ToDescription})
	case a.kind == driver.Select:
		return "select " + quoted(a.Option, 200) + " in " + target
	case a.Secret != "":
		return "type " + text.Line(placeholder(a.Secret), 80) + " into " + target
	case a.kind == driver.Type:
		return "type " + quoted(a.Text, 500) + " into " + target
	default:
		return "click " + target
	}
}
