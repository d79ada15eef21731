package gate

import (
	"context"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/mutate"
	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

// change is a submission whose changed files have been read and classified.
// That happens after the first stage, which refuses files that are too large to read.
type change struct {
	submission
	changed []changedFile
	allowed allowedTestChanges
}

func classifyChange(ctx context.Context, sub submission) (change, error) {
	changed, err := classifyFiles(ctx, sub, sub.changes)
	return change{submission: sub, changed: changed, allowed: newAllowedTestChanges(sub.sprint.ChangesTests, changed)}, err
}

// fileRole is the part that a changed file plays in testing.
type fileRole int

const (
	// roleProduct is what is tested: code and its data. Code may have tests inline.
	roleProduct fileRole = iota
	// roleTest is a test, a fixture or a test helper.
	roleTest
	// roleRunner is a file whose change alters how tests are run or judged.
	roleRunner
	// roleManifest is a list of dependencies, which both the code and the tests need in order to run.
	roleManifest
	// roleProse is documentation.
	roleProse
)

// changedFile is a changed file with its role.
type changedFile struct {
	git.Change
	// name is the file's path within the project's folder, which is what decides its role.
	name string
	role fileRole
	// old and new are the file's content at the base and now.
	// They are set only for source files and runner settings, and not if together they exceed maxContentBytes.
	old, new string
}

const maxContentBytes = 4 << 20

// classifyFiles reads some changes, and gives each file its role.
func classifyFiles(ctx context.Context, sub submission, changes []git.Change) ([]changedFile, error) {
	testCommand, err := expandRecipes(ctx, sub, sub.board.Test)
	if err != nil {
		return nil, err
	}
	var files []changedFile
	for _, c := range changes {
		f := changedFile{Change: c, name: sub.board.ProjectPath(c.Path)}
		if lang.IsSource(f.name) || lang.MayConfigureTests(f.name) {
			if f.old, err = sub.repo.Read(ctx, c.Was); err != nil {
				return nil, err
			}
			if f.new, err = sub.repo.Read(ctx, c.File); err != nil {
				return nil, err
			}
		}
		f.role = roleOf(f, testCommand)
		if len(f.old)+len(f.new) > maxContentBytes {
			f.old = ""
			f.new = ""
		}
		files = append(files, f)
	}
	return files, nil
}

func roleOf(f changedFile, testCommand string) fileRole {
	switch {
	case lang.IsCheckOf(testCommand, f.name) || lang.RunnerPart(f.name, f.old) != lang.RunnerPart(f.name, f.new):
		return roleRunner
	case lang.IsTest(f.name):
		return roleTest
	case lang.IsManifest(f.name):
		return roleManifest
	case lang.IsProse(f.name):
		return roleProse
	}
	return roleProduct
}

func (f changedFile) added() bool   { return f.Was.Mode == git.Absent }
func (f changedFile) removed() bool { return f.Mode == git.Absent }

// definedTest reports whether the file appears to have defined a test at the base.
func (f changedFile) definedTest(test testreport.Test) bool { return test.IsDefinedIn(f.name, f.old) }

// inlineTests returns the tests and doctests within a file of code, at the base and now.
func (f changedFile) inlineTests() (old, new string) {
	_, old = lang.SplitTests(f.Path, f.old)
	_, new = lang.SplitTests(f.Path, f.new)
	return old + lang.Doctests(f.Path, f.old), new + lang.Doctests(f.Path, f.new)
}

// changesTests reports whether any of the file's change is to tests.
func (f changedFile) changesTests() bool {
	if f.role != roleProduct {
		return f.role == roleTest
	}
	old, new := f.inlineTests()
	return strings.TrimSpace(old) != strings.TrimSpace(new)
}

// changesCode reports whether any of the file's change is to product code. Comments and layout do not count.
func (f changedFile) changesCode() bool {
	if f.role != roleProduct || !lang.IsCode(f.name) {
		return false
	}
	if f.old == "" && f.new == "" {
		// The content may have been too large to keep, so assume the worst.
		return true
	}
	old, _ := lang.SplitTests(f.Path, f.old)
	new, _ := lang.SplitTests(f.Path, f.new)
	return !slices.Equal(lang.Tokens(f.Path, old), lang.Tokens(f.Path, new))
}

// lacksMutants reports whether the file is source in a language for which bob has no mutants.
func (f changedFile) lacksMutants() bool {
	return lang.IsSource(f.name) && !slices.Contains(mutate.Languages(), lang.Of(f.name).Name)
}

// addsFunction reports whether the file has more functions of product code than it had.
func (f changedFile) addsFunction() bool {
	count := func(content string) int {
		code, _ := lang.SplitTests(f.Path, content)
		return len(lang.Functions(f.Path, code))
	}
	return f.changesCode() && count(f.new) > count(f.old)
}

// spliceTests stores a file that has the code of one version and the inline tests of another.
func spliceTests(ctx context.Context, repo repository, path, codeFrom, testsFrom string) (git.File, error) {
	code, _ := lang.SplitTests(path, codeFrom)
	_, tests := lang.SplitTests(path, testsFrom)
	return repo.WithContent(ctx, git.File{Path: path, Mode: git.Plain}, lang.WithDoctests(path, code, testsFrom)+tests)
}

// revertCode returns the edits that undo the changes to code in some files, and keep the changes to tests.
func revertCode(ctx context.Context, repo repository, files []changedFile) ([]git.File, error) {
	var edits []git.File
	for _, f := range files {
		if f.role != roleProduct && f.role != roleProse {
			continue
		}
		_, newTests := f.inlineTests()
		if newTests == "" {
			edits = append(edits, f.Was)
			continue
		}
		spliced, err := spliceTests(ctx, repo, f.Path, f.old, f.new)
		if err != nil {
			return nil, err
		}
		edits = append(edits, spliced)
	}
	return edits, nil
}

// revertTests returns the edits that undo the changes to tests in some files, and keep the changes to code.
func revertTests(ctx context.Context, repo repository, files []changedFile) ([]git.File, error) {
	var edits []git.File
	for _, f := range files {
		switch {
		case f.role != roleProduct:
			edits = append(edits, f.Was)
		case f.removed():
			// Inline tests cannot come back without the code that was removed with them.
		default:
			spliced, err := spliceTests(ctx, repo, f.Path, f.new, f.old)
			if err != nil {
				return nil, err
			}
			edits = append(edits, spliced)
		}
	}
	return edits, nil
}
