// Package app wires the commands that span several groups: it has the registry of jobs, starts a run from an idea, and
// starts background processes. Its subpackages are the front doors, which call everything else directly.
//
//   - cli: the command line
//   - mcp: the same commands as tools for another agent
//   - web: the dashboard
//
// Start with jobs.go for the registry, or with [StartRun].
package app

import (
	"context"
	"errors"

	"bob/internal/base/usage"
	"bob/internal/config/yamlfile"
	"bob/internal/evidence/memory"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

// OpenForMemory is [home.Open] for a command that reads corpora. Before it creates anything, it refuses a BOB_HOME that
// overlaps a corpus, or one of the folders that are about to be added.
func OpenForMemory(ctx context.Context, c home.Config, adding ...string) (*home.Home, error) {
	if err := memory.CheckOverlap(ctx, c.Root, adding...); err != nil {
		return nil, err
	}
	return home.Open(ctx, c)
}

// IsUsageError reports whether the fault is in the user's command, board or fleet.
func IsUsageError(err error) bool {
	_, badFile := errors.AsType[*yamlfile.Error](err)
	return usage.Is(err) || badFile || errors.Is(err, git.ErrNoRepository)
}
