package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/lang/detect"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// ProjectQuery says for what [ResolveProject] finds the settings.
type ProjectQuery struct {
	// Own has the settings of a board or of flags, which win over all others. OwnSource names them for the user.
	Own       project.Project
	OwnSource string
	// Dir is the folder of the repository in which detection looks. It is empty for the top.
	Dir string
	// Commit is the commit that detection reads. It is empty in a repository that has none.
	Commit string
	// Review is set if the settings are to judge these commits, which then have no say in them. It replaces Commit.
	Review *git.Range
}

// Project is a project's settings, with commands that start at the top of the repository, and where they came from.
// Its Test is empty if nothing says how the project is tested.
type Project struct {
	project.Project
	// Source names, for the user, each place that gave a setting.
	Source string
	// File has the settings of bob.yaml. It is nil if none applies.
	File *project.Project
	// Detected is what detection found, with commands that start in the query's Dir. It is zero unless it was used.
	Detected detect.Result
	// Notes are sentences for the user, about what was left out or is unsure.
	Notes []string
}

// ResolveProject returns how a project is built and tested. Every command gets its settings here.
// The query's own settings win over those of bob.yaml. Detection is used only if neither has a test.
func ResolveProject(ctx context.Context, user git.UserRepo, q ProjectQuery) (Project, error) {
	p := Project{Project: q.Own}
	var sources []string
	if q.Own.Fingerprint() != (project.Project{}).Fingerprint() {
		sources = append(sources, q.OwnSource)
	}
	add := func(defaults project.Project, source string) {
		before := p.Fingerprint()
		p.Project = p.Over(defaults)
		if p.Fingerprint() != before {
			sources = append(sources, source)
		}
	}

	file, err := findProjectFile(ctx, user, q.Review)
	if err != nil {
		return Project{}, err
	}
	p.Notes = file.notes
	if file.name != "" {
		settings, err := project.Parse(file.name, file.content)
		if err != nil {
			return Project{}, err
		}
		p.File = &settings
		add(settings, file.name)
		there := settings.TestDir() + "/"
		apart := there != "/" && q.Dir != "" && !strings.HasPrefix(there, q.Dir+"/") && !strings.HasPrefix(q.Dir+"/", there)
		if apart && q.Own.Test == "" {
			p.Notes = append(p.Notes, fmt.Sprintf("The test in %s starts in %s, but this project is in %s/. "+
				"If that suite does not cover it, give the board a test of its own.", file.name, there, q.Dir))
		}
	}
	if p.Test == "" {
		detected, source, err := detectProject(ctx, user, q)
		if err != nil {
			return Project{}, err
		}
		p.Detected = detected
		p.Notes = append(p.Notes, detected.Notes...)
		add(detected.In(q.Dir), source)
	}
	p.Source = strings.Join(sources, " and ")
	return p, nil
}

// Warnings returns the events that show the notes on a project to the user.
func Warnings(notes []string) (events []journal.Event) {
	for _, note := range notes {
		events = append(events, journal.Warned{Text: note})
	}
	return events
}

// detectProject detects the project in the query's commit, and says for the user what it read.
func detectProject(ctx context.Context, user git.UserRepo, q ProjectQuery) (_ detect.Result, source string, err error) {
	commit := q.Commit
	source = "detection"
	if q.Review != nil {
		commit = q.Review.Base
	}
	files, err := user.FS(ctx, commit)
	if err != nil {
		return detect.Result{}, "", err
	}
	found := detectIn(files, q.Dir)
	// A branch that begins a project is all there is to read, and the base has no test that it could evade.
	if q.Review != nil && found.Test == "" && !HasCode(files) {
		files, err = user.FS(ctx, q.Review.Head)
		if err != nil {
			return detect.Result{}, "", err
		}
		found = detectIn(files, q.Dir)
		source = "detection in the branch, as the base has no code"
	}
	if found.Stack != "" {
		source += " (" + found.Stack + ")"
	}
	return found, source, nil
}

func detectIn(files fs.FS, dir string) detect.Result {
	folder, err := fs.Sub(files, cmp.Or(dir, "."))
	if err != nil {
		return detect.Result{}
	}
	return detect.Project(folder)
}

// HasCode reports whether a tree has any file other than notes, a licence and the like.
func HasCode(files fs.FS) (found bool) {
	// A folder that cannot be listed has no file to find.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !lang.IsStarterFile(name) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// projectFile is the bob.yaml that applies. Its name, which is for messages, is empty if there is none.
type projectFile struct {
	name    string
	content []byte
	notes   []string
}

// findProjectFile returns the bob.yaml of the user's working tree, or the one that may judge the commits under review.
func findProjectFile(ctx context.Context, user git.UserRepo, review *git.Range) (projectFile, error) {
	if review == nil {
		file, err := readProjectFile(os.DirFS(user.Root), project.FileName)
		if err == nil && file.name == "" {
			err = checkNoStrayProjectFile(os.DirFS(user.Root))
		}
		return file, err
	}
	branch, err := user.FS(ctx, review.Head)
	if err != nil {
		return projectFile{}, err
	}
	// The branch's file is only compared, so it does not matter if it cannot be read.
	theirs, _ := readProjectFile(branch, project.FileName)
	isTheirs := func(f projectFile) bool {
		return theirs.name != "" && text.LF(string(f.content)) == text.LF(string(theirs.content))
	}

	file, err := committedProjectFile(ctx, user, review.Base)
	if err == nil && file.name == "" {
		file, err = untrackedProjectFile(ctx, user)
		// A merge that is not yet committed puts the branch's file in the working tree.
		if isTheirs(file) {
			file = projectFile{}
		}
	}
	if err == nil && file.name == "" && review.Target != review.Base {
		file, err = committedProjectFile(ctx, user, review.Target)
	}
	if theirs.name != "" && !isTheirs(file) {
		file.notes = []string{"The branch's own " + project.FileName + " is not used, because a branch may not choose how it is judged."}
	}
	return file, err
}

func committedProjectFile(ctx context.Context, user git.UserRepo, commit string) (projectFile, error) {
	files, err := user.FS(ctx, commit)
	if err != nil {
		return projectFile{}, err
	}
	return readProjectFile(files, project.FileName+" at "+text.ShortCommit(commit))
}

// untrackedProjectFile returns the working tree's bob.yaml, unless it came from the commit that is checked out.
func untrackedProjectFile(ctx context.Context, user git.UserRepo) (projectFile, error) {
	checkedOut, err := user.FS(ctx, user.Head)
	if err != nil {
		return projectFile{}, err
	}
	top, err := fs.ReadDir(checkedOut, ".")
	// Some file systems ignore letter case, so that a committed Bob.yaml would be read as the file.
	if err != nil || slices.ContainsFunc(top, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), project.FileName) }) {
		return projectFile{}, err
	}
	return readProjectFile(os.DirFS(user.Root), "the untracked "+project.FileName)
}

// readProjectFile reads the bob.yaml at the top of a tree, if there is one, and gives it the name.
func readProjectFile(files fs.FS, name string) (projectFile, error) {
	info, err := fs.Stat(files, project.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return projectFile{}, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return projectFile{}, usage.Errorf("%s is not a plain file; move it away, and write one with `bob init board`", name)
	}
	content, err := fs.ReadFile(files, project.FileName)
	if err != nil {
		return projectFile{}, usage.Errorf("%s cannot be read (%v); make it readable, or remove it", name, err)
	}
	return projectFile{name: name, content: content}, nil
}

// checkNoStrayProjectFile refuses a project file under a name that bob does not read, whose checks would be skipped in silence.
func checkNoStrayProjectFile(files fs.FS) error {
	const stray = "bob.yml"
	if info, err := fs.Stat(files, stray); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // There is no such file.
	}
	content, _ := fs.ReadFile(files, stray)
	// A board, or another program's file, may have that name.
	if _, err := project.Parse(stray, content); err != nil {
		return nil //nolint:nilerr // It is no project file.
	}
	return usage.Errorf("bob reads %s, and not %s; rename the file", project.FileName, stray)
}
