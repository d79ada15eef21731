package x11

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"bob/internal/evidence/screen/driver"
)

// At returns the window that a click at p would reach. It returns "" for the root, for a frame, and during a grab by an
// unknown program.
func (d *Desktop) At(ctx context.Context, p image.Point) (driver.ID, error) {
	return await(ctx, func() (id driver.ID, err error) {
		err = d.withServerGrab(ctx, func(all stack) error {
			w, err := d.clickTarget(all, p)
			id = w.elementID()
			return err
		})
		return id, err
	})
}

// clickTarget returns the window that would receive a click at p.
func (s *server) clickTarget(all stack, p image.Point) (window, error) {
	path, err := s.windowsAt(p)
	if err != nil {
		return window{}, err
	}
	w := all.findWindow(path)
	if isGrabbed, err := s.pointerGrabbed(); err != nil || isGrabbed && w.owner != all.grabber().owner {
		return window{}, err
	}
	return w, nil
}

// checkPointer returns a refusal while the pointer is grabbed, unless by a pop-up. A window manager grabs the pointer
// from a click until it has passed the click on, and keys sent meanwhile would overtake the click.
func (s *server) checkPointer(all stack) error {
	isGrabbed, err := s.pointerGrabbed()
	if isGrabbed && !all.grabber().popup {
		return refusal("some program holds the pointer")
	}
	return err
}

func (s *server) pointerGrabbed() (bool, error) {
	grab, err := xproto.GrabPointer(s.conn, false, s.probe, 0, xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0,
		xproto.TimeCurrentTime).Reply()
	return err == nil && grabbed(grab.Status), err
}

// focusedWindow returns the window that would receive keys.
func (s *server) focusedWindow(all stack) (window, error) {
	grab, err := xproto.GrabKeyboard(s.conn, false, s.probe, xproto.TimeCurrentTime, xproto.GrabModeAsync,
		xproto.GrabModeAsync).Reply()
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
		path, err = s.windowsAt(image.Pt(int(pointer.RootX), int(pointer.RootY)))
		if err != nil {
			return window{}, err
		}
	}
	// Within the focus window, keys go to whatever is under the pointer.
	if reply.Focus != xproto.InputFocusPointerRoot && !slices.Contains(path, reply.Focus) {
		path, err = s.ancestry(reply.Focus)
	}
	return all.findWindow(path), err
}

// grabbed interprets the status of a grab for the probe window. That grab always fails, so no program notices it, but
// the reason for the failure shows whether another program has a grab.
func grabbed(status byte) bool { return status != xproto.GrabStatusNotViewable }

// grabber guesses which window has a grab, because X does not say. The guess is the top window if that is a pop-up, and
// otherwise the zero window.
func (s stack) grabber() window {
	if all := s.windows(); len(all) > 0 && all[len(all)-1].popup {
		return all[len(all)-1]
	}
	return window{}
}

// windowsAt returns the windows that contain p, from the root down. It asks the server, which accounts for shaped and
// invisible windows.
func (s *server) windowsAt(p image.Point) (path []xproto.Window, err error) {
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

// isGlobalShortcut reports whether a program, such as the window manager, has grabbed a key on the whole screen. The
// server then refuses the same grab from us.
func (s *server) isGlobalShortcut(key xproto.Keycode, modifiers uint16) (bool, error) {
	defer xproto.UngrabKey(s.conn, key, s.root, modifiers)
	err := xproto.GrabKeyChecked(s.conn, false, s.root, modifiers, key, xproto.GrabModeAsync, xproto.GrabModeAsync).Check()
	if errors.As(err, new(xproto.AccessError)) {
		return true, nil
	}
	return false, err
}
