package vision

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"golang.org/x/image/draw"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// Common servers accept an image within these limits, in patches, without resizing it.
const (
	minPatches     = 160
	maxPatches     = 1280
	maxSidePatches = 56
)

// frame is a part of a screenshot, scaled for a model.
type frame struct {
	// part is the area shown, which may extend beyond the screenshot.
	part image.Rectangle
	// size is the size of the image that the model receives.
	size image.Point
}

// fitFrame scales a part by a factor, or by the nearest factor at which a server would not resize the image.
func fitFrame(part image.Rectangle, factor float64) frame {
	w := float64(part.Dx()) / llm.PatchSize
	h := float64(part.Dy()) / llm.PatchSize
	factor = min(max(factor, math.Sqrt(minPatches/(w*h))), math.Sqrt(maxPatches/(w*h)), maxSidePatches/max(w, h))
	patches := image.Pt(max(1, int(math.Round(w*factor))), max(1, int(math.Round(h*factor))))
	if patches.X*patches.Y > maxPatches {
		patches = image.Pt(int(w*factor), int(h*factor))
	}
	return frame{part, patches.Mul(llm.PatchSize)}
}

// padding fills the area of a frame that lies outside the screenshot.
var padding = image.NewUniform(color.Gray{Y: 128})

func (f frame) render(shot *image.RGBA) llm.Image {
	source := shot
	if !f.part.In(shot.Rect) {
		source = image.NewRGBA(f.part)
		draw.Draw(source, f.part, padding, image.Point{}, draw.Src)
		draw.Draw(source, shot.Rect, shot, shot.Rect.Min, draw.Src)
	}
	scaler := draw.ApproxBiLinear
	// When shrinking this much, the faster scaler would drop thin strokes.
	if f.part.Dx() > f.size.X*3/2 {
		scaler = draw.BiLinear
	}
	shown := image.NewRGBA(image.Rectangle{Max: f.size})
	scaler.Scale(shown, shown.Rect, source, f.part, draw.Src, nil)
	var data bytes.Buffer
	// Encoding fails only for an empty image.
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, shown)
	return llm.Image{PNG: data.Bytes(), Width: f.size.X, Height: f.size.Y}
}

// toScreenshot converts a mark on the frame's image to a centre and a size in the screenshot. ok is false if the mark
// extends beyond the image, or covers all of it.
func (f frame) toScreenshot(m mark, c fleet.Coordinates) (middle, size image.Point, ok bool) {
	right := 1000.0
	bottom := 1000.0
	if c == fleet.Pixels {
		right = float64(f.size.X)
		bottom = float64(f.size.Y)
	}
	across := float64(f.part.Dx()) / right
	down := float64(f.part.Dy()) / bottom
	middle = f.part.Min.Add(image.Pt(int((m.left+m.right)/2*across), int((m.top+m.bottom)/2*down)))
	size = image.Pt(int((m.right-m.left)*across), int((m.bottom-m.top)*down))
	// A model that cannot find the target often marks the whole image.
	everything := m == mark{0, 0, right, bottom}
	return middle, size, !everything && m.left >= 0 && m.top >= 0 && m.right <= right && m.bottom <= bottom
}

func scalePoint(p image.Point, factor float64) image.Point {
	return image.Pt(int(math.Round(float64(p.X)*factor)), int(math.Round(float64(p.Y)*factor)))
}
