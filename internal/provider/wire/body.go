package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
)

// Body holds the fields of a request, each a value for encoding/json.
type Body map[string]any

// reserved are the fields that params may not set, with what to do instead.
// The budget's reservation would not hold with another limit or more choices.
var reserved = map[string]string{
	"model":                 "set id",
	"max_tokens":            "set max_output",
	"max_completion_tokens": "set max_output",
	"max_output_tokens":     "set max_output",
	"n":                     "remove it",
	"messages":              "remove it",
	"input":                 "remove it",
	"system":                "remove it",
	"tools":                 "remove it",
	"stream":                "remove it",
}

func checkParams(params map[string]json.RawMessage) error {
	for name := range params {
		if instead, ok := reserved[name]; ok {
			return fmt.Errorf("params may not hold %s: %s", name, instead)
		}
	}
	return nil
}

// encode lays params over the body. A null param removes its field.
func (b Body) encode(params map[string]json.RawMessage) ([]byte, error) {
	fields := maps.Clone(b)
	for name, value := range params {
		fields[name] = value
		if string(value) == "null" {
			delete(fields, name)
		}
	}
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(fields); err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	return data.Bytes(), nil
}
