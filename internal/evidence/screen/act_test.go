package screen

import (
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"bob/internal/evidence/screen/driver"
	"bob/internal/record/journal"
)

// fakeDriver shows a page with one column of elements, and records the input that it receives.
type fakeDriver struct {
	elements []driver.Element
	effects  driver.Effects
	inputs   []driver.Input
	// onInput changes the page in response to an input.
	onInput func() error
}

func (d *fakeDriver) Observe(context.Context) (driver.View, error) {
	v := pageWith(d.elements...)
	v.Effects = d.effects
	return v, nil
}

func (d *fakeDriver) At(_ context.Context, p image.Point) (driver.ID, error) {
	for _, e := range pageWith(d.elements...).Elements {
		if p.In(e.Box) {
			return e.ID, nil
		}
	}
	return "", nil
}

func (d *fakeDriver) Do(_ context.Context, in driver.Input) (driver.Effects, error) {
	d.inputs = append(d.inputs, in)
	d.effects = driver.Effects{Landed: true}
	return driver.Effects{}, d.onInput()
}

func (d *fakeDriver) Allows(place string) bool { return allowsTestOrigin(place) }

func (d *fakeDriver) Close() {}

// actFixture is a session on a page that shows another "Done" after each input.
type actFixture struct {
	*testing.T
	session *Session
	page    *fakeDriver
}

// withSession runs a test on a fake clock, so that waiting for the screen takes no time.
func withSession(t *testing.T, test func(actFixture)) {
	synctest.Test(t, func(t *testing.T) {
		j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer j.Close()
		page := &fakeDriver{elements: []driver.Element{button("Save"), button("Pay"), {Role: driver.Text, Name: "Status"}}}
		page.onInput = func() error {
			page.elements[2].Name += " Done"
			return nil
		}
		test(actFixture{t, &Session{
			ScreenTask: journal.ScreenTask{Actions: 10, PerMinute: 60},
			Driver:     page,
			Deps:       Deps{Folder: t.TempDir()},
			Log:        j.Log("run"),
			Name:       "task",
			redactor:   newRedactor(nil),
			seen:       pageWith(page.elements...),
		}, page})
	})
}

func (f actFixture) click(name, expect string) (journal.ScreenStep, error) {
	return f.session.act(f.Context(), action{kind: driver.Click, reference: reference{Description: name}, Expect: expect})
}

// wantLast checks the state of the last step in the journal, some words of its reason or risks, and the inputs sent so far.
func (f actFixture) wantLast(state journal.StepState, words string, inputs int) {
	f.Helper()
	trace, err := ReadTrace(f.Context(), f.session.Log, f.session.Name)
	if err != nil {
		f.Fatal(err)
	}
	step := trace.Steps[len(trace.Steps)-1]
	if step.State != state || !strings.Contains(fmt.Sprint(step.Reason, step.Risks), words) || len(f.page.inputs) != inputs {
		f.Errorf("got %+v after %d inputs; want %s, %q after %d", step, len(f.page.inputs), state, words, inputs)
	}
}

func (f actFixture) mustClick(name, expect string) {
	f.Helper()
	if _, err := f.click(name, expect); err != nil {
		f.Fatal(err)
	}
}

// answer makes a person give the same answer to every request for approval.
func (f actFixture) answer(yes bool, meanwhile func()) {
	f.session.OnApprovalNeeded = func(step journal.ScreenStep) {
		meanwhile()
		if waited, err := RecordApproval(f.Context(), f.session.Log, f.session.Name, step.N, yes); !waited || err != nil {
			f.Fatalf("the answer to step %d gave %v, %v", step.N, waited, err)
		}
	}
}

func TestStepIsConfirmedOnlyByAChange(t *testing.T) {
	withSession(t, func(f actFixture) {
		f.session.Actions = 4
		f.mustClick("the Save button", "Done")
		f.wantLast(journal.StepConfirmed, "as expected", 1)
		f.mustClick("Save", "Stored")
		f.wantLast(journal.StepFailed, "did not appear", 2)
		f.mustClick("Absent", "")
		f.wantLast(journal.StepRefused, "only a vision model", 2)

		f.page.onInput = func() error { return nil }
		f.mustClick("Save", "Done")
		f.wantLast(journal.StepFailed, "before too", 3)
		f.mustClick("Save", "")
		f.wantLast(journal.StepFailed, "nothing changed", 4)
		f.mustClick("Save", "")
		f.wantLast(journal.StepRefused, "limit", 4)
	})
}

func TestRiskyActionNeedsApproval(t *testing.T) {
	withSession(t, func(f actFixture) {
		f.session.DryRun = true
		f.mustClick("Pay", "")
		f.wantLast(journal.StepDry, "approval for: pay", 0)
		f.session.DryRun = false

		if _, err := f.click("Pay", ""); !errors.Is(err, ErrWaiting) {
			f.Errorf("with nobody to ask, got %v", err)
		}
		f.wantLast(journal.StepWaiting, "pay", 0)

		f.answer(true, func() { f.page.elements[1].Disabled = true })
		f.mustClick("Pay", "")
		f.wantLast(journal.StepRefused, "disabled", 0)
		f.page.elements[1].Disabled = false

		f.answer(true, func() {})
		f.mustClick("Pay", "Done")
		f.wantLast(journal.StepConfirmed, "pay", 1)
		if cleared := f.page.inputs[0].Cleared; !slices.Equal(cleared, []driver.Risk{driver.Pay, driver.Send}) {
			f.Errorf("the input was cleared for %v", cleared)
		}

		f.answer(false, func() {})
		f.mustClick("Pay", "")
		f.wantLast(journal.StepRefused, "said no", 1)
		f.answer(true, func() {})
		f.mustClick("Pay", "")
		f.wantLast(journal.StepRefused, "said no to it before", 1)
	})
}

func TestActionInDoubtIsNotRepeatedWithoutApproval(t *testing.T) {
	withSession(t, func(f actFixture) {
		crash := errors.New("the browser crashed")
		f.page.onInput = func() error { return crash }
		if _, err := f.click("Save", ""); !errors.Is(err, crash) {
			f.Errorf("got %v", err)
		}
		f.wantLast(journal.StepInDoubt, "", 1)
		if _, err := f.click("Save", ""); !errors.Is(err, ErrWaiting) {
			f.Errorf("the second attempt gave %v", err)
		}
		f.wantLast(journal.StepWaiting, "repeat", 1)
	})
}

func TestRequestWithheldLaterFailsItsStep(t *testing.T) {
	withSession(t, func(f actFixture) {
		f.mustClick("Save", "Done")
		f.page.effects.Withheld = []driver.Risk{driver.Send}
		f.page.effects.Notes = []string{"withheld a POST to /save"}
		if _, err := f.session.observe(f.Context()); err != nil {
			f.Fatal(err)
		}
		f.wantLast(journal.StepFailed, "withheld a POST to /save", 1)
		if notice := f.session.pendingNotice; !strings.Contains(notice, "has since failed") {
			f.Errorf("the model would be told %q", notice)
		}
		if _, err := f.click("Save", ""); !errors.Is(err, ErrWaiting) {
			f.Errorf("the second attempt gave %v", err)
		}
		f.wantLast(journal.StepWaiting, "send", 1)
	})
}
