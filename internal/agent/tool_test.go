package agent

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestMalformedArgumentsGetAdviceAndDoNotRunTheTool(t *testing.T) {
	type args struct {
		Path  string
		Lines int
		Tags  []string
	}
	tool := NewTool("read", "", `{"required": ["path"]}`, func(_ context.Context, a args) (string, error) { return a.Path, nil })
	if got, err := tool.run(t.Context(), `{"path": "a", "unknown": 1}`); got != "a" || err != nil {
		t.Errorf("got %q, %v; want the tool's result", got, err)
	}
	for sent, want := range map[string]string{
		`{"path": "a"`:                "not one valid JSON object",
		`["a"]`:                       "not one valid JSON object",
		`{}`:                          `"path" is missing`,
		`{"path": null}`:              `"path" is missing`,
		`{"path": 1}`:                 "must be a string, not a JSON number",
		`{"path": "a", "lines": "2"}`: "must be an integer, not a JSON string",
		`{"path": "a", "tags": "b"}`:  "must be an array, not a JSON string",
	} {
		got, err := tool.run(t.Context(), sent)
		advice, ok := errors.AsType[malformedCallError](err)
		if got != "" || !ok || !strings.Contains(advice.Error(), want) || !strings.HasSuffix(advice.Error(), string(tool.Schema)) {
			t.Errorf("%s: got %q, %v; want %q and the schema", sent, got, err, want)
		}
	}
}
