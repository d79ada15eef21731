package anthropic

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"

	"bob/internal/base/llm"
	"bob/internal/model/provider/turns"
)

// echo holds a reply's thinking, and the hash of the conversation for which it is valid.
type echo struct {
	Prefix string       `json:"prefix"`
	Layout turns.Layout `json:"layout"`
}

// prefixHash is a hash of a conversation so far. Anthropic rejects a thinking block if anything before it has
// changed, as it does after a trim or with another set of tools. Leaving such blocks out needs no beta
// feature, so it also works through gateways.
type prefixHash struct{ hash hash.Hash }

func newPrefixHash(tools []tool) prefixHash {
	p := prefixHash{sha256.New()}
	_ = json.NewEncoder(p.hash).Encode(tools) // an invalid schema is reported when the request is encoded
	return p
}

// add hashes m as JSON, so that the hash is the same after m is read back from the journal.
func (p prefixHash) add(m llm.Message, thinking bool) {
	m.Echo = nil
	_ = json.NewEncoder(p.hash).Encode(struct {
		llm.Message
		Thinking bool
	}{m, thinking})
}

func (p prefixHash) String() string { return hex.EncodeToString(p.hash.Sum(nil)[:8]) }
