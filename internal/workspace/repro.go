package workspace

import (
	"context"
	"regexp"
	"time"

	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

var notACommand = regexp.MustCompile(`(?m)^(/\S*/)?(ba)?sh: .*(syntax error|Syntax error|not found|unexpected EOF)`)

// Reproduce runs a critic's repro, which is meant to fail because of a fault.
func (c *Checkout) Reproduce(ctx context.Context, repro string) (_ journal.Repro, output string, err error) {
	result, err := c.Run(ctx, sandbox.Command{Script: repro, Timeout: 3 * time.Minute, MaxOutput: 1500})
	switch {
	case result.OK():
		return journal.ReproPasses, result.Output, err
	case result.TimedOut || result.Exit == 126 || result.Exit == 127 || notACommand.MatchString(result.Output):
		return journal.ReproUnclear, result.Output, err
	default:
		return journal.ReproFails, result.Output, err
	}
}
