package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bob/internal/base/llm"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
)

// Embedder lists the models that may embed, in order of preference. It remembers which have failed, so keep
// one for the whole of a command. A nil Embedder has no models.
type Embedder []*Model

// Model is one embedder of the fleet.
type Model struct {
	Name, ID string
	Context  int // in tokens
	Caller   llm.Caller
	// Model must already be wrapped with retries and a budget.
	Model llm.EmbeddingModel
	// Done, if set on an Embedder's first model, is called with the progress of a long indexing.
	Done func(done, of int)

	mu       sync.Mutex
	failure  error
	failedAt time.Time
	// answered is set if the model has answered since it last failed.
	answered bool
	// failureReported is set once Fallbacks has reported the present failure.
	failureReported bool
}

const (
	// probeText goes with every call, so that a change of weights is noticed even between two calls.
	probeText = "A lighthouse keeper counts 47 ships, and writes each name in the log."
	// healthCheckText is a harmless text that shows whether a model works at all.
	healthCheckText = "func main() { fmt.Println(total / price) }"

	// singleTextTimeout limits the call for one short text, including its retries.
	singleTextTimeout = 10 * time.Second
	// failureCooldown is how long a model is left alone after a failure.
	failureCooldown = 5 * time.Minute
	// minInputBytes fits the context of any model.
	minInputBytes = 120
)

// embedding is a valid reply, with the fingerprint of the model that gave it.
type embedding struct {
	fingerprint fingerprint
	probe       vector
	vectors     []vector
}

// embed asks each model in turn until one gives vectors that are compatible with the index, and returns nil
// if none does. Only the first model may give an index its first vectors.
func (e Embedder) embed(ctx context.Context, index fingerprint, texts []string) (_ *embedding, warnings []string, err error) {
	for i, m := range e {
		if i > 0 && index.model == "" {
			break
		}
		got, err := m.embed(ctx, index, texts)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if err == nil {
			if i > 0 {
				warnings = append(warnings, fmt.Sprintf("embedder %s stands in, as its fingerprint is that of the index", m.Name))
			}
			return got, warnings, nil
		}
		why := err.Error()
		// The error's own advice is meant for a paused run, so it is replaced.
		if spent, ok := errors.AsType[*budget.CapError](err); ok {
			why = spent.Text + ". Raise it with --run-usd, or in the fleet file"
		}
		if m.isUp() {
			warnings = append(warnings, fmt.Sprintf("embedder %s fails on the text: %s", m.Name, why))
		} else {
			warnings = append(warnings, fmt.Sprintf("embedder %s is not used: %s", m.Name, why))
		}
	}
	return nil, warnings, nil
}

// isUp reports whether the model is known to work. If so, a call that has just failed did so because of its
// texts.
func (m *Model) isUp() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answered
}

// Fallbacks returns an event for each model that has failed since the last call, naming what took its place.
func (e Embedder) Fallbacks() (all []journal.Event) {
	to := "words"
	for _, m := range slices.Backward(e) {
		m.mu.Lock()
		if m.failure != nil && !m.failureReported {
			fallback := journal.FallbackUsed{Role: llm.Embedder, From: m.Name, To: to, Cause: m.failure.Error()}
			all = slices.Insert(all, 0, journal.Event(fallback))
		} else if m.failure == nil && m.answered {
			to = m.Name
		}
		m.failureReported = m.failure != nil
		m.mu.Unlock()
	}
	return all
}

func (m *Model) embed(ctx context.Context, index fingerprint, texts []string) (got *embedding, err error) {
	m.mu.Lock()
	failure := m.failure
	answered := m.answered
	coolingDown := failure != nil && time.Since(m.failedAt) < failureCooldown
	m.mu.Unlock()
	if coolingDown {
		return nil, failure
	}
	// A batch may take long, so a short text first checks that the server responds.
	if !answered && len(texts) > 1 {
		_, err = m.embedChecked(ctx, index, []string{healthCheckText})
	}
	failure = err
	if err == nil {
		got, err = m.embedChecked(ctx, index, texts)
		failure = err
		if f, ok := errors.AsType[*llm.Failure](err); ok && !f.Stalled && f.Wait == 0 && f.Class != llm.Permanent && f.Class != llm.QuotaSpent {
			// One text can break a server that otherwise works, so a harmless one decides whether the model
			// has failed.
			_, failure = m.embedChecked(ctx, index, []string{healthCheckText})
		}
	}
	if ctx.Err() == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.failure = failure
		m.failedAt = time.Now()
		m.answered = failure == nil
	}
	return got, err
}

// Probe makes one small call, and returns the dimension of the model's vectors if they are valid.
func (m *Model) Probe(ctx context.Context) (int, error) {
	got, err := m.embedChecked(ctx, fingerprint{}, []string{healthCheckText})
	if err != nil {
		return 0, err
	}
	return len(got.vectors[0]), nil
}

// embedChecked embeds the texts together with the probe, validates the vectors, and checks them against the
// index's fingerprint.
func (m *Model) embedChecked(ctx context.Context, index fingerprint, texts []string) (*embedding, error) {
	if len(texts) == 1 {
		var cancel context.CancelFunc
		cause := fmt.Errorf("it gave no vector in %s; check that its server is running", singleTextTimeout)
		ctx, cancel = context.WithTimeoutCause(ctx, singleTextTimeout, cause)
		defer cancel()
	}
	inputs := []string{probeText}
	for _, text := range texts {
		inputs = append(inputs, truncate(text, min(maxPassageBytes, 4*m.Context)))
	}
	raw, err := m.embedWithinLimits(ctx, inputs)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	vectors, err := validateVectors(inputs, raw)
	if err != nil {
		return nil, err
	}
	probe := vectors[0]
	got := &embedding{fingerprint: fingerprint{model: m.ID, probe: probe.encode()}, probe: probe, vectors: vectors[1:]}
	return got, index.checkCompatible(m.ID, probe)
}

// embedWithinLimits embeds texts within a server's limits, which bob cannot know in advance. When the server rejects a
// call, the batch is halved, and a text that is too long by itself is shortened.
func (m *Model) embedWithinLimits(ctx context.Context, texts []string) ([][]float32, error) {
	reply, err := m.Model.Embed(ctx, llm.EmbedRequest{Caller: m.Caller, Texts: texts, Interactive: len(texts) <= 2})
	failure, ok := errors.AsType[*llm.Failure](err)
	switch {
	case err == nil && len(reply.Vectors) != len(texts):
		return nil, fmt.Errorf("it gave %d vectors for %d texts", len(reply.Vectors), len(texts))
	case !ok || failure.Class != llm.Overflow && failure.Class != llm.Refused:
		return reply.Vectors, err
	case len(texts) > 1:
		head, err := m.embedWithinLimits(ctx, texts[:len(texts)/2])
		if err != nil {
			return nil, err
		}
		tail, err := m.embedWithinLimits(ctx, texts[len(texts)/2:])
		return slices.Concat(head, tail), err
	case len(texts[0]) > minInputBytes:
		return m.embedWithinLimits(ctx, []string{truncate(texts[0], max(minInputBytes, len(texts[0])*3/4))})
	}
	return nil, err
}
