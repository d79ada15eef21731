package gate

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"bob/internal/base/text"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/workspace/git"
)

// faultAsDefinedBefore runs a check with the base's version of the scripts and tasks that define it, if the sprint has changed them.
// It says how the check then fails, or returns "" if it passes.
func faultAsDefinedBefore(ctx context.Context, c change, t *tester, check project.Check) (string, error) {
	edits, err := restoreDefinition(ctx, c, check.Run)
	if err != nil {
		return "", err
	}
	unhidden, err := restoreIgnoreFiles(ctx, c)
	edits = append(edits, unhidden...)
	if err != nil || len(edits) == 0 {
		return "", err
	}

	// The variant is a commit of its own, because a check may compare the files with HEAD, as `git diff --exit-code` does.
	tree, err := c.repo.Overlay(ctx, c.commit, edits)
	if err != nil {
		return "", err
	}
	commit, err := c.repo.Commit(ctx, tree, c.commit, "Restore the definition of a check")
	if err != nil {
		return "", err
	}
	old := t.at(commit)
	defer old.close()
	run, err := old.storedCheck(ctx, check.Run, c.failedBeforeAnswer)
	failure := describeFailure("the check", check.Run, run.result())
	switch {
	case isSetupError(err):
		failure = err.Error()
	case err != nil || run.ok():
		return "", err
	}
	var paths []string
	for _, f := range edits {
		paths = append(paths, f.Path)
	}
	return check.Name + " fails with " + text.List(paths, maxListed) + " as at the base\n" + failure +
		"\nThe code must pass the check as it was defined before, unless `changes_tests` names that file." +
		c.askAdvice("If the task is to change the check, call ask."), nil
}

// restoreDefinition returns the edits that undo the sprint's changes to what a check's command runs.
func restoreDefinition(ctx context.Context, c change, command string) ([]git.File, error) {
	candidates := filter(c.changed, func(f changedFile) bool {
		return lang.MayDefineCheck(f.name) && !c.allowed.coversFile(f.name) && !c.removesFolderOf(f.Change) || c.removesScript(f)
	})
	if len(candidates) == 0 {
		return nil, nil
	}
	definition, baseNames, err := readDefinition(ctx, c, command)
	if err != nil {
		return nil, err
	}
	var edits []git.File
	for _, f := range candidates {
		switch {
		case !definition.Includes(f.name):
		case f.added():
			if slices.ContainsFunc(baseNames, func(old string) bool { return definition.Competes(f.name, old) }) {
				edits = append(edits, f.Was)
			}
		case !f.Mode.Regular():
			edits = append(edits, f.Was)
		default:
			old, oldErr := c.repo.Read(ctx, f.Was)
			new, newErr := c.repo.Read(ctx, f.File)
			if err := errors.Join(oldErr, newErr); err != nil {
				return nil, err
			}
			restored, err := c.repo.WithContent(ctx, f.Was, definition.Restore(f.name, new, old))
			if err != nil {
				return nil, err
			}
			if restored != f.File {
				edits = append(edits, restored)
			}
		}
	}
	return edits, nil
}

// removesScript reports whether a file that may be a check's script is removed. That counts even if its folder goes with it.
func (c change) removesScript(f changedFile) bool {
	return f.removed() && lang.IsSource(f.name) && lang.MayDefineCheck(f.name) && !c.allowed.coversFile(f.name)
}

// readDefinition returns a check's definition at the base, and the names of the files there that could be part of one.
func readDefinition(ctx context.Context, c change, command string) (lang.Definition, []string, error) {
	files, err := projectFiles(ctx, c.repo, c.board, c.base)
	if err != nil {
		return lang.Definition{}, nil, err
	}
	var names []string
	byName := map[string]git.File{}
	for _, f := range files {
		if name := c.board.ProjectPath(f.Path); f.Mode.Regular() && lang.MayDefineCheck(name) {
			names = append(names, name)
			byName[name] = f
		}
	}
	contents := map[string]string{}
	definition, err := lang.DefinitionOf(command, names, func(name string) (_ string, err error) {
		if _, known := contents[name]; !known {
			contents[name], err = c.repo.Read(ctx, byName[name])
		}
		return contents[name], err
	})
	return definition, names, err
}

// restoreIgnoreFiles returns the edits that undo each change to a .gitignore that hides one of the sprint's own files.
// Many linters skip what git ignores, even if it is tracked.
func restoreIgnoreFiles(ctx context.Context, c change) ([]git.File, error) {
	var edits []git.File
	for _, ignore := range c.changed {
		if path.Base(ignore.Path) != ".gitignore" || c.allowed.coversFile(ignore.name) {
			continue
		}
		content, err := c.repo.Read(ctx, ignore.File)
		if err != nil {
			return nil, err
		}
		folder := strings.Split(ignore.Path, "/")
		var patterns []gitignore.Pattern
		for line := range strings.Lines(content) {
			patterns = append(patterns, gitignore.ParsePattern(strings.TrimSpace(line), folder[:len(folder)-1]))
		}
		matcher := gitignore.NewMatcher(patterns)
		hidden := func(f changedFile) bool { return !f.removed() && matcher.Match(strings.Split(f.Path, "/"), false) }
		if slices.ContainsFunc(c.changed, hidden) {
			edits = append(edits, ignore.Was)
		}
	}
	return edits, nil
}
