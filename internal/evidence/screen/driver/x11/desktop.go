// Package x11 implements [driver.Driver] for an X display. It shows only the windows of the allowed classes, and sends
// input only to them. Each check and the input that follows it run under one grab of the server, so that no window
// can move between the two. Start reading at [Open].
package x11

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/evidence/screen/driver"
)

// Desktop is one screen of an X display.
type Desktop struct {
	*server
	classes []string
	// retryTimeout is how long to wait for the window manager, which is slow after a change to the keymap.
	retryTimeout time.Duration
}

var _ driver.Driver = (*Desktop)(nil)

// Open connects to a display, such as ":1". It fails unless the display shows a window of one of the classes.
func Open(display string, classes []string) (*Desktop, error) {
	d, present, err := openDisplay(display, classes)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(present, d.Allows) {
		return d, nil
	}
	d.Close()
	found := "it has no windows"
	if len(present) > 0 {
		found = "the classes there are " + strings.Join(present, ", ")
	}
	return nil, driver.MissingError(fmt.Sprintf(
		"display %s shows no window of class %s, so start the program there first; %s",
		display, strings.Join(classes, " or "), found))
}

// openDisplay connects to a display, and also returns the classes of its windows.
func openDisplay(display string, classes []string) (*Desktop, []string, error) {
	s, err := connect(display)
	if err != nil {
		return nil, nil, err
	}
	d := &Desktop{s, slices.Clone(classes), 10 * time.Second}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	all, err := await(ctx, func() (all stack, err error) {
		err = d.withServerGrab(ctx, func(now stack) error {
			all = now
			return nil
		})
		return all, err
	})
	if err != nil {
		d.Close()
		return nil, nil, err
	}
	var present []string
	for _, w := range all.windows() {
		if w.place != "" {
			present = append(present, w.place)
		}
	}
	slices.Sort(present)
	return d, slices.Compact(present), nil
}

// Allows reports whether a class or an instance name is on the list, ignoring case.
func (d *Desktop) Allows(place string) bool {
	return place != "" && slices.ContainsFunc(d.classes, func(c string) bool { return strings.EqualFold(c, place) })
}
