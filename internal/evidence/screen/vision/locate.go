package vision

import (
	"context"
	"image"
	"math"
	"slices"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Location is a model's answer to where something is.
type Location struct {
	Found bool
	// Point is in pixels of the screenshot.
	Point image.Point
	// Zoomed is true if the answer came from a second, enlarged image.
	Zoomed bool
	// Unreadable is true if the reply neither named exactly one place on the screen nor said that there is none.
	Unreadable bool
	By         journal.ModelRef
}

// Lengths are in pixels of the interface.
const (
	// Tolerance is how far apart two points may be, and still agree.
	Tolerance = 16

	// A target thinner than smallSide is located again in an enlarged crop.
	smallSide = 28
	// A target longer than longSide is not, because the crop might cut it.
	longSide = 240
	zoom     = 2
)

var cropSize = image.Pt(532, 308)

// Near reports whether two points of a screenshot are within the tolerance.
func Near(a, b image.Point, scale float64) bool { return Distance(a, b, scale) <= Tolerance }

// Distance is how far apart two points of a screenshot are, in pixels of the interface.
func Distance(a, b image.Point, scale float64) float64 {
	return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) / scale
}

// framing is a way to present a screen to the model. Its lengths are in pixels of the interface.
type framing struct {
	// margin is padding added at the left and the top.
	margin image.Point
	// offCentre is the offset from the first answer to the middle of the enlarged crop.
	offCentre image.Point
}

// The two framings differ, so that a model that gives the same reply to both names points far apart. The crops differ
// little sideways, or they would show different middles of a wide target. Each keeps the target's row near its middle.
var (
	locateFraming   = framing{offCentre: image.Pt(30, 8)}
	relocateFraming = framing{margin: image.Pt(112, 84), offCentre: image.Pt(24, -8)}
)

// Locate finds the thing that what describes. scale is the number of screenshot pixels to one pixel of the interface.
func (l Locator) Locate(ctx context.Context, shot *image.RGBA, scale float64, what string) (Location, error) {
	return l.find(ctx, shot, scale, what, locateFraming)
}

// Relocate finds the thing again, for comparison with an earlier point. The model is not told that point, and sees the
// screen shifted, so it cannot agree merely by repeating itself.
func (l Locator) Relocate(ctx context.Context, shot *image.RGBA, scale float64, what string) (Location, error) {
	return l.find(ctx, shot, scale, what, relocateFraming)
}

func (l Locator) find(ctx context.Context, shot *image.RGBA, scale float64, what string, framed framing) (Location, error) {
	whole := image.Rectangle{Min: shot.Rect.Min.Sub(scalePoint(framed.margin, scale)), Max: shot.Rect.Max}
	first, size, err := l.locateInFrame(ctx, shot, fitFrame(whole, 1), question{What: what})
	small := float64(min(size.X, size.Y)) < smallSide*scale && float64(max(size.X, size.Y)) <= longSide*scale
	if err != nil || !first.Found || !small {
		return first, err
	}
	middle := first.Point.Add(scalePoint(framed.offCentre, scale))
	half := scalePoint(cropSize, scale/2)
	crop := image.Rectangle{Min: middle.Sub(half), Max: middle.Add(half)}
	second, _, err := l.locateInFrame(ctx, shot, fitFrame(crop, zoom/scale), question{What: what, Close: true})
	second.Zoomed = true
	return second, err
}

// question holds the fields of the prompt locate.md.
type question struct {
	What   string
	Close  bool
	Pixels bool
	Size   image.Point
}

// locateInFrame asks where the target is in one frame. It also returns the target's size, which is zero if the model
// gave only a point.
func (l Locator) locateInFrame(
	ctx context.Context, shot *image.RGBA, f frame, q question,
) (loc Location, size image.Point, err error) {
	picture := f.render(shot)
	system := l.coordinates("")
	// The prompt names the first model's coordinate system. If a fallback with another system answers, ask again.
	for range 2 {
		q.Pixels = system == fleet.Pixels
		q.Size = f.size
		reply, err := l.ask(ctx, picture, prompts.Render("locate.md", q))
		if err != nil {
			return Location{}, size, err
		}
		loc.By = reply.By
		if actual := l.coordinates(reply.By.Model); actual != system {
			system = actual
			continue
		}
		m, kind := parseReply(reply.Message.Text, q.What)
		if reply.CutOff || kind != marked {
			loc.Unreadable = reply.CutOff || kind == unreadable
			return loc, size, nil
		}
		if at, size, ok := f.toScreenshot(m, system); ok && at.In(shot.Rect) {
			loc.Found = true
			loc.Point = at
			return loc, size, nil
		}
		break
	}
	loc.Unreadable = true
	return loc, size, nil
}

// coordinates returns the coordinate system of the named model, or of the preferred model if none has that name.
func (l Locator) coordinates(name string) fleet.Coordinates {
	if len(l.Fleet) == 0 {
		return fleet.Thousandths
	}
	return l.Fleet[max(0, slices.IndexFunc(l.Fleet, func(m *fleet.Model) bool { return m.Name == name }))].Coordinates
}
