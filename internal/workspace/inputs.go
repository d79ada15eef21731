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

// inputs is what a run of setup depended on in its checkout.
type inputs struct {
	before  stamps          // all that was there
	opened  map[string]bool // the files that it read, and the folders that it listed
	near    map[string]bool // the folders of those files
	outputs []string        // what it made, changed or removed
	text    string          // the command, and the scripts and settings that it read
}

func newInputs(dir, script string, before stamps, opened map[string]bool, outputs []string) inputs {
	in := inputs{before: before, opened: opened, near: map[string]bool{}, outputs: outputs}
	texts := []string{script}
	for name := range opened {
		was, tracked := before[name]
		if !tracked || !was.mode.IsRegular() {
			continue
		}
		in.near[path.Dir(name)] = true
		if !lang.IsProse(name) && !lang.IsLock(name) {
			texts = append(texts, head(dir, name))
		}
	}
	in.text = strings.Join(texts, "\n")
	return in
}

// head returns the start of a file, which setup may have swapped for anything.
func head(dir, name string) string {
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
	text, _ := io.ReadAll(io.LimitReader(f, 256<<10))
	return string(text)
}

var gitCommand = regexp.MustCompile("(^|[\\s\"'`(;&|=/])git([\\s\"']|\\+file)")

// usesGit reports whether setup may have read files from the history, where no watch sees it.
func (in inputs) usesGit() bool { return in.opened[gitHead] && gitCommand.MatchString(in.text) }

// dependsOn reports whether a change could alter what setup does.
func (in inputs) dependsOn(c git.Change) bool {
	if in.opened[c.Path] || lang.IsManifest(c.Path) || slices.ContainsFunc(in.outputs, func(out string) bool { return nested(out, c.Path) || nested(c.Path, out) }) {
		return true
	}
	switch {
	case c.Mode.Regular() && c.Mode == c.Was.Mode:
		return false
	case c.Was.Mode == git.Absent && c.Mode.Regular(), c.Mode == git.Absent && c.Was.Mode.Regular():
		return in.looksFor(c.Path, c.Mode == git.Absent)
	}
	return true // a link, a submodule or a mode
}

// looksFor reports whether setup could tell that a file has come or gone. No
// watch sees it ask for a name, so this errs towards yes.
func (in inputs) looksFor(name string, gone bool) bool {
	if in.near[path.Dir(name)] || strings.Contains("/"+name, "/.") {
		return true
	}
	// The folders above a file come with it, and may go with it.
	for ; name != "."; name = path.Dir(name) {
		if _, was := in.before[name]; was && !gone {
			return false
		}
		if in.opened[path.Dir(name)] || strings.Contains(in.text, path.Base(name)) {
			return true
		}
	}
	return false
}

func nested(outer, inner string) bool { return strings.HasPrefix(inner+"/", outer+"/") }
