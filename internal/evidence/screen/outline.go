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

func quoted(content string, most int) string { return strconv.Quote(text.Line(content, most)) }

// title names an element in a few words.
func title(e driver.Element) string {
	switch {
	case e.Name != "":
		return string(e.Role) + " " + quoted(e.Name, 200)
	case e.Words != "":
		return fmt.Sprintf("%s (unnamed; its markup says %s)", e.Role, quoted(e.Words, 60))
	}
	return string(e.Role)
}

func what(v driver.View, id driver.ID) string {
	if e, ok := v.Element(id); ok {
		return "the " + title(e)
	}
	return "something else"
}

// said is an element with its state. What the screen says is in quotes, so that it cannot pass for ours.
func said(e driver.Element) string {
	if e.Role == driver.Text {
		return quoted(e.Name, 1500)
	}
	text := title(e)
	if e.Password && e.Value != "" {
		text += " filled"
	} else if e.Value != "" {
		text += " = " + quoted(e.Value, 1500)
	}
	states := slices.Clone(e.States)
	for state, holds := range map[string]bool{"disabled": e.Disabled, "password": e.Password} {
		if holds {
			states = append(states, state)
		}
	}
	slices.Sort(states)
	return strings.Join(append([]string{text}, states...), " ")
}

func shown(e driver.Element) bool {
	return e.Role != driver.Page && (!e.Hidden || e.Role == driver.File)
}

// lines are all that a view says.
func lines(v driver.View) []string {
	var all []string
	if v.Tree {
		all = append(all, "address "+quoted(v.Address, 300), "title "+quoted(v.Title, 200))
	}
	for _, e := range v.Elements {
		if shown(e) {
			all = append(all, said(e))
		}
	}
	return all
}

// row is the elements that stand side by side.
type row struct {
	text     string
	box      image.Rectangle
	distance int // from the screen
	off      bool
}

// outline is a view in about some bytes, with the rows nearest to the screen if not all fit. number may be nil.
func outline(v driver.View, room int, number func(driver.ID) int) string {
	var rows []*row
	for _, e := range v.Elements {
		if !shown(e) || !v.Tree && e.Name == "" {
			continue
		}
		content := said(e)
		if number != nil {
			content = fmt.Sprintf("[%d] %s", number(e.ID), content)
			if len(e.Options) > 0 {
				content += " of " + quoted(text.List(e.Options, 300), 3000)
			}
			if e.ID == v.Focus {
				content += " focused"
			}
		}
		middle := (e.Box.Min.Y + e.Box.Max.Y) / 2
		if n := len(rows); n > 0 && rows[n-1].off == e.OffScreen && len(rows[n-1].text) < 500 && middle > rows[n-1].box.Min.Y && middle < rows[n-1].box.Max.Y && e.Box.Min.X >= rows[n-1].box.Max.X-2 {
			rows[n-1].text, rows[n-1].box = rows[n-1].text+"  "+content, e.Box
		} else {
			rows = append(rows, &row{content, e.Box, max(0, 1+e.Box.Min.Y-v.Shot.Rect.Max.Y, 1-e.Box.Max.Y), e.OffScreen})
		}
	}
	left := map[*row]bool{}
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b *row) int { return cmp.Compare(a.distance, b.distance) }) {
		room -= len(r.text)
		if room < 0 {
			left[r] = true
		}
	}
	var out []string
	if v.Tree {
		out = lines(v)[:2]
	}
	for _, r := range rows {
		if r.off && number != nil {
			r.text = "(off screen) " + r.text
		}
		if !left[r] {
			out = append(out, r.text)
		}
	}
	if len(left) > 0 {
		out = append(out, fmt.Sprintf("(%s further off are left out)", text.Count(len(left), "row")))
	}
	return strings.Join(out, "\n")
}

// added are the lines of one list that another has fewer of.
func added(before, after []string) (fresh []string) {
	had := map[string]int{}
	for _, line := range before {
		had[line]++
	}
	for _, line := range after {
		had[line]--
		if had[line] < 0 {
			fresh = append(fresh, line)
		}
	}
	return fresh
}
