// Package chromium is the surface of a headless browser, with a fresh profile.
package chromium

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"bob/internal/base/text"
)

// Options say what a browser may reach, and how large it is.
type Options struct {
	Origins   Origins
	Size      image.Point // in CSS pixels
	Scale     float64
	Downloads string // a folder
	Profile   string // a folder that is emptied before and after, so that a killed process leaves its cookies nowhere else
	Shell     Shell  // a sandbox to run in, if any
}

// Browser is a surface.
type Browser struct {
	Options
	process *process
	stop    func()
	tabs    []tab // the last is in front
	watch   watch
	page    tree // of the latest look
}

type tab struct {
	ctx context.Context
	id  target.ID
}

// world is where the guard runs. A page's own scripts can neither see it nor change what it calls.
const world = "bob"

//go:embed guard.js
var guard string

// patience is for one look or input.
const patience = time.Minute

// Open starts a browser on an empty page.
func Open(ctx context.Context, o Options) (*Browser, error) {
	program, err := Find()
	var profile string
	if err == nil && o.Profile != "" {
		profile, err = freshFolder(o.Profile)
	}
	if err != nil {
		return nil, err
	}
	shell := o.Shell
	if shell == nil {
		shell = unconfined
	}
	life, stop := context.WithCancel(ctx)
	b := &Browser{Options: o, stop: stop, process: start(life, shell, o.script(program, profile)), watch: watch{origins: o.Origins}}
	silent := func(string, ...any) {}
	first, _ := chromedp.NewContext(life, chromedp.WithLogf(silent), chromedp.WithErrorf(silent), func(c *chromedp.Context) { c.Allocator = b.process })
	go func() {
		b.process.Wait()
		stop()
	}()

	err = b.adopt(first)
	if err == nil {
		err = chromedp.ListenBrowser(first, func(event any) { b.watch.browser(first, event) })
	}
	if err == nil { // on the browser itself, it sees the requests of every frame, pop-up and worker
		_, err = chromedp.CallBrowser(first, fetch.Enable, fetch.EnableParams{})
	}
	if err != nil {
		b.Close()
		return nil, errors.Join(ctx.Err(), b.failure(err))
	}
	return b, nil
}

// failure prefers the last words of a browser that has ended.
func (b *Browser) failure(err error) error {
	select {
	case <-b.process.ended:
		if r := b.process.result; r.TimedOut {
			return ExitError{r.Exit, "it ran out of time"}
		} else if b.process.err == nil {
			return ExitError{r.Exit, text.Clip(r.Output, 2000)}
		} else if !errors.Is(b.process.err, context.Canceled) {
			return b.process.err
		}
	default:
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrHung
	}
	return err
}

// ErrHung is a page that keeps the browser from answering.
var ErrHung = fmt.Errorf("the page did not answer within %s", patience)

// ExitError is a browser, or the script around it, that ended by itself.
type ExitError struct {
	Exit   int
	Output string
}

func (e ExitError) Error() string {
	return fmt.Sprintf("the browser ended with exit %d: %s", e.Exit, e.Output)
}

// adopt makes a tab ours, and brings it to the front.
func (b *Browser) adopt(ctx context.Context) error {
	defer time.AfterFunc(5*patience, b.stop).Stop() // the first call's context must be the tab's own
	err := chromedp.Do(ctx, chromedp.EmulateViewport(int64(b.Size.X), int64(b.Size.Y), chromedp.EmulateScale(b.Scale)))
	if err != nil {
		return err
	}
	b.tabs = append(b.tabs, tab{ctx, chromedp.FromContext(ctx).Target.TargetID})
	return errors.Join(chromedp.Listen(ctx, func(event any) { b.watch.tab(ctx, event) }),
		call(ctx, runtime.AddBinding, runtime.AddBindingParams{Name: "report", ExecutionContextName: world}),
		call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: guard, WorldName: world, RunImmediately: new(true)}),
		call(ctx, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true}),
		call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
}

const mostTabs = 8

// follow brings a new tab to the front, if it has come to an allowed page, and goes back from one that has closed.
func (b *Browser) follow(ctx context.Context) error {
	all, err := chromedp.Targets(ctx)
	if err != nil {
		return err
	}
	first := b.tabs[0]
	b.tabs = slices.DeleteFunc(b.tabs, func(t tab) bool {
		return t != first && !slices.ContainsFunc(all, func(open *target.Info) bool { return open.TargetID == t.id })
	})
	for _, open := range all {
		if open.Type == "page" && b.Allows(open.URL) && len(b.tabs) < mostTabs && !slices.ContainsFunc(b.tabs, func(t tab) bool { return t.id == open.TargetID }) {
			opened, _ := chromedp.NewContext(first.ctx, chromedp.WithTargetID(open.TargetID))
			if err := b.adopt(opened); err != nil {
				return err
			}
		}
	}
	return nil
}

// front runs something on the tab in front, until it is done, ctx ends or patience does.
func (b *Browser) front(ctx context.Context, do func(context.Context) error) error {
	bound, cancel := context.WithTimeout(b.tabs[len(b.tabs)-1].ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if err := do(bound); err != nil && ctx.Err() == nil {
		return b.failure(err)
	}
	return ctx.Err()
}

func call[P, R any](ctx context.Context, command cdp.Command[P, R], params P) error {
	_, err := chromedp.Call(ctx, command, params)
	return err
}

// Allows implements surface.Surface.
func (b *Browser) Allows(place string) bool { return b.Origins.Allows(place) }

// Close ends the browser, and removes its profile.
func (b *Browser) Close() {
	b.stop()
	b.process.Wait()
	_ = os.RemoveAll(b.Profile) // the next start tries again
}
