// Package x11 is the surface of an X display. It shows only the windows of the allowed classes, and gives input only to them.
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
	classes  []string
	patience time.Duration // with a window manager, which is slow after a change to the keymap
}

var _ driver.Driver = (*Desktop)(nil)

// Open connects to a display, such as ":1", that shows a window of one of the classes.
func Open(display string, classes []string) (*Desktop, error) {
	d, there, err := open(display, classes)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(there, d.Allows) {
		return d, nil
	}
	d.Close()
	found := "it has no windows"
	if len(there) > 0 {
		found = "the classes there are " + strings.Join(there, ", ")
	}
	return nil, driver.MissingError(fmt.Sprintf("display %s shows no window of class %s, so start the program there first; %s",
		display, strings.Join(classes, " or "), found))
}

func open(display string, classes []string) (*Desktop, []string, error) {
	s, err := connect(display)
	if err != nil {
		return nil, nil, err
	}
	d := &Desktop{s, slices.Clone(classes), 10 * time.Second}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	all, err := await(ctx, func() (all stack, err error) {
		err = d.hold(ctx, func(now stack) error {
			all = now
			return nil
		})
		return all, err
	})
	if err != nil {
		d.Close()
		return nil, nil, err
	}
	var there []string
	for _, w := range all.windows() {
		if w.place != "" {
			there = append(there, w.place)
		}
	}
	slices.Sort(there)
	return d, slices.Compact(there), nil
}

// Allows reports whether a class or an instance name is on the list, ignoring case.
func (d *Desktop) Allows(place string) bool {
	return place != "" && slices.ContainsFunc(d.classes, func(c string) bool { return strings.EqualFold(c, place) })
}
