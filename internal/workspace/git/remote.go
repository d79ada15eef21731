package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/record/journal"
)

// Remote is a repository that all the machines of a run can reach.
type Remote struct {
	URL string
	// Prefix starts the names of the run's branches there, and lies under bob/.
	Prefix string
}

// A run has these branches in its remote, besides the integration branch.
const (
	// baseBranch is the commit on which the run began.
	baseBranch = "base"
	// NextBranch is the last merge that passed its gates.
	NextBranch = "next"
)

// withRemoteAccess returns a runner that reaches a remote as the user's own git does, with their credential helpers, keys and proxies.
// It still runs no hook and shows no prompt.
func (g runner) withRemoteAccess() runner {
	g.env = slices.DeleteFunc(slices.Clone(g.env), func(pair string) bool { return strings.HasPrefix(pair, "GIT_CONFIG_") })
	// An ext:: address would run a command.
	g.options = append(slices.Clip(g.options), "-c", "protocol.ext.allow=never")
	return g.withEnv(proc.Environ(
		"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM",
		"SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "SSL_CERT_FILE",
		"https_proxy", "HTTPS_PROXY", "http_proxy", "no_proxy", "NO_PROXY", "DBUS_SESSION_BUS_ADDRESS",
	)...)
}

// ResolveRemote returns the address of a remote, and checks that it answers. The remote may be the name of
// one of the user's remotes, a URL, or a path relative to dir.
func (u UserRepo) ResolveRemote(ctx context.Context, dir, remote string) (string, error) {
	if address, err := withUserConfig(u.Root).line(ctx, "config", "--get", "remote."+remote+".url"); err == nil {
		remote = address
		dir = u.Root
	}
	if _, err := os.Stat(filepath.Join(dir, remote)); err == nil && !filepath.IsAbs(remote) {
		remote = filepath.Join(dir, remote)
	}
	if parsed, err := url.Parse(remote); err == nil && parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http") {
		return "", errors.New("its address contains a login, which every node could read in the journal; " +
			"keep the login in a git credential helper")
	}
	// Listing a ref that does not exist shows cheaply that the remote can be reached.
	err := isolated(u.GitDir).withRemoteAccess().exec(ctx, "ls-remote", "--quiet", "--", remote, "refs/heads/bob/none")
	return remote, err
}

func (r Remote) push(ctx context.Context, g runner, refspecs ...string) error {
	args := []string{"push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", "--", r.URL}
	if err := g.withRemoteAccess().exec(ctx, append(args, refspecs...)...); err != nil {
		return fmt.Errorf("push to %s: %w", r.URL, err)
	}
	return nil
}

func (r Remote) ref(branch string) string { return "refs/heads/" + r.Prefix + branch }

// PushBase pushes a run's base commit. It pushes from the user's repository, because the clone has only part
// of the history.
func (c *Clone) PushBase(ctx context.Context, r Remote, base string) error {
	return r.push(ctx, isolated(c.user.GitDir), base+":"+r.ref(baseBranch))
}

// Push moves one of a run's branches in its remote. Only NextBranch is forced, since it may point at a merge
// that was pushed just before a crash and never recorded in the journal.
func (c *Clone) Push(ctx context.Context, r Remote, branch, commit string) error {
	if branch == NextBranch {
		commit = "+" + commit
	}
	return r.push(ctx, c.git, commit+":"+r.ref(branch))
}

// PruneRemote deletes the run's branches in its remote, except for the integration branch.
func (c *Clone) PruneRemote(ctx context.Context, r Remote) error {
	return r.push(ctx, c.git, ":"+r.ref(baseBranch), ":"+r.ref(NextBranch))
}

// FetchBase fetches a run's base commit from its remote, for a node, and adopts it with the run's view.
func (c *Clone) FetchBase(ctx context.Context, r Remote, base string, view *journal.RepoView) error {
	depth := historyDepth
	var shallow []string
	if view != nil {
		depth = view.Depth
		shallow = onlyIDs(view.Shallow)
	}
	if err := c.fetchRemote(ctx, r, base, depth); err != nil {
		return err
	}
	// The fetch may reach further along some branches of the history than the run's own machine does.
	types, err := c.git.objectTypes(ctx, shallow)
	if err := errors.Join(err, c.markShallow(slices.Collect(maps.Keys(types)))); err != nil {
		return err
	}
	return c.Adopt(ctx, base, view)
}

// FetchRemote fetches a commit of the run from its remote, unless the clone already has it.
func (c *Clone) FetchRemote(ctx context.Context, r Remote, commit string) error {
	return c.fetchRemote(ctx, r, commit, historyDepth)
}

// fetchRemote is FetchRemote with the depth to which a clone that lacks the base fetches it. A depth of 0 has no limit.
func (c *Clone) fetchRemote(ctx context.Context, r Remote, commit string, depth int) error {
	c.fetchMu.Lock()
	defer c.fetchMu.Unlock()
	fetch := func(branches string, flags ...string) error {
		command := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"}
		refspec := "+" + r.ref(branches) + ":refs/remote/" + branches
		return c.git.withRemoteAccess().exec(ctx, slices.Concat(command, flags, []string{"--", r.URL, refspec})...)
	}
	// Check for all of the commit's objects, because a killed fetch may have left the commit without its
	// files.
	if c.git.exec(ctx, "rev-list", "--quiet", "--objects", "--max-count=1", commit) == nil {
		return nil
	}
	if err := errors.Join(removeLocks(filepath.Join(c.dir, "refs")), os.RemoveAll(filepath.Join(c.dir, "shallow.lock"))); err != nil {
		return err
	}
	if c.baseCommit == "" && depth > 0 && c.git.exec(ctx, "show-ref", "--quiet", "refs/remote/"+baseBranch) != nil {
		if err := fetch(baseBranch, fmt.Sprint("--depth=", depth)); err != nil {
			return err
		}
	}
	if err := fetch("*"); err != nil {
		return err
	}
	if id, err := c.git.resolve(ctx, commit+"^{commit}"); id != "" || err != nil {
		return err
	}
	return fmt.Errorf("%s lacks the run's commit %s", r.URL, commit)
}

// NoUserRepo returns the UserRepo for a node, which has no repository of the user's. Publish does nothing
// with it.
func NoUserRepo(format string) UserRepo { return UserRepo{format: format} }

// ObjectFormat returns the hash function by which the clone names its objects: sha1 or sha256.
func (c *Clone) ObjectFormat() string { return c.user.format }

// Has reports whether the user's repository contains a commit.
func (u UserRepo) Has(ctx context.Context, commit string) bool {
	id, _ := u.local().resolve(ctx, commit+"^{commit}")
	return id != ""
}
