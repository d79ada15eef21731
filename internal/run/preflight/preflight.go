// Package preflight loads and checks what work on a repository needs, before anything is recorded or paid for:
// the fleet, the repository, the sandbox and the board. Start with [Load].
package preflight

import (
	"context"

	"bob/internal/config/fleet"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// Deps is what a run, or a job that runs commands in a repository, depends on.
type Deps struct {
	home.Repo
	Fleet *fleet.Fleet
}

// Load finds the repository around dir, and opens a sandbox that hides the fleet's file and keys besides the paths in hide.
func Load(ctx context.Context, h *home.Home, f *fleet.Fleet, dir string, noSandbox bool, hide ...string) (Deps, error) {
	repo, err := h.OpenRepoFor(ctx, dir, f, sandbox.Options{Hide: hide, Off: noSandbox})
	if err == nil {
		repo.UserInstructions, err = home.UserInstructions(f.Path, repo.User.Root)
	}
	return Deps{Repo: repo, Fleet: f}, err
}

// Scratch describes a temporary pool of checkouts of a commit, with the fleet's time limit for commands.
func (d Deps) Scratch(commit string) home.Scratch {
	return home.Scratch{Repo: d.Repo, Commit: commit, Timeout: d.Fleet.Limits.Command}
}

// RemoteOf returns the git remote through which a run is shared with nodes. Its URL is empty if the run is not shared.
func RemoteOf(r *state.Run) git.Remote {
	return git.Remote{URL: r.Remote, Prefix: state.Branch(r.ID, "")}
}
