package screen

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/wait"
	"bob/internal/evidence/screen/driver"
	"bob/internal/record/journal"
)

// ErrWaiting ends an errand that needs a person's word, when nobody is to be waited for.
var ErrWaiting = errors.New("an action waits for a person")

// act takes one action from the driver to its record: ground, gate, give, verify.
func (s *Session) act(ctx context.Context, a action) (journal.ScreenStep, error) {
	step := journal.ScreenStep{N: len(s.trace.Steps) + 1, Action: string(a.kind), Says: string(a.kind), Address: s.seen.Address}
	p, err := s.propose(ctx, a, step.N)
	step.Says = s.says(a, p)
	step.Fingerprint = s.print(a, p)
	for _, aim := range p.aims {
		if aim.target != "" {
			step.Points = append(step.Points, [2]int{aim.point.X, aim.point.Y})
			step.VisionOnly = step.VisionOnly || aim.words != ""
		}
	}
	if err == nil {
		err = s.clear(ctx, &p, &step)
	}
	if why, refused := errors.AsType[refusal](err); refused {
		step.State = journal.StepRefused
		step.Reason = string(why)
		s.seen, err = s.look(ctx)
		if err == nil {
			step.Before, err = s.keep(s.seen.Shot, s.seen.Scale, step.Points)
		}
		return step, cmp.Or(err, s.record(ctx, step))
	} else if err != nil {
		return step, err
	}
	if s.DryRun {
		step.State = journal.StepDry
		s.seen = p.now
		return step, s.record(ctx, step)
	}

	if err := s.stopped(ctx); err != nil {
		return step, err
	}
	step.State = journal.StepInDoubt
	step.Reason = "bob ended before it saw what came of it"
	if err := s.record(ctx, step); err != nil {
		return step, err
	}
	s.last = time.Now()
	if a.kind == driver.Type {
		s.veil.holding[p.Target] = a.Secret
	}
	s.aftermath = aftermath{}
	effects, err := s.Driver.Do(ctx, p.Input)
	if err != nil {
		return step, err
	}
	if err := s.verify(ctx, a, p, effects, &step); err != nil {
		return step, err
	}
	s.aftermath = aftermath{step.N, s.seen.Effects}
	if step.After, err = s.keep(s.seen.Shot, s.seen.Scale, step.Points); err != nil {
		return step, err
	}
	return step, s.record(ctx, step)
}

// clear takes a proposal through the gate, on the screen as it is now. Where a person is asked, it passes the gate again.
func (s *Session) clear(ctx context.Context, p *proposal, step *journal.ScreenStep) (err error) {
	var approved []driver.Risk
	for {
		if err := wait.Sleep(ctx, s.early()); err != nil {
			return err
		}
		p.left = s.Actions - s.given()
		p.early = s.early()
		if p.now, err = s.look(ctx); err != nil {
			return err
		}
		for i, a := range p.aims {
			if p.aims[i].hit, err = s.Driver.At(ctx, a.point); err != nil {
				return err
			}
		}
		risks, err := gate(*p)
		if err != nil {
			return err
		}
		risks = append(risks, driver.Uncleared(s.learnt(*step, risks), risks)...)
		step.Risks = texts[string](risks)
		if step.Before, err = s.keep(p.now.Shot, p.now.Scale, step.Points); err != nil {
			return err
		}
		p.Cleared = append(texts[driver.Risk](s.Permit), approved...)
		open := driver.Uncleared(risks, p.Cleared)
		if len(open) == 0 {
			if len(driver.Uncleared([]driver.Risk{driver.Pay, driver.Delete, driver.Upload}, risks)) < 3 { // none of these is done without a request
				p.Cleared = append(p.Cleared, driver.Send)
			}
			return nil
		}
		step.Reason = "it needs a person's leave for: " + strings.Join(texts[string](open), ", ")
		if s.DryRun {
			return nil
		} else if err := s.ask(ctx, step); err != nil {
			return err
		}
		approved = risks
	}
}

// learnt are the risks that earlier attempts at the same action have shown.
func (s *Session) learnt(step journal.ScreenStep, own []driver.Risk) (risks []driver.Risk) {
	for _, earlier := range s.trace.Steps {
		if earlier.Fingerprint != step.Fingerprint {
			continue
		}
		risks = append(risks, texts[driver.Risk](earlier.Withheld)...)
		harmless := slices.Contains([]driver.Kind{driver.Scroll, driver.Type, driver.Navigate}, driver.Kind(step.Action))
		grave := len(driver.Uncleared(own, []driver.Risk{driver.Blind, driver.Password})) > 0 || earlier.Wrote
		if earlier.State == journal.StepInDoubt && (grave || !harmless) || earlier.State == journal.StepFailed && grave && len(earlier.Withheld) == 0 {
			risks = append(risks, driver.Repeat)
		}
	}
	return risks
}

const askEvery = 200 * time.Millisecond

// ask waits for a person's word on a step.
func (s *Session) ask(ctx context.Context, step *journal.ScreenStep) error {
	if slices.ContainsFunc(s.trace.Steps, func(earlier journal.ScreenStep) bool {
		return earlier.Fingerprint == step.Fingerprint && earlier.Approved != nil && !*earlier.Approved
	}) {
		return refuse("a person has said no to it before")
	}
	step.State = journal.StepWaiting
	step.Approved = nil
	if err := s.record(ctx, *step); err != nil {
		return err
	} else if s.OnApprovalNeeded == nil {
		return ErrWaiting
	}
	s.OnApprovalNeeded(*step)
	for step.Approved == nil {
		t, err := Read(ctx, s.Log, s.Name)
		if err = cmp.Or(err, wait.Sleep(ctx, askEvery)); err != nil {
			return err
		}
		step.Approved = t.Steps[step.N-1].Approved
	}
	if !*step.Approved {
		return refuse("a person said no")
	}
	return nil
}

// given counts the actions that have reached the surface, or in a dry run would have.
func (s *Session) given() (n int) {
	for _, step := range s.trace.Steps {
		if step.State != journal.StepRefused && step.State != journal.StepWaiting {
			n++
		}
	}
	return n
}

func (s *Session) early() time.Duration {
	return time.Until(s.last.Add(time.Minute / time.Duration(s.PerMinute)))
}

// stopped reads the journal itself, since whoever follows it for a stop is a moment behind.
func (s *Session) stopped(ctx context.Context) error {
	entries, err := s.Log.Events(ctx, s.since)
	for _, e := range entries {
		s.since = e.Seq
		if e.Kind == (journal.StopRequested{}).Kind() {
			<-ctx.Done()
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// print leaves out what a restart changes: numbers, points and the words around.
func (s *Session) print(a action, p proposal) string {
	text := fmt.Sprintln(a.kind, a.Text, a.Secret, p.Key, a.Option, a.URL)
	for _, aim := range p.aims {
		e, _ := s.seen.Element(aim.target)
		text += fmt.Sprintln(e.Place, e.Role)
		if !e.Opaque { // a spot can be put in other words, so all of them count as one
			text += fmt.Sprintln(e.Name, e.Words)
		}
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

func texts[To, From ~string](from []From) (to []To) {
	for _, text := range from {
		to = append(to, To(text))
	}
	return to
}
