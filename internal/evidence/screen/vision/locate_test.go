package vision

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

var (
	scales      = []float64{1, 1.5, 2}
	conventions = []fleet.Coordinates{fleet.Thousandths, fleet.Pixels}
)

// fakeModel is a vision model that records its replies, as the budget would. Its name is its coordinate system.
type fakeModel struct {
	log     journal.Log
	name    fleet.Coordinates
	answer  func(shown *image.RGBA) string
	prompts []string
}

func (s *fakeModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	shown, err := png.Decode(bytes.NewReader(req.Images()[0].PNG))
	if err != nil {
		return llm.Reply{}, err
	}
	s.prompts = append(s.prompts, req.Messages[0].Text)
	reply := llm.Reply{Message: llm.Message{From: llm.Assistant, Text: s.answer(shown.(*image.RGBA))}}
	return reply, s.log.Append(ctx, journal.MessageAdded{
		InThread: journal.InThread{Thread: req.Caller.Thread},
		Message:  reply.Message,
		By:       journal.ModelRef{Model: string(s.name)},
	})
}

// newLocator returns a Locator whose preferred model counts in thousandths, so a fake that counts in pixels acts as a
// fallback.
func newLocator(t *testing.T, c fleet.Coordinates, answer func(*image.RGBA) string) (Locator, *fakeModel) {
	j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	s := &fakeModel{log: j.Log("run"), name: c, answer: answer}
	e := Locator{Models: s, Log: s.log}
	for _, c := range conventions {
		e.Fleet = append(e.Fleet, &fleet.Model{Name: string(c), Coordinates: c})
	}
	return e, s
}

func screenshotWith(size image.Point, target image.Rectangle) *image.RGBA {
	shot := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(shot, shot.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(shot, target, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	return shot
}

// findsRed answers with the bounding box of the red pixels.
func findsRed(c fleet.Coordinates) func(*image.RGBA) string {
	return func(shown *image.RGBA) string {
		var box image.Rectangle
		for i := 0; i < len(shown.Pix); i += 4 {
			if x, y := i%shown.Stride/4, i/shown.Stride; shown.Pix[i] > 190 && shown.Pix[i+1] < 100 {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if w, h := shown.Rect.Dx(), shown.Rect.Dy(); c == fleet.Thousandths {
			box = image.Rect(box.Min.X*1000/w, box.Min.Y*1000/h, box.Max.X*1000/w, box.Max.Y*1000/h)
		}
		return fmt.Sprintf(`{"bbox_2d": [%d, %d, %d, %d]}`, box.Min.X, box.Min.Y, box.Max.X, box.Max.Y)
	}
}

func mustFind(
	t *testing.T, find func(context.Context, *image.RGBA, float64, string) (Location, error), shot *image.RGBA, scale float64,
) Location {
	t.Helper()
	s, err := find(t.Context(), shot, scale, "the red square")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFramesFitServerLimitsAndMapBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		corner := image.Pt(random.IntN(900)-450, random.IntN(900)-450)
		size := image.Pt(150+random.IntN(5000), 150+random.IntN(3000))
		f := fitFrame(image.Rectangle{Min: corner, Max: corner.Add(size)}, 2/scales[random.IntN(3)])
		if f.size.X%28 != 0 || f.size.Y%28 != 0 || f.size.X*f.size.Y > 1_003_520 || f.size.X*f.size.Y < 28*28*56 ||
			max(f.size.X, f.size.Y) > 1568 {
			t.Fatalf("%v is shown as %v", size, f.size)
		}
		p := image.Pt(random.IntN(size.X), random.IntN(size.Y))
		for c, whole := range map[fleet.Coordinates]image.Point{fleet.Thousandths: {1000, 1000}, fleet.Pixels: f.size} {
			x := (float64(p.X) + .5) * float64(whole.X) / float64(size.X)
			y := (float64(p.Y) + .5) * float64(whole.Y) / float64(size.Y)
			if got, _, ok := f.toScreenshot(mark{x, y, x, y}, c); !ok || got != corner.Add(p) {
				t.Fatalf("in %s of %+v, %v came back as %v", c, f, corner.Add(p), got)
			}
		}
	}
}

func TestASmallTargetIsFoundInEachCorner(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 6 {
		scale := scales[i%3]
		c := conventions[i/3]
		size := scalePoint(image.Pt(301+random.IntN(200), 201+random.IntN(200)), scale)
		side := scalePoint(image.Pt(12, 12), scale)
		corner := image.Pt((size.X-side.X)*(i%2), (size.Y-side.Y)*(i/2%2))
		shot := screenshotWith(size, image.Rectangle{Min: corner, Max: corner.Add(side)})
		want := corner.Add(side.Div(2))
		locator, _ := newLocator(t, c, findsRed(c))
		locator.Fleet = locator.Fleet[i/3:]
		for _, s := range []Location{mustFind(t, locator.Locate, shot, scale), mustFind(t, locator.Relocate, shot, scale)} {
			if !s.Found || !s.Zoomed || Distance(s.Point, want, scale) > 1.5 {
				t.Errorf("in %s of %v at the scale %v: got %+v, want %v", c, size, scale, s, want)
			}
		}
	}
}

var large = screenshotWith(image.Pt(480, 320), image.Rect(300, 200, 420, 260))

func TestFallbackUsesItsOwnCoordinatesAndIsPaidOnce(t *testing.T) {
	locator, model := newLocator(t, fleet.Pixels, findsRed(fleet.Pixels))
	s := mustFind(t, locator.Locate, large, 1)
	if !s.Found || s.Zoomed || s.By.Model != "pixels" || Distance(s.Point, image.Pt(360, 230), 1) > 2 ||
		!strings.Contains(model.prompts[1], "in pixels") {
		t.Errorf("got %+v, after %q", s, model.prompts)
	}
	if again := mustFind(t, locator.Locate, large, 1); again != s || len(model.prompts) != 2 {
		t.Errorf("got %+v again, after %d calls", again, len(model.prompts))
	}
	locator.Caller.Thread = "a later step"
	mustFind(t, locator.Locate, large, 1)
	if len(model.prompts) != 4 {
		t.Errorf("another thread made it %d calls", len(model.prompts))
	}
}

func TestAModelThatAlwaysSaysTheMiddleNeverAgreesWithItself(t *testing.T) {
	for _, reply := range []string{"(500, 500)", "[400, 400, 600, 600]"} {
		locator, _ := newLocator(t, fleet.Thousandths, func(*image.RGBA) string { return reply })
		if a, b := mustFind(t, locator.Locate, large, 1),
			mustFind(t, locator.Relocate, large, 1); !a.Found || !b.Found || Near(a.Point, b.Point, 1) {
			t.Errorf("%s gave %+v and %+v", reply, a, b)
		}
	}
}

func TestPlaceOffTheScreenIsNotFound(t *testing.T) {
	for reply, unreadable := range map[string]bool{"[500, 500, 1200, 900]": true, "[-40, 500, 900, 900]": true,
		"(20, 20)": true, "[0, 0, 1000, 1000]": true, "none": false} {
		locator, _ := newLocator(t, fleet.Thousandths, func(*image.RGBA) string { return reply })
		if s := mustFind(t, locator.Relocate, large, 1); s.Found || s.Unreadable != unreadable {
			t.Errorf("%s gave %+v", reply, s)
		}
	}
}

func TestReadNamesTheModel(t *testing.T) {
	locator, _ := newLocator(t, fleet.Pixels, func(*image.RGBA) string { return "Saved" })
	if text, by, err := locator.Read(t.Context(), large); text != "Saved" || by.Model != "pixels" || err != nil {
		t.Errorf("got %q by %v, and %v", text, by, err)
	}
}
