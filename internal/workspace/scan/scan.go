// Package scan finds what must never reach a published branch: secrets, large files,
// source code that a diff would not show, and links that leave the repository.
//
// Start reading at [Commit]. The patterns of secrets are in secret.go.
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

// These limit the size of a changed file.
const (
	maxBinaryBytes = 1 << 20
	maxTextBytes   = 10 << 20
)

// Repository reads the files of commits. [git.Clone] implements it.
type Repository interface {
	Changes(ctx context.Context, from, to string) ([]git.Change, error)
	Read(ctx context.Context, f git.File) (string, error)
	Sizes(ctx context.Context, files []git.File) ([]int, error)
}

// Problem is one thing that must not be published. Its text never contains a secret.
type Problem struct {
	File string
	// Line is 0 if the problem is with the whole file.
	Line int
	// What describes the problem, and Fix says how to remove it.
	What, Fix string
}

func (p Problem) String() string {
	place := text.Line(p.File, 300)
	if p.Line > 0 {
		place += fmt.Sprint(":", p.Line)
	}
	return place + ": " + p.What
}

// Commit returns the problems that a commit adds to its base.
// Files that match exempt may be large and may contain what looks like a secret, but no link is exempt.
func Commit(ctx context.Context, repo Repository, base, commit string, exempt []string) ([]Problem, error) {
	changes, err := repo.Changes(ctx, base, commit)
	if err != nil {
		return nil, err
	}
	oldFiles := map[string]git.File{}
	// A file whose content the base had under another name was only moved.
	oldIDs := map[string]bool{}
	for _, c := range changes {
		oldFiles[c.Path] = c.Was
		oldIDs[c.Was.ID] = true
	}

	var problems []Problem
	var files []git.File
	for _, c := range changes {
		if c.Mode.Regular() && !oldIDs[c.ID] && !board.Match(exempt, c.Path) {
			files = append(files, c.File)
		} else if c.Mode == git.Link {
			target, err := repo.Read(ctx, c.File)
			if err != nil {
				return nil, err
			}
			if linkEscapes(c.Path, target) {
				problems = append(problems, Problem{
					File: c.Path,
					What: "a link that leaves the repository",
					Fix:  "Remove it, or point it straight at a file in the repository.",
				})
			}
		}
	}
	sizes, err := repo.Sizes(ctx, files)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		found, err := scanFile(ctx, repo, f, oldFiles[f.Path], sizes[i])
		if err != nil {
			return nil, err
		}
		problems = append(problems, found...)
	}
	return problems, nil
}

// scanFile returns the problems of a file that its old version did not have.
func scanFile(ctx context.Context, repo Repository, f, oldFile git.File, size int) ([]Problem, error) {
	tooLarge := Problem{
		File: f.Path,
		What: "a file of " + humanize.IBytes(uint64(size)),
		Fix:  "Remove it: build outputs and downloads do not belong in the repository.",
	}
	if size > maxTextBytes {
		return []Problem{tooLarge}, nil
	}
	content, err := repo.Read(ctx, f)
	if err != nil {
		return nil, err
	}
	binary := strings.Contains(content, "\x00")
	if binary && size > maxBinaryBytes {
		return []Problem{tooLarge}, nil
	}
	// Git takes a file with a NUL byte for binary, and shows no diff of it.
	hidden := binary && lang.IsSource(f.Path)
	if !hidden && len(findSecrets(content, "")) == 0 {
		return nil, nil
	}

	old, err := repo.Read(ctx, oldFile)
	if err != nil {
		return nil, err
	}
	if hidden && !strings.Contains(old, "\x00") {
		return []Problem{{
			File: f.Path,
			What: "source code with a NUL byte, which hides it from review",
			Fix:  "Write the byte as an escape.",
		}}, nil
	}
	var problems []Problem
	for _, s := range findSecrets(content, old) {
		problems = append(problems, Problem{
			File: f.Path,
			Line: s.line,
			What: "what looks like " + s.kind,
			Fix: "Remove it. Read a real secret from the environment; " +
				"have a test generate its own, or use one that plainly is none, such as \"test-token\".",
		})
	}
	return problems, nil
}

// linkEscapes reports whether a link may lead out of the repository, or into its .git.
// A ".." after a name counts, because that name may itself be a link.
func linkEscapes(link, target string) bool {
	parts := slices.DeleteFunc(strings.Split(target, "/"), func(part string) bool { return part == "" || part == "." })
	levelsUp := 0
	for levelsUp < len(parts) && parts[levelsUp] == ".." {
		levelsUp++
	}
	return path.IsAbs(target) || levelsUp > strings.Count(link, "/") ||
		slices.ContainsFunc(parts[levelsUp:], func(part string) bool { return part == ".." || strings.EqualFold(part, ".git") })
}
