package anthropic

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"

	"bob/internal/base/llm"
	"bob/internal/model/provider/turns"
)

// echo is a reply's thinking, and the conversation that it is bound to.
type echo struct {
	Prefix string       `json:"prefix"`
	Layout turns.Layout `json:"layout"`
}

// prefix fingerprints a conversation so far. Anthropic rejects a thinking block
// if anything before it has changed, as a trim or another set of tools would do.
// Leaving such blocks out needs no beta feature, so it works through gateways.
type prefix struct{ hash hash.Hash }

func newPrefix(tools []tool) prefix {
	p := prefix{sha256.New()}
	_ = json.NewEncoder(p.hash).Encode(tools) // a bad schema fails with the request
	return p
}

// add hashes m as JSON, so that it counts the same when read from the journal.
func (p prefix) add(m llm.Message, thinking bool) {
	m.Echo = nil
	_ = json.NewEncoder(p.hash).Encode(struct {
		llm.Message
		Thinking bool
	}{m, thinking})
}

func (p prefix) String() string { return hex.EncodeToString(p.hash.Sum(nil)[:8]) }
