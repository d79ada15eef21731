package repo

import (
	"context"
	"slices"
	"strings"
)

// Mode is the kind of an entry in a tree.
type Mode string

// The modes that are not plain files.
const (
	Absent    Mode = "000000"
	Link      Mode = "120000"
	Submodule Mode = "160000"
)

// Regular reports whether the entry is a plain file.
func (m Mode) Regular() bool { return strings.HasPrefix(string(m), "100") }

// File is an entry in a tree.
type File struct {
	Path string
	Mode Mode
	ID   string
}

// Change is a file as one tree has it, where another tree differs.
type Change struct {
	File
	Was Mode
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
	return c.git.line(ctx, "rev-parse", "--verify", rev+"^{tree}")
}

// Files lists all the files of a commit or tree.
func (c *Clone) Files(ctx context.Context, rev string) ([]File, error) {
	entries, err := c.git.list(ctx, "ls-tree", "-r", "-z", rev)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(entries))
	for i, entry := range entries {
		meta, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(meta)
		files[i] = File{Path: path, Mode: Mode(fields[0]), ID: fields[2]}
	}
	return files, nil
}

// Read returns the content of a file.
func (c *Clone) Read(ctx context.Context, f File) (string, error) {
	return c.git.feed(ctx, "", "cat-file", "blob", f.ID)
}

// Changes lists the files that differ between two commits or trees. A rename
// is a removal and an addition.
func (c *Clone) Changes(ctx context.Context, from, to string) ([]Change, error) {
	out, err := c.git.list(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for pair := range slices.Chunk(out, 2) {
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		changes = append(changes, Change{File: File{Path: pair[1], Mode: Mode(fields[1]), ID: fields[3]}, Was: Mode(fields[0])})
	}
	return changes, nil
}

// Diff returns the patch between two commits or trees.
func (c *Clone) Diff(ctx context.Context, from, to string) (string, error) {
	return c.git.feed(ctx, "", "diff-tree", "-r", "-p", "-M", "--unified=8", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", from, to)
}
