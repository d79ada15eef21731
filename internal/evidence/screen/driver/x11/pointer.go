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
	maxNotches  = 200 // the server is held for all of them
	dragSteps   = 10
	dragPause   = 20 * time.Millisecond
)

func notches(pixels int, back, forth button) []button {
	if pixels < 0 {
		forth = back
	}
	n := min(math.Ceil(math.Abs(float64(pixels))/notchPixels), maxNotches)
	return slices.Repeat([]button{forth}, int(n))
}

// click presses and releases each button in turn.
func (d *Desktop) click(ctx context.Context, in driver.Input, buttons ...button) error {
	return d.hold(ctx, func(all stack) error {
		if err := d.aim(all, in); err != nil {
			return err
		}
		for _, b := range buttons {
			if err := errors.Join(d.fake(xproto.ButtonPress, byte(b)), d.fake(xproto.ButtonRelease, byte(b))); err != nil {
				return err
			}
		}
		return nil
	})
}

// aim moves the pointer to the input's point, if its target is there.
func (d *Desktop) aim(all stack, in driver.Input) error {
	w, err := d.clicked(all, in.At)
	if err != nil {
		return err
	}
	if w.element() != in.Target || !d.Allows(w.place) {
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

// drag lets go of the server between steps, since a program has to follow the pointer.
func (d *Desktop) drag(ctx context.Context, in driver.Input) error {
	down := false
	defer func() {
		if down { // broken off: what was picked up goes back where it was
			_ = d.move(in.At)
			_ = d.fake(xproto.ButtonRelease, byte(leftButton))
		}
	}()
	for step := 0; ; step++ {
		err := d.hold(ctx, func(all stack) error {
			if err := d.mayDrop(all, in.To); err != nil {
				return err
			}
			switch {
			case step == 0:
				if err := d.aim(all, in); err != nil {
					return err
				}
				down = true
				return d.fake(xproto.ButtonPress, byte(leftButton))
			case step <= dragSteps:
				return d.move(in.At.Add(in.To.Sub(in.At).Mul(step).Div(dragSteps)))
			default:
				down = false
				return d.fake(xproto.ButtonRelease, byte(leftButton))
			}
		})
		if err != nil || !down {
			return err
		}
		time.Sleep(dragPause)
	}
}

func (d *Desktop) mayDrop(all stack, p image.Point) error {
	path, err := d.under(p)
	if err == nil && !d.Allows(all.among(path).place) {
		return refusal("the drag would not end in an allowed window")
	}
	return err
}
