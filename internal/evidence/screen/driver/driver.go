// Package driver defines the interface through which bob observes a screen and sends input to it, and the risks that
// an input can have. Its subpackages implement [Driver] for a browser and for an X display.
// All points and boxes are in pixels of the screenshot.
package driver

import (
	"context"
	"image"
)

// Driver controls a browser or a desktop. It makes no decisions: the gate in package screen does.
type Driver interface {
	// Observe returns the screen as it is now.
	Observe(ctx context.Context) (View, error)
	// At returns the element of the latest view that a click at p would reach, or "" if that is unknown.
	At(ctx context.Context, p image.Point) (ID, error)
	// Allows reports whether an origin, or a window's class, is on the allow-list.
	Allows(place string) bool
	// Do sends the input. After an error, it is unknown whether the input arrived.
	Do(ctx context.Context, in Input) (Effects, error)
	Close()
}

// MissingError reports that a browser or a display is not available, and says what to install.
type MissingError string

func (m MissingError) Error() string { return string(m) }

// View is one observation of the screen.
type View struct {
	Shot *image.RGBA
	// Scale is the number of screenshot pixels to one pixel of the interface.
	Scale float64
	// Address is the URL of a page. It is empty on a desktop.
	Address string
	Title   string
	// Tree is true if the elements contain the screen's text. Otherwise they are only windows.
	Tree bool
	// Elements are in reading order.
	Elements []Element
	// Focus is the element that receives keys.
	Focus ID
	// Busy is true while requests started by the last action are unanswered.
	Busy bool
	// Effects are the effects of the last action so far, for a driver on which they can arrive late.
	Effects Effects
}

// Element returns the element that has an id.
func (v View) Element(id ID) (Element, bool) {
	for _, e := range v.Elements {
		if e.ID == id {
			return e, true
		}
	}
	return Element{}, false
}

// ID identifies an element for as long as it exists.
type ID string

// Role is an element's role in the accessibility tree, or one of those below.
type Role string

// bob assigns these roles itself, or treats them specially.
const (
	// Page is the background of a document.
	Page   Role = "page"
	Text   Role = "text"
	Window Role = "window"
	File   Role = "file"
)

// Element is a control, a piece of text or a window.
type Element struct {
	ID   ID
	Role Role
	Name string
	// Place is what the allow-list is checked against: the element's origin, or its window's class.
	Place string
	// Box may lie outside the screen.
	Box image.Rectangle

	Value string
	// States lists the states that hold, such as "checked".
	States []string
	// Options are the choices of a select list.
	Options []string
	// Words holds other hints of what the element does: its visible text, and the path of its link.
	Words string
	// Submits holds the words of the button that Enter in this element would press.
	Submits string
	// Context is the surrounding text, which tells the element from others of the same name.
	Context string
	// Risks are those that the element's markup reveals.
	Risks []Risk

	Disabled, Hidden, Editable, Password bool
	// OffScreen is true if the element is scrolled out of the screen, or out of a box or frame that contains it.
	OffScreen bool
	// Opaque is true if only pixels show what the element contains, as in a canvas or a window.
	Opaque bool
}

// Kind is a kind of action.
type Kind string

// These are the kinds of action.
const (
	Click    Kind = "click"
	Type     Kind = "type"
	Key      Kind = "key"
	Scroll   Kind = "scroll"
	Select   Kind = "select"
	Drag     Kind = "drag"
	Navigate Kind = "navigate"
	// Wait is never sent to a driver.
	Wait Kind = "wait"
)

// Input is an action that has passed the gate.
type Input struct {
	Kind Kind
	// Target is the element that must receive the input.
	Target ID
	// At is where the input goes, and To is where a drag ends.
	At, To image.Point
	// By is how far to scroll. If it is zero, the target is scrolled into view.
	By image.Point
	// Text is the text to type, the option to select, or the address to open.
	Text string
	Key  Chord
	// Cleared are the risks that are permitted or approved. A driver that detects any other risk withholds the effect.
	Cleared []Risk
}

// Effects are what the driver itself observed of an action.
type Effects struct {
	// Landed is true if the target received the input.
	Landed bool
	// Wrote is true if a request that writes was sent.
	Wrote bool
	// Withheld are the risks of the effects that the driver prevented.
	Withheld []Risk
	// Happened lists events that no view shows, such as a dialog or a download.
	Happened []string
	// Notes say what did not happen, and why.
	Notes []string
}
