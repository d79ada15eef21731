package x11

import (
	"context"
	"errors"
	"fmt"

	"github.com/jezek/xgb/xtest"

	"bob/internal/evidence/screen/driver"
)

// refusal is the reason why an input was not sent, or was interrupted.
type refusal string

func (r refusal) Error() string { return string(r) }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// Do sends the input, for as long as its target is an allowed window that would receive it.
func (d *Desktop) Do(ctx context.Context, in driver.Input) (driver.Effects, error) {
	return await(ctx, func() (driver.Effects, error) {
		err := d.sendInput(ctx, in)
		d.conn.Sync()
		if isRefusal(err) {
			return driver.Effects{Notes: []string{err.Error()}}, nil
		}
		return driver.Effects{Landed: err == nil}, err
	})
}

func (d *Desktop) sendInput(ctx context.Context, in driver.Input) error {
	if err := d.retryCheck(ctx, d.checkPointer); err != nil {
		return fmt.Errorf("no input was given: %w", err)
	}
	switch in.Kind {
	case driver.Click:
		return d.click(ctx, in, leftButton)
	case driver.Scroll:
		return d.click(ctx, in, append(notches(in.By.Y, wheelUp, wheelDown), notches(in.By.X, wheelLeft, wheelRight)...)...)
	case driver.Drag:
		return d.drag(ctx, in)
	case driver.Type:
		return d.typeText(ctx, in)
	case driver.Key:
		return d.press(ctx, in)
	default:
		return fmt.Errorf("a desktop has no action %q", in.Kind)
	}
}

// fakeInput makes the server act as if a key or a button had been pressed or released.
func (s *server) fakeInput(event, detail byte) error {
	return xtest.FakeInputChecked(s.conn, event, detail, 0, 0, 0, 0, 0).Check()
}
