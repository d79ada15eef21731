package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"bob/internal/base/llm"
)

// Tool is something that a model can do.
type Tool struct {
	llm.Tool
	final bool
	run   func(ctx context.Context, args string) (string, error)
}

// ToolError is a model's mistake. It goes back to the model, and says what to do
// next. Any other error from a tool is the machine's, and ends the conversation.
type ToolError string

func (a ToolError) Error() string { return string(a) }

// ToolErrorf formats an Advice.
func ToolErrorf(format string, args ...any) error { return ToolError(fmt.Sprintf(format, args...)) }

// malformed is advice on a call that could not be understood.
type malformed struct{ ToolError }

// NewTool returns a tool whose arguments decode into A. The schema is written
// by hand, because it is prompt text, and every vendor must accept it.
func NewTool[A any](name, description, schema string, run func(context.Context, A) (string, error)) Tool {
	var compact bytes.Buffer
	var shape struct{ Required []string }
	if err := errors.Join(json.Compact(&compact, []byte(schema)), json.Unmarshal([]byte(schema), &shape)); err != nil {
		panic("schema of " + name + ": " + err.Error())
	}
	return Tool{
		Tool: llm.Tool{Name: name, Description: description, Schema: compact.Bytes()},
		run: func(ctx context.Context, text string) (string, error) {
			var args A
			if problem := decode(text, shape.Required, &args); problem != "" {
				return "", malformed{ToolError(fmt.Sprintf("%s, so nothing was done. Call %s again, with arguments of this form: %s", problem, name, &compact))}
			}
			return run(ctx, args)
		},
	}
}

// Final marks a tool whose success ends the model's turn.
func (t Tool) Final() Tool {
	t.final = true
	return t
}

func decode[A any](text string, required []string, args *A) (problem string) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		return fmt.Sprintf("The arguments are not one valid JSON object (%v)", err)
	}
	for _, name := range required {
		if value, ok := fields[name]; !ok || string(value) == "null" {
			return fmt.Sprintf("The argument %q is missing", name)
		}
	}
	err := json.Unmarshal([]byte(text), args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("%q must be %s, not a JSON %s", wrong.Field, typeName(wrong.Type), wrong.Value)
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "an array"
	case reflect.Struct:
		return "an object"
	case reflect.Int:
		return "an integer"
	default:
		return "a " + t.Kind().String()
	}
}
