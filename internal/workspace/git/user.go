package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/base/proc"
)

// UserRepo is the user's own repository.
type UserRepo struct {
	// Root is the top of the working tree.
	Root string
	// GitDir is the git directory that all of the repository's worktrees share.
	GitDir string
	// Head is the commit that is checked out. It is empty before the first commit.
	Head string
	// format is the hash function of its object ids.
	format string
}

// ErrNoRepository is returned for a folder that is not in a working tree that git will use.
var ErrNoRepository = errors.New("not in a git repository that bob can use")

// withUserConfig returns a runner that reads the user's settings, because safe.directory there says which
// repositories they trust. Use it only for look-ups, which run no hook and write nothing.
func withUserConfig(dir string) runner {
	env := proc.Environ("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SUDO_UID")
	return runner{dir: dir, env: append(env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", noProtocol)}
}

// local returns an isolated runner for the repository, which reaches no other.
func (u UserRepo) local() runner { return isolated(u.GitDir).withEnv(noProtocol) }

// Find returns the repository that contains a folder.
func Find(ctx context.Context, dir string) (UserRepo, error) {
	g := withUserConfig(dir)
	out, err := g.line(ctx, "rev-parse", "--path-format=absolute", "--show-object-format", "--show-toplevel", "--git-common-dir")
	if _, refused := errors.AsType[*exitError](err); refused {
		return UserRepo{}, fmt.Errorf("%w (%w); go to one, or run `git init`", ErrNoRepository, err)
	} else if err != nil {
		return UserRepo{}, err
	}
	parts := strings.Split(out, "\n")
	if len(parts) != 3 {
		return UserRepo{}, fmt.Errorf("%w: its path contains a line break, or git is older than 2.38", ErrNoRepository)
	}
	u := UserRepo{format: parts[0], Root: parts[1], GitDir: parts[2]}
	u.Head, err = g.resolve(ctx, "HEAD^{commit}")
	return u, err
}

// Committed returns the content that a commit has for a file, which is given by its absolute path on this
// machine.
func (u UserRepo) Committed(ctx context.Context, commit, path string) (content string, found bool, err error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	name, _ := filepath.Rel(u.Root, path) // This cannot fail, as both paths are absolute.
	if commit == "" || !filepath.IsLocal(name) {
		return "", false, nil
	}
	g := u.local()
	id, err := g.resolve(ctx, commit+":"+strings.TrimPrefix(filepath.Clean("/"+name), "/"))
	if id == "" {
		return "", false, err
	}
	content, err = g.run(ctx, "", "cat-file", "-p", id)
	if err != nil && u.promisor(ctx) != "" {
		err = fmt.Errorf("this partial clone lacks %s of commit %.10s; download it with `git show %s >/dev/null`", name, commit, id)
	}
	return content, true, err
}

// Create turns a new folder of bob's own into a repository, with one commit of all its files.
func Create(ctx context.Context, dir string) error {
	g := isolated(filepath.Join(dir, ".git"))
	g.dir = dir
	return errors.Join(Init(ctx, dir), g.exec(ctx, "add", "--all"), g.exec(ctx, "commit", "--quiet", "--message=Start"))
}

// Init turns a folder of the user's into a repository with no commit.
func Init(ctx context.Context, dir string) error {
	g := isolated(filepath.Join(dir, ".git"))
	g.dir = dir
	return g.exec(ctx, "init", "--quiet", "--initial-branch=main", "--template=")
}

// CheckGit returns git's version, and an error if bob cannot work with it.
func CheckGit(ctx context.Context) (string, error) {
	out, err := runner{env: proc.Environ("PATH")}.line(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("%w; install git 2.38 or later", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return "", fmt.Errorf("%s is too old to merge without a checkout; install git 2.38 or later", out)
	}
	return out, nil
}

// Publish copies a commit to the user's repository, and points a branch under bob/ at it. It refuses to move
// a branch that the user has checked out or committed to, since that would disturb their files or lose their
// work.
func (c *Clone) Publish(ctx context.Context, branch, commit string) error {
	if c.user.GitDir == "" {
		// A node has no repository of the user's to publish to.
		return nil
	}
	c.publishMu.Lock()
	defer c.publishMu.Unlock()
	user := c.user.local()
	ref := "refs/heads/" + branch

	b, err := c.user.branch(ctx, branch)
	old := b.commit
	if err != nil || old == commit {
		return err
	}
	if b.worktree != "" {
		return fmt.Errorf("%s is checked out in %s, so bob will not move it; run `git switch --detach` there", branch, b.worktree)
	}
	if old != "" {
		// A commit that the clone lacks was not made by bob.
		ours, err := c.git.resolve(ctx, old+"^{commit}")
		if err != nil {
			return err
		}
		if ours == "" || b.symref != "" {
			return fmt.Errorf("%s has commits that bob did not make; keep them with `git branch -m %s mine`", branch, branch)
		}
	}

	// The objects are copied with plumbing commands, because fetch and push would obey the repository's own
	// settings and hooks.
	revs := commit + "\n"
	// The pack leaves out what the user already has. Without the last published commit, each new branch would copy the whole run.
	for _, known := range []string{c.baseCommit, old, c.published} {
		if known != "" {
			revs += "^" + known + "\n"
		}
	}
	pack, err := c.git.run(ctx, revs, "pack-objects", "--quiet", "--revs", "--stdout")
	if err != nil {
		return err
	}
	if _, err := user.run(ctx, pack, "unpack-objects", "-q"); err != nil {
		return err
	}
	// Giving the old commit makes the update fail if the user has moved the branch meanwhile.
	if err := user.exec(ctx, "update-ref", "--no-deref", "-m", "bob", ref, commit, old); err != nil {
		return fmt.Errorf("%w; bob needs the branch names under bob/ to be free", err)
	}
	c.published = commit
	return nil
}

// DeleteBranch deletes a branch under bob/, but only if it still points at commit and is not checked out.
func (u UserRepo) DeleteBranch(ctx context.Context, branch, commit string) (deleted bool, err error) {
	b, err := u.branch(ctx, branch)
	if err != nil || b != (branchState{commit: commit}) {
		return false, err
	}
	return true, u.local().exec(ctx, "update-ref", "--no-deref", "-d", "refs/heads/"+branch, commit)
}

// branchState describes a branch in the user's repository. It is zero if there is no such branch.
type branchState struct {
	commit string
	// worktree is the folder in which the branch is checked out, if any.
	worktree string
	// symref is the ref for which the branch is an alias, if any.
	symref string
}

// branch returns the state of a branch, and refuses any name outside bob/. Every function that moves one of
// the user's refs calls it first.
func (u UserRepo) branch(ctx context.Context, name string) (branchState, error) {
	if !strings.HasPrefix(name, "bob/") {
		return branchState{}, fmt.Errorf("%s is not one of bob's branches", name)
	}
	out, err := u.local().line(ctx, "for-each-ref", "--format=%(objectname)%00%(worktreepath)%00%(symref)", "refs/heads/"+name)
	commit, rest, _ := strings.Cut(out, "\x00")
	worktree, symref, _ := strings.Cut(rest, "\x00")
	return branchState{commit, worktree, symref}, err
}

// Unlock removes the locks that a killed git left on branches under a prefix.
func (u UserRepo) Unlock(prefix string) error {
	return removeLocks(filepath.Join(u.GitDir, "refs", "heads", prefix))
}

func removeLocks(dir string) error {
	return filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		// Errors of the walk are ignored: a folder that is missing contains no lock.
		return nil
	})
}
