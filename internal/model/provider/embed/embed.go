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
	"bob/internal/model/provider/turns"
	"bob/internal/model/provider/wire"
)

// New returns the embedding model m. If its provider has no embeddings, every call fails and says so.
func New(m *fleet.Model, stall time.Duration) (llm.EmbeddingModel, error) {
	if kind := m.Provider.Kind; kind != fleet.OpenAI && kind != fleet.OpenAIResponses {
		return unsupported{kind}, nil
	}
	client, err := wire.New(m, stall, wire.Dialect{Path: "embeddings"})
	return model{client, m.ID}, err
}

type model struct {
	client *wire.Client
	id     string
}

func (m model) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	assembler := &reply{}
	got, err := m.client.Call(ctx, req.Caller, wire.Body{"model": m.id, "input": req.Texts}, assembler)
	return llm.Embeddings{Vectors: assembler.vectors, Usage: got.Usage, ServedBy: got.ServedBy}, err
}

type unsupported struct{ kind fleet.Kind }

func (u unsupported) Embed(context.Context, llm.EmbedRequest) (llm.Embeddings, error) {
	return llm.Embeddings{}, &llm.Failure{Class: llm.Permanent, Unbilled: true, Message: fmt.Sprintf("a provider of kind %s has no embeddings", u.kind),
		Hint: "in the fleet file, give roles.embedder a model at a provider of kind openai or openai-responses"}
}

type reply struct {
	body    gjson.Result
	vectors [][]float32
}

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
	r.vectors = vectors
	return llm.Reply{ServedBy: r.body.Get("model").Str}, nil
}
