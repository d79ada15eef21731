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

// Observe implements [driver.Driver].
func (b *Browser) Observe(ctx context.Context) (v driver.View, err error) {
	// Chromium rejects commands while a page is being replaced, so try again.
	for try := range 20 {
		time.Sleep(time.Duration(try) * 20 * time.Millisecond)
		err = b.onFrontTab(ctx, b.syncTabs)
		if err == nil {
			err = b.onFrontTab(ctx, func(ctx context.Context) (err error) {
				v, err = b.observeOnce(ctx)
				return err
			})
		}
		if !isProtocolError(err) {
			break
		}
	}
	return v, err
}

// isProtocolError reports whether Chromium answered a command with an error.
func isProtocolError(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

func (b *Browser) observeOnce(ctx context.Context) (v driver.View, err error) {
	// In a sandbox, the app under test can reach the browser's pipe and write malformed replies to it.
	defer func() {
		if fault := recover(); fault != nil {
			err = ExitError{Output: fmt.Sprint("its reply was malformed: ", fault)}
		}
	}()
	_, v.Busy = b.monitor.snapshot()
	// Take the screenshot first, so that everything in it is also in the tree, and can be redacted.
	v.Shot, err = screenshot(ctx)
	if err != nil {
		return v, err
	}
	frames, err := chromedp.Call(ctx, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return v, err
	}
	snapshot, err := chromedp.Call(ctx, domsnapshot.CaptureSnapshot,
		domsnapshot.CaptureSnapshotParams{ComputedStyles: computedStyles})
	if err != nil {
		return v, err
	}
	b.page = newTree(snapshot, b.Scale)
	if err := b.loadFrames(ctx, frames.FrameTree, ""); err != nil {
		return v, err
	}
	v.Scale = b.Scale
	v.Tree = true
	v.Address = b.page.address
	v.Title = b.page.title
	v.Elements, v.Focus = b.page.elements(v.Shot.Rect)
	v.Effects, _ = b.monitor.snapshot()
	return v, nil
}

// loadFrames adds the origin and the accessibility tree of each allowed frame to b.page. place is the origin of the
// parent frame.
func (b *Browser) loadFrames(ctx context.Context, frames *page.FrameTree, place string) error {
	f := frames.Frame
	// An about: frame is written by its parent, and keeps the parent's origin.
	if !strings.HasPrefix(f.URL, "about:") {
		place = f.SecurityOrigin
	}
	if b.page.frames[f.ID] == nil || !b.Allows(place) {
		return nil
	}
	b.page.frames[f.ID].place = place
	b.page.frames[f.ID].loader = f.LoaderID
	all, err := chromedp.Call(ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{FrameID: f.ID})
	for _, ax := range all.Nodes {
		if n := b.page.nodes[ax.BackendDOMNodeID]; n != nil && !ax.Ignored {
			n.setAccessibility(ax)
		}
	}
	for _, inner := range frames.ChildFrames {
		err = errors.Join(err, b.loadFrames(ctx, inner, place))
	}
	return err
}

// capturePNG takes a screenshot. It retries with twice the timeout, because Chromium never answers if the page is
// replaced at that moment.
func capturePNG(ctx context.Context, wait time.Duration) ([]byte, error) {
	try, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	shot, err := chromedp.Call(try, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return capturePNG(ctx, 2*wait)
	}
	return shot.Data, err
}

func screenshot(ctx context.Context) (*image.RGBA, error) {
	shot, err := capturePNG(ctx, 2*time.Second)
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

// At implements [driver.Driver] with the browser's own hit test.
func (b *Browser) At(ctx context.Context, p image.Point) (id driver.ID, err error) {
	err = b.onFrontTab(ctx, func(ctx context.Context) error {
		x, y := b.cssPoint(p)
		location := dom.GetNodeForLocationParams{X: int64(x + b.page.scrollX), Y: int64(y + b.page.scrollY)}
		hit, err := chromedp.Call(ctx, dom.GetNodeForLocation, location)
		if isProtocolError(err) {
			return nil
		}
		id = b.page.nodes[hit.BackendNodeID].clickTarget(p)
		return err
	})
	return id, err
}

// cssPoint converts a point to CSS pixels. It rounds down, as the hit test does, so that input goes exactly where the
// hit test looked.
func (b *Browser) cssPoint(p image.Point) (x, y float64) {
	return float64(int(float64(p.X) / b.Scale)), float64(int(float64(p.Y) / b.Scale))
}
