package git

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Mode is the kind of an entry in a tree.
type Mode string

// These are the modes of entries.
const (
	executable Mode = "100755"

	Plain     Mode = "100644"
	Absent    Mode = "000000"
	Link      Mode = "120000"
	Submodule Mode = "160000"
)

// Regular reports whether the entry is a regular file, executable or not.
func (m Mode) Regular() bool { return strings.HasPrefix(string(m), "100") }

// File is an entry in a tree.
type File struct {
	Path string
	Mode Mode
	ID   string
}

// Change is a file that differs between two trees. The embedded File is its new version, and Was is the old
// one.
type Change struct {
	File
	Was File
}

// Paths lists the paths of changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// Tree returns the tree of a commit or tree.
func (c *Clone) Tree(ctx context.Context, rev string) (string, error) {
	id, err := c.runCached(ctx, "rev-parse --verify", rev+"^{tree}")
	return strings.TrimSpace(id), err
}

// Files lists all the files of a commit or tree.
func (c *Clone) Files(ctx context.Context, rev string) ([]File, error) {
	out, err := c.runCached(ctx, "ls-tree -r -z", rev)
	if err != nil {
		return nil, err
	}
	entries := splitZ(out)
	files := make([]File, len(entries))
	for i, entry := range entries {
		meta, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(meta)
		files[i] = File{Path: path, Mode: Mode(fields[0]), ID: fields[2]}
	}
	return files, nil
}

// Sizes returns the sizes of regular files, in bytes.
func (c *Clone) Sizes(ctx context.Context, files []File) ([]int, error) {
	var ids strings.Builder
	for _, f := range files {
		ids.WriteString(f.ID + "\n")
	}
	out, err := c.git.run(ctx, ids.String(), "cat-file", "--batch-check=%(objectsize)")
	sizes := make([]int, len(files))
	for i, text := range strings.Split(out, "\n")[:min(len(files), strings.Count(out, "\n"))] {
		sizes[i], _ = strconv.Atoi(text) // The files come from this clone, so git knows each size.
	}
	return sizes, err
}

// Read returns the content of a file, which is empty for an absent file or a submodule.
func (c *Clone) Read(ctx context.Context, f File) (string, error) {
	if f.Mode == Absent || f.Mode == Submodule {
		return "", nil
	}
	return c.runCached(ctx, "cat-file blob", f.ID)
}

// Changes lists the files that differ between two commits or trees. A rename
// is a removal and an addition.
func (c *Clone) Changes(ctx context.Context, from, to string) ([]Change, error) {
	out, err := c.runCached(ctx, "diff-tree -r -z --no-renames --ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	return parseChanges(out), nil
}

// parseChanges reads git's raw diff format, with -z and without renames.
func parseChanges(out string) (changes []Change) {
	for pair := range slices.Chunk(splitZ(out), 2) {
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		changes = append(changes, Change{
			File: File{Path: pair[1], Mode: Mode(fields[1]), ID: fields[3]},
			Was:  File{Path: pair[1], Mode: Mode(fields[0]), ID: fields[2]},
		})
	}
	return changes
}

// Diff returns the patch between two commits or trees, file by file.
func (c *Clone) Diff(ctx context.Context, from, to string) ([]Patch, error) {
	return parsePatches(c.runCached(ctx, diffTree+" --unified=8", from, to))
}

// Diff returns the patch between two of the user's commits, with git's usual three lines of context.
func (u UserRepo) Diff(ctx context.Context, from, to string) ([]Patch, error) {
	return parsePatches(u.local().run(ctx, "", append(strings.Fields(diffTree), "--end-of-options", from, to)...))
}

const diffTree = "diff-tree -r -p -M --no-ext-diff --no-textconv --ignore-submodules=none"

func parsePatches(text string, err error) ([]Patch, error) {
	if err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	patches := make([]Patch, len(files))
	for i, f := range files {
		patches[i] = Patch{f}
	}
	return patches, err
}

// Patch is the change to one file.
type Patch struct{ *gitdiff.File }

// Path returns the file's new name, or its old name if it was removed.
func (p Patch) Path() string { return cmp.Or(p.NewName, p.OldName) }

// Added yields the lines that the patch adds, with their numbers.
func (p Patch) Added() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, hunk := range p.TextFragments {
			n := int(hunk.NewPosition)
			for _, line := range hunk.Lines {
				if line.Op == gitdiff.OpAdd && !yield(n, line.Line) {
					return
				}
				if line.New() {
					n++
				}
			}
		}
	}
}

// LogEntry is a commit as a log shows it.
type LogEntry struct {
	Parents []string
	Message string
}

// Show returns a commit's parents and message.
func (c *Clone) Show(ctx context.Context, commit string) (LogEntry, error) {
	text, err := c.runCached(ctx, "cat-file commit", commit)
	head, message, _ := strings.Cut(text, "\n\n")
	logged := LogEntry{Message: message}
	for line := range strings.Lines(head) {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			logged.Parents = append(logged.Parents, strings.TrimSpace(parent))
		}
	}
	return logged, err
}
