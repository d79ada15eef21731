package fetch

import (
	"context"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

const hitsPerQuery = 10

// NewEngine returns the fleet's search service, without retries or a budget.
func NewEngine(service *fleet.Search) llm.SearchEngine { return engine{NewSearcher(service)} }

type engine struct{ searcher *Searcher }

func (e engine) Search(ctx context.Context, _ llm.Caller, query string) ([]string, error) {
	hits, err := e.searcher.Search(ctx, query, hitsPerQuery)
	urls := []string{}
	for _, hit := range hits {
		urls = append(urls, hit.URL)
	}
	return urls, err
}
