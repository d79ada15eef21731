package gate

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// checkProtected refuses a change to the files that say how work is judged: bob.yaml, CI files, and the settings of linters.
// The sprint's paths can open all but the first, by naming them. It returns no check if no such file changed.
func checkProtected(ctx context.Context, sub submission) (result, error) {
	var res result
	var opened, closed []string
	for _, c := range sub.changes {
		if c.Path == project.FileName && !sub.inspecting {
			res.add(fail(journal.GateProtected, "%s is changed, which no sprint may do\n"+
				"Put it back with `git checkout HEAD -- %[1]s`, or remove it if it is new. If it is wrong, call ask.", c.Path))
			continue
		}
		what, err := protectedChange(ctx, sub, c)
		if err != nil {
			return res, err
		}
		if what == "" {
			continue
		}
		open, err := isOpen(ctx, sub, c.Path)
		if err != nil {
			return res, err
		}
		if open {
			opened = append(opened, what)
		} else {
			closed = append(closed, what)
		}
	}

	switch {
	case len(closed) > 0 && sub.inspecting:
		res.add(notApplicable(journal.GateProtected, "note: this changes how work is checked: %s", text.List(closed, maxListed)))
	case len(closed) > 0:
		res.add(fail(journal.GateProtected, "changed, but protected: %s\n"+
			"CI files and the settings of linters, formatters and type checkers may change only if the sprint's `paths` names the file. "+
			"Undo that change, and make the code pass as they are. If the task needs it, call ask.", text.List(closed, maxListed)))
	case len(opened) > 0:
		res.add(pass(journal.GateProtected, "the sprint may change %s", text.List(opened, maxListed)))
	}
	return res, nil
}

// protectedChange describes what is protected in a change to a file, or returns "" if nothing is.
func protectedChange(ctx context.Context, sub submission, c git.Change) (string, error) {
	if c.Path == project.FileName || lang.IsCI(c.Path) {
		return c.Path, nil
	}
	config, found := lang.LintConfigOf(sub.board.ProjectPath(c.Path))
	switch {
	case !found || sub.removesFolderOf(c):
		return "", nil
	case config.IsWhole() || c.Mode == git.Link:
		return c.Path, nil
	}
	old, oldErr := sub.repo.Read(ctx, c.Was)
	new, newErr := sub.repo.Read(ctx, c.File)
	if config.Part(old) == config.Part(new) || c.Was.Mode == git.Absent && config.OnlyInherits(new) {
		return "", errors.Join(oldErr, newErr)
	}
	return "the linters' settings in " + c.Path + " (which must also stay valid)", errors.Join(oldErr, newErr)
}

// isOpen reports whether the sprint may change a protected file. It may if it names the file. It also may if the run builds
// the project from nothing, and the file had nothing to protect when the run began.
func isOpen(ctx context.Context, sub submission, name string) (bool, error) {
	if name == project.FileName {
		return false, nil
	}
	if sub.names(name) {
		return true, nil
	}
	start := cmp.Or(sub.sprint.Workspace.RunBase, sub.base)
	files, err := projectFiles(ctx, sub.repo, sub.board, start)
	if err != nil || !every(files, func(f git.File) bool { return lang.IsStarterFile(sub.board.ProjectPath(f.Path)) }) {
		return false, err
	}
	original := findFile(files, name)
	if original.Mode == git.Absent {
		return true, nil
	}
	what, err := protectedChange(ctx, sub, git.Change{File: original, Was: git.File{Path: name, Mode: git.Absent}})
	return what == "", err
}

// names reports whether a person, or the plan that they accepted, has named a file in the sprint's paths.
// The paths of a prerequisite are the conductor's, so they open nothing, even once the final review has inherited them.
func (s submission) names(file string) bool {
	sprint := s.sprint.Sprint
	if s.sprint.Final {
		sprint.Paths = s.sprint.UserPaths
	}
	isPrerequisite := s.sprint.CreatedFor != "" && sprint.Within == nil
	return !isPrerequisite && s.board.SprintNames(sprint, file)
}

// removesFolderOf reports whether a file is removed together with everything else in its folder.
func (s submission) removesFolderOf(c git.Change) bool {
	dir := path.Dir(c.Path)
	remains := func(f git.File) bool { return strings.HasPrefix(f.Path, dir+"/") }
	return c.Mode == git.Absent && dir != "." && !slices.ContainsFunc(s.files, remains)
}
