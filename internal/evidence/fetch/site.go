package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"bob/internal/base/text"
)

const (
	// RFC 9309 lets a crawler stop reading after 500 KiB.
	maxRobotsBytes   = 512 << 10
	robotsTTL        = 24 * time.Hour
	robotsFailureTTL = time.Minute
)

// site caches the robots.txt of one origin, or the failure to read it.
type site struct {
	// lock guards the other fields. Unlike with a mutex, a caller can stop waiting for it.
	lock    *semaphore.Weighted
	expires time.Time
	robots  robots
	failure error
	delay   *rate.Limiter
}

// obeyRobots returns an error if the site's robots.txt forbids u. Otherwise it waits for the site's crawl delay.
func (f *Fetcher) obeyRobots(ctx context.Context, u *url.URL) error {
	s, err := f.loadSite(ctx, u)
	if err != nil {
		return err
	}
	if u.Path != "/robots.txt" && !s.robots.allows(u.RequestURI()) {
		return errors.New("the site's robots.txt forbids it; save the page yourself, and give the file")
	}
	return s.delay.Wait(ctx)
}

// loadSite returns a copy of the cache entry for u's origin, after reading robots.txt again if the entry has
// expired.
func (f *Fetcher) loadSite(ctx context.Context, u *url.URL) (site, error) {
	origin := u.Scheme + "://" + u.Host
	known, _ := f.sites.LoadOrStore(origin, &site{lock: semaphore.NewWeighted(1)})
	s := known.(*site)
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return site{}, err
	}
	defer s.lock.Release(1)
	if time.Now().Before(s.expires) {
		return *s, s.failure
	}
	r, err := f.fetchRobots(ctx, &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/robots.txt"})
	// A cancelled request says nothing about the site, so it is not cached.
	if ctx.Err() != nil {
		return site{}, ctx.Err()
	}
	s.robots = r
	s.failure = nil
	s.expires = time.Now().Add(robotsTTL)
	s.delay = rate.NewLimiter(rate.Every(r.delay), 1)
	if err != nil {
		s.failure = err
		s.expires = time.Now().Add(robotsFailureTTL)
		if _, refused := errors.AsType[*privateAddressError](err); !refused {
			s.failure = fmt.Errorf("the site's robots.txt cannot be read (%w), so bob may not fetch its pages; try again later", err)
		}
	}
	return *s, s.failure
}

// fetchRobots fetches and parses a robots.txt. As RFC 9309 says, a 4xx status means that there are no rules.
func (f *Fetcher) fetchRobots(ctx context.Context, u *url.URL) (r robots, err error) {
	_, err = f.follow(ctx, u, nil, func(res *http.Response) error {
		if res.StatusCode/100 == 4 {
			return nil
		}
		if err := checkResponse(res); err != nil && res.StatusCode != http.StatusNoContent {
			return err
		}
		data, err := io.ReadAll(io.LimitReader(res.Body, maxRobotsBytes))
		if len(data) == maxRobotsBytes {
			// Drop the incomplete last line, because a truncated rule would match other paths.
			data = data[:bytes.LastIndexAny(data, "\r\n")+1]
		}
		r = parseRobots(text.Decode(data))
		return err
	})
	return r, err
}
