package dictation_test

import (
	"strings"
	"testing"

	"bob/internal/run/sprint/dictation"
)

func TestCopied(t *testing.T) {
	const clamp = "func clamp(n, most int) int {\n\tif n > most {\n\t\treturn most\n\t}\n\treturn n\n}\n"
	const query = "SELECT name, total FROM orders\nJOIN users ON users.id = orders.user_id\nWHERE total > 100\nORDER BY total DESC"
	const sentence = "Parse reads a duration, and rejects anything else with the position of the first error, " +
		"so that a caller can point at it in the input."
	for name, c := range map[string]struct {
		code, advice string
		known        []string
		line         int
	}{
		"a fenced function": {"package x\n\n" + clamp, "Add:\n```go\n" + clamp + "```", nil, 3},
		"laid out on one line": {
			clamp,
			"Use `func clamp(n, most int) int { if n > most { return most }; return n }` here.",
			nil, 1,
		},
		"with CRLF":           {"def add(a, b):\r\n    return a + b\r\n", "def add(a, b):\n  return a + b", nil, 1},
		"after an apostrophe": {clamp, "It's simple, so don't stray: " + clamp, nil, 1},
		"only the body":       {"func limit(n, most int) int {\n\tif n > most {\n\t\treturn most\n\t}\n\treturn n\n}\n", clamp, nil, 1},
		"one long line": {
			"x = [f(a, b) for a, b in zip(left, right) if a > 0 and b > 0]\n",
			"Write x = [f(a, b) for a, b in zip(left, right) if a > 0 and b > 0].",
			nil, 1,
		},
		"as a diff":         {clamp, "+" + strings.ReplaceAll(clamp, "\n", "\n+"), nil, 1},
		"quoted":            {clamp, "> " + strings.ReplaceAll(clamp, "\n", "\n> "), nil, 1},
		"as numbered lines": {"def add(a, b):\n    return a + b\n", "1. `def add(a, b):`\n2. `return a + b`", nil, 1},
		"with other comments": {
			"# Adds.\ndef add(a, b):  # both\n    # so\n    return a + b\n",
			"def add(a, b): # two\n  return a + b",
			nil, 2,
		},
		"with few marks":       {query, query, nil, 1},
		"prose in a docstring": {"def f():\n    \"\"\"\n    " + sentence + "\n    \"\"\"\n", sentence, nil, 0},
		"a signature": {
			"func Parse(text string, strict bool) (time.Duration, error) {\n\treturn 0, nil\n}\n",
			"Add `func Parse(text string, strict bool) (time.Duration, error)`.",
			nil, 0,
		},
		"an idiom": {"if err != nil {\n\treturn nil, err\n}\n", "End with if err != nil { return nil, err }", nil, 0},
		"an expected output": {
			"want := `{\"a\": 1, \"b\": [2, 3], \"c\": {\"d\": 4}, \"e\": 5, \"f\": 6}`\n",
			`It prints {"a": 1, "b": [2, 3], "c": {"d": 4}, "e": 5, "f": 6}.`,
			nil, 0,
		},
		"prose in a comment":    {"// " + sentence + "\n", sentence, nil, 0},
		"what was there before": {clamp + "\nfunc other() {}\n", "Leave this alone: " + clamp + "func", []string{clamp}, 0},
		"new code beside the old": {
			clamp + "func half(n int) int {\n\treturn n / 2\n}\n",
			clamp + "func half(n int) int { return n / 2 }",
			[]string{clamp}, 7,
		},
		"nothing": {"", "", nil, 0},
	} {
		if got := dictation.Copied(c.code, c.advice, c.known); got != c.line {
			t.Errorf("%s: got line %d, want %d", name, got, c.line)
		}
	}
}
