package verify_test

import (
	"strings"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/job"
	"bob/internal/job/verify"
	"bob/internal/model/fake"
	"bob/internal/workspace/home/hometest"
)

const fact = "The bridge is red."

func TestCappedVerificationContinuesAndIsBilled(t *testing.T) {
	h := hometest.Open(t)
	provider, err := fake.Serve(map[string]fake.Model{"reviewer": func(fake.Call) fake.Reply {
		return fake.Use("verdict", fake.Args{"verdict": "supported", "quote": fact, "reason": "It says so."})
	}})
	hometest.Check(t, err)
	defer provider.Close()
	hometest.WriteFleet(t, h, provider.URL)
	claims, err := verify.NewClaims(t.Context(), "bridge.txt", strings.NewReader(fact), fact)
	hometest.Check(t, err)

	if _, err := verify.Run(t.Context(), h, verify.Options{Claims: claims, Authors: []string{"birch"}}); !usage.Is(err) {
		t.Errorf("with only the author's family as a critic, got %v", err)
	}
	capped, err := verify.Run(t.Context(), h, verify.Options{Claims: claims, Settings: job.Settings{Cap: 1}})
	if err != nil || !strings.Contains(capped.Interrupted, "budget") || len(provider.Calls()) != 0 {
		t.Errorf("under the cap, got %+v, %v", capped, err)
	}
	got, err := verify.Run(t.Context(), h, verify.Options{Claims: claims})
	if err != nil || got.ID != capped.ID || got.Counts["supported"] != 1 || got.Metered == 0 {
		t.Errorf("without the cap, got %+v, %v", got, err)
	}
}
