package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"bob/internal/agent"
	"bob/internal/base/proc"
	"bob/internal/workspace/sandbox"
)

const defaultTimeout = 3 * time.Minute

// Shell returns the tool that runs a command in the sandbox, and shows at most maxBytes of its output.
func Shell(open Opener, maxBytes int) agent.Tool {
	type args struct {
		Command string
		Timeout int
	}
	return agent.NewTool("shell", "Run a command in a new shell at the repository's root. No network or input; "+
		"background jobs end with it. timeout is in seconds (default 180).",
		`{"type": "object", "properties": {"command": {"type": "string"}, "timeout": {"type": "integer"}}, "required": ["command"]}`,
		func(ctx context.Context, a args) (string, error) {
			if strings.TrimSpace(a.Command) == "" || strings.ContainsRune(a.Command, 0) {
				return "", agent.ToolError("The command is empty or holds a NUL byte. Give a command to run.")
			}
			c, err := open(ctx)
			if err != nil {
				return "", err
			}
			timeout := defaultTimeout
			if a.Timeout > 0 {
				timeout = time.Duration(min(a.Timeout, 1e6)) * time.Second
			}
			result, err := c.Run(ctx, sandbox.Command{Script: a.Command, Timeout: timeout, MaxOutput: maxBytes, Services: sandbox.TryServices})
			return FormatResult(result), err
		})
}

// FormatResult returns a command's result as a model is shown it.
func FormatResult(r proc.Result) string {
	end := fmt.Sprintf("[exit %d]", r.Exit)
	if r.TimedOut {
		end = fmt.Sprintf("[Stopped after %s. If it hangs, find out why; if it is only slow, run less or raise timeout.]",
			r.Took.Round(time.Second))
	}
	return strings.TrimLeft(strings.TrimRight(r.Output, "\n")+"\n"+end, "\n")
}
