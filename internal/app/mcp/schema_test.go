package mcp

import (
	"encoding/json"
	"reflect"
	"testing"

	memoryjob "bob/internal/job/memory"
	"bob/internal/job/plan"
	"bob/internal/job/research"
	"bob/internal/job/review"
	verifyjob "bob/internal/job/verify"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

// A result that its schema refuses would be lost after it was paid for.
func TestResultsFitTheirSchemas(t *testing.T) {
	fits[status.Run](t)
	fits[receipts.Receipts](t)
	fits[plan.Result](t)
	fits[review.Report](t)
	fits[verifyjob.Report](t)
	fits[research.Report](t)
	fits[memoryjob.SearchResult](t)
}

func fits[T any](t *testing.T) {
	schema, err := outputSchema[T]().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for depth := range 12 {
		var result T
		fill(reflect.ValueOf(&result).Elem(), depth)
		var sent map[string]any
		data, err := json.Marshal(result)
		if err == nil {
			err = json.Unmarshal(data, &sent)
		}
		if err == nil {
			err = schema.Validate(sent)
		}
		if err != nil {
			t.Fatalf("%T, filled %d deep: %v", result, depth, err)
		}
	}
}

// fill gives everything down to a depth a value, and leaves the rest zero.
func fill(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case depth == 0 || !v.CanSet():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), depth-1)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth-1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth-1)
	case kind == reflect.String:
		v.SetString("x")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(123456789)
	case v.CanFloat():
		v.SetFloat(0.5)
	}
}
