package vision

import (
	"context"
	"image"
	"math"
	"slices"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// Location is where a model saw something, if it did.
type Location struct {
	Found      bool
	Point      image.Point // in the screenshot's pixels
	Zoomed     bool        // it is from a second, closer look
	Unreadable bool        // the reply named no one place on the screen, nor said that there is none
	By         journal.ModelRef
}

// Lengths in pixels of the interface.
const (
	// Tolerance is how far apart two points may be, and still agree.
	Tolerance = 16

	smallSide = 28  // a target that is thinner than this gets a closer look,
	longSide  = 240 // unless it is so long that the crop might cut it
	zoom      = 2
)

var closeUp = image.Pt(532, 308)

// Near reports whether two points of a screenshot are within the tolerance.
func Near(a, b image.Point, scale float64) bool { return Distance(a, b, scale) <= Tolerance }

// Distance is how far apart two points of a screenshot are, in pixels of the interface.
func Distance(a, b image.Point, scale float64) float64 {
	return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) / scale
}

// framing is a way to show a screen, in pixels of the interface.
type framing struct {
	margin    image.Point // added at the left and the top
	offCentre image.Point // from the first answer to the middle of the closer look
}

// The two differ so that the same answer to both names points far apart. The crops hardly differ
// sideways, or they would see different middles of a wide target, and each keeps the target's row in its middle.
var (
	locating  = framing{offCentre: image.Pt(30, 8)}
	anchoring = framing{margin: image.Pt(112, 84), offCentre: image.Pt(24, -8)}
)

// Locate finds what the words describe. scale is the screenshot's pixels to one of the interface.
func (e Locator) Locate(ctx context.Context, shot *image.RGBA, scale float64, what string) (Location, error) {
	return e.find(ctx, shot, scale, what, locating)
}

// Relocate finds it afresh, to be compared with an earlier point. It is never told that
// point, and sees the screen shifted, so a model cannot agree just by repeating itself.
func (e Locator) Relocate(ctx context.Context, shot *image.RGBA, scale float64, what string) (Location, error) {
	return e.find(ctx, shot, scale, what, anchoring)
}

func (e Locator) find(ctx context.Context, shot *image.RGBA, scale float64, what string, how framing) (Location, error) {
	whole := image.Rectangle{Min: shot.Rect.Min.Sub(times(how.margin, scale)), Max: shot.Rect.Max}
	first, size, err := e.look(ctx, shot, fit(whole, 1), question{What: what})
	small := float64(min(size.X, size.Y)) < smallSide*scale && float64(max(size.X, size.Y)) <= longSide*scale
	if err != nil || !first.Found || !small {
		return first, err
	}
	middle := first.Point.Add(times(how.offCentre, scale))
	half := times(closeUp, scale/2)
	crop := image.Rectangle{Min: middle.Sub(half), Max: middle.Add(half)}
	second, _, err := e.look(ctx, shot, fit(crop, zoom/scale), question{What: what, Close: true})
	second.Zoomed = true
	return second, err
}

type question struct {
	What   string
	Close  bool
	Pixels bool
	Size   image.Point
}

// look asks once, and gives the target's size too, which is zero if the model named only a point.
func (e Locator) look(ctx context.Context, shot *image.RGBA, f frame, q question) (s Location, size image.Point, err error) {
	picture := f.render(shot)
	told := e.coordinates("")
	// A fallback that counts another way was told the wrong one, so it is asked again.
	for range 2 {
		q.Pixels = told == fleet.Pixels
		q.Size = f.size
		said, err := e.ask(ctx, picture, prompts.Render("locate.md", q))
		if err != nil {
			return Location{}, size, err
		}
		s.By = said.By
		if own := e.coordinates(said.By.Model); own != told {
			told = own
			continue
		}
		m, kind := parse(said.Message.Text, q.What)
		if said.CutOff || kind != marked {
			s.Unreadable = said.CutOff || kind == unreadable
			return s, size, nil
		}
		if at, size, ok := f.place(m, told); ok && at.In(shot.Rect) {
			s.Found = true
			s.Point = at
			return s, size, nil
		}
		break
	}
	s.Unreadable = true
	return s, size, nil
}

// coordinates are those of the named model, or else of the first choice.
func (e Locator) coordinates(name string) fleet.Coordinates {
	if len(e.Fleet) == 0 {
		return fleet.Thousandths
	}
	return e.Fleet[max(0, slices.IndexFunc(e.Fleet, func(m *fleet.Model) bool { return m.Name == name }))].Coordinates
}
