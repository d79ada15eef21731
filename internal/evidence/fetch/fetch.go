// Package fetch reads pages from the web, and searches it. It trusts neither
// an address that it is given nor what comes back.
package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"bob/internal/base/text"
	"bob/internal/evidence/document"
)

const (
	agent = "bob"

	mostRedirects  = 10
	requestTimeout = time.Minute // to the last byte, so that a slow drip ends too
	hostRate       = 2           // requests a second,
	hostBurst      = 5           // after this many
)

// Fetcher gets pages. It is safe for concurrent use.
type Fetcher struct {
	guard   *guard
	timeout time.Duration
	rate    rate.Limit
	hosts   sync.Map // a *rate.Limiter for each host
	sites   sync.Map // a *site for each origin
}

// New takes the private hosts that the user allows, each a name, name:port, address, address:port or CIDR.
func New(allow []string) (*Fetcher, error) {
	var allowed allowances
	for _, text := range allow {
		a, err := readAllowance(text)
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, a)
	}
	return &Fetcher{guard: newGuard(allowed), timeout: requestTimeout, rate: hostRate}, nil
}

// Page is a page as text.
type Page struct {
	URL      string // canonical, after redirects
	Title    string // empty if it has none
	SHA256   string // of the body as received, once decompressed
	Document document.Document
}

// Get reads a page. Its error is one line that is safe to show.
func (f *Fetcher) Get(ctx context.Context, address string) (Page, error) {
	first, err := parse(address)
	if err != nil {
		return Page{}, err
	}
	var b body
	u, err := f.follow(ctx, first, f.admit, func(res *http.Response) (err error) {
		b, err = readBody(res)
		return err
	})
	name := text.Line(first.String(), 200)
	if *u != *first {
		name += " leads to " + text.Line(u.String(), 200)
	}
	if err != nil {
		return Page{}, oneLine{fmt.Errorf("%s: %w", name, err)}
	}
	d, err := document.ReadResponse(ctx, name, b.mediaType, b.charset, b.data)
	if err != nil {
		return Page{}, oneLine{err}
	}
	d.Name = u.String()
	return Page{URL: d.Name, Title: d.Title, SHA256: fmt.Sprintf("%x", sha256.Sum256(b.data)), Document: d}, nil
}

// follow gives read the reply at the end of any redirects, and returns the
// last address that it came to. Each must first pass admit, if there is one.
func (f *Fetcher) follow(ctx context.Context, u *url.URL, admit func(context.Context, *url.URL) error, read func(*http.Response) error) (*url.URL, error) {
	for range mostRedirects + 1 {
		if admit != nil {
			if err := admit(ctx, u); err != nil {
				return u, err
			}
		}
		next, err := f.request(ctx, u, read)
		if next == nil {
			return u, err
		}
		u = next
	}
	return u, fmt.Errorf("there are more than %d redirects", mostRedirects)
}

var redirects = []int{http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect}

// request reads a reply, or returns where it redirects to. With no http.Client, there is no cookie or referrer.
func (f *Fetcher) request(ctx context.Context, u *url.URL, read func(*http.Response) error) (*url.URL, error) {
	limiter, _ := f.hosts.LoadOrStore(u.Hostname(), rate.NewLimiter(f.rate, hostBurst))
	if err := limiter.(*rate.Limiter).Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := within(ctx, f.timeout)
	defer cancel()
	header := http.Header{"User-Agent": {agent}, "Accept": {"text/html, application/pdf, text/*;q=0.9, */*;q=0.5"}}
	res, err := f.guard.RoundTrip((&http.Request{Method: http.MethodGet, URL: u, Header: header}).WithContext(ctx))
	if err != nil {
		return nil, cause(ctx, err)
	}
	defer res.Body.Close()
	if !slices.Contains(redirects, res.StatusCode) {
		return nil, cause(ctx, read(res))
	}
	next, err := res.Location()
	if err != nil {
		return nil, fmt.Errorf("the server answered %s, with no address to go to", status(res))
	}
	if next, err = parse(next.String()); err != nil {
		return nil, fmt.Errorf("its redirect is not followed: %w", err)
	}
	return next, nil
}

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took over %gs", limit.Seconds()))
}

// cause is why a request failed, without the layers that it came up through.
func cause(ctx context.Context, err error) error {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return errors.New("the server broke off its reply")
	}
	return err
}

// oneLine is an error that may hold a server's words.
type oneLine struct{ error }

func (e oneLine) Error() string { return text.Line(e.error.Error(), 1000) }
func (e oneLine) Unwrap() error { return e.error }
