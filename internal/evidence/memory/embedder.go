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

// Embedder is the models that may embed, in order of preference. It remembers
// which have failed, so keep it for as long as the work lasts. Nil is none.
type Embedder []*Model

// Model is one embedder of the fleet.
type Model struct {
	Name, ID string
	Context  int // in tokens
	Caller   llm.Caller
	Model    llm.EmbeddingModel // with its retries and budget
	Done     func(done, of int) // if set on the first, it is told how a long indexing goes

	mu        sync.Mutex
	failure   error
	failedAt  time.Time
	answered  bool // since it last failed
	announced bool // its failure
}

const (
	// probeText goes with every call, so that weights cannot change unnoticed even between two.
	probeText = "A lighthouse keeper counts 47 ships, and writes each name in the log."
	otherText = "func main() { fmt.Println(total / price) }"

	patience      = 10 * time.Second // for one short text, with its retries
	rest          = 5 * time.Minute  // after a failure
	shortestInput = 120              // in bytes; this fits any window
)

// embedding is a reply that was sound, and fits the index.
type embedding struct {
	by      fingerprint
	probe   vector
	vectors []vector
}

// embed asks each model in turn until one gives vectors that fit the index.
// Only the first may found one. If none does, the embedding is nil.
func (e Embedder) embed(ctx context.Context, index fingerprint, texts []string) (_ *embedding, warnings []string, err error) {
	for i, m := range e {
		if i > 0 && index.model == "" {
			break
		}
		got, err := m.embed(ctx, index, texts)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		} else if err == nil {
			if i > 0 {
				warnings = append(warnings, fmt.Sprintf("embedder %s stands in, as its fingerprint is that of the index", m.Name))
			}
			return got, warnings, nil
		}
		why := err.Error()
		if spent, ok := errors.AsType[*budget.CapError](err); ok { // its own advice is for a run that has paused
			why = spent.Text + ". Raise it with --run-usd, or in the fleet file"
		}
		if m.up() {
			warnings = append(warnings, fmt.Sprintf("embedder %s fails on the text: %s", m.Name, why))
		} else {
			warnings = append(warnings, fmt.Sprintf("embedder %s is not used: %s", m.Name, why))
		}
	}
	return nil, warnings, nil
}

// up reports whether the model is known to answer. If a call has just failed, the fault is in its texts.
func (m *Model) up() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answered
}

// Fallbacks says, for the receipts, which models have gone out since it was last asked, and what took their place.
func (e Embedder) Fallbacks() (all []journal.Event) {
	to := "words"
	for _, m := range slices.Backward(e) {
		m.mu.Lock()
		if m.failure != nil && !m.announced {
			all = slices.Insert(all, 0, journal.Event(journal.FallbackUsed{Role: llm.Embedder, From: m.Name, To: to, Cause: m.failure.Error()}))
		} else if m.failure == nil && m.answered {
			to = m.Name
		}
		m.announced = m.failure != nil
		m.mu.Unlock()
	}
	return all
}

func (m *Model) embed(ctx context.Context, index fingerprint, texts []string) (got *embedding, err error) {
	m.mu.Lock()
	failure := m.failure
	answered := m.answered
	resting := failure != nil && time.Since(m.failedAt) < rest
	m.mu.Unlock()
	if resting {
		return nil, failure
	}
	if !answered && len(texts) > 1 { // a batch may take long, so first see that someone is there
		_, err = m.checked(ctx, index, []string{otherText})
	}
	failure = err
	if err == nil {
		got, err = m.checked(ctx, index, texts)
		failure = err
		if f, ok := errors.AsType[*llm.Failure](err); ok && !f.Stalled && f.Wait == 0 && f.Class != llm.Permanent && f.Class != llm.QuotaSpent {
			// One text can break a server that is well otherwise.
			_, failure = m.checked(ctx, index, []string{otherText})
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

// Probe makes one small call, and returns the dimension of the model's vectors if they are sound.
func (m *Model) Probe(ctx context.Context) (int, error) {
	got, err := m.checked(ctx, fingerprint{}, []string{otherText})
	if err != nil {
		return 0, err
	}
	return len(got.vectors[0]), nil
}

func (m *Model) checked(ctx context.Context, index fingerprint, texts []string) (*embedding, error) {
	if len(texts) == 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, patience, fmt.Errorf("it gave no vector in %s; check that its server is running", patience))
		defer cancel()
	}
	inputs := []string{probeText}
	for _, text := range texts {
		inputs = append(inputs, clip(text, min(passageSize, 4*m.Context)))
	}
	raw, err := m.fitted(ctx, inputs)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}
	vectors, err := sound(inputs, raw)
	if err != nil {
		return nil, err
	}
	return &embedding{fingerprint{m.ID, vectors[0].encode()}, vectors[0], vectors[1:]}, index.admit(m.ID, vectors[0])
}

// fitted gets past a server's limits, which only it knows: where it turns a call
// down, the batch is halved, and a text that is too much alone loses its end.
func (m *Model) fitted(ctx context.Context, texts []string) ([][]float32, error) {
	reply, err := m.Model.Embed(ctx, llm.EmbedRequest{Caller: m.Caller, Texts: texts, Interactive: len(texts) <= 2})
	failure, ok := errors.AsType[*llm.Failure](err)
	switch {
	case err == nil && len(reply.Vectors) != len(texts):
		return nil, fmt.Errorf("it gave %d vectors for %d texts", len(reply.Vectors), len(texts))
	case !ok || failure.Class != llm.Overflow && failure.Class != llm.Refused:
		return reply.Vectors, err
	case len(texts) > 1:
		head, err := m.fitted(ctx, texts[:len(texts)/2])
		if err != nil {
			return nil, err
		}
		tail, err := m.fitted(ctx, texts[len(texts)/2:])
		return slices.Concat(head, tail), err
	case len(texts[0]) > shortestInput:
		return m.fitted(ctx, []string{clip(texts[0], max(shortestInput, len(texts[0])*3/4))})
	}
	return nil, err
}
