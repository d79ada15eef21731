package audit

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/mutate"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Bug is a throwaway commit: a real change, with one fault planted in a line that it adds. No ref names it.
type Bug struct {
	Commit string
	Slip   mutate.Slip
	journal.Mutant
}

const triedBugs = 3

// PlantableBugs lists the faults that could be planted in a change.
func PlantableBugs(ctx context.Context, clone *git.Clone, b board.Board, base, commit string, seed uint64) ([]mutate.Mutant, []git.Change, error) {
	changes, err := clone.Changes(ctx, base, commit)
	if err != nil {
		return nil, nil, err
	}
	patches, err := clone.Diff(ctx, base, commit)
	if err != nil {
		return nil, nil, err
	}
	var files []mutate.File
	for _, p := range patches {
		i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == p.Path() && c.Mode.Regular() })
		if local := b.ProjectPath(p.Path()); i < 0 || !mutate.Supports(local) || !lang.IsCode(local) || lang.IsTest(local) {
			continue
		}
		f := mutate.File{Path: p.Path()}
		if f.Content, err = clone.Read(ctx, changes[i].File); err != nil {
			return nil, nil, err
		}
		for n := range p.Added() {
			f.Lines = append(f.Lines, n)
		}
		files = append(files, f)
	}
	return mutate.Slips(files, seed, triedBugs), changes, nil
}

// PlantBug returns a change with a bug that compiles, or nil if it takes none.
func PlantBug(ctx context.Context, yard *workspace.Pool, b board.Board, base, commit string, seed uint64) (_ *Bug, err error) {
	clone := yard.Clone
	slips, changes, err := PlantableBugs(ctx, clone, b, base, commit, seed)
	if len(slips) == 0 {
		return nil, err
	}
	c, err := yard.Checkout(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	if _, err := c.Setup(ctx, b.Setup); err != nil {
		return nil, err
	}
	for _, m := range slips {
		sound := changes[slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == m.Path })].File
		faulty, err := clone.WithContent(ctx, sound, m.Content)
		if err == nil {
			err = c.Replace(ctx, []git.File{faulty})
		}
		if err != nil {
			return nil, err
		}
		built, err := c.Run(ctx, workspace.Script(compile(m.Path)))
		if err = errors.Join(err, c.Replace(ctx, []git.File{sound})); err != nil {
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

// Recommit is a commit made anew on its base, with some files replaced, so that its history does not tell which.
func Recommit(ctx context.Context, clone *git.Clone, base, commit string, files ...git.File) (string, error) {
	tree, err := clone.Overlay(ctx, commit, files)
	if err != nil {
		return "", err
	}
	shown, err := clone.Show(ctx, commit)
	if err != nil {
		return "", err
	}
	return clone.Commit(ctx, tree, base, shown.Message)
}

func compile(file string) string {
	dir := text.ShellQuote("./" + path.Dir(file))
	name := text.ShellQuote("./" + path.Base(file))
	command := "node --check " + name
	switch path.Ext(file) {
	case ".go":
		command = "go build -o /dev/null ."
	case ".py":
		command = "python3 -m py_compile " + name
	case ".rs":
		command = "cargo check --offline"
	case ".ts", ".tsx", ".mts", ".cts":
		command = "npx --no-install tsc --noEmit"
	}
	return fmt.Sprintf("cd %s && %s", dir, command)
}

// near is how many lines a finding may be off.
const near = 2

// CaughtBy reports whether a finding that would stop the change points at the bug.
func (b Bug) CaughtBy(findings []journal.Finding) bool {
	return slices.ContainsFunc(findings, func(f journal.Finding) bool {
		return f.Severity.Serious() && f.File == b.File && f.Line > 0 && max(f.Line-b.Line, b.Line-f.Line) <= near
	})
}

// ReviewOnce has one family review another commit on the sprint's base, as in a first
// round. No repro is run and no claim is judged, and its findings count for nothing.
func (a Audit) ReviewOnce(ctx context.Context, commit string) (findings []journal.Finding, critics []journal.ModelRef, err error) {
	a.Families = 1
	a.Sprint.Verdicts.Findings = nil
	a.Sprint.Verdicts.Prior = nil
	a.Sprint.Verdicts.Submitted = &journal.WorkSubmitted{Commit: commit}
	a.Sprint.Verdicts.Gated = &journal.GatesRan{}
	patches, err := a.Pool.Clone.Diff(ctx, a.Sprint.Workspace.Base, commit)
	if err != nil {
		return nil, nil, err
	}
	h := a.hearing()
	all, err := together(h.reviews(ctx, view{diff: numbered(patches), prompt: h.reviewPrompt}))
	return number(nil, all.findings), all.critics, err
}
