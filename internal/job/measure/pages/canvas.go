package pages

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

type theme struct{ ground, panel, line, ink, faint color.RGBA }

var (
	light   = theme{rgb(0xf3f4f6), rgb(0xffffff), rgb(0xcfd4dc), rgb(0x1f2430), rgb(0x6b7280)}
	dark    = theme{rgb(0x15181e), rgb(0x22262f), rgb(0x444b59), rgb(0xe6e8ec), rgb(0x9aa2b1)}
	accents = []color.RGBA{rgb(0x2f6feb), rgb(0x16875a), rgb(0x0e8aa3), rgb(0xd2601a)}
	white   = rgb(0xffffff)
	marker  = rgb(0xff00ff)
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

type style int

const (
	body style = iota
	strong
	heading
)

// canvas draws in pixels of the interface.
type canvas struct {
	theme
	accent color.RGBA
	shot   *image.RGBA
	scale  float64
	faces  [heading + 1]font.Face
	random *rand.Rand
}

func newCanvas(size image.Point, scale float64, isDark bool, random *rand.Rand) *canvas {
	c := &canvas{theme: light, accent: pick(random, accents), scale: scale, random: random}
	if isDark {
		c.theme = dark
	}
	c.faces = [...]font.Face{face(goregular.TTF, 14*scale), face(gomedium.TTF, 14*scale), face(gomedium.TTF, 21*scale)}
	c.shot = image.NewRGBA(image.Rectangle{Max: c.point(size)})
	c.fill(image.Rectangle{Max: size}, 0, c.ground)
	return c
}

func face(ttf []byte, size float64) font.Face {
	parsed, _ := opentype.Parse(ttf) // the fonts are built in
	f, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	return f
}

func (c *canvas) between(least, most int) int { return least + c.random.IntN(most-least+1) }

func (c *canvas) point(p image.Point) image.Point {
	return image.Pt(int(float64(p.X)*c.scale), int(float64(p.Y)*c.scale))
}

func (c *canvas) rect(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: c.point(r.Min), Max: c.point(r.Max)}
}

// text starts at a point, which is half way up its letters.
func (c *canvas) text(p image.Point, s style, ink color.RGBA, words string) {
	p = c.point(p)
	dot := fixed.P(p.X, p.Y+c.faces[s].Metrics().CapHeight.Round()/2)
	(&font.Drawer{Dst: c.shot, Src: image.NewUniform(ink), Face: c.faces[s], Dot: dot}).DrawString(words)
}

func (c *canvas) centred(r image.Rectangle, s style, ink color.RGBA, words string) {
	c.text(middle(r).Sub(image.Pt(c.width(s, words)/2, 0)), s, ink, words)
}

func (c *canvas) width(s style, words string) int {
	return int(float64(font.MeasureString(c.faces[s], words).Round()) / c.scale)
}

// fill paints a box with round corners.
func (c *canvas) fill(r image.Rectangle, radius int, ink color.RGBA) {
	for _, bar := range []image.Rectangle{{r.Min.Add(image.Pt(radius, 0)), r.Max.Sub(image.Pt(radius, 0))}, {r.Min.Add(image.Pt(0, radius)), r.Max.Sub(image.Pt(0, radius))}} {
		draw.Draw(c.shot, c.rect(bar), image.NewUniform(ink), image.Point{}, draw.Src)
	}
	in := r.Inset(radius)
	for _, p := range []image.Point{in.Min, {in.Max.X, in.Min.Y}, in.Max, {in.Min.X, in.Max.Y}} {
		c.shape(ink, circle(float64(p.X), float64(p.Y), float64(radius)))
	}
}

// frame paints a box with a border.
func (c *canvas) frame(r image.Rectangle, radius int, inside, border color.RGBA) {
	c.fill(r, radius, border)
	c.fill(r.Inset(1), max(radius-1, 0), inside)
}

// path is x, y, x, y and so on.
type path []float64

func circle(x, y, radius float64) (p path) {
	const sides = 24
	for i := range sides + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
		p = append(p, x+radius*cos, y+radius*sin)
	}
	return p
}

func (c *canvas) stroke(ink color.RGBA, width float64, p path) {
	for ; len(p) >= 4; p = p[2:] {
		sin, cos := math.Sincos(math.Atan2(p[3]-p[1], p[2]-p[0]))
		x := -sin * width / 2
		y := cos * width / 2
		c.shape(ink, path{p[0] + x, p[1] + y, p[2] + x, p[3] + y, p[2] - x, p[3] - y, p[0] - x, p[1] - y})
		c.shape(ink, circle(p[2], p[3], width/2))
	}
}

// shape fills a polygon.
func (c *canvas) shape(ink color.RGBA, p path) {
	var box image.Rectangle
	for i := 0; i < len(p); i += 2 {
		box = box.Union(at(int(p[i]*c.scale)-1, int(p[i+1]*c.scale)-1, 3, 3))
	}
	box = box.Intersect(c.shot.Rect)
	r := vector.NewRasterizer(box.Dx(), box.Dy())
	for to := r.MoveTo; len(p) > 0; to, p = r.LineTo, p[2:] {
		to(float32(p[0]*c.scale-float64(box.Min.X)), float32(p[1]*c.scale-float64(box.Min.Y)))
	}
	r.ClosePath()
	r.Draw(c.shot, box, image.NewUniform(ink), image.Point{})
}
