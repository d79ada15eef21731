package git

import (
	"context"
	"path"
	"strings"
)

// EmptySubmodules lists the submodules of a commit, nested ones included, that the user has not checked out.
func (c *Clone) EmptySubmodules(ctx context.Context, commit string) (empty []string, err error) {
	files, err := c.Files(ctx, commit)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if f.Mode != Submodule {
			continue
		}
		have, err := c.git.resolve(ctx, f.ID+"^{commit}")
		within := []string{"."}
		if have != "" {
			within, err = c.EmptySubmodules(ctx, have)
		}
		if err != nil {
			return nil, err
		}
		for _, name := range within {
			empty = append(empty, path.Join(f.Path, name))
		}
	}
	return empty, nil
}

// LFSPointers lists the files of a commit that are only pointers to content in Git LFS.
func (c *Clone) LFSPointers(ctx context.Context, commit string) ([]string, error) {
	names, err := c.git.list(ctx, "grep", "-z", "-l", "-I", "--all-match", "-E",
		"-e", `^version https://git-lfs\.github\.com/spec/v1$`, "-e", "^oid sha256:[0-9a-f]{64}$", commit)
	if isExitOne(err) {
		return nil, nil
	}
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, commit+":")
	}
	return names, err
}
