// Package embed implements OpenAI's Embeddings API, which many other servers offer too. Start reading at
// [New].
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
func New(m *fleet.Model, stallTimeout time.Duration) (llm.EmbeddingModel, error) {
	if kind := m.Provider.Kind; kind != fleet.OpenAI && kind != fleet.OpenAIResponses {
		return unsupported{kind}, nil
	}
	client, err := wire.New(m, stallTimeout, wire.Dialect{Path: "embeddings"})
	return model{client, m.ID}, err
}

type model struct {
	client *wire.Client
	id     string
}

func (m model) Embed(ctx context.Context, req llm.EmbedRequest) (llm.Embeddings, error) {
	reply := &assembler{}
	got, err := m.client.Call(ctx, req.Caller, wire.Body{"model": m.id, "input": req.Texts}, reply)
	return llm.Embeddings{Vectors: reply.vectors, Usage: got.Usage, ServedBy: got.ServedBy}, err
}

type unsupported struct{ kind fleet.Kind }

func (u unsupported) Embed(context.Context, llm.EmbedRequest) (llm.Embeddings, error) {
	return llm.Embeddings{}, &llm.Failure{
		Class:    llm.Permanent,
		Message:  fmt.Sprintf("a provider of kind %s has no embeddings", u.kind),
		Hint:     "in the fleet file, give roles.embedder a model at a provider of kind openai or openai-responses",
		Unbilled: true,
	}
}

// assembler reads a reply, which is never streamed.
type assembler struct {
	body    gjson.Result
	vectors [][]float32
}

func (a *assembler) Add(body gjson.Result) int {
	a.body = body
	return 0
}

func (a *assembler) Finished() bool { return a.body.Get("data").IsArray() }

func (a *assembler) Usage() *llm.Usage {
	usage := a.body.Get("usage")
	return turns.ValidUsage(llm.Usage{Input: max(usage.Get("prompt_tokens").Int(), usage.Get("total_tokens").Int())})
}

// Reply puts the vectors in the order of their texts. The caller checks their length and values.
func (a *assembler) Reply() (llm.Reply, *llm.Failure) {
	items := a.body.Get("data").Array()
	vectors := make([][]float32, len(items))
	for i, item := range items {
		if index := item.Get("index"); index.Exists() {
			i = int(index.Int())
		} else if vectors[0] == nil {
			// Some servers leave out an index of 0.
			i = 0
		}
		if i < 0 || i >= len(items) || vectors[i] != nil {
			return llm.Reply{}, &llm.Failure{Class: llm.Permanent, Message: "the reply does not say which vector is for which text"}
		}
		vectors[i] = []float32{}
		for _, x := range item.Get("embedding").Array() {
			// JSON has no NaN, so servers write null for it.
			if x.Type != gjson.Number {
				x.Num = math.NaN()
			}
			vectors[i] = append(vectors[i], float32(x.Num))
		}
	}
	a.vectors = vectors
	return llm.Reply{ServedBy: a.body.Get("model").Str}, nil
}
