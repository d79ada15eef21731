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

// Do implements surface.Surface. What comes of it later is in the next looks.
func (b *Browser) Do(ctx context.Context, in driver.Input) (effects driver.Effects, err error) {
	b.watch.begin(in.Cleared)
	err = b.front(ctx, func(ctx context.Context) error {
		downloads := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny, EventsEnabled: new(true)}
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
		target, err := b.aim(ctx, in)
		if turnedDown(err) || errors.Is(err, errScript) {
			effects.Notes = []string{"the target is gone"}
			return nil
		} else if err != nil {
			return err
		}
		defer target.release(ctx)
		effects.Landed, err = b.give(ctx, target, in)
		if turnedDown(err) || errors.Is(err, errScript) { // the input has replaced the page, or the guard will tell that it missed
			return nil
		}
		return err
	})
	return effects, err
}

// give says whether input landed that the guard does not see.
func (b *Browser) give(ctx context.Context, target handle, in driver.Input) (landed bool, err error) {
	x, y := b.css(in.At)
	hover := chromedp.MouseEvent(chromedp.MouseMoved, x, y)
	switch in.Kind {
	case driver.Click:
		return false, chromedp.Do(ctx, hover, chromedp.MouseClickXY(x, y))
	case driver.Drag:
		toX, toY := b.css(in.To)
		return false, chromedp.Do(ctx, hover, chromedp.DragAndDropXY(x, y, toX, toY, 12))
	case driver.Key:
		return false, chromedp.Do(ctx, press(in.Key))
	case driver.Type:
		if target.picked() {
			err = target.run(ctx, `this.value = text; `+changed, in.Text)
			return err == nil, err
		}
		if err := chromedp.Do(ctx, hover, chromedp.MouseClickXY(x, y)); err != nil {
			return false, err
		}
		return false, b.write(ctx, target, in.Text)
	case driver.Select:
		if target.tag == "input" {
			err = call(ctx, dom.SetFileInputFiles, dom.SetFileInputFilesParams{BackendNodeID: target.backend, Files: []string{in.Text}})
		} else {
			err = target.run(ctx, `[...this.options].find(o => !o.disabled && o.text.replace(/\s+/g, ' ').trim() === text).selected = true; `+changed, in.Text)
		}
	case driver.Scroll:
		if in.By == (image.Point{}) {
			err = target.run(ctx, `(this.scrollIntoView ? this : this.parentElement).scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'})`, "")
		} else {
			dx, dy := b.css(in.By)
			const some = 1e-9 // the library leaves out a zero, which the browser wants
			err = call(ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: chromedp.MouseWheel, X: x, Y: y, DeltaX: dx + some, DeltaY: dy + some})
		}
	default:
		return false, fmt.Errorf("a browser cannot %s", in.Kind)
	}
	return err == nil, err
}

const changed = `for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, {bubbles: true}))`

// write replaces what a field holds. Only plain characters are keys, so that no newline can submit.
func (b *Browser) write(ctx context.Context, target handle, text string) error {
	err := target.run(ctx, `if (this.select) this.select(); else if (this.isContentEditable) getSelection().selectAllChildren(this)`, "")
	if text == "" && err == nil {
		return chromedp.Do(ctx, press(driver.Chord{Key: "Backspace"}))
	}
	for _, r := range text {
		if seen, _ := b.watch.seen(); err != nil || !seen.Landed && len(seen.Notes) > 0 {
			break
		} else if r >= ' ' && r <= '~' {
			err = chromedp.Do(ctx, chromedp.KeyEvent(string(r)))
		} else {
			err = call(ctx, input.InsertText, input.InsertTextParams{Text: string(r)})
		}
	}
	return err
}

var keys = map[string]string{"Enter": kb.Enter, "Tab": kb.Tab, "Escape": kb.Escape, "Space": " ", "Backspace": kb.Backspace, "Delete": kb.Delete,
	"Up": kb.ArrowUp, "Down": kb.ArrowDown, "Left": kb.ArrowLeft, "Right": kb.ArrowRight, "Home": kb.Home, "End": kb.End, "PageUp": kb.PageUp, "PageDown": kb.PageDown}

func press(c driver.Chord) chromedp.Action[chromedp.Void] {
	var held []chromedp.Modifier
	for modifier, down := range map[chromedp.Modifier]bool{chromedp.ModifierCtrl: c.Ctrl, chromedp.ModifierAlt: c.Alt, chromedp.ModifierShift: c.Shift} {
		if down {
			held = append(held, modifier)
		}
	}
	return chromedp.KeyEvent(cmp.Or(keys[c.Key], c.Key), chromedp.KeyModifiers(held...))
}

// handle is a node in the guard's world.
type handle struct {
	*node
	object runtime.RemoteObjectID
}

var errScript = errors.New("the page does not allow it")

// aim tells the guard which element may get the input.
func (b *Browser) aim(ctx context.Context, in driver.Input) (h handle, err error) {
	h.node = b.page.named[in.Target]
	if h.node == nil {
		return h, errScript
	}
	made, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: h.frame.id, WorldName: world})
	if err != nil {
		return h, err
	}
	found, err := chromedp.Call(ctx, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: h.backend, ExecutionContextID: made.ExecutionContextID})
	if err != nil {
		return h, err
	}
	h.object = found.Object.ObjectID
	return h, h.run(ctx, `aim(this, text === 'drag')`, string(in.Kind))
}

// release fails if the input has replaced the page, and with it the guard.
func (h handle) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = h.run(ctx, `aim(null)`, "")
}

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
