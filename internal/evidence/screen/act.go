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

// ErrWaiting is returned when an action needs a person's approval, and the session is not set to wait for one.
var ErrWaiting = errors.New("an action waits for a person")

// act resolves an action's target, passes it through the gate, sends it, verifies it and records the step. A refused or
// failed action is not an error: the step's state says what happened.
func (s *Session) act(ctx context.Context, a action) (journal.ScreenStep, error) {
	step := journal.ScreenStep{N: len(s.trace.Steps) + 1, Action: string(a.kind), Says: string(a.kind), Address: s.seen.Address}
	p, err := s.propose(ctx, a, step.N)
	step.Says = s.describeAction(a, p)
	step.Fingerprint = s.fingerprint(a, p)
	for _, aim := range p.aims {
		if aim.target != "" {
			step.Points = append(step.Points, [2]int{aim.point.X, aim.point.Y})
			step.VisionOnly = step.VisionOnly || aim.description != ""
		}
	}
	if err == nil {
		err = s.authorize(ctx, &p, &step)
	}
	if why, refused := errors.AsType[refusal](err); refused {
		step.State = journal.StepRefused
		step.Reason = string(why)
		s.seen, err = s.observe(ctx)
		if err == nil {
			step.Before, err = s.saveScreenshot(s.seen.Shot, s.seen.Scale, step.Points)
		}
		return step, cmp.Or(err, s.recordStep(ctx, step))
	}
	if err != nil {
		return step, err
	}
	if s.DryRun {
		step.State = journal.StepDry
		s.seen = p.now
		return step, s.recordStep(ctx, step)
	}

	if err := s.checkForStop(ctx); err != nil {
		return step, err
	}
	// Record the step first, so that after a crash the trace shows that the input may have been sent.
	step.State = journal.StepInDoubt
	step.Reason = "bob ended before it saw the result"
	if err := s.recordStep(ctx, step); err != nil {
		return step, err
	}
	s.lastInput = time.Now()
	if a.kind == driver.Type {
		s.redactor.secretIn[p.Target] = a.Secret
	}
	s.lastVerified = verifiedStep{}
	effects, err := s.Driver.Do(ctx, p.Input)
	if err != nil {
		return step, err
	}
	if err := s.verify(ctx, a, p, effects, &step); err != nil {
		return step, err
	}
	s.lastVerified = verifiedStep{step.N, s.seen.Effects}
	step.After, err = s.saveScreenshot(s.seen.Shot, s.seen.Scale, step.Points)
	if err != nil {
		return step, err
	}
	return step, s.recordStep(ctx, step)
}

// authorize passes a proposal through the gate on the current screen, and asks a person about risks that are not
// permitted. After an approval it runs the gate again, because the screen may have changed during the wait.
func (s *Session) authorize(ctx context.Context, p *proposal, step *journal.ScreenStep) (err error) {
	var approved []driver.Risk
	for {
		if err := wait.Sleep(ctx, s.rateDelay()); err != nil {
			return err
		}
		p.actionsLeft = s.Actions - s.actionsSent()
		p.rateDelay = s.rateDelay()
		p.now, err = s.observe(ctx)
		if err != nil {
			return err
		}
		for i, a := range p.aims {
			p.aims[i].hit, err = s.Driver.At(ctx, a.point)
			if err != nil {
				return err
			}
		}
		risks, err := gate(*p)
		if err != nil {
			return err
		}
		risks = append(risks, driver.Uncleared(s.risksFromEarlierSteps(*step, risks), risks)...)
		step.Risks = convertStrings[string](risks)
		step.Before, err = s.saveScreenshot(p.now.Shot, p.now.Scale, step.Points)
		if err != nil {
			return err
		}
		p.Cleared = append(convertStrings[driver.Risk](s.Permit), approved...)
		unapproved := driver.Uncleared(risks, p.Cleared)
		if len(unapproved) == 0 {
			if slices.ContainsFunc(risks, needsRequest) {
				p.Cleared = append(p.Cleared, driver.Send)
			}
			return nil
		}
		step.Reason = "it needs a person's approval for: " + strings.Join(convertStrings[string](unapproved), ", ")
		if s.DryRun {
			return nil
		}
		if err := s.awaitApproval(ctx, step); err != nil {
			return err
		}
		approved = risks
	}
}

// needsRequest reports whether an action with the risk cannot be done without a request that writes.
func needsRequest(r driver.Risk) bool {
	return r == driver.Pay || r == driver.Delete || r == driver.Upload
}

// risksFromEarlierSteps returns the risks that earlier attempts at the same action revealed: what the driver withheld,
// and Repeat if the action may already have taken effect. own holds the risks that the gate found.
func (s *Session) risksFromEarlierSteps(step journal.ScreenStep, own []driver.Risk) (risks []driver.Risk) {
	for _, earlier := range s.trace.Steps {
		if earlier.Fingerprint != step.Fingerprint {
			continue
		}
		risks = append(risks, convertStrings[driver.Risk](earlier.Withheld)...)
		harmless := slices.Contains([]driver.Kind{driver.Scroll, driver.Type, driver.Navigate}, driver.Kind(step.Action))
		consequential := len(driver.Uncleared(own, []driver.Risk{driver.Blind, driver.Password})) > 0 || earlier.Wrote
		inDoubt := earlier.State == journal.StepInDoubt && (consequential || !harmless)
		unconfirmed := earlier.State == journal.StepFailed && consequential && len(earlier.Withheld) == 0
		if inDoubt || unconfirmed {
			risks = append(risks, driver.Repeat)
		}
	}
	return risks
}

const approvalPollInterval = 200 * time.Millisecond

// awaitApproval waits for a person to answer for a step. It returns a refusal if the answer is no.
func (s *Session) awaitApproval(ctx context.Context, step *journal.ScreenStep) error {
	if slices.ContainsFunc(s.trace.Steps, func(earlier journal.ScreenStep) bool {
		return earlier.Fingerprint == step.Fingerprint && earlier.Approved != nil && !*earlier.Approved
	}) {
		return refuse("a person has said no to it before")
	}
	step.State = journal.StepWaiting
	step.Approved = nil
	if err := s.recordStep(ctx, *step); err != nil {
		return err
	}
	if s.OnApprovalNeeded == nil {
		return ErrWaiting
	}
	s.OnApprovalNeeded(*step)
	for step.Approved == nil {
		t, err := ReadTrace(ctx, s.Log, s.Name)
		if err := cmp.Or(err, wait.Sleep(ctx, approvalPollInterval)); err != nil {
			return err
		}
		step.Approved = t.Steps[step.N-1].Approved
	}
	if !*step.Approved {
		return refuse("a person said no")
	}
	return nil
}

// actionsSent counts the actions that were sent to the driver, or in a dry run would have been.
func (s *Session) actionsSent() (n int) {
	for _, step := range s.trace.Steps {
		if step.State != journal.StepRefused && step.State != journal.StepWaiting {
			n++
		}
	}
	return n
}

// rateDelay returns the time until the rate limit allows another input.
func (s *Session) rateDelay() time.Duration {
	return time.Until(s.lastInput.Add(time.Minute / time.Duration(s.PerMinute)))
}

// checkForStop returns an error if a stop was requested. It reads the journal itself, because the goroutine that
// cancels ctx on a stop runs a moment behind.
func (s *Session) checkForStop(ctx context.Context) error {
	entries, err := s.Log.Events(ctx, s.checkedSeq)
	for _, e := range entries {
		s.checkedSeq = e.Seq
		if e.Kind == (journal.StopRequested{}).Kind() {
			<-ctx.Done()
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// fingerprint identifies an action across attempts. It leaves out what a restart changes: element numbers, points and
// the surrounding text.
func (s *Session) fingerprint(a action, p proposal) string {
	text := fmt.Sprintln(a.kind, a.Text, a.Secret, p.Key, a.Option, a.URL)
	for _, aim := range p.aims {
		e, _ := s.seen.Element(aim.target)
		text += fmt.Sprintln(e.Place, e.Role)
		// One spot in an opaque element can be described in many ways, so all its spots share a fingerprint.
		if !e.Opaque {
			text += fmt.Sprintln(e.Name, e.Words)
		}
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// convertStrings converts a slice from one string type to another.
func convertStrings[To, From ~string](from []From) (to []To) {
	for _, text := range from {
		to = append(to, To(text))
	}
	return to
}
