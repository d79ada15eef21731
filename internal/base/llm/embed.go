package llm

import "context"

// EmbeddingModel turns texts into vectors. Its errors are those of [Model].
type EmbeddingModel interface {
	Embed(ctx context.Context, req EmbedRequest) (Embeddings, error)
}

// EmbedRequest is one call to an embedding model.
type EmbedRequest struct {
	Caller Caller
	Texts  []string
	// Interactive is set when someone waits for the result, so that retries follow each other more quickly.
	Interactive bool
}

// MaxPromptTokens returns an upper bound on the request's tokens.
func (r EmbedRequest) MaxPromptTokens() int {
	n := 0
	for _, text := range r.Texts {
		n += messageOverheadBytes + len(text)
	}
	return n
}

// Embeddings is the reply to an [EmbedRequest].
type Embeddings struct {
	// Vectors holds one vector for each text, as the provider gave them.
	Vectors [][]float32
	// Usage is nil when the provider did not count tokens.
	Usage *Usage
	// ServedBy is the id of the model that the provider says answered.
	ServedBy string
}
