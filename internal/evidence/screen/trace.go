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

// Trace is the record of a screen task: its steps and, once it has ended, its result.
type Trace struct {
	Task  journal.ScreenTask   `json:"errand"`
	Steps []journal.ScreenStep `json:"steps"`
	journal.ScreenResult
}

func stepsThread(name string) journal.InThread { return journal.InThread{Thread: name + "/steps"} }

// ReadTrace rebuilds the named trace from a log.
func ReadTrace(ctx context.Context, log journal.Log, name string) (Trace, error) {
	t := Trace{Steps: []journal.ScreenStep{}}
	entries, err := log.Thread(ctx, stepsThread(name).Thread, 0)
	for _, entry := range entries {
		switch e := entry.Event.(type) {
		case journal.ScreenTaskStarted:
			t.Task = e.ScreenTask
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

// put adds a step, or replaces the one with the same number.
func (t *Trace) put(step journal.ScreenStep) {
	if step.N > len(t.Steps) {
		t.Steps = append(t.Steps, step)
	} else {
		t.Steps[step.N-1] = step
	}
}

// stepOutcome returns a step's state and its reason. For a confirmed step it keeps only the notes, such as a request
// that was blocked.
func stepOutcome(step journal.ScreenStep) string {
	why := step.Reason
	if step.State == journal.StepConfirmed {
		_, why, _ = strings.Cut(why, "; ")
	}
	return strings.TrimSuffix(string(step.State)+"; "+why, "; ")
}

// Waiting returns the step that waits for a person's approval, if there is one.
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
		text += fmt.Sprintf("\n%d. %s: %s", step.N, step.Says, stepOutcome(step))
	}
	return text
}

// RecordApproval records a person's answer for a step. If that step is not waiting, it records nothing and returns false.
func RecordApproval(ctx context.Context, log journal.Log, name string, step int, yes bool) (waited bool, err error) {
	err = log.Transact(ctx, func() ([]journal.Event, error) {
		t, err := ReadTrace(ctx, log, name)
		if waiting, ok := t.Waiting(); !ok || waiting.N != step {
			return nil, err
		}
		waited = true
		return []journal.Event{journal.ApprovalGiven{InThread: stepsThread(name), Step: step, Yes: yes}}, err
	})
	return waited, err
}

// recordStep writes a step to the trace, and a line about it to the run's log.
func (s *Session) recordStep(ctx context.Context, step journal.ScreenStep) error {
	events := []journal.Event{journal.ScreenStepRecorded{InThread: stepsThread(s.Name), ScreenStep: step}}
	switch line := fmt.Sprintf("%d. %s: ", step.N, step.Says); step.State {
	case journal.StepInDoubt:
	case journal.StepConfirmed:
		events = append(events, journal.ResearchProgressed{Text: line + stepOutcome(step)})
	case journal.StepDry:
		events = append(events, journal.ResearchProgressed{Text: line + "not given; " +
			cmp.Or(step.Reason, "it would pass the gate")})
	case journal.StepWaiting:
		events = append(events, journal.Warned{Text: line + step.Reason, Asks: step.N})
	default:
		events = append(events, journal.Warned{Text: line + stepOutcome(step)})
	}
	// When an amended step has the same outcome, the log already has its line.
	if step.N <= len(s.trace.Steps) && step.State != journal.StepWaiting &&
		stepOutcome(s.trace.Steps[step.N-1]) == stepOutcome(step) {
		events = events[:1]
	}
	err := s.Log.Append(ctx, events...)
	if err == nil {
		s.trace.put(step)
	}
	return err
}

// saveScreenshot saves a screenshot with a ring around each point, and returns the name of the file.
func (s *Session) saveScreenshot(shot *image.RGBA, scale float64, points [][2]int) (string, error) {
	marked := image.NewRGBA(shot.Rect)
	draw.Draw(marked, marked.Rect, shot, shot.Rect.Min, draw.Src)
	for _, p := range points {
		drawRing(marked, image.Pt(p[0], p[1]), scale)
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

// drawRing draws a red ring with white edges, which is visible on any background.
func drawRing(on *image.RGBA, at image.Point, scale float64) {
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
