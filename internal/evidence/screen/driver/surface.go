// Package driver is what a screen is to bob: something to look at, and to give input.
// All points and boxes are in pixels of the screenshot.
package driver

import (
	"context"
	"image"
)

// Driver is a browser or a desktop. It decides nothing: that is the gate's job.
type Driver interface {
	// Observe returns the screen as it is now.
	Observe(ctx context.Context) (View, error)
	// At is the element of the latest look that a click at a point would reach, or "" if that cannot be told.
	At(ctx context.Context, p image.Point) (ID, error)
	// Allows reports whether an origin, or a window's class, is on the allow-list.
	Allows(place string) bool
	// Do gives the input. After an error, nobody knows whether it arrived.
	Do(ctx context.Context, in Input) (Effects, error)
	Close()
}

// MissingError is a browser or a display that is not there. It says what to install.
type MissingError string

func (m MissingError) Error() string { return string(m) }

// View is one look at the screen.
type View struct {
	Shot     *image.RGBA
	Scale    float64 // its pixels to one of the interface
	Address  string  // of a page
	Title    string
	Tree     bool      // the elements hold the screen's words; otherwise they are only windows
	Elements []Element // in reading order
	Focus    ID        // that gets the keys
	Busy     bool      // the last action's requests are not all answered
	Effects  Effects   // of the last action so far, where they may come late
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

// ID names an element for as long as it lives.
type ID string

// Role is an element's role in the accessibility tree, or one of those below.
type Role string

// The roles that bob gives, or treats in a way of their own.
const (
	Page   Role = "page" // a document's background
	Text   Role = "text"
	Window Role = "window"
	File   Role = "file"
)

// Element is a control, a piece of text or a window.
type Element struct {
	ID    ID
	Role  Role
	Name  string
	Place string          // its origin, or its window's class
	Box   image.Rectangle // which may lie off the screen

	Value   string
	States  []string // such as "checked"
	Options []string // of a list to select from
	Words   string   // what else says what it does: its visible text and a link's path
	Submits string   // the words of the button that Enter in it would press
	Context string   // the text around it, which tells it from its twins
	Risks   []Risk   // that its markup shows

	Disabled, Hidden, Editable, Password bool
	OffScreen                            bool // it is scrolled out of the screen, or of a box or frame that holds it
	Opaque                               bool // only pixels tell what is in it
}

// Kind is a kind of action.
type Kind string

// The actions.
const (
	Click    Kind = "click"
	Type     Kind = "type"
	Key      Kind = "key"
	Scroll   Kind = "scroll"
	Select   Kind = "select"
	Drag     Kind = "drag"
	Navigate Kind = "navigate"
	Wait     Kind = "wait" // needs no surface
)

// Input is an action that has passed the gate.
type Input struct {
	Kind   Kind
	Target ID          // that must get it
	At, To image.Point // To is where a drag ends
	By     image.Point // how far to scroll; with none, the target is brought into view
	Text   string      // to type, an option to select, or an address
	Key    Chord
	// Cleared are the risks that it may run. A surface that sees another coming withholds that.
	Cleared []Risk
}

// Effects are what a surface itself saw of an action.
type Effects struct {
	Landed   bool     // the target got it
	Wrote    bool     // a request that writes went out
	Withheld []Risk   // that it would have run, had the surface not stepped in
	Happened []string // what no look shows, such as a dialog or a download
	Notes    []string // what did not happen, and why
}
