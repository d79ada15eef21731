package route_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bob/internal/base/llm"
	"bob/internal/model/route"
)

type embedderFunc func() error

func (e embedderFunc) Embed(context.Context, llm.EmbedRequest) (llm.Embeddings, error) {
	return llm.Embeddings{}, e()
}

func TestEmbedderRetries(t *testing.T) {
	for name, c := range map[string]struct {
		failure     llm.Failure
		interactive bool
		attempts    int
		// pauses is the total wait, before jitter.
		pauses time.Duration
	}{
		"transient":   {llm.Failure{Class: llm.Transient}, false, 4, 14 * time.Second},
		"interactive": {llm.Failure{Class: llm.Transient}, true, 4, 14 * time.Second / 8},
		"stalled":     {llm.Failure{Class: llm.Transient, Stalled: true}, false, 1, 0},
		"permanent":   {llm.Failure{Class: llm.Permanent}, false, 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			inner := embedderFunc(func() error {
				attempts++
				return &c.failure
			})
			start := time.Now()
			_, err := route.RetryEmbedder(inner, time.Minute).Embed(t.Context(), llm.EmbedRequest{Interactive: c.interactive})
			took := time.Since(start)
			if !errors.Is(err, &c.failure) || attempts != c.attempts || took < c.pauses || took > c.pauses*5/4 {
				t.Errorf("%s: got %v after %d attempts in %s", name, err, attempts, took)
			}
		})
	}
}

func TestEmbeddingsWaitForASlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := make(route.Slots, 2).LimitEmbedder(embedderFunc(func() error {
			time.Sleep(time.Minute)
			return nil
		}))
		start := time.Now()
		var callers sync.WaitGroup
		for range 5 {
			callers.Go(func() { _, _ = limited.Embed(t.Context(), llm.EmbedRequest{}) })
		}
		callers.Wait()
		if took := time.Since(start); took != 3*time.Minute {
			t.Errorf("five calls in two slots took %s, want three minutes", took)
		}
	})
}
