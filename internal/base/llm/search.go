package llm

import "context"

// SearchEngine searches the web. It is not a model, but its queries are metered and retried in the same way.
// Its errors are those of [Model].
type SearchEngine interface {
	// Search returns the URLs that a query leads to, the best first.
	Search(ctx context.Context, caller Caller, query string) ([]string, error)
}
