// Package pages draws screenshots of made-up programs for measuring vision models. Because it draws them, the position
// of each control is known exactly. Start reading at [Draw].
package pages

import (
	"image"
	"math/rand/v2"
	"slices"
)

// Size is the size of a page, in pixels of the interface.
var Size = image.Pt(1024, 640)

// Page is a screenshot with one target and two planted clicks. Its points are in pixels of the screenshot.
type Page struct {
	Shot   *image.RGBA
	Scale  float64
	Layout string
	Dark   bool

	// What is a description that fits the target and nothing else on the page.
	What  string
	Box   image.Rectangle
	Small bool
	// Centre is the middle of the target's visible part. For a target with no border, that is its label.
	Centre image.Point

	Hit, Miss image.Point
	// LookAlike is true if Miss is on a similar control, and false if it is just beside the target.
	LookAlike bool
}

// control is something to click, in pixels of the interface.
type control struct {
	what   string
	box    image.Rectangle
	centre image.Point
}

func newControl(what string, box image.Rectangle) control { return control{what, box, middle(box)} }

// layout draws a page's content, and returns its controls in groups that look alike.
type layout struct {
	name string
	draw func(*canvas) [][]control
}

var layouts = []layout{{"form", drawForm}, {"toolbar", drawToolbar}, {"menu", drawMenu}, {"table", drawTable}}

const smallSide = 28

// Draw returns page n of a seed. Any prefix of the pages is a fair sample, and the scale changes only the resolution.
func Draw(seed uint64, n int, scale float64) Page {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	l := layouts[n%len(layouts)]
	p := Page{Scale: scale, Layout: l.name, Dark: random.IntN(2) == 0, LookAlike: (n+n/len(layouts))%2 == 1}
	c := newCanvas(Size, scale, p.Dark, random)
	group := pick(random, l.draw(c))
	i := random.IntN(len(group))
	target := group[i]
	miss := pointBeside(random, target.box)
	if p.LookAlike {
		miss = pick(random, slices.Delete(group, i, i+1)).centre
	}
	hit := target.centre.Add(image.Pt(c.randomBetween(-5, 5), c.randomBetween(-5, 5)))
	p.Shot = c.shot
	p.What = target.what
	p.Box = c.scaleRect(target.box)
	p.Hit = c.scalePoint(hit)
	p.Miss = c.scalePoint(miss)
	p.Centre = c.scalePoint(target.centre)
	p.Small = min(target.box.Dx(), target.box.Dy()) < smallSide
	return p
}

// Easy returns a small page with one large button. The button is far enough from the origin that an answer in pixels
// cannot be mistaken for one in thousandths.
func Easy() Page {
	c := newCanvas(image.Pt(560, 364), 1, false, rand.New(rand.NewPCG(1, 1)))
	c.text(image.Pt(40, 60), heading, c.foreground, "Your changes are ready")
	button := rectAt(340, 250, 170, 64)
	c.fill(button, 8, c.accent)
	c.centredText(button, heading, white, "Continue")
	return Page{Shot: c.shot, Scale: 1, What: `the "Continue" button`, Box: button, Centre: middle(button)}
}

// Marked returns a copy of the screenshot with a ring around a click.
func (p Page) Marked(click image.Point) *image.RGBA {
	c := &canvas{shot: &image.RGBA{Pix: slices.Clone(p.Shot.Pix), Stride: p.Shot.Stride, Rect: p.Shot.Rect}, scale: 1}
	x := float64(click.X)
	y := float64(click.Y)
	c.stroke(marker, 3*p.Scale, circle(x, y, 13*p.Scale))
	c.stroke(marker, 3*p.Scale, circle(x, y, 1.5*p.Scale))
	return c.shot
}

// pointBeside returns a point 4 to 20 pixels outside a box.
func pointBeside(random *rand.Rand, box image.Rectangle) image.Point {
	m := middle(box)
	gap := 4 + random.IntN(17)
	return pick(random, []image.Point{{box.Min.X - gap, m.Y}, {box.Max.X + gap, m.Y}, {m.X, box.Min.Y - gap},
		{m.X, box.Max.Y + gap}})
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func rectAt(x, y, width, height int) image.Rectangle { return image.Rect(x, y, x+width, y+height) }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// pickN picks n different items, in a random order.
func pickN[T any](random *rand.Rand, n int, from []T) (picked []T) {
	for _, i := range random.Perm(len(from))[:n] {
		picked = append(picked, from[i])
	}
	return picked
}
