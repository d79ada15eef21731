package git

import (
	"context"
	"crypto/sha1" //nolint:gosec // Git names objects by this hash.
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"syscall"

	"bob/internal/base/text"
)

// Every file that a command writes reaches a tree through [Worktree.Stage]. What must not be committed is withheld there, so
// it is in no commit, branch or pack. It stays in the folder, and so in each Status, until the worker undoes it.

// maxComparedBytes limits the size of a file that is read to see whether it may be staged.
const maxComparedBytes = 16 << 20

// Refusals says, for each change that is withheld from the index, why it cannot be committed.
func (w *Worktree) Refusals() []string { return slices.Sorted(maps.Values(w.refusals)) }

// withhold returns the changes that git may stage as it finds them. It returns separately the files under a filter whose content
// is allowed: those are staged by id, since a command that is still running could rewrite them. It does not run git.
func (w *Worktree) withhold(status Status) (free Status, byID []File) {
	w.refusals = map[string]string{}
	w.filters = w.clone.filters
	edited := map[string]string{}
	for _, name := range status.All() {
		if !isAttributeFile(name) {
			continue
		}
		file, content := w.peek(name)
		if file.Mode == "" || w.filters.alteredBy(name, content) {
			edited[name] = content
			w.refusals[name] = attributesRefusal(name)
		}
	}
	if len(edited) > 0 {
		// The worker's rules can only add to what is withheld, as when it moves a folder with its attribute file.
		w.filters.rules = slices.Concat(w.filters.rules, w.filters.parseWith(edited))
	}
	free = status.Without(func(name string) bool {
		filter := w.filters.Of(name)
		if filter == "" || w.refusals[name] != "" {
			return w.refusals[name] != ""
		}
		if file, _ := w.peek(name); file.Mode == Absent || w.filters.allows(file, filter) {
			byID = append(byID, file)
		} else {
			w.refusals[name] = w.filters.Refusal(name)
		}
		return true
	})
	return free, byID
}

func attributesRefusal(name string) string {
	return text.Line(name, 300) + " changes which files are under a git filter, and only the user may do that"
}

// peek returns a file of the folder as it would be staged with no conversion. Its mode is empty unless it is absent,
// or is a regular file of a moderate size.
func (w *Worktree) peek(name string) (file File, content string) {
	file.Path = name
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return file, ""
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
		return File{Path: name, Mode: Absent}, ""
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxComparedBytes {
		return file, ""
	}
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return file, ""
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxComparedBytes))
	if err != nil {
		return file, ""
	}
	file.Mode = Plain
	if info.Mode()&0o100 != 0 {
		file.Mode = executable
	}
	file.ID = w.clone.objectID("blob", data)
	return file, string(data)
}

// objectID returns the id that git gives to an object of a kind, such as a blob.
func (c *Clone) objectID(kind string, content []byte) string {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
	if c.user.format == "sha256" {
		return fmt.Sprintf("%x", sha256.Sum256(object))
	}
	return fmt.Sprintf("%x", sha1.Sum(object)) //nolint:gosec // Git names objects by this hash.
}

// UnstageFiltered returns to their state in a commit the entries of the index that Stage could not know to withhold: those
// that a merge put there, those staged before their rule was written, and files moved out from under a filter.
// Call it after Stage. It runs git only if there are filters.
func (w *Worktree) UnstageFiltered(ctx context.Context, commit string) error {
	if w.filters.Empty() {
		return nil
	}
	out, err := w.git.run(ctx, "", "diff-index", "-z", "--cached", "--no-renames", commit)
	if err != nil {
		return err
	}
	changes := parseChanges(out)
	removed := map[string]string{}
	for _, c := range changes {
		if _, filtered := w.filters.files[c.Path]; filtered && c.Mode == Absent && c.Was.ID != w.clone.objectID("blob", nil) {
			removed[c.Was.ID] = c.Path
		}
	}
	var originals []File
	for _, c := range changes {
		refusal, err := w.stagedRefusal(ctx, c.File, removed[c.ID])
		if err != nil {
			return err
		}
		if refusal != "" {
			w.refusals[c.Path] = refusal
			originals = append(originals, c.Was)
		}
	}
	return w.clone.updateIndex(ctx, w.git, originals)
}

// stagedRefusal returns why an entry of the index cannot be committed, or "". If the entry has the content of a removed file that
// was under a filter, movedFrom names that file.
func (w *Worktree) stagedRefusal(ctx context.Context, file File, movedFrom string) (string, error) {
	if isAttributeFile(file.Path) {
		content, err := w.clone.Read(ctx, file)
		if err != nil || w.clone.filters.alteredBy(file.Path, content) {
			return attributesRefusal(file.Path), err
		}
	}
	switch filter := w.filters.Of(file.Path); {
	case filter == "" && movedFrom != "":
		return fmt.Sprintf("%s was moved from %s, which is under a git filter, and would be unreadable without it",
			text.Line(file.Path, 300), text.Line(movedFrom, 300)), nil
	case filter == "" || file.Mode == Absent || w.filters.allows(file, filter):
		return "", nil
	}
	return w.filters.Refusal(file.Path), nil
}
