// Package wait waits, and reads how long a server asks to be left alone.
package wait

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Sleep returns after a time, or with ctx's error if that has ended.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// RetryAfter reads that header, in seconds or as a date. It is 0 or less if no wait is asked.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(h.Get("Retry-After"))
	if at, err := http.ParseTime(value); err == nil {
		return at.Sub(now)
	}
	if seconds, _ := strconv.ParseFloat(value, 64); seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second)) // more would overflow
	}
	return 0
}
