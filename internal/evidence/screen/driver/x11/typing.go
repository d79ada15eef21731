package x11

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"bob/internal/evidence/screen/driver"
)

const (
	// keyPause lets a program handle one key before the focus is checked for the next.
	keyPause = 5 * time.Millisecond
	// keymapPause lets a program read a changed keymap.
	keymapPause = 100 * time.Millisecond
)

// typeText clicks the target, and then types at the caret.
func (d *Desktop) typeText(ctx context.Context, in driver.Input) error {
	var strokes []stroke
	for _, r := range strings.ReplaceAll(in.Text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return refusal(fmt.Sprintf("no input was given: %U cannot be typed", r))
		}
		strokes = append(strokes, stroke{sym: keysymOf(r)})
	}
	if err := d.click(ctx, in, leftButton); err != nil {
		return err
	}
	ready := func(all stack) error { return cmp.Or(d.checkPointer(all), d.checkFocus(all, in.Target)) }
	if err := d.retryCheck(ctx, ready); err != nil {
		return fmt.Errorf("clicked, but typed nothing: %w", err)
	}
	for typed := 0; typed < len(strokes); {
		n, err := d.sendStrokes(ctx, in.Target, strokes[typed:])
		typed += n
		if err != nil {
			return fmt.Errorf("typed %d of %d characters: %w", typed, len(strokes), err)
		}
	}
	return nil
}

func (d *Desktop) press(ctx context.Context, in driver.Input) error {
	s, err := strokeOf(in.Key)
	if err == nil {
		_, err = d.sendStrokes(ctx, in.Target, []stroke{s})
	}
	return err
}

// sendStrokes sends as many of the strokes as one keyboard has keys for. It checks the focus before each.
func (d *Desktop) sendStrokes(ctx context.Context, target driver.ID, strokes []stroke) (sent int, err error) {
	k := &keyboard{server: d.server}
	defer k.restore()
	if err := d.withServerGrab(ctx, func(stack) error { return k.prepare(strokes) }); err != nil {
		return 0, err
	}
	if len(k.rebound) > 0 {
		time.Sleep(keymapPause)
	}
	for i, key := range k.keys {
		if err := d.withServerGrab(ctx, func(all stack) error {
			if err := d.checkFocus(all, target); err != nil {
				return err
			}
			return k.sendKey(key)
		}); err != nil {
			return i, err
		}
		time.Sleep(keyPause)
	}
	return len(k.keys), nil
}

// checkFocus returns a refusal unless the target has the focus. It also accepts a pop-up of the target's program, such
// as a list of completions that typing has opened.
func (d *Desktop) checkFocus(all stack, target driver.ID) error {
	focus, err := d.focusedWindow(all)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(all.windows(), func(w window) bool {
		return w.elementID() == target && d.Allows(w.place) && (focus.id == w.id || focus.popup && focus.owner == w.owner)
	}) {
		return refusal("the window does not have the keyboard's focus")
	}
	return nil
}
