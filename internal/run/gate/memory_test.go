package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// tree is the files of a commit or a checkout, by path.
type tree map[string]git.File

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))[:12] }

// id depends only on the paths, modes and content of the files.
func (tr tree) id() string { return hashOf(fmt.Sprint(map[string]git.File(tr))) }

func (tr tree) with(edits []git.File) tree {
	edited := tree{}
	maps.Copy(edited, tr)
	for _, f := range edits {
		edited[f.Path] = f
		if f.Mode == git.Absent {
			delete(edited, f.Path)
		}
	}
	return edited
}

// memoryRepo is a repository in memory, which is many times faster than git. A commit's id is that of its tree.
type memoryRepo struct {
	t     *testing.T
	blobs map[string]string
	trees map[string]tree
	diffs map[[2]string][]git.Patch
}

func newMemoryRepo(t *testing.T) *memoryRepo {
	return &memoryRepo{t: t, blobs: map[string]string{}, trees: map[string]tree{}, diffs: map[[2]string][]git.Patch{}}
}

func (r *memoryRepo) file(path string, mode git.Mode, content string) git.File {
	f := git.File{Path: path, Mode: mode, ID: hashOf(content)}
	r.blobs[f.ID] = content
	return f
}

// edit returns a commit with some files of another replaced.
func (r *memoryRepo) edit(commit string, edits ...git.File) string {
	edited := r.trees[commit].with(edits)
	r.trees[edited.id()] = edited
	return edited.id()
}

// write returns a commit with some plain files added to another, which is "" for none.
func (r *memoryRepo) write(commit string, files map[string]string) string {
	var edits []git.File
	for path, content := range files {
		edits = append(edits, r.file(path, git.Plain, content))
	}
	return r.edit(commit, edits...)
}

func (r *memoryRepo) Tree(_ context.Context, commit string) (string, error) { return commit, nil }

func (r *memoryRepo) Commit(_ context.Context, tree, _, _ string) (string, error) { return tree, nil }

func (r *memoryRepo) Files(_ context.Context, commit string) ([]git.File, error) {
	return slices.Collect(maps.Values(r.trees[commit])), nil
}

func (r *memoryRepo) Read(_ context.Context, f git.File) (string, error) { return r.blobs[f.ID], nil }

func (r *memoryRepo) Sizes(_ context.Context, files []git.File) (sizes []int, _ error) {
	for _, f := range files {
		sizes = append(sizes, len(r.blobs[f.ID]))
	}
	return sizes, nil
}

func (r *memoryRepo) WithContent(_ context.Context, f git.File, content string) (git.File, error) {
	return r.file(f.Path, f.Mode, content), nil
}

func (r *memoryRepo) Overlay(_ context.Context, commit string, files []git.File) (string, error) {
	return r.edit(commit, files...), nil
}

func (r *memoryRepo) Changes(_ context.Context, from, to string) (changes []git.Change, _ error) {
	lookUp := func(commit, path string) git.File {
		if f, ok := r.trees[commit][path]; ok {
			return f
		}
		return git.File{Path: path, Mode: git.Absent}
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(r.trees[from])), maps.Keys(r.trees[to]))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		change := git.Change{File: lookUp(to, path), Was: lookUp(from, path)}
		if change.File != change.Was {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// Diff asks the real git, because which lines count as added depends on its algorithm and on its detection of renames.
func (r *memoryRepo) Diff(ctx context.Context, from, to string) ([]git.Patch, error) {
	if patches, ok := r.diffs[[2]string{from, to}]; ok {
		return patches, nil
	}
	dir := r.t.TempDir()
	changes, _ := r.Changes(ctx, from, to)
	sides := map[string]map[string]string{"a": {}, "b": {}}
	for _, c := range changes {
		for side, f := range map[string]git.File{"a": c.Was, "b": c.File} {
			if f.Mode != git.Absent {
				sides[side][f.Path] = r.blobs[f.ID]
			}
		}
	}
	for side, files := range sides {
		writeFiles(r.t, filepath.Join(dir, side), files)
	}

	cmd := exec.CommandContext(ctx, "git", "diff", "--no-index", "--no-prefix", "-M", "a", "b")
	cmd.Dir = dir
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.Output()
	// The exit code 1 only says that the folders differ.
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return nil, err
	}
	unprefix := strings.NewReplacer("\nrename from a/", "\nrename from ", "\nrename to b/", "\nrename to ")
	files, _, err := gitdiff.Parse(strings.NewReader(unprefix.Replace(string(out))))
	var patches []git.Patch
	for _, f := range files {
		patches = append(patches, git.Patch{File: f})
	}
	r.diffs[[2]string{from, to}] = patches
	return patches, err
}

// memoryLog is a suiteLog in memory.
type memoryLog struct{ events []journal.Event }

func (l *memoryLog) Append(_ context.Context, events ...journal.Event) error {
	l.events = append(l.events, events...)
	return nil
}

func (l *memoryLog) Suite(_ context.Context, thread string) (last journal.SuiteRan, seq int64, _ error) {
	for i, event := range l.events {
		if ran, ok := event.(journal.SuiteRan); ok && ran.Thread == thread {
			last = ran
			seq = int64(i + 1)
		}
	}
	return last, seq, nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o755))
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}
