package gate

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/base/proc"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

// live runs a check. Where the sprint has changed what the check judges by, it
// must also pass with the base's version of that.
func (t *trial) live(ctx context.Context, script string) (result proc.Result, err error) {
	result, err = t.steadily(ctx, script)
	if err != nil || !result.OK() {
		return result, err
	}
	command, err := t.spelledOut(ctx, script)
	if err != nil {
		return result, err
	}
	var old []git.File
	scripted := false
	for _, p := range t.parts {
		if p.Was.Mode == git.Absent || t.leave.coversFile(p.name) {
			continue
		}
		if p.isScriptOf(command) {
			old = append(old, p.Was)
			scripted = true
		} else if t.isOwnTestOf(command, p) {
			old = append(old, p.Was)
		}
	}
	if len(old) == 0 {
		return result, nil
	}
	err = t.with(ctx, old, func() error {
		was, err := t.steadily(ctx, script)
		// The check may select a test that the sprint has added.
		if scripted || !testreport.RanNoTests(was.Output) {
			result = was
			result.Output += fmt.Sprintf("\nThat was with %s as it was before you changed it. %s", old[0].Path, t.testsAreLaw())
		}
		return err
	})
	return result, err
}

func (p part) isScriptOf(command string) bool {
	recipes := lang.Recipes(command, p.name, p.old)
	return lang.IsCheckOf(command, p.name) || recipes != "" && recipes != lang.Recipes(command, p.name, p.new)
}

// isOwnTestOf reports whether a file is a test or fixture that a command uses, and
// that oldTestsHold does not guard because the suite does not run it.
func (t *trial) isOwnTestOf(command string, p part) bool {
	return p.role == test && (lang.Names(command, p.name) || lang.NamesTestsIn(command, p.name, p.old)) &&
		(t.before.PerTest || !lang.IsSource(p.Path)) &&
		!slices.ContainsFunc(t.leave.patterns, func(name string) bool { return mentions(p.old, name) }) &&
		!slices.ContainsFunc(t.before.Tests, func(test testreport.Test) bool {
			return test.Outcome != testreport.Skipped && names(p.name, p.old, test)
		})
}

// spelledOut adds to a command the base's recipes that it runs, as "make check" does.
func (t *trial) spelledOut(ctx context.Context, command string) (string, error) {
	files, err := t.files(ctx)
	if err != nil {
		return "", err
	}
	for _, f := range files {
		if !lang.HoldsRecipes(t.board.ProjectPath(f.Path)) {
			continue
		}
		if i := slices.IndexFunc(t.changes, func(c git.Change) bool { return c.Path == f.Path }); i >= 0 {
			f = t.changes[i].Was
		}
		content, err := t.keeper.pool.Clone.Read(ctx, f)
		if err != nil {
			return "", err
		}
		command += "\n" + lang.Recipes(command, t.board.ProjectPath(f.Path), content)
	}
	return command, nil
}
