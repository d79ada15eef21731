package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/proc"
)

// Remote is a run's place in a repository that all of its machines can reach.
type Remote struct {
	URL    string
	Prefix string // of its branches, under bob/
}

// The branches of a run in its remote, besides the integration branch.
const (
	baseBranch = "base" // what it began with
	NextBranch = "next" // the last merge that passed its gates
)

// abroad lets git reach a remote as the user's own does, with their helpers, keys and proxies. It still runs no hook, and asks nothing.
func (g git) abroad() git {
	g.env = slices.DeleteFunc(slices.Clone(g.env), func(pair string) bool { return strings.HasPrefix(pair, "GIT_CONFIG_") })
	g.options = append(slices.Clip(g.options), "-c", "protocol.ext.allow=never")
	return g.with(proc.Environ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO",
		"SSL_CERT_FILE", "https_proxy", "HTTPS_PROXY", "http_proxy", "no_proxy", "NO_PROXY", "DBUS_SESSION_BUS_ADDRESS")...)
}

// ResolveRemote turns the name of one of the user's remotes, a URL or a path from dir into an address that answers.
func (u UserRepo) ResolveRemote(ctx context.Context, dir, remote string) (string, error) {
	if address, err := theirs(u.Root).line(ctx, "config", "--get", "remote."+remote+".url"); err == nil {
		remote = address
		dir = u.Root
	}
	if _, err := os.Stat(filepath.Join(dir, remote)); err == nil && !filepath.IsAbs(remote) {
		remote = filepath.Join(dir, remote)
	}
	if parsed, err := url.Parse(remote); err == nil && parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http") {
		return "", errors.New("its address holds a login, which every node would read in the journal; keep that in a git credential helper")
	}
	return remote, isolated(u.GitDir).abroad().do(ctx, "ls-remote", "--quiet", "--", remote, "refs/heads/bob/none")
}

func (r Remote) push(ctx context.Context, g git, refspecs ...string) error {
	err := g.abroad().do(ctx, append([]string{"push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", "--", r.URL}, refspecs...)...)
	if err != nil {
		return fmt.Errorf("push to %s: %w", r.URL, err)
	}
	return nil
}

func (r Remote) ref(branch string) string { return "refs/heads/" + r.Prefix + branch }

// PushBase pushes a run's base. That is done from the user's repository, which has its whole history.
func (c *Clone) PushBase(ctx context.Context, r Remote, base string) error {
	return r.push(ctx, isolated(c.user.GitDir), base+":"+r.ref(baseBranch))
}

// Push moves one of a run's branches in its remote. Only NextBranch may lose a commit: one that a crash kept from the record.
func (c *Clone) Push(ctx context.Context, r Remote, branch, commit string) error {
	if branch == NextBranch {
		commit = "+" + commit
	}
	return r.push(ctx, c.git, commit+":"+r.ref(branch))
}

// PruneRemote leaves only the integration branch in the remote.
func (c *Clone) PruneRemote(ctx context.Context, r Remote) error {
	return r.push(ctx, c.git, ":"+r.ref(baseBranch), ":"+r.ref(NextBranch))
}

// FetchRemote brings a commit of the run from its remote, unless it is here.
func (c *Clone) FetchRemote(ctx context.Context, r Remote, commit string) error {
	c.following.Lock()
	defer c.following.Unlock()
	fetch := func(branches string, flags ...string) error {
		return c.git.abroad().do(ctx, slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"}, flags,
			[]string{"--", r.URL, "+" + r.ref(branches) + ":refs/remote/" + branches})...)
	}
	// Not the commit itself, which a killed fetch may have left without its files.
	if c.git.do(ctx, "rev-list", "--quiet", "--objects", "--max-count=1", commit) == nil {
		return nil
	}
	if err := errors.Join(removeLocks(filepath.Join(c.dir, "refs")), os.RemoveAll(filepath.Join(c.dir, "shallow.lock"))); err != nil {
		return err
	}
	if c.fetched == "" && c.git.do(ctx, "show-ref", "--quiet", "refs/remote/"+baseBranch) != nil {
		if err := fetch(baseBranch, fmt.Sprint("--depth=", history)); err != nil {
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

// NoUserRepo stands in for the user on a node, which has no repository of theirs to show work in.
func NoUserRepo(format string) UserRepo { return UserRepo{format: format} }

// ObjectFormat is the hash by which the clone names its objects.
func (c *Clone) ObjectFormat() string { return c.user.format }

// Has reports whether the user's repository holds a commit.
func (u UserRepo) Has(ctx context.Context, commit string) bool {
	id, _ := isolated(u.GitDir).resolve(ctx, commit+"^{commit}")
	return id != ""
}

// PackTree returns what a tree holds that another tree or commit does not, for Unpack.
func (c *Clone) PackTree(ctx context.Context, known, tree string) ([]byte, error) {
	return c.Pack(ctx, known+"^{tree}", tree)
}
