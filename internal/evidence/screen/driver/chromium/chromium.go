// Package chromium implements [driver.Driver] with a headless Chromium that has a fresh profile. Start reading at [Open].
//
// Two mechanisms back up the screen gate. The monitor (monitor.go) withholds requests, downloads and dialogs whose risks
// were not cleared. The guard script (guard.js) stops input that would reach an element other than its target.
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
	Origins Origins
	// Size is the size of the viewport, in CSS pixels.
	Size  image.Point
	Scale float64
	// Downloads is the folder for downloads.
	Downloads string
	// Profile is the folder for the browser's profile. It is emptied before and after use, so that a killed process
	// leaves its cookies nowhere else.
	Profile string
	// Shell runs the browser in a sandbox. If it is nil, the browser runs directly on this machine.
	Shell Shell
}

// Browser is a running Chromium.
type Browser struct {
	Options
	process *process
	stop    func()
	// tabs lists the attached tabs. The last one is in front.
	tabs    []tab
	monitor monitor
	// page is the tree of the latest observation.
	page tree
}

type tab struct {
	ctx context.Context
	id  target.ID
}

// guardWorld names the isolated JavaScript world in which the guard runs. A page's scripts can neither see the guard
// nor change the functions that it calls.
const guardWorld = "bob"

//go:embed guard.js
var guardScript string

// commandTimeout limits one observation or input.
const commandTimeout = time.Minute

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
		shell = runUnconfined
	}
	lifetime, stop := context.WithCancel(ctx)
	b := &Browser{
		Options: o,
		stop:    stop,
		process: startProcess(lifetime, shell, o.launchScript(program, profile)),
		monitor: monitor{origins: o.Origins},
	}
	silent := func(string, ...any) {}
	first, _ := chromedp.NewContext(lifetime, chromedp.WithLogf(silent), chromedp.WithErrorf(silent),
		func(c *chromedp.Context) { c.Allocator = b.process })
	go func() {
		b.process.Wait()
		stop()
	}()

	err = b.attachTab(first)
	if err == nil {
		err = chromedp.ListenBrowser(first, func(event any) { b.monitor.onBrowserEvent(first, event) })
	}
	// Enabled on the whole browser, interception sees the requests of every frame, pop-up and worker.
	if err == nil {
		_, err = chromedp.CallBrowser(first, fetch.Enable, fetch.EnableParams{})
	}
	if err != nil {
		b.Close()
		return nil, errors.Join(ctx.Err(), b.explainError(err))
	}
	return b, nil
}

// explainError replaces err with a more useful error if the browser has exited or hung.
func (b *Browser) explainError(err error) error {
	select {
	case <-b.process.ended:
		result := b.process.result
		switch {
		case result.TimedOut:
			return ExitError{result.Exit, "it ran out of time"}
		case b.process.err == nil:
			return ExitError{result.Exit, text.Clip(result.Output, 2000)}
		case !errors.Is(b.process.err, context.Canceled):
			return b.process.err
		}
	default:
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrHung
	}
	return err
}

// ErrHung reports that a page keeps the browser from answering.
var ErrHung = fmt.Errorf("the page did not answer within %s", commandTimeout)

// ExitError reports that the browser, or the script that started it, exited by itself.
type ExitError struct {
	Exit   int
	Output string
}

func (e ExitError) Error() string {
	return fmt.Sprintf("the browser ended with exit %d: %s", e.Exit, e.Output)
}

// attachTab installs the monitor and the guard in a tab, and makes it the front tab.
func (b *Browser) attachTab(ctx context.Context) error {
	// A tab lives as long as the context of its first call, so a timer must stand in for a deadline.
	defer time.AfterFunc(5*commandTimeout, b.stop).Stop()
	err := chromedp.Do(ctx, chromedp.EmulateViewport(int64(b.Size.X), int64(b.Size.Y), chromedp.EmulateScale(b.Scale)))
	if err != nil {
		return err
	}
	b.tabs = append(b.tabs, tab{ctx, chromedp.FromContext(ctx).Target.TargetID})
	return errors.Join(chromedp.Listen(ctx, func(event any) { b.monitor.onTabEvent(ctx, event) }),
		call(ctx, runtime.AddBinding, runtime.AddBindingParams{Name: "report", ExecutionContextName: guardWorld}),
		call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source:         guardScript,
			WorldName:      guardWorld,
			RunImmediately: new(true),
		}),
		call(ctx, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true}),
		call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
}

const maxTabs = 8

// syncTabs attaches new tabs that show an allowed page, and forgets tabs that have closed.
func (b *Browser) syncTabs(ctx context.Context) error {
	all, err := chromedp.Targets(ctx)
	if err != nil {
		return err
	}
	first := b.tabs[0]
	b.tabs = slices.DeleteFunc(b.tabs, func(t tab) bool {
		return t != first && !slices.ContainsFunc(all, func(open *target.Info) bool { return open.TargetID == t.id })
	})
	for _, open := range all {
		attached := slices.ContainsFunc(b.tabs, func(t tab) bool { return t.id == open.TargetID })
		if open.Type == "page" && b.Allows(open.URL) && len(b.tabs) < maxTabs && !attached {
			opened, _ := chromedp.NewContext(first.ctx, chromedp.WithTargetID(open.TargetID))
			if err := b.attachTab(opened); err != nil {
				return err
			}
		}
	}
	return nil
}

// onFrontTab runs do on the front tab, until it returns, ctx ends or commandTimeout passes.
func (b *Browser) onFrontTab(ctx context.Context, do func(context.Context) error) error {
	bound, cancel := context.WithTimeout(b.tabs[len(b.tabs)-1].ctx, commandTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if err := do(bound); err != nil && ctx.Err() == nil {
		return b.explainError(err)
	}
	return ctx.Err()
}

func call[P, R any](ctx context.Context, command cdp.Command[P, R], params P) error {
	_, err := chromedp.Call(ctx, command, params)
	return err
}

// Allows implements [driver.Driver].
func (b *Browser) Allows(place string) bool { return b.Origins.Allows(place) }

// Close ends the browser, and removes its profile.
func (b *Browser) Close() {
	b.stop()
	b.process.Wait()
	// If the removal fails, the next start tries again.
	_ = os.RemoveAll(b.Profile)
}
