package audit

import (
	"context"
	"errors"
	"slices"

	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/mutate"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Bug is a real change with one fault planted in a line that it adds. It shows whether a critic notices faults.
type Bug struct {
	// Commit is a throwaway commit with the fault. No ref names it.
	Commit string
	// Slip is the kind of fault.
	Slip mutate.Slip
	journal.Mutant
}

// maxBugCandidates is the number of faults that are tried, in order to find one that compiles.
const maxBugCandidates = 3

// PlantableBugs returns some faults that could be planted in the product code that a change adds, and the change's files.
func PlantableBugs(ctx context.Context, repo Repository, b board.Board, base, commit string, seed uint64) (
	[]mutate.Mutant, []git.Change, error,
) {
	changes, err := repo.Changes(ctx, base, commit)
	if err != nil {
		return nil, nil, err
	}
	patches, err := repo.Diff(ctx, base, commit)
	if err != nil {
		return nil, nil, err
	}
	var files []mutate.File
	for _, p := range patches {
		i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == p.Path() && c.Mode.Regular() })
		inProject := b.ProjectPath(p.Path())
		if i < 0 || !mutate.Supports(inProject) || !isProductCode(inProject) {
			continue
		}
		f := mutate.File{Path: p.Path()}
		f.Content, err = repo.Read(ctx, changes[i].File)
		if err != nil {
			return nil, nil, err
		}
		for n := range p.Added() {
			f.Lines = append(f.Lines, n)
		}
		files = append(files, f)
	}
	return mutate.Slips(files, seed, maxBugCandidates), changes, nil
}

// PlantBug returns a change with a bug that compiles, or nil if there is no such bug to plant.
func PlantBug(ctx context.Context, pool *workspace.Pool, b board.Board, base, commit string, seed uint64) (_ *Bug, err error) {
	clone := pool.Clone
	candidates, changes, err := PlantableBugs(ctx, clone, b, base, commit, seed)
	if len(candidates) == 0 {
		return nil, err
	}
	checkout, err := pool.Checkout(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	if _, err := checkout.Setup(ctx, b.Project); err != nil {
		return nil, err
	}
	for _, m := range candidates {
		original := changes[slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == m.Path })].File
		faulty, err := clone.WithContent(ctx, original, m.Content)
		if err == nil {
			err = checkout.Replace(ctx, []git.File{faulty})
		}
		if err != nil {
			return nil, err
		}
		built, err := checkout.Run(ctx, workspace.Script(lang.CompileCommand(m.Path)))
		err = errors.Join(err, checkout.Replace(ctx, []git.File{original}))
		if err != nil {
			return nil, err
		}
		if built.OK() {
			bug := &Bug{Slip: m.Slip, Mutant: journal.Mutant{File: m.Path, Line: m.Line, Was: m.Was, Now: m.Now}}
			bug.Commit, err = Recommit(ctx, clone, base, commit, faulty)
			return bug, err
		}
	}
	return nil, nil
}

// Recommit returns a copy of a commit, directly on base and with some files replaced.
// A critic cannot tell from the copy's history which files were replaced, or whether any were.
func Recommit(ctx context.Context, clone *git.Clone, base, commit string, files ...git.File) (string, error) {
	tree, err := clone.Overlay(ctx, commit, files)
	if err != nil {
		return "", err
	}
	entry, err := clone.Show(ctx, commit)
	if err != nil {
		return "", err
	}
	return clone.Commit(ctx, tree, base, entry.Message)
}

// maxLineDistance is how many lines away from a bug a finding may point, and still count as catching it.
const maxLineDistance = 2

// CaughtBy reports whether a serious finding points at the bug.
func (b Bug) CaughtBy(findings []journal.Finding) bool {
	return slices.ContainsFunc(findings, func(f journal.Finding) bool {
		distance := max(f.Line-b.Line, b.Line-f.Line)
		return f.Severity.Serious() && f.File == b.File && f.Line > 0 && distance <= maxLineDistance
	})
}
