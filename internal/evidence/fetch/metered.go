package fetch

import (
	"context"
	"encoding/json"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// AsModel lets the budget meter a search service as it does a model: a request
// is a query, and the reply, a list of URLs in JSON, is one token at a query's price.
func AsModel(service *fleet.Search) (*fleet.Model, llm.Model) {
	m := &fleet.Model{Name: string(service.Kind), Provider: &fleet.Provider{}, Tier: fleet.Local, MaxOutput: 1}
	if service.USDPerQuery > 0 {
		m.Tier = fleet.Commodity
		m.Price = &fleet.Price{Rates: fleet.Rates{Output: service.USDPerQuery * 1e6}}
	}
	return m, engine{NewSearcher(service)}
}

type engine struct{ *Searcher }

func (e engine) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	hits, err := e.Search(ctx, req.Messages[0].Text, 10)
	if err != nil {
		return llm.Reply{}, err
	}
	urls := []string{}
	for _, h := range hits {
		urls = append(urls, h.URL)
	}
	list, err := json.Marshal(urls)
	return llm.Reply{Message: llm.Message{From: llm.Assistant, Text: string(list)}, Usage: &llm.Usage{Output: 1}}, err
}
