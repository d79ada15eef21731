package screen

import (
	"context"
	"image"
	"slices"
	"strings"
	"unicode"

	"bob/internal/evidence/screen/driver"
	"bob/internal/evidence/screen/vision"
)

// reference is how the driver names a target.
type reference struct {
	Number int    `json:"element"`
	Words  string `json:"target"`
}

// ground turns a reference into an aim on the screen that the driver saw. The gate trusts none of it.
func (s *Session) ground(ctx context.Context, eye *vision.Locator, r reference) (aim, error) {
	e, known, err := s.meant(r)
	switch {
	case err != nil:
		return aim{}, err
	case known && (e.Opaque && r.Words != "" && r.Number != 0 || s.VisionOnly): // a spot inside it
	case known:
		return s.aimAt(ctx, e)
	}
	if eye == nil {
		return aim{}, refuse("only a vision model could find %q, and there is none; give an element's number alone", r.Words)
	}
	a := aim{target: e.ID, words: r.Words}
	if a.words == "" {
		a.words = "the " + title(e)
	}
	sight, err := eye.Locate(ctx, s.seen.Shot, s.seen.Scale, a.words)
	if err != nil {
		return a, err
	} else if a.point = sight.Point; !sight.Found {
		return a, refuse("the vision model did not find %q", a.words)
	}
	if !known {
		if a.target, err = s.Driver.At(ctx, a.point); err != nil {
			return a, err
		}
		e, _ = s.seen.Element(a.target)
		if !e.Opaque && (e.Name != "" || e.Role == driver.Page || e.ID == "") {
			return a, refuse("the vision model points at %s, which nothing shows to be %q; give an element's number", what(s.seen, a.target), a.words)
		}
	}
	a.pixels = e.Opaque || !known
	if a.pixels {
		sight, err = eye.Relocate(ctx, s.seen.Shot, s.seen.Scale, a.words)
		if sight.Found {
			a.again = &sight.Point
		}
	}
	return a, err
}

// meant is the element that a reference names, if the tree can tell.
func (s *Session) meant(r reference) (e driver.Element, known bool, err error) {
	if r.Number != 0 {
		if i := slices.IndexFunc(s.seen.Elements, func(e driver.Element) bool { return s.numbers[e.ID] == r.Number }); i >= 0 {
			return s.seen.Elements[i], true, nil
		}
		return e, false, refuse("there is no element %d on the screen", r.Number)
	} else if strings.TrimSpace(r.Words) == "" {
		return e, false, refuse("it has no target; give an element's number")
	}
	switch all := matches(s.seen, r.Words); len(all) {
	case 0:
		return e, false, nil
	case 1:
		return all[0], true, nil
	default:
		return e, false, refuse("%d elements are called %q; give the number of one", len(all), r.Words)
	}
}

var (
	articles = []string{"the", "a", "an"}
	// nouns are what people call the roles.
	nouns = map[string][]driver.Role{"button": {"button", "clickable"}, "link": {"link", "clickable"}, "tab": {"tab"}, "checkbox": {"checkbox", "switch"},
		"field": {"textbox", "searchbox", "spinbutton", "combobox"}, "textbox": {"textbox"}, "box": {"textbox", "searchbox", "checkbox"},
		"list": {"combobox"}, "dropdown": {"combobox"}, "option": {"option", "radio"}, "radio": {"radio"}, "slider": {"slider"}}
)

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"“”':.,…`, r) })
}

// matches are the elements that have just this name, perhaps with their role, as in "the Save button". A part of a name is no match.
func matches(v driver.View, description string) []driver.Element {
	said := wordsOf(description)
	bare := said
	if len(bare) > 1 && slices.Contains(articles, bare[0]) {
		bare = bare[1:]
	}
	var controls, texts []driver.Element
	for _, e := range v.Elements {
		name := wordsOf(e.Name)
		if !v.Tree || e.Hidden || len(name) == 0 {
			continue
		}
		is := func(noun string) bool { return noun == string(e.Role) || slices.Contains(nouns[noun], e.Role) }
		n := len(bare)
		withNoun := n > 1 && (is(bare[n-1]) && slices.Equal(name, bare[:n-1]) || is(bare[0]) && slices.Equal(name, bare[1:]))
		switch {
		case !slices.Equal(name, said) && !slices.Equal(name, bare) && !withNoun:
		case e.Role == driver.Text:
			texts = append(texts, e)
		default:
			controls = append(controls, e)
		}
	}
	if len(controls) > 0 {
		return controls
	}
	return texts
}

// aimAt is the middle of an element, or else a corner: a link may wrap, and a row may hold buttons.
func (s *Session) aimAt(ctx context.Context, e driver.Element) (aim, error) {
	box := e.Box
	if box.Overlaps(s.seen.Shot.Rect) {
		box = box.Intersect(s.seen.Shot.Rect)
	}
	middle := box.Min.Add(box.Max).Div(2)
	inner := box.Inset(int(6 * s.seen.Scale))
	for _, p := range []image.Point{middle, inner.Min, {inner.Max.X, inner.Min.Y}, {inner.Min.X, inner.Max.Y}} {
		if !p.In(s.seen.Shot.Rect) {
			break
		} else if hit, err := s.Driver.At(ctx, p); hit == e.ID || err != nil {
			return aim{target: e.ID, point: p}, err
		}
	}
	return aim{target: e.ID, point: middle}, nil
}
