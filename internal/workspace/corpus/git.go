package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/text"
)

// sharedParts are what a clone's .git gets from the original, besides HEAD and the index. Hooks, remotes and
// most settings are left out, because they run programs, contain logins and lead back to the live folder.
var sharedParts = []string{"objects", "refs", "packed-refs", "reftable", "shallow", "info"}

// keptSettings matches the git settings without which the clone's files or objects would be misread.
const keptSettings = `^(core\.(repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol)|` +
	`extensions\.(objectformat|refstorage))$`

// head is a repository's HEAD. Branch is empty if it is detached, and Commit is empty before the first
// commit.
type head struct{ Branch, Commit string }

func (h head) String() string {
	return cmp.Or(strings.TrimSpace(fmt.Sprintf("%s %.12s", displayName(strings.TrimPrefix(h.Branch, "refs/heads/")), h.Commit)), "none")
}

// repository is a folder that has a .git.
type repository string

var errBadRepository = errors.New("git cannot read its .git")

// query runs a git command and returns its output. Exit code 1 counts as an empty answer. The command must
// neither write anything nor load the index, since even `git status` can change the corpus.
func (r repository) query(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	result, err := proc.Run(ctx, proc.Cmd{
		Path: "git", Args: args, Dir: "/", Stdout: &out, Timeout: time.Minute,
		Env: append(proc.Environ("PATH"), "GIT_DIR="+filepath.Join(string(r), ".git"), "LC_ALL=C",
			"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1"),
	})
	if err == nil && result.Exit > 1 {
		err = fmt.Errorf("%w (exit %d): %s", errBadRepository, result.Exit, text.Line(result.Output, 300))
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (r repository) head(ctx context.Context) (h head, err error) {
	h.Branch, err = r.query(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err == nil {
		h.Commit, err = r.query(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	}
	return h, err
}

// parts lists the files and folders that a self-contained copy of the .git needs. It maps each name in that
// copy to the paths to fill it from. Where those overlap, the later one wins.
func (r repository) parts(ctx context.Context) (map[string][]string, error) {
	own, err1 := r.query(ctx, "rev-parse", "--absolute-git-dir")
	shared, err2 := r.query(ctx, "rev-parse", "--git-common-dir")
	counts, err3 := r.query(ctx, "count-objects", "--verbose")
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	parts := map[string][]string{}
	for line := range strings.SplitSeq(counts, "\n") {
		if borrowed, ok := strings.CutPrefix(line, "alternate: "); ok {
			unquoted, _ := strconv.Unquote(borrowed)
			parts["objects"] = append(parts["objects"], cmp.Or(unquoted, borrowed))
		}
	}
	for _, name := range sharedParts {
		parts[name] = append(parts[name], filepath.Join(shared, name))
	}
	names, err := listFolder(own)
	for _, name := range names {
		if name == "HEAD" || name == "index" || strings.HasPrefix(name, "sharedindex.") {
			parts[name] = []string{filepath.Join(own, name)}
		}
	}
	return parts, explainReadError(own, err)
}

// config returns the clone's .git/config, which has only keptSettings.
func (r repository) config(ctx context.Context) (entry, error) {
	settings, err := r.query(ctx, "config", "--local", "--get-regexp", keptSettings)
	var text strings.Builder
	for line := range strings.Lines(settings) {
		section, setting, _ := strings.Cut(strings.TrimSpace(line), ".")
		fmt.Fprintf(&text, "[%s]\n\t%s\n", section, strings.Replace(setting, " ", " = ", 1))
	}
	return entry{Mode: 0o644, Size: int64(text.Len()), Text: text.String()}, err
}

// scanRepository records the HEAD of the repository at name. For a scan withGit, it also lists what its
// clone's .git needs.
func (s *scanner) scanRepository(ctx context.Context, name string, r repository) error {
	h, err := r.head(ctx)
	if errors.Is(err, errBadRepository) && name != "." {
		// A broken .git in a subfolder is no reason to refuse the whole corpus.
		return nil
	}
	s.Heads[name] = h
	if err != nil || s.mode == withoutGit {
		return err
	}
	parts, err := r.parts(ctx)
	if err != nil {
		return err
	}
	dir := filepath.Join(name, ".git")
	for part, paths := range parts {
		for _, path := range paths {
			path, err = filepath.EvalSymlinks(path)
			if err == nil {
				err = s.walk(ctx, s.Git, filepath.Join(dir, part), path)
			}
			if err := ignoreMissing(err); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(s.Git, func(name string, e entry) bool {
		return !e.Mode.IsDir() && (strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, "/objects/info/alternates"))
	})
	s.Git[dir] = entry{Mode: fs.ModeDir | 0o755}
	s.Git[filepath.Join(dir, "config")], err = r.config(ctx)
	return err
}
