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

type theme struct{ background, panel, border, foreground, muted color.RGBA }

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

// canvas is a page being drawn. Its methods take pixels of the interface, and scale them.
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
	c.shot = image.NewRGBA(image.Rectangle{Max: c.scalePoint(size)})
	c.fill(image.Rectangle{Max: size}, 0, c.background)
	return c
}

func face(ttf []byte, size float64) font.Face {
	// The fonts are built in, so loading them cannot fail.
	parsed, _ := opentype.Parse(ttf)
	f, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	return f
}

func (c *canvas) randomBetween(low, high int) int { return low + c.random.IntN(high-low+1) }

func (c *canvas) scalePoint(p image.Point) image.Point {
	return image.Pt(int(float64(p.X)*c.scale), int(float64(p.Y)*c.scale))
}

func (c *canvas) scaleRect(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: c.scalePoint(r.Min), Max: c.scalePoint(r.Max)}
}

// text draws words from p, which is at their left edge and half the height of a capital.
func (c *canvas) text(p image.Point, s style, colour color.RGBA, words string) {
	p = c.scalePoint(p)
	dot := fixed.P(p.X, p.Y+c.faces[s].Metrics().CapHeight.Round()/2)
	(&font.Drawer{Dst: c.shot, Src: image.NewUniform(colour), Face: c.faces[s], Dot: dot}).DrawString(words)
}

func (c *canvas) centredText(r image.Rectangle, s style, colour color.RGBA, words string) {
	c.text(middle(r).Sub(image.Pt(c.textWidth(s, words)/2, 0)), s, colour, words)
}

func (c *canvas) textWidth(s style, words string) int {
	return int(float64(font.MeasureString(c.faces[s], words).Round()) / c.scale)
}

// fill paints a box with round corners.
func (c *canvas) fill(r image.Rectangle, radius int, colour color.RGBA) {
	across := image.Pt(radius, 0)
	down := image.Pt(0, radius)
	for _, bar := range []image.Rectangle{{r.Min.Add(across), r.Max.Sub(across)}, {r.Min.Add(down), r.Max.Sub(down)}} {
		draw.Draw(c.shot, c.scaleRect(bar), image.NewUniform(colour), image.Point{}, draw.Src)
	}
	in := r.Inset(radius)
	for _, p := range []image.Point{in.Min, {in.Max.X, in.Min.Y}, in.Max, {in.Min.X, in.Max.Y}} {
		c.fillPolygon(colour, circle(float64(p.X), float64(p.Y), float64(radius)))
	}
}

// frame paints a box with a border.
func (c *canvas) frame(r image.Rectangle, radius int, inside, border color.RGBA) {
	c.fill(r, radius, border)
	c.fill(r.Inset(1), max(radius-1, 0), inside)
}

// path lists points as x, y, x, y and so on.
type path []float64

func circle(x, y, radius float64) (p path) {
	const sides = 24
	for i := range sides + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
		p = append(p, x+radius*cos, y+radius*sin)
	}
	return p
}

func (c *canvas) stroke(colour color.RGBA, width float64, p path) {
	for ; len(p) >= 4; p = p[2:] {
		sin, cos := math.Sincos(math.Atan2(p[3]-p[1], p[2]-p[0]))
		x := -sin * width / 2
		y := cos * width / 2
		c.fillPolygon(colour, path{p[0] + x, p[1] + y, p[2] + x, p[3] + y, p[2] - x, p[3] - y, p[0] - x, p[1] - y})
		c.fillPolygon(colour, circle(p[2], p[3], width/2))
	}
}

// fillPolygon fills the polygon whose corners are p.
func (c *canvas) fillPolygon(colour color.RGBA, p path) {
	var box image.Rectangle
	for i := 0; i < len(p); i += 2 {
		box = box.Union(rectAt(int(p[i]*c.scale)-1, int(p[i+1]*c.scale)-1, 3, 3))
	}
	box = box.Intersect(c.shot.Rect)
	r := vector.NewRasterizer(box.Dx(), box.Dy())
	for to := r.MoveTo; len(p) > 0; to, p = r.LineTo, p[2:] {
		to(float32(p[0]*c.scale-float64(box.Min.X)), float32(p[1]*c.scale-float64(box.Min.Y)))
	}
	r.ClosePath()
	r.Draw(c.shot, box, image.NewUniform(colour), image.Point{})
}
