package workspace

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"bob/internal/lang"
	"bob/internal/workspace/git"
)

const gitHead = ".git/HEAD"

// maxInputBytes is how much of each file that setup read is searched for the names of other files.
const maxInputBytes = 256 << 10

// setupInputs records what one run of setup depended on in its checkout.
type setupInputs struct {
	// before describes every file and folder as it was before setup ran.
	before stamps
	// opened is the set of files that setup read and folders that it listed.
	opened map[string]bool
	// readFolders is the set of folders in which setup read a file.
	readFolders map[string]bool
	// outputs lists the paths that setup created, changed or removed.
	outputs []string
	// text is the setup command, followed by the scripts and settings that it read.
	text string
}

func newSetupInputs(dir, script string, before stamps, opened map[string]bool, outputs []string) setupInputs {
	in := setupInputs{before: before, opened: opened, readFolders: map[string]bool{}, outputs: outputs}
	texts := []string{script}
	for name := range opened {
		old, tracked := before[name]
		if !tracked || !old.mode.IsRegular() {
			continue
		}
		in.readFolders[path.Dir(name)] = true
		if !lang.IsProse(name) && !lang.IsLock(name) {
			texts = append(texts, readStart(dir, name))
		}
	}
	in.text = strings.Join(texts, "\n")
	return in
}

// readStart returns the start of a file, or "" if it cannot be read. Setup may have replaced the file with a link
// or a pipe, so the read stays inside dir and does not block.
func readStart(dir, name string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, maxInputBytes))
	return string(text)
}

var gitCommand = regexp.MustCompile("(^|[\\s\"'`(;&|=/])git([\\s\"']|\\+file)")

// usesGit reports whether setup may have read files from git's history, which the watcher cannot see.
func (in setupInputs) usesGit() bool { return in.opened[gitHead] && gitCommand.MatchString(in.text) }

// dependsOn reports whether a change to a file could alter what setup does.
func (in setupInputs) dependsOn(c git.Change) bool {
	overlaps := func(output string) bool { return containsPath(output, c.Path) || containsPath(c.Path, output) }
	if in.opened[c.Path] || lang.IsManifest(c.Path) || slices.ContainsFunc(in.outputs, overlaps) {
		return true
	}
	switch {
	case c.Mode.Regular() && c.Mode == c.Was.Mode:
		// Only the content changed, and setup did not read it.
		return false
	case c.Was.Mode == git.Absent && c.Mode.Regular(), c.Mode == git.Absent && c.Was.Mode.Regular():
		return in.mayNotice(c.Path, c.Mode == git.Absent)
	}
	// A link, a submodule or a file's mode changed. The watcher cannot tell whether setup noticed.
	return true
}

// mayNotice reports whether setup could notice that a file was added or removed. The watcher does not see a
// test for a file's existence, so the answer errs towards yes: for a hidden file, for a neighbour of a file
// that setup read, for a file in a folder that setup listed, and for a name that setup's scripts mention.
func (in setupInputs) mayNotice(name string, gone bool) bool {
	if in.readFolders[path.Dir(name)] || strings.Contains("/"+name, "/.") {
		return true
	}
	// The folders above a file are created with it, and may be removed with it, so they are checked too.
	for ; name != "."; name = path.Dir(name) {
		_, existed := in.before[name]
		if existed && !gone {
			return false
		}
		if in.opened[path.Dir(name)] || strings.Contains(in.text, path.Base(name)) {
			return true
		}
	}
	return false
}

// containsPath reports whether the path inner is outer or lies under it.
func containsPath(outer, inner string) bool { return strings.HasPrefix(inner+"/", outer+"/") }
