package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

const (
	largestRobots = 512 << 10 // RFC 9309 lets a crawler stop at 500 KiB
	keepRobots    = 24 * time.Hour
	keepFailure   = time.Minute
)

// site is what is known of one origin.
type site struct {
	turn    *semaphore.Weighted // guards the rest; a lock that a caller can give up waiting for
	expires time.Time
	robots  robots
	failure error
	delay   *rate.Limiter
}

// admit waits until the site's robots.txt lets bob ask for a page, or says why it does not.
func (f *Fetcher) admit(ctx context.Context, u *url.URL) error {
	s, err := f.site(ctx, u)
	if err != nil {
		return err
	}
	if u.Path != "/robots.txt" && !s.robots.allows(u.RequestURI()) {
		return errors.New("the site's robots.txt forbids it; save the page yourself, and give the file")
	}
	return s.delay.Wait(ctx)
}

func (f *Fetcher) site(ctx context.Context, u *url.URL) (site, error) {
	origin := u.Scheme + "://" + u.Host
	known, _ := f.sites.LoadOrStore(origin, &site{turn: semaphore.NewWeighted(1)})
	s := known.(*site)
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return site{}, err
	}
	defer s.turn.Release(1)
	if time.Now().Before(s.expires) {
		return *s, s.failure
	}
	r, err := f.robots(ctx, &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/robots.txt"})
	if ctx.Err() != nil { // which says nothing of the site
		return site{}, ctx.Err()
	}
	s.robots = r
	s.failure = nil
	s.expires = time.Now().Add(keepRobots)
	s.delay = rate.NewLimiter(rate.Every(r.delay), 1)
	if err != nil {
		s.failure = err
		s.expires = time.Now().Add(keepFailure)
		if _, refused := errors.AsType[*refusal](err); !refused {
			s.failure = fmt.Errorf("the site's robots.txt cannot be read (%w), so no page of it may be; try again later", err)
		}
	}
	return *s, s.failure
}

func (f *Fetcher) robots(ctx context.Context, u *url.URL) (r robots, err error) {
	_, err = f.follow(ctx, u, nil, func(res *http.Response) error {
		if res.StatusCode/100 == 4 {
			return nil
		}
		if err := usable(res); err != nil && res.StatusCode != http.StatusNoContent {
			return err
		}
		data, err := io.ReadAll(io.LimitReader(res.Body, largestRobots))
		text := string(data)
		if len(text) == largestRobots { // half a rule is another rule
			text = text[:strings.LastIndexAny(text, "\r\n")+1]
		}
		r = readRobots(text)
		return err
	})
	return r, err
}
