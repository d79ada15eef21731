package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
)

// Body holds the fields of a request, each a value for encoding/json.
type Body map[string]any

// encode returns the body as JSON, with params added over its fields. A null param removes its field.
func (b Body) encode(params map[string]json.RawMessage) ([]byte, error) {
	fields := maps.Clone(b)
	for name, value := range params {
		fields[name] = value
		if string(value) == "null" {
			delete(fields, name)
		}
	}
	return Marshal(fields)
}

// Marshal encodes a request, or a part of one, as JSON without escaping angle brackets.
func Marshal[T any](value T) ([]byte, error) {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	return data.Bytes(), nil
}
