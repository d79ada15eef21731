package budget_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

type embedder func() (llm.Embeddings, error)

func (e embedder) Embed(context.Context, llm.EmbedRequest) (llm.Embeddings, error) { return e() }

type searchEngine func() ([]string, error)

func (s searchEngine) Search(context.Context, llm.Caller, string) ([]string, error) { return s() }

func TestEmbeddingIsChargedButNotStored(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{})
	m := &fleet.Model{Provider: &fleet.Provider{}, MaxOutput: 100, Price: &fleet.Price{Rates: fleet.Rates{Input: 1000, Output: 1000}}}
	// With its overhead, the text is at most 1,000 tokens.
	req := llm.EmbedRequest{Caller: llm.Caller{Thread: "index"}, Texts: []string{strings.Repeat("x", 968)}}
	for i, c := range []struct {
		usage *llm.Usage
		usd   float64
	}{{&llm.Usage{Input: 10}, 0.01}, {nil, 1}} {
		inner := embedder(func() (llm.Embeddings, error) { return llm.Embeddings{Vectors: [][]float32{{1}}, Usage: c.usage}, nil })
		reply, err := p.budget.MeterEmbedder(m, inner).Embed(t.Context(), req)
		check(t, err)
		ended := recorded[journal.CallEnded](p)[i]
		if len(reply.Vectors) != 1 || ended.Cost != journal.USD(c.usd) || ended.InDoubt != (c.usage == nil) {
			t.Errorf("got %+v, recorded as %+v; want $%v", reply, ended, c.usd)
		}
	}
	if stored := recorded[journal.MessageAdded](p); len(stored) > 0 {
		t.Errorf("stored %+v", stored)
	}
}

func TestFailedSearchIsChargedAndEmptyResultIsStored(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{})
	search := func(result error) error {
		inner := searchEngine(func() ([]string, error) { return nil, result })
		_, err := p.budget.MeterSearch(&fleet.Search{USDPerQuery: 0.01}, inner).Search(t.Context(), llm.Caller{Thread: "query"}, "")
		return err
	}
	broken := &llm.Failure{Class: llm.Transient, Message: "broke off"}
	if err := search(broken); !errors.Is(err, broken) {
		t.Fatalf("got %v, want the failure", err)
	}
	check(t, search(nil))
	check(t, search(errors.New("the engine was asked again")))

	ended := recorded[journal.CallEnded](p)
	if len(ended) != 2 || !ended[0].InDoubt || ended[0].Cost+ended[1].Cost != journal.USD(0.02) {
		t.Errorf("recorded %+v, want two queries of which the first is in doubt", ended)
	}
}

func TestFreeSearchNeedsNoRoomUnderTheCap(t *testing.T) {
	p := startProcess(t, t.TempDir(), "run", journal.Caps{Run: 1})
	inner := searchEngine(func() ([]string, error) { return nil, nil })
	_, err := p.budget.MeterSearch(&fleet.Search{}, inner).Search(t.Context(), llm.Caller{Thread: "query"}, "")
	check(t, err)
	if started := recorded[journal.CallStarted](p); len(started) != 1 || started[0].Billing != journal.Free {
		t.Errorf("recorded %+v, want one free call", started)
	}
}
