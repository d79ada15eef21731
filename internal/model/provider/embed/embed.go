// Package embed speaks OpenAI's Embeddings, as its many imitators do.
package embed

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/quirk"
	"bob/internal/model/provider/turns"
	"bob/internal/model/provider/wire"
)

// Wrap takes the requests for vectors that are made of m, and leaves the others to talk.
func Wrap(talk llm.Model, m *fleet.Model, stall time.Duration) (_ llm.Model, err error) {
	both := model{talk: talk, kind: m.Provider.Kind}
	if both.kind == fleet.OpenAI || both.kind == fleet.OpenAIResponses {
		both.embed, err = wire.New(m, stall, wire.Dialect{Path: "embeddings", Prepare: prepare})
	}
	return both, err
}

type model struct {
	talk, embed llm.Model
	kind        fleet.Kind
}

func (m model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	switch {
	case req.Embed == nil:
		return m.talk.Complete(ctx, req)
	case m.embed == nil:
		return llm.Reply{}, &llm.Failure{Class: llm.Permanent, Unbilled: true, Message: fmt.Sprintf("a provider of kind %s has no embeddings", m.kind),
			Hint: "in the fleet file, give roles.embedder a model at a provider of kind openai or openai-responses"}
	}
	return m.embed.Complete(ctx, req)
}

func prepare(m *fleet.Model, req llm.Request, _ quirk.Set) (wire.Body, wire.Assembler) {
	return wire.Body{"model": m.ID, "input": req.Embed}, &reply{}
}

type reply struct{ body gjson.Result }

func (r *reply) Add(body gjson.Result) int {
	r.body = body
	return 0
}

func (r *reply) Finished() bool { return r.body.Get("data").IsArray() }

func (r *reply) Usage() *llm.Usage {
	usage := r.body.Get("usage")
	return turns.ValidUsage(llm.Usage{Input: max(usage.Get("prompt_tokens").Int(), usage.Get("total_tokens").Int())})
}

// Reply puts the vectors in order. Whether they are any good is for the caller to judge.
func (r *reply) Reply() (llm.Reply, *llm.Failure) {
	items := r.body.Get("data").Array()
	vectors := make([][]float32, len(items))
	for i, item := range items {
		if index := item.Get("index"); index.Exists() {
			i = int(index.Int())
		} else if vectors[0] == nil {
			i = 0 // some servers leave out an index of 0
		}
		if i < 0 || i >= len(items) || vectors[i] != nil {
			return llm.Reply{}, &llm.Failure{Class: llm.Permanent, Message: "the reply does not say which vector is for which text"}
		}
		vectors[i] = []float32{}
		for _, x := range item.Get("embedding").Array() {
			if x.Type != gjson.Number { // JSON has no NaN, so servers write null
				x.Num = math.NaN()
			}
			vectors[i] = append(vectors[i], float32(x.Num))
		}
	}
	return llm.Reply{Vectors: vectors, ServedBy: r.body.Get("model").Str}, nil
}
