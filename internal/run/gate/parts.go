package gate

import (
	"context"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/workspace/git"
)

// role is what a changed file is to the tests.
type role int

const (
	subject  role = iota // what is tested: code, and its data
	test                 // a test, or a fixture or helper
	runner               // its change alters how tests are run or judged
	manifest             // the rest of what must be there for either side to run
	prose
)

// part is a changed file. Its texts are read only where they can matter.
type part struct {
	git.Change
	name     string // its path within the project, which is what tells its role
	role     role
	old, new string
}

const largestSource = 2 << 20

// sorted returns the changed files, each with its role.
func (t *trial) sorted(ctx context.Context) ([]part, error) {
	if t.parts != nil {
		return t.parts, nil
	}
	parts, err := t.sort(ctx, t.changes)
	t.parts = parts
	return parts, err
}

func (t *trial) sort(ctx context.Context, changes []git.Change) (parts []part, err error) {
	clone := t.keeper.pool.Clone
	command, err := t.spelledOut(ctx, t.board.Test)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		p := part{Change: c, name: t.board.ProjectPath(c.Path)}
		script := lang.IsCheckOf(command, p.name)
		if lang.IsSource(p.name) || lang.MaySteerTests(p.name) {
			if p.old, err = clone.Read(ctx, c.Was); err != nil {
				return nil, err
			}
			if p.new, err = clone.Read(ctx, c.File); err != nil {
				return nil, err
			}
		}
		switch {
		case script || lang.RunnerPart(p.name, p.old) != lang.RunnerPart(p.name, p.new):
			p.role = runner
		case lang.IsTest(p.name):
			p.role = test
		case lang.IsManifest(p.name):
			p.role = manifest
		case lang.IsProse(p.name):
			p.role = prose
		}
		if len(p.old)+len(p.new) > 2*largestSource {
			p.old = ""
			p.new = ""
		}
		parts = append(parts, p)
	}
	return parts, nil
}

// inline returns the tests that a file of code holds, before and after.
func (p part) inline() (old, new string) {
	_, old = lang.SplitTests(p.Path, p.old)
	_, new = lang.SplitTests(p.Path, p.new)
	return old + lang.Doctests(p.Path, p.old), new + lang.Doctests(p.Path, p.new)
}

// changesTests reports whether the file's change is, in part, to tests.
func (p part) changesTests() bool {
	old, new := p.inline()
	return p.role == test || p.role == subject && strings.TrimSpace(old) != strings.TrimSpace(new)
}

// changesCode reports whether the file's change is, in part, to a program's source.
func (p part) changesCode() bool {
	if p.role != subject || !lang.IsCode(p.name) {
		return false
	}
	old, _ := lang.SplitTests(p.Path, p.old)
	new, _ := lang.SplitTests(p.Path, p.new)
	return p.old+p.new == "" || !slices.Equal(lang.Tokens(p.Path, old), lang.Tokens(p.Path, new))
}

// splice returns a file with the code of one text and the inline tests of another.
func (t *trial) splice(ctx context.Context, p part, codeFrom, testsFrom string) (git.File, error) {
	code, _ := lang.SplitTests(p.Path, codeFrom)
	_, tests := lang.SplitTests(p.Path, testsFrom)
	return t.keeper.pool.Clone.WithContent(ctx, git.File{Path: p.Path, Mode: git.Plain}, lang.WithDoctests(p.Path, code, testsFrom)+tests)
}

// withoutCode returns the edits that take back the code of some changes, and keep their tests.
func (t *trial) withoutCode(ctx context.Context, parts []part) ([]git.File, error) {
	var edits []git.File
	for _, p := range parts {
		if p.role != subject && p.role != prose {
			continue
		}
		f := p.Was
		if _, tests := p.inline(); tests != "" {
			var err error
			if f, err = t.splice(ctx, p, p.old, p.new); err != nil {
				return nil, err
			}
		}
		edits = append(edits, f)
	}
	return edits, nil
}
