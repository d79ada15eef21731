package turns

import (
	"bytes"
	"encoding/json"

	"bob/internal/base/llm"
)

// StoreEcho stores what the named model wants back. It is nil if that is nothing.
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

// LoadEcho reads what [Keep] stored. An echo that cannot be read, as when the
// fleet has since given the name to another model, counts as none.
func LoadEcho[T any](m llm.Message) T {
	var echo, none T
	if m.Echo == nil || json.Unmarshal(m.Echo.Data, &echo) != nil {
		return none
	}
	return echo
}
