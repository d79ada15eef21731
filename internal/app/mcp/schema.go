package mcp

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// seconds is a time to wait, in a tool's input.
type seconds int

const maxWaitSeconds = 600

// count is a positive number in a tool's input.
type count int

// customSchemas holds the schemas of the types whose JSON differs from what their Go kind suggests.
var customSchemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[journal.Dollars]():  {Type: "number"},
	reflect.TypeFor[receipts.Seconds](): {Type: "number"},
	reflect.TypeFor[seconds]():          {Type: "integer", Minimum: new(0.0), Maximum: new(float64(maxWaitSeconds))},
	reflect.TypeFor[count]():            {Type: "integer", Minimum: new(1.0)},
}

func schemaOf[T any](adjust func(*jsonschema.Schema)) *jsonschema.Schema {
	root, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: customSchemas})
	if err != nil {
		// The error depends on the type alone, so it is a bug.
		panic(err)
	}
	var walk func(*jsonschema.Schema)
	walk = func(s *jsonschema.Schema) {
		if s != nil {
			adjust(s)
			walk(s.Items)
			for _, property := range s.Properties {
				walk(property)
			}
		}
	}
	walk(root)
	return root
}

// inputSchema returns the schema of a tool's input. No list may be null, because some models' APIs refuse a
// choice of types.
func inputSchema[T any]() *jsonschema.Schema {
	return schemaOf[T](func(s *jsonschema.Schema) {
		if s.Items != nil {
			s.Type = "array"
			s.Types = nil
		}
	})
}

// outputSchema returns the schema of a tool's result. Objects may have more fields, because a later version
// may add some.
func outputSchema[T any]() *jsonschema.Schema {
	return schemaOf[T](func(s *jsonschema.Schema) {
		if s.Properties != nil {
			s.AdditionalProperties = nil
		} else if s.Type == "object" {
			// An object with no properties is a Go map, which may be nil.
			s.Type = ""
			s.Types = []string{"null", "object"}
		}
	})
}
