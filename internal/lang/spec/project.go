package spec

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/project"
)

// Commands is how one kind of project is set up and tested. They go into a starter board.
type Commands struct {
	// Name is the kind of project, as users know it.
	Name string
	// Note is advice for the user, in one sentence or several. Each line is shown as a note of its own.
	Note string

	// Setup, Test and Report are the board's setup, test and test_report, for a shell in the project's folder.
	// Test is empty for a project that has only checks, or only a note.
	Setup  []string
	Test   string
	Report string
	// Format, Checks, Env and Services are as in [project.Project].
	Format   string
	Checks   []project.Check
	Env      map[string]string
	Services []project.Service

	// Tools are the linters and formatters that can run after Setup. Each becomes a check if a [Step] runs it.
	Tools []Tool
	// Shell is a command for the project's folder, such as an assignment to PATH, after which a shell finds those tools.
	Shell string
	// IsSeparate reports whether a project of the same runner in a folder below needs commands of its own.
	// If it is nil, that is so only if Test is empty.
	IsSeparate func(dir string) bool

	// ExamplePaths and ExampleCheck fill in the starter board's example sprint, which adds a parser of durations.
	ExamplePaths, ExampleCheck string
}

// JUnitFile is where detected commands write their report. It is in no folder, because a runner might not create one.
const JUnitFile = "bob-junit.xml"

const maxManifestBytes = 1 << 20

// Project is the top folder of a project.
type Project struct {
	FS fs.FS
	// Steps are the commands that the repository's CI, Makefile, hooks and scripts run in this folder or below.
	Steps []Step

	// texts, if it is not nil, has the files that have been read, by their path from the repository's top. dir is this folder's.
	texts map[string]string
	dir   string
}

// NewProject returns a project that reads each file only once, since reading from a commit is slow.
func NewProject(files fs.FS) Project { return Project{FS: files, texts: map[string]string{}} }

// maxWalkedEntries bounds the search of a huge folder.
const maxWalkedEntries = 100_000

// foreignFolders contain what is installed, generated or copied, and not the project's own code.
var foreignFolders = []string{
	"node_modules", "vendor", "third_party", "third-party", "venv", "site-packages", "__pycache__", "target", "dist", "testdata",
}

// Files returns the paths of the project's own files, without those in hidden folders and in folders of dependencies.
func (p Project) Files() (names []string) {
	entries := 0
	// The error is ignored because a folder that cannot be read has nothing to detect.
	_ = fs.WalkDir(p.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > maxWalkedEntries:
			return fs.SkipAll
		case err != nil || name == ".":
		case !entry.IsDir():
			names = append(names, name)
		case entry.Name()[0] == '.' || slices.Contains(foreignFolders, entry.Name()) || p.Has(name+"/pyvenv.cfg"):
			return fs.SkipDir
		}
		return nil //nolint:nilerr // The walk goes on past a folder that cannot be read.
	})
	return names
}

// Sub returns the project in a folder below, with the steps that run there.
func (p Project) Sub(dir string) Project {
	files, err := fs.Sub(p.FS, dir)
	if err != nil || dir == "." {
		return p
	}
	sub := Project{FS: files, texts: p.texts, dir: path.Join(p.dir, dir)}
	for _, step := range p.Steps {
		if rest, below := strings.CutPrefix(step.Dir+"/", dir+"/"); below {
			step.Dir = path.Clean(rest)
			sub.Steps = append(sub.Steps, step)
		}
	}
	return sub
}

// Has reports whether any of the named files exists.
func (p Project) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := fs.Stat(p.FS, name)
		return err == nil && info.Mode().IsRegular()
	})
}

// HasMatch reports whether any file matches one of the patterns, which are those of [fs.Glob].
func (p Project) HasMatch(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(p.FS, pattern)
		return len(names) > 0
	})
}

// Read returns a file's text with LF line endings, or "" if it cannot be read. It cuts a huge file short.
func (p Project) Read(name string) string {
	if !p.Has(name) {
		return ""
	}
	if content, known := p.texts[path.Join(p.dir, name)]; known {
		return content
	}
	file, err := p.FS.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(text.NewReader(file), maxManifestBytes))
	content := text.LF(string(data))
	if p.texts != nil {
		p.texts[path.Join(p.dir, name)] = content
	}
	return content
}
