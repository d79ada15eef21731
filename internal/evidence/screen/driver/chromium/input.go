package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bob/internal/evidence/screen/driver"
)

// Do implements [driver.Driver]. Effects that arrive later are reported by the following observations.
func (b *Browser) Do(ctx context.Context, in driver.Input) (effects driver.Effects, err error) {
	b.monitor.beginAction(in.Cleared)
	err = b.onFrontTab(ctx, func(ctx context.Context) error {
		downloads := browser.SetDownloadBehaviorParams{
			Behavior:      browser.SetDownloadBehaviorBehaviorDeny,
			EventsEnabled: new(true),
		}
		if slices.Contains(in.Cleared, driver.Download) {
			downloads.Behavior = browser.SetDownloadBehaviorBehaviorAllow
			downloads.DownloadPath = b.Downloads
		}
		if _, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, downloads); err != nil {
			return err
		}
		if in.Kind == driver.Navigate {
			went, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: in.Text})
			effects.Landed = went.ErrorText == "" || went.IsDownload
			if !effects.Landed {
				effects.Notes = []string{"the page did not load: " + went.ErrorText}
			}
			return err
		}
		target, err := b.armGuard(ctx, in)
		if isProtocolError(err) || errors.Is(err, errScript) {
			effects.Notes = []string{"the target is gone"}
			return nil
		}
		if err != nil {
			return err
		}
		defer target.release(ctx)
		effects.Landed, err = b.sendInput(ctx, target, in)
		// Either the input replaced the page, or the guard will report that it missed.
		if isProtocolError(err) || errors.Is(err, errScript) {
			return nil
		}
		return err
	})
	return effects, err
}

// sendInput sends an input to its target. landed is true only for input that the guard cannot see, because the guard
// reports the rest itself.
func (b *Browser) sendInput(ctx context.Context, target handle, in driver.Input) (landed bool, err error) {
	x, y := b.cssPoint(in.At)
	hover := chromedp.MouseEvent(chromedp.MouseMoved, x, y)
	switch in.Kind {
	case driver.Click:
		return false, chromedp.Do(ctx, hover, chromedp.MouseClickXY(x, y))
	case driver.Drag:
		toX, toY := b.cssPoint(in.To)
		return false, chromedp.Do(ctx, hover, chromedp.DragAndDropXY(x, y, toX, toY, 12))
	case driver.Key:
		return false, chromedp.Do(ctx, press(in.Key))
	case driver.Type:
		if target.hasPicker() {
			err = target.run(ctx, `this.value = text; `+fireChangeScript, in.Text)
			return err == nil, err
		}
		if err := chromedp.Do(ctx, hover, chromedp.MouseClickXY(x, y)); err != nil {
			return false, err
		}
		return false, b.replaceText(ctx, target, in.Text)
	case driver.Select:
		if target.tag == "input" {
			err = call(ctx, dom.SetFileInputFiles,
				dom.SetFileInputFilesParams{BackendNodeID: target.backend, Files: []string{in.Text}})
		} else {
			err = target.run(ctx, selectOptionScript, in.Text)
		}
	case driver.Scroll:
		if in.By == (image.Point{}) {
			err = target.run(ctx, scrollIntoViewScript, "")
		} else {
			dx, dy := b.cssPoint(in.By)
			// The library omits a delta of zero, but the browser requires both.
			const epsilon = 1e-9
			err = call(ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
				Type:   chromedp.MouseWheel,
				X:      x,
				Y:      y,
				DeltaX: dx + epsilon,
				DeltaY: dy + epsilon,
			})
		}
	default:
		return false, fmt.Errorf("a browser cannot %s", in.Kind)
	}
	return err == nil, err
}

// These scripts run through handle.run, with the target as `this` and the argument as `text`.
const (
	fireChangeScript   = `for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, {bubbles: true}))`
	selectOptionScript = `[...this.options].find(o => !o.disabled && o.text.replace(/\s+/g, ' ').trim() === text)` +
		`.selected = true; ` + fireChangeScript
	scrollIntoViewScript = `(this.scrollIntoView ? this : this.parentElement)` +
		`.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'})`
	selectAllScript = `if (this.select) this.select(); ` +
		`else if (this.isContentEditable) getSelection().selectAllChildren(this)`
)

// replaceText replaces the content of a field. Only printable ASCII is sent as keys. The rest is inserted as text, so
// that a newline cannot submit a form.
func (b *Browser) replaceText(ctx context.Context, target handle, text string) error {
	err := target.run(ctx, selectAllScript, "")
	if text == "" && err == nil {
		return chromedp.Do(ctx, press(driver.Chord{Key: "Backspace"}))
	}
	for _, r := range text {
		if seen, _ := b.monitor.snapshot(); err != nil || !seen.Landed && len(seen.Notes) > 0 {
			break
		}
		if r >= ' ' && r <= '~' {
			err = chromedp.Do(ctx, chromedp.KeyEvent(string(r)))
		} else {
			err = call(ctx, input.InsertText, input.InsertTextParams{Text: string(r)})
		}
	}
	return err
}

var namedKeys = map[string]string{
	"Enter": kb.Enter, "Tab": kb.Tab, "Escape": kb.Escape, "Space": " ", "Backspace": kb.Backspace, "Delete": kb.Delete,
	"Up": kb.ArrowUp, "Down": kb.ArrowDown, "Left": kb.ArrowLeft, "Right": kb.ArrowRight,
	"Home": kb.Home, "End": kb.End, "PageUp": kb.PageUp, "PageDown": kb.PageDown,
}

func press(c driver.Chord) chromedp.Action[chromedp.Void] {
	var held []chromedp.Modifier
	modifiers := map[chromedp.Modifier]bool{
		chromedp.ModifierCtrl: c.Ctrl, chromedp.ModifierAlt: c.Alt, chromedp.ModifierShift: c.Shift,
	}
	for modifier, down := range modifiers {
		if down {
			held = append(held, modifier)
		}
	}
	return chromedp.KeyEvent(cmp.Or(namedKeys[c.Key], c.Key), chromedp.KeyModifiers(held...))
}

// handle is a reference to a node in the guard's JavaScript world.
type handle struct {
	*node
	object runtime.RemoteObjectID
}

var errScript = errors.New("the page does not allow it")

// armGuard tells the guard which element may receive the input, and returns a handle to it.
func (b *Browser) armGuard(ctx context.Context, in driver.Input) (h handle, err error) {
	h.node = b.page.byElementID[in.Target]
	if h.node == nil {
		return h, errScript
	}
	made, err := chromedp.Call(ctx, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: h.frame.id, WorldName: guardWorld})
	if err != nil {
		return h, err
	}
	found, err := chromedp.Call(ctx, dom.ResolveNode,
		dom.ResolveNodeParams{BackendNodeID: h.backend, ExecutionContextID: made.ExecutionContextID})
	if err != nil {
		return h, err
	}
	h.object = found.Object.ObjectID
	return h, h.run(ctx, `aim(this, text === 'drag')`, string(in.Kind))
}

// release disarms the guard. It ignores errors, which occur if the input has replaced the page and its guard.
func (h handle) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = h.run(ctx, `aim(null)`, "")
}

// run calls a JavaScript function body with the node as `this`, and with text as its argument.
func (h handle) run(ctx context.Context, body, text string) error {
	arg, err := json.Marshal(text)
	if err != nil {
		return err
	}
	ran, err := chromedp.Call(ctx, runtime.CallFunctionOn, runtime.CallFunctionOnParams{ObjectID: h.object,
		FunctionDeclaration: "function(text) {" + body + "}", Arguments: []*runtime.CallArgument{{Value: arg}}})
	if err == nil && ran.ExceptionDetails != nil {
		return errScript
	}
	return err
}
