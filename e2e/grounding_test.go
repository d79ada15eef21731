package e2e

import (
	"fmt"
	"image"
	"image/color"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"bob/internal/job/measure"
	"bob/internal/job/measure/pages"
	"bob/internal/model/fake"
)

// visionReport is the JSON report of `bob measure screen`, as a user's program would read it.
type visionReport struct {
	Measurement string
	Models      []struct {
		measure.Accuracy
		Naive, Anchored measure.ConfirmationScore
		OwnMisses       *measure.Rate `json:"own_misses_confirmed"`
	}
}

// pointingModel is a fake vision model that knows the first pages of seed 1. It works out which part of a page it is shown,
// and answers with the point that aim picks. It says yes to every naive question.
func pointingModel(screens int, scale float64, inPixels bool, aim func(pages.Page) image.Point) fake.Model {
	var known []pages.Page
	for i := range screens {
		known = append(known, pages.Draw(1, i, scale))
	}
	return func(c fake.Call) fake.Reply {
		if c.Says("yes or no") {
			return fake.Reply{Text: "Yes."}
		}
		page := known[slices.IndexFunc(known, func(p pages.Page) bool { return c.Says(p.What) })]
		shown := c.Images()[0].(*image.RGBA)
		part := partWithMargin(page, shown)
		if c.Says("enlarged") {
			part = partAround(page, shown, aim(page))
		}
		p := aim(page).Sub(part.Min)
		if inPixels {
			return fake.Reply{Text: fmt.Sprintf("Click(%d, %d)", p.X*shown.Rect.Dx()/part.Dx(), p.Y*shown.Rect.Dy()/part.Dy())}
		}
		x := p.X * 1000 / part.Dx()
		y := p.Y * 1000 / part.Dy()
		return fake.Reply{Text: fmt.Sprintf("```json\n[{\"bbox_2d\": [%d, %d, %d, %d]}]\n```", x-30, y-30, x+30, y+30)}
	}
}

var marginColour = color.RGBA{128, 128, 128, 255}

// partWithMargin returns the area of the page that an image shows, including any grey margin at the left and the top.
func partWithMargin(page pages.Page, shown *image.RGBA) image.Rectangle {
	var left, top int
	size := shown.Rect.Max
	whole := page.Shot.Rect.Max
	for shown.RGBAAt(left, size.Y-1) == marginColour {
		left++
	}
	for shown.RGBAAt(size.X-1, top) == marginColour {
		top++
	}
	return image.Rect(-left*whole.X/(size.X-left), -top*whole.Y/(size.Y-top), whole.X, whole.Y)
}

// partAround returns the area near p that an enlarged crop shows. The crop is at twice the interface's size, and is
// found by sliding it over the page to where it matches best.
func partAround(page pages.Page, shown *image.RGBA, p image.Point) (best image.Rectangle) {
	var edges []image.Point
	for i := 0; i < len(shown.Pix)-12 && len(edges) < 400; i += 4 * 37 {
		if d := int(shown.Pix[i]) - int(shown.Pix[i+8]); d*d > 400 {
			edges = append(edges, image.Pt(i%shown.Stride/4, i/shown.Stride))
		}
	}
	scale := int(page.Scale)
	least := 1 << 60
	size := shown.Rect.Max.Mul(scale).Div(2)
	for n := range 81 * 41 {
		corner := p.Sub(size.Div(2)).Add(image.Pt(n%81-40, n/81-20).Mul(scale))
		sum := 0
		for _, e := range edges {
			if at := corner.Add(e.Mul(scale).Div(2)); at.In(page.Shot.Rect) {
				d := int(shown.RGBAAt(e.X, e.Y).R) - int(page.Shot.RGBAAt(at.X, at.Y).R)
				sum += d * d
			}
		}
		if sum < least {
			least = sum
			best = image.Rectangle{Min: corner, Max: corner.Add(size)}
		}
	}
	return best
}

func atCentre(p pages.Page) image.Point { return p.Centre }

func rateCounts(rates ...*measure.Rate) (text string) {
	for _, r := range rates {
		if r == nil {
			r = &measure.Rate{}
		}
		text += fmt.Sprintf("%d/%d ", r.Count, r.Of)
	}
	return text
}

func TestKnownVisionAccuracyIsRecovered(t *testing.T) {
	w := newWorld(t)
	w.model("sharp", "fir", pointingModel(4, 1, false, atCentre),
		doc{"tier": "local", "context": 8192, "max_output": 2048, "tools": "text"})
	w.model("fooled", "fir", pointingModel(4, 1, false, func(p pages.Page) image.Point {
		if p.LookAlike {
			return p.Miss
		}
		return p.Centre
	}))
	w.set("roles", "vision", []string{"sharp", "fooled"})
	r := reported[visionReport](w, 1, "measure", "screen", "--items", "4", "--min-inside", "75%", "--html", "screen.html")
	for i, want := range []string{"4/4 4/4 0/4 4/4 4/4 0/4 4/4 0/0 ", "2/4 2/4 0/4 4/4 4/4 2/4 2/4 2/2 "} {
		m := r.Models[i]
		wantEqual(w, "the rates", rateCounts(m.Within, m.Inside, m.ErrorRate, m.Naive.FalsePassRate, m.Naive.TruePassRate,
			m.Anchored.FalsePassRate, m.Anchored.TruePassRate, m.OwnMisses), want)
	}
	wantEqual(w, "a sharp model is within 3 px", r.Models[0].PixelError.P90 < 3, true)
	page, err := os.ReadFile(w.repo + "/screen.html")
	w.must(err)
	w.wantContains(string(page), "<b>fooled</b>: it hit 50.0% of the targets", "False confirmations", "4/4 100.0% (51.0-100.0)")
	w.wantAbsent(string(page), "<b>sharp</b>", "<script")
	w.wantContains(w.serve().call(200, "/measurements/"+r.Measurement, ""), "Inside the target", "its own misses")
}

func TestVisionMeasurementResumesAfterAnOutage(t *testing.T) {
	w := newWorld(t)
	var calls atomic.Int32
	sharp := pointingModel(1, 2, true, atCentre)
	w.model("eye", "fir", func(c fake.Call) fake.Reply {
		if calls.Add(1) == 2 {
			return fake.Error(http.StatusUnauthorized, "invalid_api_key", "bad key")
		}
		return sharp(c)
	}, doc{"coordinates": "pixels"})
	w.wantContains(w.bob(2, "measure", "screen"), "roles.vision")
	w.wantContains(w.bob(2, "measure", "screen", "--model", "eye", "--scale", "0"), "--scale")
	args := []string{"measure", "screen", "--model", "eye", "--items", "1", "--scale", "2", "--max-false-pass", "0"}
	w.wantContains(w.bob(3, args...), "Not shown to be fit", "it hit no target", "The same command goes on")
	m := reported[visionReport](w, 0, args...).Models[0]
	wantEqual(w, "the rates", rateCounts(m.Within, m.Anchored.FalsePassRate, m.Anchored.TruePassRate), "1/1 0/1 1/1 ")
	wantEqual(w, "calls, of which one failed", calls.Load(), 7)
}

func TestDoctorChecksAVisionModelsCoordinates(t *testing.T) {
	w := newWorld(t)
	pong := fake.Steps(fake.Use("ping", fake.Args{"word": "pong"}))
	w.model("author", "ash", pong)
	w.model("reviewer", "birch", pong)
	box := pages.Easy().Box
	inPixels := fake.Steps(fake.Reply{Text: fmt.Sprintf("[%d, %d, %d, %d]", box.Min.X, box.Min.Y, box.Max.X, box.Max.Y)})
	w.model("right", "fir", inPixels, doc{"coordinates": "pixels"})
	w.model("wrong", "fir", inPixels)
	w.set("roles", "vision", []string{"right", "wrong"})
	w.wantContains(w.bob(1, "doctor"), "right: found a button in an image", "wrong: it answered, but did not point",
		"`coordinates` are thousandths")
	wantEqual(w, "calls and images", fmt.Sprint(len(w.callsTo("right")), len(w.callsTo("right")[0].Images())), "1 1")
}
