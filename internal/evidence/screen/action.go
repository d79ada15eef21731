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

// action is what the driver asks for.
type action struct {
	kind driver.Kind
	reference
	ToNumber  int     `json:"to_element"`
	ToWords   string  `json:"to_target"`
	Text      string  `json:"text"`
	Secret    string  `json:"secret"`
	Key       string  `json:"key"`
	Option    string  `json:"option"`
	Direction string  `json:"direction"`
	URL       string  `json:"url"`
	Seconds   float64 `json:"seconds"`
	Expect    string  `json:"expect"`
	Gone      string  `json:"gone"`
}

const longestText = 10_000 // bytes

// propose makes an input of an action.
func (s *Session) propose(ctx context.Context, a action, step int) (p proposal, err error) {
	p = proposal{Input: driver.Input{Kind: a.kind}, seen: s.seen, allows: s.Driver.Allows}
	var one aim
	switch a.kind {
	case driver.Navigate:
		here, _ := url.Parse(s.seen.Address)
		to, err := cmp.Or(here, &url.URL{}).Parse(strings.TrimSpace(a.URL))
		if err != nil {
			return p, refuse("that is no address")
		}
		p.Text = to.String()
		return p, nil
	case driver.Key:
		if p.Key, err = driver.ParseChord(a.Key); err != nil {
			return p, refusal(err.Error())
		} else if s.veil.holding[s.seen.Focus] != "" && !leaves(p.Key) && p.Key != (driver.Chord{Key: "Enter"}) {
			return p, refuse("the field holds a secret; type into it to replace that")
		}
		focused, ok := s.seen.Element(s.seen.Focus)
		if !ok {
			return p, refuse("nothing that bob can name has the focus; click something first")
		}
		one, err = s.aimAt(ctx, focused)
	case driver.Scroll:
		one, p.By, err = s.scroll(ctx, a)
	default:
		one, err = s.ground(ctx, s.eye(step), a.reference)
	}
	p.aims, p.Target, p.At = []aim{one}, one.target, one.point
	if err != nil {
		return p, err
	}
	target, _ := s.seen.Element(p.Target)
	switch a.kind {
	case driver.Drag:
		one, err = s.ground(ctx, s.eye(step), reference{a.ToNumber, a.ToWords})
		p.aims, p.To = append(p.aims, one), one.point
	case driver.Select:
		p.Text, err = s.option(target, a.Option)
	case driver.Type:
		p.Text, err = s.typed(target, a)
		p.secret = a.Secret != ""
	default:
	}
	return p, err
}

func (s *Session) scroll(ctx context.Context, a action) (at aim, by image.Point, err error) {
	e, known := s.seen.Element(s.seen.Focus)
	if a.reference != (reference{}) {
		e, known, err = s.meant(a.reference)
		if err == nil && !known {
			err = refuse("scroll takes an element's number, or none")
		}
	} else if s.seen.Tree || !known {
		e.Box = s.seen.Shot.Rect
	}
	way, ok := map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[strings.ToLower(a.Direction)]
	switch box := e.Box.Intersect(s.seen.Shot.Rect); {
	case err != nil:
	case !ok && (a.Direction != "" || a.reference == reference{} || !s.seen.Tree):
		err = refuse("give a direction: up, down, left or right")
	case !ok:
		at = aim{target: e.ID, point: e.Box.Min}
	case box.Empty(), e.OffScreen && a.reference != reference{}:
		err = refuse("the target is off the screen; scroll to it with no direction")
	default: // the wheel goes to whatever is there
		at.point = box.Min.Add(box.Max).Div(2)
		by = image.Pt(way.X*s.seen.Shot.Rect.Dx(), way.Y*s.seen.Shot.Rect.Dy()).Mul(2).Div(3)
		at.target, err = s.Driver.At(ctx, at.point)
	}
	return at, by, err
}

// option is a list's own spelling of an option, or the path of a file that the user gave.
func (s *Session) option(e driver.Element, name string) (string, error) {
	if e.Role != driver.File {
		if i := slices.IndexFunc(e.Options, func(o string) bool { return strings.EqualFold(o, strings.TrimSpace(name)) }); i >= 0 && !slices.Contains(e.Options, name) {
			return e.Options[i], nil
		}
		return name, nil
	} else if i := slices.IndexFunc(s.Uploads, func(path string) bool { return filepath.Base(path) == name }); i >= 0 {
		return s.Uploads[i], nil
	}
	return "", refuse("that is none of the files that the user gave")
}

func (s *Session) typed(e driver.Element, a action) (string, error) {
	switch secret, known := s.Secrets[a.Secret]; {
	case a.Secret != "" && (!known || a.Text != ""):
		return "", refuse("give either text, or as secret one of: %s", cmp.Or(text.List(s.ScreenTask.Secrets, 20), "(the user gave none)"))
	case a.Secret != "":
		return secret, nil
	case len(a.Text) > longestText:
		return "", refuse("the text is longer than %d bytes", longestText)
	case strings.ContainsFunc(a.Text, func(r rune) bool { return unicode.IsControl(r) && (r != '\n' || !e.Editable) }):
		return "", refuse("the text holds a key that is no character; press that with key")
	}
	return a.Text, nil
}

// says is an action in words, which name its target as the screen does.
func (s *Session) says(a action, p proposal) string {
	name := func(i int, r reference) string {
		switch {
		case i < len(p.aims) && p.aims[i].pixels:
			return quoted(r.Words, 200) + " in " + what(s.seen, p.aims[i].target)
		case i < len(p.aims) && p.aims[i].target != "":
			return what(s.seen, p.aims[i].target)
		case r.Number != 0:
			return fmt.Sprint("element ", r.Number)
		}
		return quoted(r.Words, 200)
	}
	switch target := name(0, a.reference); {
	case a.kind == driver.Navigate:
		return "navigate to " + quoted(cmp.Or(p.Text, a.URL), 300)
	case a.kind == driver.Key:
		return "press " + quoted(a.Key, 30) + " in " + what(s.seen, s.seen.Focus)
	case a.kind == driver.Scroll && a.Direction != "":
		return "scroll " + text.Line(a.Direction, 10)
	case a.kind == driver.Scroll:
		return "scroll to " + target
	case a.kind == driver.Drag:
		return "drag " + target + " to " + name(1, reference{a.ToNumber, a.ToWords})
	case a.kind == driver.Select:
		return "select " + quoted(a.Option, 200) + " in " + target
	case a.Secret != "":
		return "type " + text.Line(stand(a.Secret), 80) + " into " + target
	case a.kind == driver.Type:
		return "type " + quoted(a.Text, 500) + " into " + target
	default:
		return "click " + target
	}
}
