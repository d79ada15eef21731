package turns

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
)

// Schema returns the schema of a tool's arguments. OpenAI and LM Studio require an object to list its
// properties even when it has none.
func Schema(t llm.Tool) json.RawMessage {
	if gjson.GetBytes(t.Schema, "properties").Exists() {
		return t.Schema
	}
	return json.RawMessage(`{"type":"object","properties":{}}`)
}
