package x11

import (
	"context"
	"image"
	"image/draw"
	"math"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"bob/internal/evidence/screen/driver"
)

// Observe returns the windows, and a screenshot that is black except for the visible parts of the allowed ones.
func (d *Desktop) Observe(ctx context.Context) (driver.View, error) {
	return await(ctx, func() (v driver.View, err error) {
		err = d.withServerGrab(ctx, func(all stack) (err error) {
			v, err = d.view(all)
			return err
		})
		return v, err
	})
}

func (d *Desktop) view(all stack) (v driver.View, err error) {
	for _, w := range all.windows() {
		e := driver.Element{ID: w.elementID(), Role: driver.Window, Place: w.place, Box: w.box, Opaque: true}
		if d.Allows(w.place) {
			e.Name, err = d.title(w.id)
			if err != nil {
				return v, err
			}
			if !w.popup || v.Title == "" {
				v.Title = e.Name
			}
		}
		v.Elements = append(v.Elements, e)
	}
	focus, err := d.focusedWindow(all)
	if err != nil {
		return v, err
	}
	v.Scale = 1
	v.Focus = focus.elementID()
	v.Shot, err = d.screenshot(all)
	return v, err
}

// screenshot paints the layers from the bottom up: each one black, and then its allowed windows.
func (d *Desktop) screenshot(all stack) (*image.RGBA, error) {
	screen, _, err := d.geometry(d.root)
	if err != nil {
		return nil, err
	}
	shot := image.NewRGBA(screen)
	draw.Draw(shot, screen, image.Black, image.Point{}, draw.Src)
	for _, l := range all {
		parts, err := d.shapeOf(l.id, l.box, l.border)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			draw.Draw(shot, part, image.Black, image.Point{}, draw.Src)
		}
		for _, w := range l.windows {
			if err := d.paint(shot, w, l.box, parts); err != nil {
				return nil, err
			}
		}
	}
	return shot, nil
}

// paint draws a window, clipped to the box and the shape of its frame. A window that is not allowed is black.
func (d *Desktop) paint(shot *image.RGBA, w window, frame image.Rectangle, frameParts []image.Rectangle) (err error) {
	var content image.Image = image.Black
	box := w.box.Intersect(frame).Intersect(shot.Rect)
	if d.Allows(w.place) && !box.Empty() {
		content, err = d.pixels(w, box)
		if err != nil {
			return err
		}
	}
	parts, err := d.shapeOf(w.id, w.box, 0)
	for _, part := range parts {
		for _, framePart := range frameParts {
			r := part.Intersect(framePart).Intersect(box)
			draw.Draw(shot, r, content, r.Min, draw.Src)
		}
	}
	return err
}

// shapeOf returns the area that a window covers, which need not be one rectangle.
func (s *server) shapeOf(id xproto.Window, box image.Rectangle, border int) (parts []image.Rectangle, err error) {
	whole := box.Inset(-border)
	extents, err := shape.QueryExtents(s.conn, id).Reply()
	if err != nil || !extents.BoundingShaped {
		return []image.Rectangle{whole}, err
	}
	reply, err := shape.GetRectangles(s.conn, id, shape.SkBounding).Reply()
	if err != nil {
		return nil, err
	}
	for _, r := range reply.Rectangles {
		parts = append(parts, rect(r.X, r.Y, r.Width, r.Height).Add(box.Min).Intersect(whole))
	}
	return parts, nil
}

// pixels returns a part of a window's image. It reads the window and not the root, where a compositor may let other
// windows show through.
func (s *server) pixels(w window, box image.Rectangle) (image.Image, error) {
	at := box.Min.Sub(w.box.Min)
	reply, err := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(w.id),
		int16(at.X), int16(at.Y), uint16(box.Dx()), uint16(box.Dy()), math.MaxUint32).Reply()
	if err != nil {
		return nil, err
	}
	pix := reply.Data
	if reply.Depth < 24 || len(pix) != 4*box.Dx()*box.Dy() {
		return image.Black, nil
	}
	for i := 0; i < len(pix); i += 4 {
		pix[i], pix[i+2], pix[i+3] = pix[i+2], pix[i], 0xff
	}
	return &image.RGBA{Pix: pix, Stride: 4 * box.Dx(), Rect: box}, nil
}
