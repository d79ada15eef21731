package workspace

import (
	"context"
	"regexp"
	"time"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// shellError matches a shell's complaint that it could not parse or find a command.
var shellError = regexp.MustCompile(`(?m)^(/\S*/)?(ba)?sh: .*(syntax error|Syntax error|not found|unexpected EOF)`)

// Reproduce runs the command with which a critic demonstrates a fault, and which should therefore fail. A
// command that times out or cannot be run at all shows nothing, and is reported as unclear.
func (c *Checkout) Reproduce(ctx context.Context, repro string) (_ journal.Repro, output string, err error) {
	result, err := c.Run(ctx, sandbox.Command{Script: repro, Timeout: 3 * time.Minute, MaxOutput: 1500})
	switch {
	case sandbox.IsProjectServiceError(err):
		return journal.ReproUnclear, text.Clip(err.Error(), 1500), nil
	case result.OK():
		return journal.ReproPasses, result.Output, err
	case result.TimedOut || result.Exit == 126 || result.Exit == 127 || shellError.MatchString(result.Output):
		return journal.ReproUnclear, result.Output, err
	default:
		return journal.ReproFails, result.Output, err
	}
}
