package tools

import (
	"context"
	"strings"
	"time"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/workspace/sandbox"
)

// Search returns the tool that finds lines by a regular expression, for a model that has no shell.
// It shows at most maxBytes of matches.
func Search(open Opener, maxBytes int) agent.Tool {
	type args struct{ Pattern, Path string }
	return agent.NewTool("search",
		"List the lines that match an extended regular expression, in any letter case. path: a folder or glob to search in.",
		`{"type": "object", "properties": {"pattern": {"type": "string"}, "path": {"type": "string"}}, "required": ["pattern"]}`,
		func(ctx context.Context, a args) (string, error) {
			if a.Pattern == "" || len(a.Pattern+a.Path) > maxLineBytes || strings.ContainsRune(a.Pattern+a.Path, 0) {
				return "", agent.ToolError("The pattern is empty, too long or holds a NUL byte. Give a short one.")
			}
			c, err := open(ctx)
			if err != nil {
				return "", err
			}
			path, err := Relative(c, a.Path)
			if err != nil {
				return "", err
			}
			script := "git grep -nIiE -e " + text.ShellQuote(a.Pattern) + " -- " + text.ShellQuote(path)
			result, err := c.Run(ctx, sandbox.Command{Script: script, Timeout: time.Minute, MaxOutput: maxBytes, Services: sandbox.NoServices})
			if result.Exit == 1 && result.Output == "" {
				return "No line matches.", err
			}
			return strings.TrimSuffix(FormatResult(result), "[exit 0]"), err
		})
}
