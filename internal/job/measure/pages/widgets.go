package pages

import (
	"image"
	"image/color"
	"slices"
)

// icon is a set of strokes on a square of 16 by 16 pixels.
type icon struct {
	name    string
	strokes []path
}

var tick = icon{"tick", []path{{3, 8.5, 6.5, 12, 13, 4.5}}}

var icons = []icon{
	tick,
	{"plus", []path{{8, 2, 8, 14}, {2, 8, 14, 8}}},
	{"close (X)", []path{{3, 3, 13, 13}, {13, 3, 3, 13}}},
	{"search", []path{circle(6.5, 6.5, 4.5), {10, 10, 14.5, 14.5}}},
	{"left arrow", []path{{14, 8, 2, 8}, {7, 3, 2, 8, 7, 13}}},
	{"right arrow", []path{{2, 8, 14, 8}, {9, 3, 14, 8, 9, 13}}},
	{"download", []path{{8, 1, 8, 10}, {4, 6.5, 8, 10.5, 12, 6.5}, {2, 12, 2, 15, 14, 15, 14, 12}}},
	{"trash can", []path{{2, 4, 14, 4}, {6, 4, 6, 1.5, 10, 1.5, 10, 4}, {3.5, 4, 4.5, 15, 11.5, 15, 12.5, 4}, {8, 7, 8, 12}}},
	{"home", []path{{1, 8, 8, 1.5, 15, 8}, {3, 7, 3, 14.5, 6.5, 14.5, 6.5, 10, 9.5, 10, 9.5, 14.5, 13, 14.5, 13, 7}}},
	{"play", []path{{4, 2, 13.5, 8, 4, 14, 4, 2}}},
	{"envelope", []path{{1, 3, 15, 3, 15, 13, 1, 13, 1, 3, 8, 9, 15, 3}}},
	{"clock", []path{circle(8, 8, 6.5), {8, 4, 8, 8, 11, 10}}},
}

func (c *canvas) icon(box image.Rectangle, colour color.RGBA, i icon) {
	corner := middle(box).Sub(image.Pt(8, 8))
	for _, stroke := range i.strokes {
		p := slices.Clone(stroke)
		for n := 0; n < len(p); n += 2 {
			p[n] += float64(corner.X)
			p[n+1] += float64(corner.Y)
		}
		c.stroke(colour, 1.6, p)
	}
}

func (c *canvas) button(box image.Rectangle, label string, primary bool) {
	inside := c.panel
	border := c.border
	colour := c.foreground
	if primary {
		inside = c.accent
		border = c.accent
		colour = white
	}
	c.frame(box, 6, inside, border)
	c.centredText(box, strong, colour, label)
}

func (c *canvas) checkbox(x, y int) image.Rectangle {
	box := rectAt(x, y, 18, 18)
	if c.random.IntN(3) > 0 {
		c.frame(box, 4, c.panel, c.muted)
		return box
	}
	c.fill(box, 4, c.accent)
	c.icon(box, white, tick)
	return box
}

// appFrame draws a program's top bar and side bar, and returns the area that is left for content.
func (c *canvas) appFrame() image.Rectangle {
	side := c.randomBetween(150, 210)
	c.frame(rectAt(-1, -1, side, Size.Y+2), 0, c.panel, c.border)
	c.frame(rectAt(-1, -1, Size.X+2, 53), 0, c.panel, c.border)
	c.fill(rectAt(16, 14, 24, 24), 6, c.accent)
	c.text(image.Pt(50, 26), heading, c.foreground, pick(c.random, programs))
	avatar := rectAt(Size.X-48, 11, 30, 30)
	c.fill(avatar, 15, c.border)
	c.centredText(avatar, strong, c.foreground, pick(c.random, people)[:1])
	open := c.random.IntN(5)
	for i, name := range pickN(c.random, 6, sections) {
		colour := c.muted
		if i == open {
			c.fill(rectAt(8, 68+38*i, side-18, 32), 6, c.background)
			colour = c.foreground
		}
		c.text(image.Pt(20, 84+38*i), body, colour, name)
	}
	return image.Rect(side+c.randomBetween(20, 48), 52+c.randomBetween(16, 36), Size.X-32, Size.Y-24)
}

// document draws a sheet of prose.
func (c *canvas) document(r image.Rectangle) {
	c.frame(r, 8, c.panel, c.border)
	c.text(r.Min.Add(image.Pt(32, 44)), heading, c.foreground, pick(c.random, titles))
	for i, line := range pickN(c.random, 7, prose) {
		c.text(r.Min.Add(image.Pt(32, 88+26*i+i/3*14)), body, c.foreground, line)
	}
}
