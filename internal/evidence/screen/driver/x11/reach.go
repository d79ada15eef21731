package x11

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"bob/internal/evidence/screen/driver"
)

// At is the window that a click at p would reach now, or "" for the root, a frame, or a grab whose holder is unknown.
func (d *Desktop) At(ctx context.Context, p image.Point) (driver.ID, error) {
	return await(ctx, func() (id driver.ID, err error) {
		err = d.hold(ctx, func(all stack) error {
			w, err := d.clicked(all, p)
			id = w.element()
			return err
		})
		return id, err
	})
}

// clicked is the window that would get a click at p.
func (s *server) clicked(all stack, p image.Point) (window, error) {
	path, err := s.under(p)
	if err != nil {
		return window{}, err
	}
	w := all.among(path)
	if held, err := s.pointerGrabbed(); err != nil || held && w.owner != all.grabber().owner {
		return window{}, err
	}
	return w, nil
}

// checkPointer refuses while the pointer is grabbed, unless by a pop-up. A window manager
// grabs it from a click until it has passed that on, and later keys would overtake the click.
func (s *server) checkPointer(all stack) error {
	held, err := s.pointerGrabbed()
	if held && !all.grabber().popup {
		return refusal("some program holds the pointer")
	}
	return err
}

func (s *server) pointerGrabbed() (bool, error) {
	grab, err := xproto.GrabPointer(s.conn, false, s.probe, 0, xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0, xproto.TimeCurrentTime).Reply()
	return err == nil && grabbed(grab.Status), err
}

// focus is the window that would get keys.
func (s *server) focus(all stack) (window, error) {
	grab, err := xproto.GrabKeyboard(s.conn, false, s.probe, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
	if err != nil {
		return window{}, err
	}
	if grabbed(grab.Status) {
		return all.grabber(), nil
	}
	reply, err := xproto.GetInputFocus(s.conn).Reply()
	if err != nil || reply.Focus == xproto.InputFocusNone {
		return window{}, err
	}
	pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
	if err != nil {
		return window{}, err
	}
	var path []xproto.Window
	if pointer.SameScreen {
		if path, err = s.under(image.Pt(int(pointer.RootX), int(pointer.RootY))); err != nil {
			return window{}, err
		}
	}
	// Within the focus window, keys go to whatever is under the pointer.
	if reply.Focus != xproto.InputFocusPointerRoot && !slices.Contains(path, reply.Focus) {
		path, err = s.ancestry(reply.Focus)
	}
	return all.among(path), err
}

// grabbed reads the answer to a grab for the probe. That always fails, so no program notices, but the reason tells.
func grabbed(status byte) bool { return status != xproto.GrabStatusNotViewable }

// grabber guesses who holds a grab, since X does not say: a pop-up, if that is the top window.
func (s stack) grabber() window {
	if all := s.windows(); len(all) > 0 && all[len(all)-1].popup {
		return all[len(all)-1]
	}
	return window{}
}

// under returns the windows that hold p, from the root down. The server minds shapes, and windows that cannot be seen.
func (s *server) under(p image.Point) (path []xproto.Window, err error) {
	screen, _, err := s.geometry(s.root)
	if err != nil || !p.In(screen) {
		return nil, err
	}
	for id := s.root; id != 0; {
		reply, err := xproto.TranslateCoordinates(s.conn, s.root, id, int16(p.X), int16(p.Y)).Reply()
		if err != nil {
			return nil, err
		}
		path = append(path, id)
		id = reply.Child
	}
	return path, nil
}

func (s *server) ancestry(id xproto.Window) (path []xproto.Window, err error) {
	for id != 0 {
		tree, err := xproto.QueryTree(s.conn, id).Reply()
		if err != nil {
			return nil, err
		}
		path = append(path, id)
		id = tree.Parent
	}
	return path, nil
}

// shortcut reports whether a program, such as the window manager, has claimed a key on the whole screen.
// The server then refuses the same claim from us.
func (s *server) shortcut(key xproto.Keycode, modifiers uint16) (bool, error) {
	defer xproto.UngrabKey(s.conn, key, s.root, modifiers)
	err := xproto.GrabKeyChecked(s.conn, false, s.root, modifiers, key, xproto.GrabModeAsync, xproto.GrabModeAsync).Check()
	if errors.As(err, new(xproto.AccessError)) {
		return true, nil
	}
	return false, err
}
