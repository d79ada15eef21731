package chromium

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"bob/internal/evidence/screen/driver"
)

// Observe implements surface.Surface.
func (b *Browser) Observe(ctx context.Context) (v driver.View, err error) {
	// A page that is being replaced turns questions down.
	for try := range 20 {
		time.Sleep(time.Duration(try) * 20 * time.Millisecond)
		err = b.front(ctx, b.follow)
		if err == nil {
			err = b.front(ctx, func(ctx context.Context) (err error) {
				v, err = b.look(ctx)
				return err
			})
		}
		if !turnedDown(err) {
			break
		}
	}
	return v, err
}

func turnedDown(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

func (b *Browser) look(ctx context.Context) (v driver.View, err error) {
	defer func() { // in a sandbox, the app can reach the browser's pipe, and write nonsense there
		if fault := recover(); fault != nil {
			err = ExitError{Output: fmt.Sprint("its reply made no sense: ", fault)}
		}
	}()
	_, v.Busy = b.watch.seen()
	// The picture is first, so that all that it shows is in the tree, and can be masked.
	if v.Shot, err = screenshot(ctx); err != nil {
		return v, err
	}
	frames, err := chromedp.Call(ctx, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return v, err
	}
	snapshot, err := chromedp.Call(ctx, domsnapshot.CaptureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: styles})
	if err != nil {
		return v, err
	}
	b.page = treeOf(snapshot, b.Scale)
	if err := b.learn(ctx, frames.FrameTree, ""); err != nil {
		return v, err
	}
	v.Scale = b.Scale
	v.Tree = true
	v.Address = b.page.address
	v.Title = b.page.title
	v.Elements, v.Focus = b.page.elements(v.Shot.Rect)
	v.Effects, _ = b.watch.seen()
	return v, nil
}

// learn adds each frame's origin and accessibility tree.
func (b *Browser) learn(ctx context.Context, frames *page.FrameTree, place string) error {
	f := frames.Frame
	if !strings.HasPrefix(f.URL, "about:") { // those are written by the frame above
		place = f.SecurityOrigin
	}
	if b.page.frames[f.ID] == nil || !b.Allows(place) {
		return nil
	}
	b.page.frames[f.ID].place, b.page.frames[f.ID].load = place, f.LoaderID
	all, err := chromedp.Call(ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{FrameID: f.ID})
	for _, ax := range all.Nodes {
		if n := b.page.nodes[ax.BackendDOMNodeID]; n != nil && !ax.Ignored {
			n.hear(ax)
		}
	}
	for _, inner := range frames.ChildFrames {
		err = errors.Join(err, b.learn(ctx, inner, place))
	}
	return err
}

// capture asks again after a wait, since Chromium never answers if the page is replaced just then.
func capture(ctx context.Context, wait time.Duration) ([]byte, error) {
	try, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	shot, err := chromedp.Call(try, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return capture(ctx, 2*wait)
	}
	return shot.Data, err
}

func screenshot(ctx context.Context) (*image.RGBA, error) {
	shot, err := capture(ctx, 2*time.Second)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	rgba := image.NewRGBA(decoded.Bounds())
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	return rgba, nil
}

// At implements surface.Surface, by the browser's own hit test.
func (b *Browser) At(ctx context.Context, p image.Point) (id driver.ID, err error) {
	err = b.front(ctx, func(ctx context.Context) error {
		x, y := b.css(p)
		hit, err := chromedp.Call(ctx, dom.GetNodeForLocation, dom.GetNodeForLocationParams{X: int64(x + b.page.scrollX), Y: int64(y + b.page.scrollY)})
		if turnedDown(err) {
			return nil
		}
		id = b.page.nodes[hit.BackendNodeID].reached(p)
		return err
	})
	return id, err
}

// css is in whole pixels, as a hit test is, so that input goes just where that looked.
func (b *Browser) css(p image.Point) (x, y float64) {
	return float64(int(float64(p.X) / b.Scale)), float64(int(float64(p.Y) / b.Scale))
}
