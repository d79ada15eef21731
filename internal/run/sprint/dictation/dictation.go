// Package dictation finds code that reached a commit through advice to the worker, such as the manager's brief.
// The model that gave the advice then counts as an author, and its family may not audit the work.
//
// [Find] checks a whole commit, and [Copied] compares one file with one piece of advice.
package dictation

import (
	"context"
	"path"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// Git reads commits and trees. Its methods are those of [git.Clone].
type Git interface {
	Changes(ctx context.Context, from, to string) ([]git.Change, error)
	Files(ctx context.Context, rev string) ([]git.File, error)
	Read(ctx context.Context, f git.File) (string, error)
}

// Find compares the files that a commit or tree changes with all the advice that the sprint's workers have had.
// It returns one entry for each file and each piece of advice that the file copies.
func Find(ctx context.Context, repo Git, s state.Sprint, rev string) ([]journal.Dictation, error) {
	allAdvice := s.AllAdvice()
	if len(allAdvice) == 0 {
		return nil, nil
	}
	changes, err := repo.Changes(ctx, s.Workspace.Base, rev)
	if err != nil {
		return nil, err
	}
	var found []journal.Dictation
	for _, change := range changes {
		if !mayBeCode(change.File) {
			continue
		}
		code, err := repo.Read(ctx, change.File)
		if err != nil {
			return nil, err
		}
		if strings.ContainsRune(code, 0) {
			continue
		}
		for _, advice := range allAdvice {
			// Most advice matches nothing, and then the known texts need not be read.
			if Copied(code, advice.Text, nil) == 0 {
				continue
			}
			known, err := knownTexts(ctx, repo, s, advice, change.Path)
			if err != nil {
				return nil, err
			}
			if line := Copied(code, advice.Text, known); line > 0 {
				found = append(found, journal.Dictation{By: advice.By, In: advice.In, File: change.Path, Line: line})
			}
		}
	}
	return found, nil
}

// mayBeCode reports whether a file is a regular one, and is not a document, a lock file or a test's fixture.
func mayBeCode(f git.File) bool {
	fixture := lang.IsTest(f.Path) && !lang.IsSource(f.Path)
	return f.Mode.Regular() && !lang.IsProse(f.Path) && !lang.IsLock(f.Path) && !fixture
}

// knownTexts returns the texts that the advice may only have repeated. They are the user's own words, and what the
// advisor could see of the changed file and of the files that its advice names.
func knownTexts(ctx context.Context, repo Git, s state.Sprint, advice state.AdviceText, changedFile string) ([]string, error) {
	known := append(slices.Clone(s.Steering.Notes), s.Idea())
	// The sprint's goal and criteria excuse other advice, but cannot excuse themselves if a model wrote them.
	if advice != s.Advice.Contract && advice.In != state.InPlan {
		known = append(known, s.AuthoredText())
	}
	for _, exchange := range s.Steering.Answers {
		known = append(known, exchange.Answer)
	}
	for _, rev := range []string{s.Workspace.Base, advice.Seen} {
		if rev == "" {
			continue
		}
		files, err := repo.Files(ctx, rev)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			relevant := f.Path == changedFile || strings.Contains(advice.Text, path.Base(f.Path))
			if !f.Mode.Regular() || !relevant {
				continue
			}
			content, err := repo.Read(ctx, f)
			if err != nil {
				return nil, err
			}
			// A planned board that was committed contains the planner's own words.
			isPlannedBoard := s.Advice.Planned != nil && strings.Contains(content, s.Advice.Planned.Plan)
			if !isPlannedBoard {
				known = append(known, content)
			}
		}
	}
	return known, nil
}
