// Package fetch downloads web pages and searches the web. It trusts neither the addresses that it is given
// nor the replies. Start reading at [Fetcher.Get] for pages, and at [Searcher.Search] for searches; guard.go
// keeps requests away from private networks.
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
	userAgent = "bob"

	maxRedirects = 10

	// requestTimeout runs until the last byte, so it also ends a reply that trickles in.
	requestTimeout = time.Minute

	// Each host gets hostBurst requests at once, and after that hostRate requests a second.
	hostRate  = 2
	hostBurst = 5
)

// Fetcher gets pages. It is safe for concurrent use.
type Fetcher struct {
	guard   *guard
	timeout time.Duration
	rate    rate.Limit
	// hosts maps each host name to its *rate.Limiter.
	hosts sync.Map
	// sites maps each origin to its *site.
	sites sync.Map
}

// New returns a Fetcher that may reach public hosts and the private ones in allow. Each of those is a name,
// name:port, address, address:port or CIDR.
func New(allow []string) (*Fetcher, error) {
	var allowed allowances
	for _, text := range allow {
		a, err := parseAllowance(text)
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, a)
	}
	return &Fetcher{guard: newGuard(allowed), timeout: requestTimeout, rate: hostRate}, nil
}

// Page is a fetched page with its text.
type Page struct {
	// URL is the canonical address after redirects.
	URL   string
	Title string
	// SHA256 is the digest of the body as it was received, after decompression.
	SHA256   string
	Document document.Document
}

// Get fetches a page and extracts its text. Any error is a single line that is safe to show.
func (f *Fetcher) Get(ctx context.Context, address string) (Page, error) {
	first, err := parseURL(address)
	if err != nil {
		return Page{}, err
	}
	var b body
	u, err := f.follow(ctx, first, f.obeyRobots, func(res *http.Response) (err error) {
		b, err = readBody(res)
		return err
	})
	name := text.Line(first.String(), 200)
	if *u != *first {
		name += " leads to " + text.Line(u.String(), 200)
	}
	if err != nil {
		return Page{}, oneLineError{fmt.Errorf("%s: %w", name, err)}
	}
	d, err := document.ReadResponse(ctx, name, b.mediaType, b.charset, b.data)
	if err != nil {
		return Page{}, oneLineError{err}
	}
	d.Name = u.String()
	return Page{URL: d.Name, Title: d.Title, SHA256: fmt.Sprintf("%x", sha256.Sum256(b.data)), Document: d}, nil
}

// follow requests u, follows its redirects and passes the final reply to read. It returns the last address
// that it reached. If admit is not nil, it must accept each address before that is requested.
func (f *Fetcher) follow(
	ctx context.Context, u *url.URL, admit func(context.Context, *url.URL) error, read func(*http.Response) error,
) (*url.URL, error) {
	for range maxRedirects + 1 {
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
	return u, fmt.Errorf("there are more than %d redirects", maxRedirects)
}

var redirectStatuses = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

// request passes a reply to read or, for a redirect, returns its target. It uses no http.Client, so it sends
// no cookie or referrer.
func (f *Fetcher) request(ctx context.Context, u *url.URL, read func(*http.Response) error) (*url.URL, error) {
	limiter, _ := f.hosts.LoadOrStore(u.Hostname(), rate.NewLimiter(f.rate, hostBurst))
	if err := limiter.(*rate.Limiter).Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := withTimeout(ctx, f.timeout)
	defer cancel()
	header := http.Header{"User-Agent": {userAgent}, "Accept": {"text/html, application/pdf, text/*;q=0.9, */*;q=0.5"}}
	res, err := f.guard.RoundTrip((&http.Request{Method: http.MethodGet, URL: u, Header: header}).WithContext(ctx))
	if err != nil {
		return nil, rootCause(ctx, err)
	}
	defer res.Body.Close()
	if !slices.Contains(redirectStatuses, res.StatusCode) {
		return nil, rootCause(ctx, read(res))
	}
	next, err := res.Location()
	if err != nil {
		return nil, fmt.Errorf("the server answered %s, with no address to go to", statusText(res))
	}
	next, err = parseURL(next.String())
	if err != nil {
		return nil, fmt.Errorf("its redirect is not followed: %w", err)
	}
	return next, nil
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took over %gs", limit.Seconds()))
}

// rootCause returns why a request failed, without the wrapping that the network layers add.
func rootCause(ctx context.Context, err error) error {
	if r, ok := errors.AsType[*privateAddressError](err); ok {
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

// oneLineError makes an error safe to show, since it may quote a server.
type oneLineError struct{ error }

func (e oneLineError) Error() string { return text.Line(e.error.Error(), 1000) }
func (e oneLineError) Unwrap() error { return e.error }
