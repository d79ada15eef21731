package mcp

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// seconds is how long a call may wait.
type seconds int

const longestWait = 600

// count is how many of something to give.
type count int

// special has the types whose JSON is not what their Go kind suggests.
var special = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[journal.Dollars]():  {Type: "number"},
	reflect.TypeFor[receipts.Seconds](): {Type: "number"},
	reflect.TypeFor[seconds]():          {Type: "integer", Minimum: new(0.0), Maximum: new(float64(longestWait))},
	reflect.TypeFor[count]():            {Type: "integer", Minimum: new(1.0)},
}

func schemaOf[T any](adjust func(*jsonschema.Schema)) *jsonschema.Schema {
	root, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		panic(err) // it depends on the type alone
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

// inputSchema lets no list be null, since some models' APIs refuse a choice of types.
func inputSchema[T any]() *jsonschema.Schema {
	return schemaOf[T](func(s *jsonschema.Schema) {
		if s.Items != nil {
			s.Type = "array"
			s.Types = nil
		}
	})
}

// outputSchema leaves objects open, since a later bob may add fields.
func outputSchema[T any]() *jsonschema.Schema {
	return schemaOf[T](func(s *jsonschema.Schema) {
		if s.Properties != nil {
			s.AdditionalProperties = nil
		} else if s.Type == "object" { // a map, which may be nil
			s.Type = ""
			s.Types = []string{"null", "object"}
		}
	})
}
