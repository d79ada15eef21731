package chromium

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bob/internal/evidence/screen/driver"
)

// watch sees what a page tries to do, and withholds what the gate has not cleared. The words on a
// button may be in any language, or lie; a request that writes, a dialog and a download cannot.
type watch struct {
	origins Origins

	mu      sync.Mutex
	cleared []driver.Risk
	effects driver.Effects
	strayed bool
	pending map[string]bool // requests and downloads
}

// begin starts the watch over one action, which lasts until the next.
func (w *watch) begin(cleared []driver.Risk) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cleared = cleared
	w.effects = driver.Effects{}
	w.strayed = false
	w.pending = map[string]bool{}
}

func (w *watch) seen() (effects driver.Effects, busy bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	effects = w.effects
	effects.Landed = effects.Landed && !w.strayed
	return effects, len(w.pending) > 0
}

const mostNotes = 10

func note(notes *[]string, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(*notes) < mostNotes && !slices.Contains(*notes, text) {
		*notes = append(*notes, text)
	}
}

// clears reports whether something with these risks may happen.
func (w *watch) clears(what string, risks ...driver.Risk) bool {
	rest := driver.Uncleared(risks, w.cleared)
	if len(rest) > 0 {
		w.effects.Withheld = append(w.effects.Withheld, driver.Uncleared(rest, w.effects.Withheld)...)
		note(&w.effects.Notes, "withheld %s", what)
	}
	return len(rest) == 0
}

func (w *watch) passes(r *network.Request, kind network.ResourceType) bool {
	u, err := url.Parse(r.URL)
	switch {
	case err != nil:
		return false
	case !w.origins.Allows(r.URL):
		note(&w.effects.Notes, "blocked %s://%s, which is not on the allow-list", u.Scheme, u.Host)
		return false
	case slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method):
		return true
	case kind == network.ResourceTypeCSPViolationReport: // the browser's own
		return slices.Contains(w.cleared, driver.Send)
	}
	risks := slices.DeleteFunc(driver.RisksOf(r.Method+" "+u.Path), func(r driver.Risk) bool { return r != driver.Pay && r != driver.Delete })
	if len(risks) == 0 {
		risks = append(risks, driver.Send)
	}
	if kind == network.ResourceTypePing && len(driver.Uncleared(risks, w.cleared)) > 0 { // most only count visits, so the step does not fail
		note(&w.effects.Notes, "withheld a beacon to %s", u.Path)
		return false
	}
	cleared := w.clears("a "+r.Method+" to "+u.Path, risks...)
	w.effects.Wrote = w.effects.Wrote || cleared
	return cleared
}

// browser hears the events of the whole browser. It must not wait for a reply, which comes the same way.
func (w *watch) browser(ctx context.Context, event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := event.(type) {
	case *fetch.EventRequestPaused:
		passes := w.passes(e.Request, e.ResourceType)
		go func() { // these fail when the request is gone
			if passes {
				_, _ = chromedp.CallBrowser(ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
			} else { // as aborted, since that leaves the page where it is
				_, _ = chromedp.CallBrowser(ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
			}
		}()
	case *browser.EventDownloadWillBegin:
		if w.clears("the download of "+e.SuggestedFilename, driver.Download) {
			w.pending[e.GUID] = true
		}
	case *browser.EventDownloadProgress:
		if e.State == browser.DownloadProgressStateCompleted {
			note(&w.effects.Happened, "downloaded %s", path.Base(e.FilePath))
		}
		if e.State != browser.DownloadProgressStateInProgress {
			delete(w.pending, e.GUID)
		}
	}
}

// tab hears the events of one tab, likewise.
func (w *watch) tab(ctx context.Context, event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventBindingCalled:
		w.effects.Landed = true
		if e.Payload != "landed" {
			w.strayed = true
			note(&w.effects.Notes, "the input was stopped, since something other than the target would have got it")
		}
	case *network.EventRequestWillBeSent:
		// A worker's script has no loader, and only the worker hears of its end.
		if w.pending != nil && e.LoaderID != "" && !slices.Contains([]network.ResourceType{network.ResourceTypeEventSource, network.ResourceTypeMedia, network.ResourceTypeOther}, e.Type) {
			w.pending[string(e.RequestID)] = true
		}
	case *network.EventLoadingFinished:
		delete(w.pending, string(e.RequestID))
	case *network.EventLoadingFailed:
		delete(w.pending, string(e.RequestID))
	case *page.EventFileChooserOpened:
		note(&w.effects.Notes, "the page asked for a file; give it one with select, on its file field")
	case *page.EventJavascriptDialogOpening:
		what := fmt.Sprintf("a dialog that said %q", e.Message)
		accept := e.Type == page.DialogTypeAlert || e.Type == page.DialogTypeBeforeunload
		if e.Type == page.DialogTypePrompt {
			note(&w.effects.Notes, "dismissed %s, and wanted text", what)
		} else if accept = accept || w.clears("an OK to "+what, driver.RisksOf(e.Message)...); accept {
			note(&w.effects.Happened, "said OK to %s", what)
		}
		go func() { _ = call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept}) }()
	}
}
