package budget

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// meter charges the calls to one model.
type meter struct {
	budget *Budget
	model  *fleet.Model
}

// outcome is what a meter records of a call that was made.
type outcome struct {
	usage    *llm.Usage
	servedBy string
	// reply is stored in the caller's thread. It is nil if the call has nothing to store.
	reply  *llm.Message
	cutOff bool
}

// charge reserves the worst case of a call, makes the call, and then records its real cost.
// prompt and output are upper bounds on its tokens.
func (m *meter) charge(ctx context.Context, caller llm.Caller, prompt, output int, call func() (outcome, error)) error {
	log := m.budget.log.For(caller.Sprint)
	started := newCallStarted(m.model)
	worst := worstCase(started, int64(prompt), int64(output))
	started.Call = rand.Text()
	started.Role = caller.Role
	started.Task = caller.Task
	started.Worst = worst.cost
	started.Node = log.Node
	reservations, err := m.reserve(ctx, log, started, worst)
	if err != nil {
		return err
	}

	start := time.Now()
	got, callErr := call()
	used, usage, inDoubt := finalCharge(started, worst, got.usage, callErr)
	ended := journal.CallEnded{
		Call:     started.Call,
		Cost:     used.cost,
		InDoubt:  inDoubt,
		Usage:    usage,
		ServedBy: got.servedBy,
		Took:     time.Since(start),
	}
	if callErr != nil && ctx.Err() != nil {
		ended.Failure = journal.Stopped
	} else if callErr != nil {
		ended.Failure = callErr.Error()
	}
	events := []journal.Event{ended}
	if callErr == nil && got.reply != nil {
		// The reply and its cost are one transaction, so that no reply is ever paid for and then lost.
		events = append(events, journal.MessageAdded{
			InThread: journal.InThread{Thread: caller.Thread},
			Message:  *got.reply,
			By:       started.ModelRef,
			CutOff:   got.cutOff,
		})
	}
	if err := m.budget.settle(ctx, log, reservations, used, events); err != nil {
		return err
	}
	return callErr
}

// Meter returns inner with every call reserved, charged and recorded. overhead is the most prompt tokens that
// the provider adds to a request.
func (b *Budget) Meter(model *fleet.Model, overhead int, inner llm.Model) llm.Model {
	return meteredModel{&meter{b, model}, overhead, inner}
}

type meteredModel struct {
	*meter
	overhead int
	inner    llm.Model
}

func (m meteredModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	var reply llm.Reply
	err := m.charge(ctx, req.Caller, req.MaxPromptTokens()+m.overhead, m.model.MaxOutput, func() (_ outcome, err error) {
		reply, err = m.inner.Complete(ctx, req)
		return outcome{usage: reply.Usage, servedBy: reply.ServedBy, reply: &reply.Message, cutOff: reply.CutOff}, err
	})
	if err != nil {
		return llm.Reply{}, err
	}
	return reply, nil
}

// MeterEmbedder is [Budget.Meter] for an embedding model. Its vectors are not journaled, because the memory's
// index keeps them.
func (b *Budget) MeterEmbedder(model *fleet.Model, inner llm.EmbeddingModel) llm.EmbeddingModel {
	return meteredEmbedder{&meter{b, model}, inner}
}

type meteredEmbedder struct {
	*meter
	inner llm.EmbeddingModel
}

func (m meteredEmbedder) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	var reply llm.Embeddings
	err := m.charge(ctx, req.Caller, req.MaxPromptTokens(), 0, func() (_ outcome, err error) {
		reply, err = m.inner.Embed(ctx, req)
		return outcome{usage: reply.Usage, servedBy: reply.ServedBy}, err
	})
	if err != nil {
		return llm.Embeddings{}, err
	}
	return reply, nil
}

// MeterSearch is [Budget.Meter] for a search engine. The URLs are stored in the caller's thread, and a later
// search in that thread returns them at no cost. The journal prices calls by the token, so a query is
// recorded as one output token.
func (b *Budget) MeterSearch(service *fleet.Search, inner llm.SearchEngine) llm.SearchEngine {
	priced := &fleet.Model{Name: string(service.Kind), Provider: &fleet.Provider{}, Tier: fleet.Local}
	if service.USDPerQuery > 0 {
		priced.Tier = fleet.Commodity
		priced.Price = &fleet.Price{Rates: fleet.Rates{Output: service.USDPerQuery * 1e6}}
	}
	return meteredSearch{&meter{b, priced}, inner}
}

type meteredSearch struct {
	*meter
	inner llm.SearchEngine
}

func (m meteredSearch) Search(ctx context.Context, caller llm.Caller, query string) ([]string, error) {
	var urls []string
	stored, err := journal.All[journal.MessageAdded](ctx, m.budget.log, caller.Thread)
	if err != nil {
		return nil, err
	}
	if len(stored) > 0 {
		err = json.Unmarshal([]byte(stored[0].Message.Text), &urls)
		return urls, err
	}
	err = m.charge(ctx, caller, 0, 1, func() (_ outcome, err error) {
		urls, err = m.inner.Search(ctx, caller, query)
		if err != nil {
			return outcome{}, err
		}
		list, err := json.Marshal(urls)
		return outcome{usage: &llm.Usage{Output: 1}, reply: &llm.Message{From: llm.Assistant, Text: string(list)}}, err
	})
	if err != nil {
		return nil, err
	}
	return urls, nil
}
