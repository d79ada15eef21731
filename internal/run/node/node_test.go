package node

import (
	"strings"
	"testing"
	"time"

	"bob/internal/base/usage"
	"bob/internal/workspace/home/hometest"
)

func TestOptionsAreValidated(t *testing.T) {
	for _, c := range []struct {
		name    string
		timeout time.Duration
		valid   bool
	}{{"build-1.lan", minLeaseTimeout, true}, {"../x", time.Minute, false}, {"", time.Minute, false}, {"build", time.Second, false}} {
		if err := (Options{Name: c.name, LeaseTimeout: c.timeout}).validate(); (err == nil) != c.valid {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestServeNeedsASharedJournal(t *testing.T) {
	if err := Serve(t.Context(), hometest.Open(t), Options{}); !usage.Is(err) || !strings.Contains(err.Error(), "BOB_DATABASE_URL") {
		t.Errorf("got %v", err)
	}
}
