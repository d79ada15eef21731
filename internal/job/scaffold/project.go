package scaffold

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang/detect"
	"bob/internal/lang/spec"
)

// ProposalName is the file beside bob.yaml to which found commands go if the user has a bob.yaml of their own.
const ProposalName = "bob.proposed.yaml"

// Project is a project file that was written from detection.
type Project struct {
	File
	// Stack is the kind of project, or "" if none was recognised.
	Stack string   `json:"stack"`
	Notes []string `json:"notes,omitempty"`
	// Settings is what was detected, which is what the file has if it was written.
	Settings project.Project `json:"detected"`
}

// WriteProject writes bob.yaml at the top of a repository, for the project in its folder dir.
func WriteProject(top, dir string, force bool) (*Project, error) {
	found := Detect(top, dir)
	file, err := save(filepath.Join(top, project.FileName), []byte(detectedFile(found, dir)), 0o644, force)
	if err != nil {
		return nil, err
	}
	return &Project{File: file, Stack: found.Stack, Notes: found.Notes, Settings: found.In(dir)}, nil
}

// Detect detects the project in the folder dir of a working tree.
func Detect(top, dir string) detect.Result { return detect.Project(os.DirFS(filepath.Join(top, dir))) }

func detectedFile(found detect.Result, dir string) string {
	origin := "`bob init` recognised no kind of project, so fill in test, and setup if it needs any."
	if found.Test != "" {
		origin = "`bob init` detected this from the project's files (" + found.Stack + "), and ran none of it."
	}
	return found.In(dir).File(append([]string{origin}, found.Notes...)...)
}

// OfferProject saves the text of a project file for the project in dir. It becomes bob.yaml if there is none, if that
// is still as `bob init` wrote it, or with force. Otherwise it goes to [ProposalName]. A file that is replaced gets a backup.
func OfferProject(top, dir, text string, force bool) (File, error) {
	existing := spec.Project{FS: os.DirFS(top)}.Read(project.FileName)
	untouched := existing == detectedFile(Detect(top, dir), dir)
	file, err := save(filepath.Join(top, project.FileName), []byte(text), 0o644, force || untouched)
	if err != nil || file.Written {
		return file, err
	}
	return save(filepath.Join(top, ProposalName), []byte(text), 0o644, true)
}

// covers reports whether the test of a project file is for the project in dir, as far as its text tells.
// One repository can hold several projects, and the suite of one must not pass for that of another.
func covers(file project.Project, dir string) bool {
	if dir == "" {
		return file.TestDir() == ""
	}
	return slices.ContainsFunc(strings.FieldsFunc(file.Test, isShellSeparator), func(word string) bool {
		return strings.HasPrefix(path.Clean(word)+"/", dir+"/")
	}) || file.TestDir() == dir
}

func isShellSeparator(r rune) bool { return strings.ContainsRune(" \n;&|()='\"", r) }

// Apart returns the settings that a board in dir needs of its own, given those detected there, so that it does not
// take the commands of another project from bob.yaml. It returns zero settings if the file serves the board.
func Apart(file, detected project.Project, dir string) project.Project {
	if file.Test == "" || covers(file, dir) || file.Test == detected.In(dir).Test {
		return project.Project{}
	}
	if file.TestDir() == "" {
		// The file's checks and services are for the whole repository.
		return detected
	}
	return detected.Alone()
}
