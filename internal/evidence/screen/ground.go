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

// reference is how the driving model names a target: by its number in the outline, by a description, or by both.
type reference struct {
	Number      int    `json:"element"`
	Description string `json:"target"`
}

// ground resolves a reference to a point on the screen that the model saw. The gate checks the result again, and trusts
// none of it.
func (s *Session) ground(ctx context.Context, locator *vision.Locator, r reference) (aim, error) {
	e, known, err := s.findElement(r)
	switch {
	case err != nil:
		return aim{}, err
	case known && (e.Opaque && r.Description != "" && r.Number != 0 || s.VisionOnly):
		// The element is known, but the vision model must find the point inside it.
	case known:
		return s.aimAt(ctx, e)
	}
	if locator == nil {
		return aim{}, refuse("only a vision model could find %q, and there is none; give an element's number alone",
			r.Description)
	}
	a := aim{target: e.ID, description: r.Description}
	if a.description == "" {
		a.description = "the " + elementLabel(e)
	}
	location, err := locator.Locate(ctx, s.seen.Shot, s.seen.Scale, a.description)
	if err != nil {
		return a, err
	}
	a.point = location.Point
	if !location.Found {
		return a, refuse("the vision model did not find %q", a.description)
	}
	if !known {
		a.target, err = s.Driver.At(ctx, a.point)
		if err != nil {
			return a, err
		}
		e, _ = s.seen.Element(a.target)
		if !e.Opaque && (e.Name != "" || e.Role == driver.Page || e.ID == "") {
			return a, refuse("the vision model points at %s, which nothing shows to be %q; give an element's number",
				labelByID(s.seen, a.target), a.description)
		}
	}
	a.visionOnly = e.Opaque || !known
	if a.visionOnly {
		location, err = locator.Relocate(ctx, s.seen.Shot, s.seen.Scale, a.description)
		if location.Found {
			a.secondPoint = &location.Point
		}
	}
	return a, err
}

// findElement returns the element that a reference names. known is false if the element tree has no match, so that only
// the vision model could find it.
func (s *Session) findElement(r reference) (e driver.Element, known bool, err error) {
	if r.Number != 0 {
		if i := slices.IndexFunc(s.seen.Elements, func(e driver.Element) bool { return s.numbers[e.ID] == r.Number }); i >= 0 {
			return s.seen.Elements[i], true, nil
		}
		return e, false, refuse("there is no element %d on the screen", r.Number)
	}
	if strings.TrimSpace(r.Description) == "" {
		return e, false, refuse("it has no target; give an element's number")
	}
	switch all := elementsNamed(s.seen, r.Description); len(all) {
	case 0:
		return e, false, nil
	case 1:
		return all[0], true, nil
	default:
		return e, false, refuse("%d elements are called %q; give the number of one", len(all), r.Description)
	}
}

var (
	articles = []string{"the", "a", "an"}
	// rolesByNoun maps the words that people use for controls to the roles that they may mean.
	rolesByNoun = map[string][]driver.Role{
		"button":   {"button", "clickable"},
		"link":     {"link", "clickable"},
		"tab":      {"tab"},
		"checkbox": {"checkbox", "switch"},
		"field":    {"textbox", "searchbox", "spinbutton", "combobox"},
		"textbox":  {"textbox"},
		"box":      {"textbox", "searchbox", "checkbox"},
		"list":     {"combobox"},
		"dropdown": {"combobox"},
		"option":   {"option", "radio"},
		"radio":    {"radio"},
		"slider":   {"slider"},
	}
)

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text),
		func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"“”':.,…`, r) })
}

// elementsNamed returns the elements whose whole name is the description, which may add an article and a role, as in
// "the Save button". Controls are preferred to plain text.
func elementsNamed(v driver.View, description string) []driver.Element {
	words := wordsOf(description)
	bare := words
	if len(bare) > 1 && slices.Contains(articles, bare[0]) {
		bare = bare[1:]
	}
	var controls, texts []driver.Element
	for _, e := range v.Elements {
		name := wordsOf(e.Name)
		if !v.Tree || e.Hidden || len(name) == 0 {
			continue
		}
		is := func(noun string) bool { return noun == string(e.Role) || slices.Contains(rolesByNoun[noun], e.Role) }
		n := len(bare)
		withNoun := n > 1 && (is(bare[n-1]) && slices.Equal(name, bare[:n-1]) || is(bare[0]) && slices.Equal(name, bare[1:]))
		switch {
		case !slices.Equal(name, words) && !slices.Equal(name, bare) && !withNoun:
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

// aimAt aims at the middle of an element, or at a corner if the middle belongs to something else. That happens when a
// link wraps, or a row contains buttons.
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
		}
		if hit, err := s.Driver.At(ctx, p); hit == e.ID || err != nil {
			return aim{target: e.ID, point: p}, err
		}
	}
	return aim{target: e.ID, point: middle}, nil
}
