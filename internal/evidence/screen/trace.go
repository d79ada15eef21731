package screen

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/record/journal"
)

// Trace is the record of an errand.
type Trace struct {
	Errand journal.ScreenTask   `json:"errand"`
	Steps  []journal.ScreenStep `json:"steps"`
	journal.ScreenResult
}

func stepsThread(name string) journal.InThread { return journal.InThread{Thread: name + "/steps"} }

// Read returns the trace that has a name in a log.
func Read(ctx context.Context, log journal.Log, name string) (Trace, error) {
	t := Trace{Steps: []journal.ScreenStep{}}
	entries, err := log.Thread(ctx, stepsThread(name).Thread, 0)
	for _, entry := range entries {
		switch e := entry.Event.(type) {
		case journal.ScreenTaskStarted:
			t.Errand = e.ScreenTask
		case journal.ScreenStepRecorded:
			t.put(e.ScreenStep)
		case journal.ApprovalGiven:
			t.Steps[e.Step-1].Approved = &e.Yes
		case journal.ScreenTaskEnded:
			t.ScreenResult = e.ScreenResult
		}
	}
	return t, err
}

func (t *Trace) put(step journal.ScreenStep) {
	if step.N > len(t.Steps) {
		t.Steps = append(t.Steps, step)
	} else {
		t.Steps[step.N-1] = step
	}
}

// outcome is a step's state, with why it was not confirmed, or else with what was stopped all the same.
func outcome(step journal.ScreenStep) string {
	why := step.Reason
	if step.State == journal.StepConfirmed {
		_, why, _ = strings.Cut(why, "; ")
	}
	return strings.TrimSuffix(string(step.State)+"; "+why, "; ")
}

// Waiting is the step that waits for a person's word, if one does.
func (t Trace) Waiting() (journal.ScreenStep, bool) {
	if n := len(t.Steps); n > 0 && t.Steps[n-1].State == journal.StepWaiting && t.Steps[n-1].Approved == nil {
		return t.Steps[n-1], true
	}
	return journal.ScreenStep{}, false
}

// FailureSummary says why the goal was missed, with the last steps.
func (t Trace) FailureSummary() string {
	text := t.Reason
	for _, step := range t.Steps[max(len(t.Steps)-8, 0):] {
		text += fmt.Sprintf("\n%d. %s: %s", step.N, step.Says, outcome(step))
	}
	return text
}

// Consent records a person's word on a step, and says whether that step was waiting for one.
func Consent(ctx context.Context, log journal.Log, name string, step int, yes bool) (waited bool, err error) {
	err = log.Transact(ctx, func() ([]journal.Event, error) {
		t, err := Read(ctx, log, name)
		if waiting, ok := t.Waiting(); !ok || waiting.N != step {
			return nil, err
		}
		waited = true
		return []journal.Event{journal.ApprovalGiven{InThread: stepsThread(name), Step: step, Yes: yes}}, err
	})
	return waited, err
}

// record writes a step to the trace, and a line on it to the log.
func (s *Session) record(ctx context.Context, step journal.ScreenStep) error {
	events := []journal.Event{journal.ScreenStepRecorded{InThread: stepsThread(s.Name), ScreenStep: step}}
	switch line := fmt.Sprintf("%d. %s: ", step.N, step.Says); step.State {
	case journal.StepInDoubt:
	case journal.StepConfirmed:
		events = append(events, journal.ResearchProgressed{Text: line + outcome(step)})
	case journal.StepDry:
		events = append(events, journal.ResearchProgressed{Text: line + "not given; " + cmp.Or(step.Reason, "it would pass the gate")})
	case journal.StepWaiting:
		events = append(events, journal.Warned{Text: line + step.Reason, Asks: step.N})
	default:
		events = append(events, journal.Warned{Text: line + outcome(step)})
	}
	if step.N <= len(s.trace.Steps) && step.State != journal.StepWaiting && outcome(s.trace.Steps[step.N-1]) == outcome(step) {
		events = events[:1] // the log has that line already
	}
	err := s.Log.Append(ctx, events...)
	if err == nil {
		s.trace.put(step)
	}
	return err
}

// keep saves a screenshot with a ring around each point, and returns its file's name.
func (s *Session) keep(shot *image.RGBA, scale float64, points [][2]int) (string, error) {
	marked := image.NewRGBA(shot.Rect)
	draw.Draw(marked, marked.Rect, shot, shot.Rect.Min, draw.Src)
	for _, p := range points {
		ring(marked, image.Pt(p[0], p[1]), scale)
	}
	var data bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, marked); err != nil {
		return "", err
	}
	sum := sha256.Sum256(data.Bytes())
	name := fmt.Sprintf("%x.png", sum[:8])
	if err := os.MkdirAll(s.Folder, 0o700); err != nil {
		return "", err
	}
	return name, os.WriteFile(filepath.Join(s.Folder, name), data.Bytes(), 0o600)
}

// ring is red between white, so that it shows on any ground.
func ring(on *image.RGBA, at image.Point, scale float64) {
	reach := int(20 * scale)
	for y := -reach; y <= reach; y++ {
		for x := -reach; x <= reach; x++ {
			switch r := math.Hypot(float64(x), float64(y)) / scale; {
			case r < 2, r > 13 && r < 17:
				on.SetRGBA(at.X+x, at.Y+y, color.RGBA{230, 20, 60, 255})
			case r > 11.5 && r < 18.5:
				on.SetRGBA(at.X+x, at.Y+y, color.RGBA{255, 255, 255, 255})
			}
		}
	}
}
