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

// ToolError is a model's mistake. Its text goes back to the model, and says what to do next. Any other error
// from a tool is a failure of the machine, and ends the conversation.
type ToolError string

func (e ToolError) Error() string { return string(e) }

// ToolErrorf formats a [ToolError].
func ToolErrorf(format string, args ...any) error { return ToolError(fmt.Sprintf(format, args...)) }

// malformedCallError is a [ToolError] for a call that could not be understood.
type malformedCallError struct{ ToolError }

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
			if problem := decodeArgs(text, shape.Required, &args); problem != "" {
				const advice = "%s, so nothing was done. Call %s again, with arguments of this form: %s"
				return "", malformedCallError{ToolError(fmt.Sprintf(advice, problem, name, &compact))}
			}
			return run(ctx, args)
		},
	}
}

// Final returns t as a tool whose success ends the model's turn.
func (t Tool) Final() Tool {
	t.final = true
	return t
}

// decodeArgs parses a call's JSON arguments into args. It returns what is wrong with them, or "".
func decodeArgs[A any](text string, required []string, args *A) (problem string) {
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
	}
	if err != nil {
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
