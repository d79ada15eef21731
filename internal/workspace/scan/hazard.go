// Package scan finds what must never reach a published branch: secrets, large
// binaries, and links that leave the repository.
package scan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/workspace/git"
)

// Problem is one such thing. Its text never holds the secret.
type Problem struct {
	File      string
	Line      int
	What, Fix string
}

// The most that a changed file may hold.
const (
	largestBinary = 1 << 20
	largestText   = 10 << 20
)

// Commit looks through what a commit adds to its base. The exempt files may be
// large, and may hold what looks like a secret.
func Commit(ctx context.Context, clone *git.Clone, base, commit string, exempt []string) ([]Problem, error) {
	changes, err := clone.Changes(ctx, base, commit)
	if err != nil {
		return nil, err
	}
	var found []Problem
	var files []git.File
	before := map[string]git.File{}
	moved := map[string]bool{} // by id
	for _, c := range changes {
		before[c.Path] = c.Was
		moved[c.Was.ID] = true
	}
	for _, c := range changes {
		if c.Mode.Regular() && !moved[c.ID] && !board.Match(exempt, c.Path) {
			files = append(files, c.File)
		} else if c.Mode == git.Link {
			target, err := clone.Read(ctx, c.File)
			if err != nil {
				return nil, err
			}
			if leaves(c.Path, target) {
				found = append(found, Problem{File: c.Path, What: "a link that leaves the repository", Fix: "Remove it, or point it straight at a file in the repository."})
			}
		}
	}
	sizes, err := clone.Sizes(ctx, files)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		hazards, err := scanFile(ctx, clone, f, before[f.Path], sizes[i])
		if err != nil {
			return nil, err
		}
		found = append(found, hazards...)
	}
	return found, nil
}

func scanFile(ctx context.Context, clone *git.Clone, f, was git.File, size int) ([]Problem, error) {
	large := []Problem{{File: f.Path, What: "a file of " + humanize.IBytes(uint64(size)), Fix: "Remove it: build outputs and downloads do not belong in the repository."}}
	if size > largestText {
		return large, nil
	}
	content, err := clone.Read(ctx, f)
	if err != nil {
		return nil, err
	}
	binary := strings.Contains(content, "\x00")
	secrets := findSecrets(content, "")
	if binary && size > largestBinary {
		return large, nil
	}
	hidden := binary && lang.IsSource(f.Path)
	if !hidden && len(secrets) == 0 {
		return nil, nil
	}
	old, err := clone.Read(ctx, was)
	if hidden && !strings.Contains(old, "\x00") {
		return []Problem{{File: f.Path, What: "source code with a NUL byte, which hides it from review", Fix: "Write the byte as an escape."}}, err
	}
	var found []Problem
	for _, s := range findSecrets(content, old) {
		found = append(found, Problem{f.Path, s.line, "what looks like " + s.sort,
			"Remove it. Read a real secret from the environment; have a test generate its own, or use one that plainly is none, such as \"test-token\"."})
	}
	return found, err
}

// leaves reports whether a link may lead out of the repository, or into its .git.
// A ".." after a name counts, because that name may itself be a link.
func leaves(link, target string) bool {
	parts := slices.DeleteFunc(strings.Split(target, "/"), func(p string) bool { return p == "" || p == "." })
	up := 0
	for up < len(parts) && parts[up] == ".." {
		up++
	}
	return path.IsAbs(target) || up > strings.Count(link, "/") ||
		slices.ContainsFunc(parts[up:], func(p string) bool { return p == ".." || strings.EqualFold(p, ".git") })
}

func (h Problem) String() string {
	place := text.Line(h.File, 300)
	if h.Line > 0 {
		place += fmt.Sprint(":", h.Line)
	}
	return place + ": " + h.What
}
