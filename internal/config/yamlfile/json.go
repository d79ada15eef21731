package yamlfile

import (
	"encoding/json"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// JSON returns the value and everything under it as JSON, for settings that bob passes on without
// interpreting them.
func (v *Value) JSON() json.RawMessage {
	switch v.node.kind {
	case mapping:
		fields := map[string]json.RawMessage{}
		for _, field := range v.Fields() {
			fields[field.key] = field.JSON()
		}
		return marshal(v, fields)
	case list:
		items := []json.RawMessage{}
		for _, item := range v.List() {
			items = append(items, item.JSON())
		}
		return marshal(v, items)
	case scalar:
		return v.scalarJSON()
	default:
		return json.RawMessage("null")
	}
}

func (v *Value) scalarJSON() json.RawMessage {
	text := v.node.text
	switch v.node.form {
	case token.SingleQuoteType, token.DoubleQuoteType, token.LiteralType, token.FoldedType:
		return marshal(v, text)
	case token.BoolType:
		return json.RawMessage(strings.ToLower(text))
	case token.InfinityType, token.NanType:
		v.Failf("is not a finite number; write digits such as 0.25")
	default:
	}
	// This catches numbers such as 1e-5, which the YAML parser reads as text.
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	if number := token.ToNumber(text); number != nil {
		return marshal(v, number.Value)
	}
	return marshal(v, text)
}

func marshal[T any](v *Value, content T) json.RawMessage {
	data, err := json.Marshal(content)
	if err != nil {
		v.Failf("cannot be written as JSON; simplify it")
	}
	return data
}
