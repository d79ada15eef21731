package screen

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"bob/internal/base/text"
	"bob/internal/evidence/screen/driver"
)

func quoted(content string, maxLen int) string { return strconv.Quote(text.Line(content, maxLen)) }

// elementLabel names an element in a few words.
func elementLabel(e driver.Element) string {
	switch {
	case e.Name != "":
		return string(e.Role) + " " + quoted(e.Name, 200)
	case e.Words != "":
		return fmt.Sprintf("%s (unnamed; its markup says %s)", e.Role, quoted(e.Words, 60))
	}
	return string(e.Role)
}

// labelByID names an element of a view, for use in a sentence.
func labelByID(v driver.View, id driver.ID) string {
	if e, ok := v.Element(id); ok {
		return "the " + elementLabel(e)
	}
	return "something else"
}

// elementLine describes an element with its value and states. Text from the screen is quoted, so that a model cannot
// mistake it for bob's own words.
func elementLine(e driver.Element) string {
	if e.Role == driver.Text {
		return quoted(e.Name, 1500)
	}
	text := elementLabel(e)
	if e.Password && e.Value != "" {
		text += " filled"
	} else if e.Value != "" {
		text += " = " + quoted(e.Value, 1500)
	}
	states := slices.Clone(e.States)
	for state, set := range map[string]bool{"disabled": e.Disabled, "password": e.Password} {
		if set {
			states = append(states, state)
		}
	}
	slices.Sort(states)
	return strings.Join(append([]string{text}, states...), " ")
}

// isListed reports whether models are told of an element. A hidden file field is listed, because a styled button often
// stands in for it.
func isListed(e driver.Element) bool {
	return e.Role != driver.Page && (!e.Hidden || e.Role == driver.File)
}

// viewLines returns all the text of a view: a page's address and title, and then one line for each listed element.
func viewLines(v driver.View) []string {
	var all []string
	if v.Tree {
		all = append(all, "address "+quoted(v.Address, 300), "title "+quoted(v.Title, 200))
	}
	for _, e := range v.Elements {
		if isListed(e) {
			all = append(all, elementLine(e))
		}
	}
	return all
}

// row is one line of an outline, which holds elements that are side by side.
type row struct {
	text string
	box  image.Rectangle
	// distance is how many pixels the row lies above or below the visible screen.
	distance  int
	offScreen bool
}

// continuesWith reports whether e lies to the right of the row, at its height, and the row has room for it.
func (r *row) continuesWith(e driver.Element) bool {
	middle := (e.Box.Min.Y + e.Box.Max.Y) / 2
	beside := middle > r.box.Min.Y && middle < r.box.Max.Y && e.Box.Min.X >= r.box.Max.X-2
	return beside && r.offScreen == e.OffScreen && len(r.text) < 500
}

// outline renders a view in about maxBytes. If not all rows fit, it keeps those nearest to the visible screen. If
// number is nil, the elements are not numbered.
func outline(v driver.View, maxBytes int, number func(driver.ID) int) string {
	var rows []*row
	for _, e := range v.Elements {
		if !isListed(e) || !v.Tree && e.Name == "" {
			continue
		}
		content := elementLine(e)
		if number != nil {
			content = fmt.Sprintf("[%d] %s", number(e.ID), content)
			if len(e.Options) > 0 {
				content += " of " + quoted(text.List(e.Options, 300), 3000)
			}
			if e.ID == v.Focus {
				content += " focused"
			}
		}
		if n := len(rows); n > 0 && rows[n-1].continuesWith(e) {
			rows[n-1].text += "  " + content
			rows[n-1].box = e.Box
		} else {
			rows = append(rows, &row{content, e.Box, max(0, 1+e.Box.Min.Y-v.Shot.Rect.Max.Y, 1-e.Box.Max.Y), e.OffScreen})
		}
	}
	omitted := map[*row]bool{}
	byDistance := func(a, b *row) int { return cmp.Compare(a.distance, b.distance) }
	for _, r := range slices.SortedStableFunc(slices.Values(rows), byDistance) {
		maxBytes -= len(r.text)
		if maxBytes < 0 {
			omitted[r] = true
		}
	}
	var out []string
	if v.Tree {
		out = viewLines(v)[:2]
	}
	for _, r := range rows {
		if r.offScreen && number != nil {
			r.text = "(off screen) " + r.text
		}
		if !omitted[r] {
			out = append(out, r.text)
		}
	}
	if len(omitted) > 0 {
		out = append(out, fmt.Sprintf("(%s further off are left out)", text.Count(len(omitted), "row")))
	}
	return strings.Join(out, "\n")
}

// addedLines returns the lines that occur more often in after than in before.
func addedLines(before, after []string) (added []string) {
	had := map[string]int{}
	for _, line := range before {
		had[line]++
	}
	for _, line := range after {
		had[line]--
		if had[line] < 0 {
			added = append(added, line)
		}
	}
	return added
}
