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

// monitor sees what a page tries to do, and withholds what the gate has not cleared. The gate relies on a button's
// words, which may be in any language or may mislead. A request that writes, a dialog and a download show what really
// happens.
type monitor struct {
	origins Origins

	mu      sync.Mutex
	cleared []driver.Risk
	effects driver.Effects
	// missedTarget is true if the guard stopped an input that would have reached another element.
	missedTarget bool
	// pending holds the ids of unfinished requests and downloads.
	pending map[string]bool
}

// beginAction resets the monitor for a new action. Effects are attributed to that action until the next one begins.
func (m *monitor) beginAction(cleared []driver.Risk) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cleared = cleared
	m.effects = driver.Effects{}
	m.missedTarget = false
	m.pending = map[string]bool{}
}

// snapshot returns the action's effects so far, and whether any request or download is unfinished.
func (m *monitor) snapshot() (effects driver.Effects, busy bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	effects = m.effects
	effects.Landed = effects.Landed && !m.missedTarget
	return effects, len(m.pending) > 0
}

const maxNotes = 10

func addNote(notes *[]string, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(*notes) < maxNotes && !slices.Contains(*notes, text) {
		*notes = append(*notes, text)
	}
}

// permit reports whether all the risks are cleared. If not, it records that the effect was withheld.
func (m *monitor) permit(what string, risks ...driver.Risk) bool {
	rest := driver.Uncleared(risks, m.cleared)
	if len(rest) > 0 {
		m.effects.Withheld = append(m.effects.Withheld, driver.Uncleared(rest, m.effects.Withheld)...)
		addNote(&m.effects.Notes, "withheld %s", what)
	}
	return len(rest) == 0
}

// permitRequest reports whether a request may be sent, and records its effect.
func (m *monitor) permitRequest(r *network.Request, kind network.ResourceType) bool {
	u, err := url.Parse(r.URL)
	switch {
	case err != nil:
		return false
	case !m.origins.Allows(r.URL):
		addNote(&m.effects.Notes, "blocked %s://%s, which is not on the allow-list", u.Scheme, u.Host)
		return false
	case slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method):
		return true
	case kind == network.ResourceTypeCSPViolationReport:
		// The browser sends this report by itself, so it is not an effect of the action.
		return slices.Contains(m.cleared, driver.Send)
	}
	risks := slices.DeleteFunc(driver.RisksOf(r.Method+" "+u.Path),
		func(r driver.Risk) bool { return r != driver.Pay && r != driver.Delete })
	if len(risks) == 0 {
		risks = append(risks, driver.Send)
	}
	// Most beacons only count visits, so withholding one does not fail the step.
	if kind == network.ResourceTypePing && len(driver.Uncleared(risks, m.cleared)) > 0 {
		addNote(&m.effects.Notes, "withheld a beacon to %s", u.Path)
		return false
	}
	cleared := m.permit("a "+r.Method+" to "+u.Path, risks...)
	m.effects.Wrote = m.effects.Wrote || cleared
	return cleared
}

// onBrowserEvent handles an event of the whole browser. It must not wait for the reply to a command, because replies
// are delivered by the goroutine that calls it.
func (m *monitor) onBrowserEvent(ctx context.Context, event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch e := event.(type) {
	case *fetch.EventRequestPaused:
		allowed := m.permitRequest(e.Request, e.ResourceType)
		// These commands fail if the request is already gone, which is harmless.
		go func() {
			if allowed {
				_, _ = chromedp.CallBrowser(ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
			} else {
				// An aborted navigation leaves the current page in place, unlike other failures.
				_, _ = chromedp.CallBrowser(ctx, fetch.FailRequest,
					fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
			}
		}()
	case *browser.EventDownloadWillBegin:
		if m.permit("the download of "+e.SuggestedFilename, driver.Download) {
			m.pending[e.GUID] = true
		}
	case *browser.EventDownloadProgress:
		if e.State == browser.DownloadProgressStateCompleted {
			addNote(&m.effects.Happened, "downloaded %s", path.Base(e.FilePath))
		}
		if e.State != browser.DownloadProgressStateInProgress {
			delete(m.pending, e.GUID)
		}
	}
}

// openEndedRequests may stay open indefinitely, so they do not make a page busy.
var openEndedRequests = []network.ResourceType{
	network.ResourceTypeEventSource, network.ResourceTypeMedia, network.ResourceTypeOther,
}

// onTabEvent handles an event of one tab. Like onBrowserEvent, it must not wait for a reply.
func (m *monitor) onTabEvent(ctx context.Context, event any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventBindingCalled:
		m.effects.Landed = true
		if e.Payload != "landed" {
			m.missedTarget = true
			addNote(&m.effects.Notes, "the input was stopped, since something other than the target would have got it")
		}
	case *network.EventRequestWillBeSent:
		// A worker's script has no loader, and only the worker is told when it has loaded.
		if m.pending != nil && e.LoaderID != "" && !slices.Contains(openEndedRequests, e.Type) {
			m.pending[string(e.RequestID)] = true
		}
	case *network.EventLoadingFinished:
		delete(m.pending, string(e.RequestID))
	case *network.EventLoadingFailed:
		delete(m.pending, string(e.RequestID))
	case *page.EventFileChooserOpened:
		addNote(&m.effects.Notes, "the page asked for a file; give it one with select, on its file field")
	case *page.EventJavascriptDialogOpening:
		what := fmt.Sprintf("a dialog that said %q", e.Message)
		accept := e.Type == page.DialogTypeAlert || e.Type == page.DialogTypeBeforeunload
		if e.Type == page.DialogTypePrompt {
			addNote(&m.effects.Notes, "dismissed %s, and wanted text", what)
		} else if accept || m.permit("an OK to "+what, driver.RisksOf(e.Message)...) {
			accept = true
			addNote(&m.effects.Happened, "said OK to %s", what)
		}
		go func() {
			_ = call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept})
		}()
	}
}
