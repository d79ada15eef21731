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

// The sizes, in patches, that the usual servers take as they are.
const (
	fewestPatches = 160
	mostPatches   = 1280
	longestSide   = 56
)

// frame is a part of a screenshot, as a model is shown it.
type frame struct {
	part image.Rectangle // which may reach beyond the screenshot
	size image.Point     // of the image
}

// fit enlarges a part by a factor, or as near to that as a server would leave alone.
func fit(part image.Rectangle, factor float64) frame {
	w := float64(part.Dx()) / llm.PatchSize
	h := float64(part.Dy()) / llm.PatchSize
	factor = min(max(factor, math.Sqrt(fewestPatches/(w*h))), math.Sqrt(mostPatches/(w*h)), longestSide/max(w, h))
	patches := image.Pt(max(1, int(math.Round(w*factor))), max(1, int(math.Round(h*factor))))
	if patches.X*patches.Y > mostPatches {
		patches = image.Pt(int(w*factor), int(h*factor))
	}
	return frame{part, patches.Mul(llm.PatchSize)}
}

var beyond = image.NewUniform(color.Gray{Y: 128})

func (f frame) render(shot *image.RGBA) llm.Image {
	source := shot
	if !f.part.In(shot.Rect) {
		source = image.NewRGBA(f.part)
		draw.Draw(source, f.part, beyond, image.Point{}, draw.Src)
		draw.Draw(source, shot.Rect, shot, shot.Rect.Min, draw.Src)
	}
	scaler := draw.ApproxBiLinear
	if f.part.Dx() > f.size.X*3/2 { // the fast one would skip thin strokes
		scaler = draw.BiLinear
	}
	shown := image.NewRGBA(image.Rectangle{Max: f.size})
	scaler.Scale(shown, shown.Rect, source, f.part, draw.Src, nil)
	var data bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, shown) // only an empty image fails
	return llm.Image{PNG: data.Bytes(), Width: f.size.X, Height: f.size.Y}
}

// place turns a mark on the image into the middle and the size of a part of the screenshot.
func (f frame) place(m mark, c fleet.Coordinates) (middle, size image.Point, ok bool) {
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
	everything := m == mark{0, 0, right, bottom} // which is how a model shrugs
	return middle, size, !everything && m.left >= 0 && m.top >= 0 && m.right <= right && m.bottom <= bottom
}

func times(p image.Point, factor float64) image.Point {
	return image.Pt(int(math.Round(float64(p.X)*factor)), int(math.Round(float64(p.Y)*factor)))
}
