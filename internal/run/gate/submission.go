package gate

import (
	"context"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/state"
	"bob/internal/run/lockfile"
	"bob/internal/workspace/git"
)

// submission is a commit to be judged, and the terms by which to judge it. No gate changes it.
type submission struct {
	board        board.Board
	sprint       state.Sprint
	base, commit string
	// inspecting is set if no worker is behind the commit. Then there is no report, and a failure stops no later gate.
	inspecting bool
	// mergedSince lists, for a merge, the sprints that have merged since this sprint's lane began.
	mergedSince []state.Sprint

	// read sets the fields below.
	repo repository
	// changes lists the files that differ between base and commit.
	changes []git.Change
	// files lists the commit's files in the project's folder, sorted by path.
	files []git.File
	// locks lists the lock files of the changed manifests.
	locks lockfile.Locks
}

// read returns the submission with its changes and files filled in.
func (s submission) read(ctx context.Context, repo repository) (submission, error) {
	var err error
	s.repo = repo
	s.changes, err = repo.Changes(ctx, s.base, s.commit)
	if err != nil {
		return s, err
	}
	s.locks, err = lockfile.Find(ctx, repo, lockfile.Work{Board: s.board, Allows: s.sprint.Allows, Tree: s.commit, Changes: s.changes})
	if err != nil {
		return s, err
	}
	s.files, err = projectFiles(ctx, repo, s.board, s.commit)
	return s, err
}

// changesPath reports whether the commit differs from the base in a file.
func (s submission) changesPath(path string) bool {
	return slices.ContainsFunc(s.changes, func(c git.Change) bool { return c.Path == path })
}

// askAdvice returns advice that mentions the tool ask, to be appended to a sentence.
// Only a worker has that tool, so it returns "" for an inspection.
func (s submission) askAdvice(advice string) string {
	if s.inspecting {
		return ""
	}
	return " " + advice
}

// OldTestsRule is part of every failure that changes_tests would allow, whichever gate reports it.
const OldTestsRule = "Existing tests must stay, and the code must pass them as they were."

// oldTestsRule returns the sentences that explain a refusal for changing an existing test.
func (s submission) oldTestsRule() string {
	return OldTestsRule +
		s.askAdvice("If the task cannot be done without changing them, call ask: only the board's `changes_tests` allows that.")
}

// projectFiles returns the files of a commit that lie in the project's folder, sorted by path.
func projectFiles(ctx context.Context, repo repository, b board.Board, commit string) ([]git.File, error) {
	files, err := repo.Files(ctx, commit)
	files = filter(files, func(f git.File) bool { return b.Contains(f.Path) })
	slices.SortFunc(files, func(a, b git.File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

// findFile returns the file at a path in a sorted list. If there is none, the file's mode is git.Absent.
func findFile(sorted []git.File, path string) git.File {
	i, found := slices.BinarySearchFunc(sorted, path, func(f git.File, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return git.File{Path: path, Mode: git.Absent}
	}
	return sorted[i]
}
