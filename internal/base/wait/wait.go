// Package wait holds [Sleep], which a context can interrupt, and [RetryAfter], which reads how long a server
// asks a client to wait.
package wait

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Sleep waits for d or until ctx ends, and returns ctx's error.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// RetryAfter returns the wait that the Retry-After header asks for, in seconds or as a date. The result is 0
// or less if it asks for none.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(h.Get("Retry-After"))
	if at, err := http.ParseTime(value); err == nil {
		return at.Sub(now)
	}
	if seconds, _ := strconv.ParseFloat(value, 64); seconds > 0 {
		// The limit keeps the duration from overflowing.
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	return 0
}
