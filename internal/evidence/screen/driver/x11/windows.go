package x11

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"bob/internal/evidence/screen/driver"
)

// maxFrameDepth is how deeply a window manager may nest a window inside its frame.
const maxFrameDepth = 3

// window is a program's top-level window. The zero value is no window.
type window struct {
	id xproto.Window
	// owner identifies the X client that created the window.
	owner uint32
	// box excludes the border.
	box   image.Rectangle
	place string
	popup bool
}

func (w window) elementID() driver.ID {
	if w.id == 0 {
		return ""
	}
	return driver.ID(fmt.Sprintf("%#x", uint32(w.id)))
}

// readLayer is a visible child of the root: either a window, or a window manager's frame around windows.
type layer struct {
	id      xproto.Window
	box     image.Rectangle
	border  int
	windows []window
}

// readStack lists the visible layers, from bottom to top.
type stack []layer

func (s stack) windows() (all []window) {
	for _, l := range s {
		all = append(all, l.windows...)
	}
	return all
}

// findWindow returns the top-level window whose id is in ids, or the zero window.
func (s stack) findWindow(ids []xproto.Window) window {
	for _, w := range s.windows() {
		if slices.Contains(ids, w.id) {
			return w
		}
	}
	return window{}
}

func (d *Desktop) readStack() (all stack, err error) {
	screen, _, err := d.geometry(d.root)
	if err != nil {
		return nil, err
	}
	children, err := d.visibleChildren(d.root)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		l, err := d.readLayer(child)
		if err != nil {
			return nil, err
		}
		// Toolkits and window managers keep pop-ups off the screen for their own use.
		if !l.windows[0].popup || l.box.Inset(-l.border).Overlaps(screen) {
			all = append(all, l)
		}
	}
	d.placePopups(all)
	return all, nil
}

// placePopups gives each pop-up the place of its program's other windows. If those have several places, an allowed one
// wins.
func (d *Desktop) placePopups(all stack) {
	places := map[uint32]string{}
	for _, w := range all.windows() {
		if !w.popup && w.place != "" && !d.Allows(places[w.owner]) {
			places[w.owner] = w.place
		}
	}
	for _, l := range all {
		for i, w := range l.windows {
			if place, ok := places[w.owner]; ok && w.popup {
				l.windows[i].place = place
			}
		}
	}
}

func (d *Desktop) readLayer(outer window) (l layer, err error) {
	l.id = outer.id
	l.box, l.border, err = d.geometry(outer.id)
	if err != nil {
		return l, err
	}
	l.windows, err = d.managedWindows(outer, maxFrameDepth)
	if err != nil {
		return l, err
	}
	if len(l.windows) == 0 {
		l.windows = []window{outer}
	}
	for i := range l.windows {
		w := &l.windows[i]
		w.box, _, err = d.geometry(w.id)
		if err != nil {
			return l, err
		}
		w.place, err = d.place(w.id)
		if err != nil {
			return l, err
		}
	}
	return l, nil
}

// managedWindows returns the windows, from w down, that a window manager has marked as its clients.
func (s *server) managedWindows(w window, depth int) (found []window, err error) {
	state, err := s.property(w.id, s.wmState)
	if err != nil || state != "" {
		return []window{w}, err
	}
	if depth == 0 {
		return nil, nil
	}
	children, err := s.visibleChildren(w.id)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		more, err := s.managedWindows(child, depth-1)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// visibleChildren returns the viewable children of a window, without their box or place.
func (s *server) visibleChildren(parent xproto.Window) (visible []window, err error) {
	tree, err := xproto.QueryTree(s.conn, parent).Reply()
	if err != nil {
		return nil, err
	}
	asked := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, id := range tree.Children {
		asked[i] = xproto.GetWindowAttributes(s.conn, id)
	}
	for i, id := range tree.Children {
		a, err := asked[i].Reply()
		if err != nil {
			return nil, err
		}
		if a.MapState == xproto.MapStateViewable && a.Class == xproto.WindowClassInputOutput {
			visible = append(visible, window{id: id, owner: uint32(id) &^ s.setup.ResourceIdMask, popup: a.OverrideRedirect})
		}
	}
	return visible, nil
}

func (s *server) geometry(id xproto.Window) (box image.Rectangle, border int, err error) {
	size, err := xproto.GetGeometry(s.conn, xproto.Drawable(id)).Reply()
	if err != nil {
		return box, 0, err
	}
	at, err := xproto.TranslateCoordinates(s.conn, id, s.root, 0, 0).Reply()
	if err != nil {
		return box, 0, err
	}
	return rect(at.DstX, at.DstY, size.Width, size.Height), int(size.BorderWidth), nil
}

func rect(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(0, 0, int(width), int(height)).Add(image.Pt(int(x), int(y)))
}

// place returns a window's class. If only its instance name is allowed, it returns that name, so that the rest of the
// class does not become allowed.
func (d *Desktop) place(id xproto.Window) (string, error) {
	names, err := d.property(id, xproto.AtomWmClass)
	instance, rest, _ := strings.Cut(names, "\x00")
	class, _, _ := strings.Cut(rest, "\x00")
	if d.Allows(instance) && !d.Allows(class) {
		return instance, err
	}
	return class, err
}

func (s *server) title(id xproto.Window) (string, error) {
	if title, err := s.property(id, s.netWMName); title != "" || err != nil {
		return title, err
	}
	return s.property(id, xproto.AtomWmName)
}

// property returns the first kilobyte of a property, as UTF-8.
func (s *server) property(id xproto.Window, name xproto.Atom) (string, error) {
	reply, err := xproto.GetProperty(s.conn, false, id, name, xproto.GetPropertyTypeAny, 0, 256).Reply()
	if err != nil {
		return "", err
	}
	if reply.Type == xproto.AtomString {
		return charmap.ISO8859_1.NewDecoder().String(string(reply.Value))
	}
	return strings.ToValidUTF8(string(reply.Value), "\uFFFD"), nil
}
