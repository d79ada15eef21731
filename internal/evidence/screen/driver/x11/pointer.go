package x11

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"bob/internal/evidence/screen/driver"
)

type button byte

const (
	leftButton button = 1
	wheelUp    button = 4
	wheelDown  button = 5
	wheelLeft  button = 6
	wheelRight button = 7
)

const (
	notchPixels = 50
	// maxNotches limits one scroll, because the server is grabbed for all of it.
	maxNotches = 200
	dragSteps  = 10
	dragPause  = 20 * time.Millisecond
)

// notches returns the wheel clicks that scroll by a distance in pixels.
func notches(pixels int, back, forth button) []button {
	if pixels < 0 {
		forth = back
	}
	n := min(math.Ceil(math.Abs(float64(pixels))/notchPixels), maxNotches)
	return slices.Repeat([]button{forth}, int(n))
}

// click presses and releases each button in turn.
func (d *Desktop) click(ctx context.Context, in driver.Input, buttons ...button) error {
	return d.withServerGrab(ctx, func(all stack) error {
		if err := d.moveToTarget(all, in); err != nil {
			return err
		}
		for _, b := range buttons {
			if err := errors.Join(d.fakeInput(xproto.ButtonPress, byte(b)),
				d.fakeInput(xproto.ButtonRelease, byte(b))); err != nil {
				return err
			}
		}
		return nil
	})
}

// moveToTarget moves the pointer to the input's point, if its target is there.
func (d *Desktop) moveToTarget(all stack, in driver.Input) error {
	w, err := d.clickTarget(all, in.At)
	if err != nil {
		return err
	}
	if w.elementID() != in.Target || !d.Allows(w.place) {
		return refusal("no input was given: the window is covered or gone, or another program holds the pointer")
	}
	return d.move(in.At)
}

func (s *server) move(p image.Point) error {
	xtest.FakeInput(s.conn, xproto.MotionNotify, 0, 0, s.root, int16(p.X), int16(p.Y), 0)
	now, err := xproto.QueryPointer(s.conn, s.root).Reply()
	if err == nil && (!now.SameScreen || image.Pt(int(now.RootX), int(now.RootY)) != p) {
		return refusal("the pointer cannot go to " + p.String())
	}
	return err
}

// drag releases the server between steps, so that the program can follow the pointer.
func (d *Desktop) drag(ctx context.Context, in driver.Input) error {
	down := false
	defer func() {
		// If the drag was interrupted, drop the item where it was picked up.
		if down {
			_ = d.move(in.At)
			_ = d.fakeInput(xproto.ButtonRelease, byte(leftButton))
		}
	}()
	for step := 0; ; step++ {
		err := d.withServerGrab(ctx, func(all stack) error {
			if err := d.checkDropPoint(all, in.To); err != nil {
				return err
			}
			switch {
			case step == 0:
				if err := d.moveToTarget(all, in); err != nil {
					return err
				}
				down = true
				return d.fakeInput(xproto.ButtonPress, byte(leftButton))
			case step <= dragSteps:
				return d.move(in.At.Add(in.To.Sub(in.At).Mul(step).Div(dragSteps)))
			default:
				down = false
				return d.fakeInput(xproto.ButtonRelease, byte(leftButton))
			}
		})
		if err != nil || !down {
			return err
		}
		time.Sleep(dragPause)
	}
}

func (d *Desktop) checkDropPoint(all stack, p image.Point) error {
	path, err := d.windowsAt(p)
	if err == nil && !d.Allows(all.findWindow(path).place) {
		return refusal("the drag would not end in an allowed window")
	}
	return err
}
