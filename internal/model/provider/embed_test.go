package provider_test

import (
	"errors"
	"fmt"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider"
)

func embedTwoTexts(t *testing.T, m *fleet.Model) (llm.Embeddings, error) {
	t.Helper()
	embedder, err := provider.NewEmbedder(m, longTimeout)
	if err != nil {
		t.Fatal(err)
	}
	return embedder.Embed(t.Context(), llm.EmbedRequest{Texts: []string{"a", "b"}})
}

func TestVectorsComeInTheOrderOfTheirTexts(t *testing.T) {
	for data, want := range map[string]string{
		`{"index":1,"embedding":[2]},{"index":0,"embedding":[1]}`: "[[1] [2]]",
		`{"index":1,"embedding":[2]},{"embedding":[1]}`:           "[[1] [2]]",
		`{"embedding":[1]},{"embedding":[2,null]}`:                "[[1] [2 NaN]]",
	} {
		s := serve(t, response{body: `{"model":"served","usage":{"total_tokens":5},"data":[` + data + `]}`})
		reply, err := embedTwoTexts(t, s.model(fleet.OpenAI, "any"))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, data, fmt.Sprint(reply.Vectors), want)
		equal(t, "usage", reply.Usage, &llm.Usage{Input: 5})
		equal(t, "served by", reply.ServedBy, "served")
		equal(t, "path", s.last().path, "/embeddings")
		equalJSON(t, s.last().body, "@this", `{"model":"asked-for","input":["a","b"]}`)
	}
}

func TestEmbeddingFailures(t *testing.T) {
	for want, c := range map[string]struct {
		kind  fleet.Kind
		reply response
	}{
		"which vector":      {fleet.OpenAI, response{body: `{"data":[{"index":1},{"index":1}]}`}},
		"Bad key [key]":     {fleet.OpenAI, response{status: 401, body: "Bad key " + key}},
		"has no embeddings": {fleet.Anthropic, response{}},
	} {
		_, err := embedTwoTexts(t, serve(t, c.reply).model(c.kind, "any"))
		if f, ok := errors.AsType[*llm.Failure](err); !ok || f.Class != llm.Permanent {
			t.Errorf("%s: got %v, want a permanent failure", want, err)
		}
		contains(t, fmt.Sprint(err), want)
	}
}
