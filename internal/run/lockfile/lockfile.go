// Package lockfile finds the lock files that belong to a sprint's changed manifests, and brings them up to date.
//
// Start reading at [Find]. The worker's setup tool and the sprint loop update the locks, and a gate verifies them.
// What bob knows of each package manager is in its language's folder, as a [spec.Locker].
package lockfile

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/lang/spec"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Repository reads commits and trees. [git.Clone] implements it.
type Repository interface {
	Files(ctx context.Context, commit string) ([]git.File, error)
	Read(ctx context.Context, f git.File) (string, error)
}

// Lock is the lock file of a changed manifest. The sprint may change it, whatever its paths say.
type Lock struct {
	// Path is the lock's path in the repository, and Manifest that of a changed manifest.
	Path, Manifest string
	// Exists is set if the work has the file.
	Exists bool
	// Affected is set if the lock may be stale: a manifest changed in a part that the lock records.
	Affected bool

	locker spec.Locker
}

// Locks is a list of lock files.
type Locks []Lock

// Has reports whether a file is one of the locks.
func (locks Locks) Has(name string) bool {
	return slices.ContainsFunc(locks, func(l Lock) bool { return l.Path == name })
}

// Affected returns the locks that may be stale, and that bob can update.
func (locks Locks) Affected() Locks {
	return slices.DeleteFunc(slices.Clone(locks), func(l Lock) bool { return !l.Affected || l.locker.Update == "" })
}

// Work is the work of a sprint so far.
type Work struct {
	Board board.Board
	// Allows reports whether the sprint may change a file. A manifest that it may not change has no lock.
	Allows func(path string) bool
	// Tree is a commit or tree, and Changes lists the files in which it differs from the base.
	Tree    string
	Changes []git.Change
}

// Find returns the locks of the manifests that some work changes.
func Find(ctx context.Context, repo Repository, w Work) (Locks, error) {
	var locks Locks
	var exists map[string]bool
	for _, c := range w.Changes {
		lockers := lockersOf(c.Path)
		if len(lockers) == 0 || !w.Allows(c.Path) {
			continue
		}
		if exists == nil {
			files, err := repo.Files(ctx, w.Tree)
			if err != nil {
				return nil, err
			}
			exists = map[string]bool{}
			for _, f := range files {
				exists[f.Path] = true
			}
		}
		for _, l := range w.locksOf(c.Path, lockers, exists) {
			affected, err := changesPins(ctx, repo, l.locker, c)
			if err != nil {
				return nil, err
			}
			l.Affected = affected && w.canUpdate(l, exists)
			if i := slices.IndexFunc(locks, func(known Lock) bool { return known.Path == l.Path }); i < 0 {
				locks = append(locks, l)
			} else if l.Affected {
				locks[i] = l
			}
		}
	}
	return locks, nil
}

func lockersOf(manifest string) []spec.Locker {
	return slices.DeleteFunc(lang.Lockers(), func(l spec.Locker) bool { return l.Manifest != path.Base(manifest) })
}

// locksOf returns the locks in the nearest folder that has or had any, from the manifest's own upwards.
// It also returns a lock that does not exist yet, if the project cannot be set up or built without it.
func (w Work) locksOf(manifest string, lockers []spec.Locker, exists map[string]bool) Locks {
	var locks Locks
	add := func(dir string, locker spec.Locker) {
		name := path.Join(dir, locker.Lock)
		locks = append(locks, Lock{Path: name, Manifest: manifest, Exists: exists[name], locker: locker})
	}
	found := false
	top := path.Dir(manifest)
	for dir := top; ; dir = path.Dir(dir) {
		for _, locker := range lockers {
			name := path.Join(dir, locker.Lock)
			known := exists[name] || slices.Contains(git.Paths(w.Changes), name)
			if locker.Enforced && dir == path.Dir(manifest) || !locker.Enforced && known {
				add(dir, locker)
				found = found || !locker.Enforced
			}
		}
		if exists[path.Join(dir, path.Base(manifest))] && w.Board.Contains(path.Join(dir, path.Base(manifest))) {
			top = dir
		}
		if found || dir == "." {
			break
		}
	}
	for _, locker := range lockers {
		if !found && locker.Frozen != nil && locker.Frozen.MatchString(w.Board.Setup) && isSetUp(w.Board, top) {
			add(top, locker)
		}
	}
	return locks
}

// canUpdate is false for the lock of a project that is gone or is only test data, and for a lock that the work removes.
func (w Work) canUpdate(l Lock, exists map[string]bool) bool {
	removed := !l.Exists && slices.Contains(git.Paths(w.Changes), l.Path)
	return !removed && exists[path.Join(path.Dir(l.Path), l.locker.Manifest)] && !lang.IsSample(w.Board.ProjectPath(l.Manifest))
}

func changesPins(ctx context.Context, repo Repository, locker spec.Locker, c git.Change) (bool, error) {
	if locker.Pins == nil {
		return true, nil
	}
	old, err := repo.Read(ctx, c.Was)
	if err != nil {
		return false, err
	}
	new, err := repo.Read(ctx, c.File)
	return locker.Pins(text.Decode([]byte(old))) != locker.Pins(text.Decode([]byte(new))), err
}

// isSetUp reports whether the board's setup appears to run in a folder: one that it names, or else the project's own or one above.
func isSetUp(b board.Board, dir string) bool {
	return dir == "." || strings.HasPrefix(b.Dir+"/", dir+"/") || lang.Names(b.Setup, b.ProjectPath(dir))
}

var changesFolder = regexp.MustCompile(`\b(?:cd|pushd) +[^&;\s]|\s(?:-C|--prefix|--dir|--cwd|--directory|--project)\b`)

// staysIn reports whether dir is the project's folder or one above it, and the board's setup goes into no other.
func staysIn(b board.Board, dir string) bool {
	setup := strings.TrimPrefix(b.Setup, strings.TrimSuffix(project.CommandIn(b.Dir, ":"), ":"))
	return (dir == "." || strings.HasPrefix(b.Dir+"/", dir+"/")) && !changesFolder.MatchString(setup)
}

// Program returns the name of the package manager that writes the lock.
func (l Lock) Program() string { return l.locker.Program }

// IsEnforced reports whether no build accepts the lock if it is stale, so that the suite verifies it.
func (l Lock) IsEnforced() bool { return l.locker.Enforced }

// UpdateCommand returns the command that brings the lock up to date. Like setup, it has the network, unless the board has no setup.
// If a merge has left conflict markers in the lock, the command starts from the version in the commit base.
func (l Lock) UpdateCommand(b board.Board, base string) sandbox.Command {
	file := text.ShellQuote("./" + l.Path)
	resolve := fmt.Sprintf("if grep -qs '^<<<<<<< ' %s; then git show %s >%[1]s; fi", file, text.ShellQuote(base+":"+l.Path))
	return command(b, resolve+"; "+l.updateScript(b))
}

// StaleExit is the exit code of VerifyCommand for a lock that an update changes.
const StaleExit = 97

// VerifyCommand returns a command that updates the lock, and exits with 0 if that changed nothing.
func (l Lock) VerifyCommand(b board.Board) sandbox.Command {
	// Line ends do not count, because a checkout may have other ones than the package manager writes.
	sum := fmt.Sprintf(`"$(tr -d '\r' <%s | cksum)"`, text.ShellQuote("./"+l.Path))
	script := fmt.Sprintf(`before=%s; (%s) || exit; [ "$before" = %[1]s ] || exit %[3]d`, sum, l.updateScript(b), StaleExit)
	return command(b, script)
}

func command(b board.Board, script string) sandbox.Command {
	return sandbox.Command{Script: script, Network: b.Setup != "", Services: sandbox.NoServices}
}

// WithoutSetup returns the project with which to prepare a new checkout for a lock's command.
// The command needs the project's variables, but a frozen setup would fail before it.
func WithoutSetup(b board.Board) project.Project {
	p := b.Project
	p.Setup = ""
	return p
}

// updateScript returns a script whose exit code is that of the update.
func (l Lock) updateScript(b board.Board) string {
	dir := path.Dir(l.Path)
	subshell := func(script string) string { return "(eval " + text.ShellQuote(workspace.Script(script).Script) + ")" }
	thaw := cmp.Or(l.locker.Thaw, ":")
	update := fmt.Sprintf("cd %s && { %s; }", text.ShellQuote("./"+dir), l.locker.Update)
	unfrozen := ""
	if l.locker.Unfreeze != nil && isSetUp(b, dir) {
		unfrozen = l.locker.Unfreeze(b.Setup)
	}
	switch {
	case b.Setup == "":
		return thaw + "; " + update
	case unfrozen != "" && staysIn(b, dir):
		return thaw + "; " + subshell(unfrozen)
	case unfrozen != "":
		// The setup's install may be for another folder. If it is not, the plain update may fail for want of its flags.
		return fmt.Sprintf("%s; %s && { (%s) || true; }", thaw, subshell(unfrozen), update)
	}
	// The setup may be what installs the package manager. It is expected to fail later, on the stale lock.
	return fmt.Sprintf("%s; command -v %s >/dev/null || %s; %s", thaw, l.locker.Program, subshell(b.Setup), update)
}

// Abandoned returns the locks that some work removes although their manifest stays, and gets no other lock.
// exists reports whether the work has a file.
func Abandoned(changes []git.Change, exists func(path string) bool) (removed []string) {
	for _, c := range changes {
		if c.Mode != git.Absent {
			continue
		}
		dir := path.Dir(c.Path)
		hasLock := func(l spec.Locker) bool { return exists(path.Join(dir, l.Lock)) }
		abandoned := slices.ContainsFunc(lang.Lockers(), func(l spec.Locker) bool {
			return l.Lock == path.Base(c.Path) && l.Update != "" && !l.Enforced &&
				exists(path.Join(dir, l.Manifest)) && !slices.ContainsFunc(lockersOf(l.Manifest), hasLock)
		})
		if abandoned {
			removed = append(removed, c.Path)
		}
	}
	return removed
}
