package wait_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"bob/internal/base/wait"
)

func TestSleepEndsOnTimeOrWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()
		if err := wait.Sleep(ctx, time.Minute); err != nil || time.Since(start) != time.Minute {
			t.Errorf("got %v after %s, want a minute's sleep", err, time.Since(start))
		}
		if err := wait.Sleep(ctx, 24*time.Hour); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Hour {
			t.Errorf("got %v after %s, want the deadline after an hour", err, time.Since(start))
		}
	})
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"":                              0,
		"soon":                          0,
		"-5":                            0,
		"NaN":                           0,
		" 7 ":                           7 * time.Second,
		"0.25":                          250 * time.Millisecond,
		"1e300":                         1e9 * time.Second,
		"Sun, 01 Mar 2026 12:01:00 GMT": time.Minute,
		"Sun, 01 Mar 2026 11:59:00 GMT": -time.Minute,
	} {
		if got := wait.RetryAfter(http.Header{"Retry-After": {value}}, now); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}
