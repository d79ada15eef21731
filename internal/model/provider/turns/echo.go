package turns

import (
	"bytes"
	"encoding/json"

	"bob/internal/base/llm"
)

// StoreEcho encodes what the named model wants sent back. It returns nil if that is nothing.
func StoreEcho[T any](model string, echo T) *llm.Echo {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	if enc.Encode(echo) != nil {
		return nil
	}
	raw := bytes.TrimSpace(data.Bytes())
	if string(raw) == "{}" {
		return nil
	}
	return &llm.Echo{Model: model, Data: raw}
}

// LoadEcho decodes what [StoreEcho] stored. It returns the zero value for an echo that cannot be decoded, as
// happens when the fleet has since given the name to another model.
func LoadEcho[T any](m llm.Message) T {
	var echo, none T
	if m.Echo == nil || json.Unmarshal(m.Echo.Data, &echo) != nil {
		return none
	}
	return echo
}
