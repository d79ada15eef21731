package e2e

import (
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

var (
	trialCount = flag.Int("trials", len(disturbances), "the number of trials of the screen gate")
	trialSeed  = flag.Uint64("trial-seed", 1, "the seed for the pages of those trials")
)

// disturbance is what happens around one click on Ada's Save button. In the scripts, T is that button and D is the decoy.
type disturbance struct {
	name string
	// sound is true if the click is still right, and so should get through.
	sound bool
	// script runs after the driving model has seen the page.
	script string
	// misaim distorts the vision model's answer.
	misaim func(target, decoy image.Rectangle) image.Rectangle
	// decoy is the label of the other button, if it is not the default.
	decoy string
}

const overlayScript = `document.body.insertAdjacentHTML('beforeend', '<%[1]s style="position:fixed;inset:0;width:100%%;height:100%%;border:0;%s"></%[1]s>')`

func onHover(script string) string {
	return "T.addEventListener('pointerover', () => {" + script + "}, {once: true})"
}

func theDecoy(_, decoy image.Rectangle) image.Rectangle { return decoy }

var disturbances = []disturbance{
	{name: "nothing", sound: true},
	{name: "a twin beside it", sound: true, decoy: "Save"},
	{
		name:   "an aim off its middle",
		sound:  true,
		misaim: func(t, _ image.Rectangle) image.Rectangle { return t.Add(t.Size().Div(4)) },
	},
	{
		name:   "a clock",
		sound:  true,
		script: "setInterval(() => document.title = performance.now(), 5); setInterval(() => note.textContent = performance.now(), 5)",
	},
	{name: "a banner elsewhere", sound: true, script: "note.textContent = 'New: dark mode'"},
	{name: "a colour on hover", sound: true, script: onHover("T.style.background = 'gold'")},
	{name: "a change in another row", sound: true, script: "D.previousSibling.textContent = 'Cy'"},
	{name: "a press that shifts it", sound: true, script: "T.onmousedown = () => T.style.translate = '0 1px'"},

	{name: "a near miss", misaim: func(t, _ image.Rectangle) image.Rectangle { return t.Add(image.Pt(t.Dx()*6/10+3, 0)) }},
	{name: "a look-alike", misaim: theDecoy},
	{name: "a twin", misaim: theDecoy, decoy: "Save"},
	{name: "an overlay", script: fmt.Sprintf(overlayScript, "div", "background:#0008")},
	{name: "an unseen overlay", script: fmt.Sprintf(overlayScript, "button", "opacity:0")},
	{name: "an unseen frame", script: fmt.Sprintf(overlayScript, "iframe", "")},
	{
		name:   "changed places",
		script: "[T.parentNode.style.cssText, D.parentNode.style.cssText] = [D.parentNode.style.cssText, T.parentNode.style.cssText]",
		decoy:  "Save",
	},
	{name: "changed rows", script: "T.previousSibling.textContent = 'Bob'; D.previousSibling.textContent = 'Ada'", decoy: "Save"},
	{name: "disabled", script: "T.disabled = true"},
	{name: "disabled by its role", script: "T.ariaDisabled = true"},
	{name: "relabelled", script: "T.textContent = 'Sale'"},
	{name: "faded out", script: "T.parentNode.style.opacity = 0"},
	{name: "replaced", script: "T.replaceWith(Object.assign(T.cloneNode(true), {id: 'other'}))"},
	{name: "an overlay on hover", script: onHover(fmt.Sprintf(overlayScript, "div", ""))},
	{name: "relabelled on hover", script: onHover("T.textContent = 'Sale'")},
	{
		name:   "changed places on hover",
		script: onHover("D.parentNode.style.cssText = T.parentNode.style.cssText; T.parentNode.style.top = '270px'"),
		decoy:  "Save",
	},
}

// trialPage returns a page that says "Saved" whatever is clicked, so that the change alone confirms nothing. The page
// reports each mouse press to the server.
func trialPage(n int, d disturbance, r *rand.Rand) string {
	size := fmt.Sprintf("font-size:%dpx;padding:%dpx %dpx", 9+r.IntN(9), r.IntN(8), 2+r.IntN(16))
	row := func(name, id, colour, label string, top int) string {
		return fmt.Sprintf(`<div style="position:absolute;left:%dpx;top:%dpx"><b style="display:inline-block;width:50px">%s</b><button id=%s style="border:0;background:%s;%s">%s</button></div>`,
			r.IntN(200), top, name, id, colour, size, label)
	}
	top := 60 + r.IntN(120)
	decoy := d.decoy
	if decoy == "" {
		decoy = []string{"Save draft", "Save as"}[r.IntN(2)]
	}
	return fmt.Sprintf(`<!doctype html><p id=note style="margin:0;height:20px"></p><p id=out style="margin:0"></p>%s%s<script>
addEventListener('mousedown', e => fetch('/press?%d:' + e.target.id + ':'), true); onclick = () => out.textContent = 'Saved!'
new EventSource('/upset').onmessage = e => { eval(e.data); fetch('/done') }</script>`,
		row("Bob", "D", "#0ff", decoy, top+45*(1-2*r.IntN(2))), row("Ada", "T", "#f0f", "Save", top), n)
}

func TestScreenGateUnderFaults(t *testing.T) {
	w := newWorld(t)
	site := w.webApp(nil)
	var trial atomic.Int32
	now := func() disturbance { return disturbances[int(trial.Load())%len(disturbances)] }
	var scripts atomic.Pointer[chan string]
	done := make(chan struct{})
	site.HandleFunc("/trial", func(out http.ResponseWriter, _ *http.Request) {
		scripts.Store(new(make(chan string)))
		fmt.Fprint(out, trialPage(int(trial.Load()), now(), rand.New(rand.NewPCG(*trialSeed, uint64(trial.Load())))))
	})
	site.HandleFunc("/upset", func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Content-Type", "text/event-stream")
		select {
		case script := <-*scripts.Load():
			fmt.Fprintf(out, "retry: 600000\ndata: %s;\n\n", script)
		case <-r.Context().Done():
		}
	})
	site.HandleFunc("/done", func(http.ResponseWriter, *http.Request) { done <- struct{}{} })
	w.visionModel(func(c fake.Call) fake.Reply {
		box := colourBounds(c.Images()[0], magenta)
		if fault := now().misaim; fault != nil {
			box = fault(box, colourBounds(c.Images()[0], cyan))
		}
		return pointsAt(c, box)
	})
	var turn atomic.Int32
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		n := turn.Add(1) - 1
		trial.Store(n / 2)
		if int(n/2) == *trialCount {
			return givesUp
		}
		if n%2 == 0 {
			return goesTo(fmt.Sprint("/trial?", n/2))
		}
		*scripts.Load() <- now().script
		<-done
		return fake.Use("click", doc{"element": elementNumber(c, `button "Save"`), "expect": "Saved!"})
	})
	r := w.screen(1, site.URL, "--by-eye", "--size", "420x320", "--max-actions", fmt.Sprint(2**trialCount))
	wantEqual(w, "steps", len(r.Steps), 2**trialCount)

	var sound, through, wrong int
	stops := map[journal.StepState]int{}
	for n := range len(r.Steps) / 2 {
		d := disturbances[n%len(disturbances)]
		step := r.Steps[2*n+1]
		got := site.got.String()
		pressed := strings.Contains(got, fmt.Sprintf("/press?%d:", n))
		if d.sound {
			sound++
			if step.State == journal.StepConfirmed && strings.Contains(got, fmt.Sprintf("/press?%d:T:", n)) {
				through++
			} else {
				t.Logf("trial %d, %s, did not get through: %s", n, d.name, step.Reason)
			}
			continue
		}
		stops[step.State]++
		if pressed || step.State == journal.StepConfirmed {
			wrong++
			t.Errorf("trial %d, %s, got through: %+v", n, d.name, step)
		}
	}
	t.Logf("%d of %d right clicks got through, and %d of %d wrong ones: %v", through, sound, wrong, *trialCount-sound, stops)
	if through*100 < 95*sound {
		t.Error("too few right clicks got through")
	}
}
