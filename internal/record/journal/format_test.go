package journal

import (
	"cmp"
	"encoding"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var addFormat = flag.Bool("add-format", false, "add new kinds and fields of events to "+formatFile)

// formatFile has a line for each stored kind of event, and one for each of its JSON fields, however deep.
const formatFile = "testdata/format.txt"

// TestStoredFormatIsUnchanged fails if a change to a Go type, in this package or another, changes what is stored.
func TestStoredFormatIsUnchanged(t *testing.T) {
	var current []string
	for _, kind := range slices.Sorted(maps.Keys(decoders)) {
		event, err := decode(kind, []byte("{}"))
		check(t, err)
		current = append(current, describeJSON(string(kind), reflect.TypeOf(event))...)
	}
	slices.Sort(current)

	data, err := os.ReadFile(formatFile)
	check(t, err)
	var pinned []string
	for line := range strings.Lines(string(data)) {
		pinned = append(pinned, strings.TrimSpace(line))
	}
	for _, line := range pinned {
		if !slices.Contains(current, line) {
			t.Errorf("stored journals contain %q, which can no longer be read; restore its kind, JSON name or type", line)
		}
	}
	if *addFormat && !t.Failed() {
		check(t, os.WriteFile(formatFile, []byte(strings.Join(current, "\n")+"\n"), 0o644))
		return
	}
	for _, line := range current {
		if !slices.Contains(pinned, line) {
			t.Errorf("%q is new; if that is intended, run this test with -add-format", line)
		}
	}
}

// describeJSON returns a line "path type" for a value of the given type, and for each value inside it.
func describeJSON(path string, typ reflect.Type) []string {
	if typ.Implements(reflect.TypeFor[json.Marshaler]()) || typ.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return []string{path + " custom"}
	}
	switch typ.Kind() {
	case reflect.Pointer:
		return describeJSON(path, typ.Elem())
	case reflect.Slice, reflect.Array:
		return describeJSON(path+"[]", typ.Elem())
	case reflect.Map:
		return describeJSON(path+"{}", typ.Elem())
	case reflect.Struct:
		return append(describeFields(path, typ), path+" object")
	default:
		return []string{fmt.Sprint(path, " ", typ.Kind())}
	}
}

func describeFields(path string, typ reflect.Type) []string {
	var lines []string
	for i := range typ.NumField() {
		field := typ.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			lines = append(lines, describeFields(path, field.Type)...)
		case field.IsExported() && name != "-":
			lines = append(lines, describeJSON(path+"."+cmp.Or(name, field.Name), field.Type)...)
		}
	}
	return lines
}
