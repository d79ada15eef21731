package js

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"

	"bob/internal/lang/spec"
)

type packageJSON struct {
	Name, PackageManager, Main             string
	Scripts, Dependencies, DevDependencies map[string]string
	// Each of these has several forms.
	Workspaces, Exports, Bin json.RawMessage
	// These are the settings of tools.
	Jest, Mocha, Prettier json.RawMessage
}

// parsePackage returns as much of a package.json as is valid.
func parsePackage(content string) (manifest packageJSON) {
	_ = json.Unmarshal([]byte(content), &manifest)
	return manifest
}

// nodePackage is a folder with a package.json.
type nodePackage struct {
	packageJSON
	// dir is its folder, from the top of the project, and files are those in it.
	dir   string
	files spec.Project
}

func readPackage(top spec.Project, dir string) *nodePackage {
	files := top.Sub(dir)
	return &nodePackage{packageJSON: parsePackage(files.Read("package.json")), dir: dir, files: files}
}

func (p *nodePackage) dependsOn(name string) bool {
	return p.Dependencies[name] != "" || p.DevDependencies[name] != ""
}

// hasScript reports whether the package defines a script, other than the placeholder that "npm init" writes.
func (p *nodePackage) hasScript(name string) bool {
	return strings.TrimSpace(p.Scripts[name]) != "" && !strings.Contains(p.Scripts[name], "no test specified")
}

// workspace is a project's top package, and the packages that are installed along with it. Most projects have none of those.
type workspace struct {
	top     *nodePackage
	members []*nodePackage
	manager packageManager
	// separate are the folders of other packages that a script turns to. They need an installation of their own.
	separate []string
	// stepsLeft bounds the expansion of scripts that call each other many times.
	stepsLeft int
}

const maxSteps = 10_000

func readWorkspace(p spec.Project) *workspace {
	w := &workspace{top: readPackage(p, "."), stepsLeft: maxSteps}
	w.manager = detectManager(w.top)
	patterns := memberPatterns(w.top)
	if len(patterns) == 0 {
		return w
	}
	for _, name := range p.Files() {
		dir := path.Dir(name)
		if path.Base(name) == "package.json" && dir != "." && isSelected(patterns, dir) {
			w.members = append(w.members, readPackage(p, dir))
		}
	}
	return w
}

// memberPatterns returns the globs of the folders of a workspace's members.
func memberPatterns(top *nodePackage) (patterns []string) {
	var listed struct{ Packages []string }
	// A list that cannot be read names no members, and the package manager reports it during setup.
	switch {
	case top.files.Has("pnpm-workspace.yaml"):
		_ = yaml.Unmarshal([]byte(top.files.Read("pnpm-workspace.yaml")), &listed)
	case json.Unmarshal(top.Workspaces, &listed.Packages) != nil:
		_ = json.Unmarshal(top.Workspaces, &listed)
	}
	return listed.Packages
}

// isSelected reports whether globs select any of the names. A glob that starts with ! excludes, and if all do, the rest is selected.
func isSelected(patterns []string, names ...string) bool {
	selected := !slices.ContainsFunc(patterns, func(pattern string) bool { return !strings.HasPrefix(pattern, "!") })
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		matches := slices.ContainsFunc(names, func(name string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), name) })
		if matches && excludes {
			return false
		}
		selected = selected || matches
	}
	return selected
}

// memberAt returns the package of the workspace in a folder, or nil.
func (w *workspace) memberAt(dir string) *nodePackage {
	for _, p := range append([]*nodePackage{w.top}, w.members...) {
		if p.dir == dir {
			return p
		}
	}
	return nil
}

// membersWith returns the members that define a script.
func (w *workspace) membersWith(script string) []*nodePackage {
	return slices.DeleteFunc(slices.Clone(w.members), func(p *nodePackage) bool { return p.Scripts[script] == "" })
}

// isSeparate reports whether the package in a folder is installed and tested apart from the workspace.
func (w *workspace) isSeparate(dir string, hasSuite bool) bool {
	if w.memberAt(dir) != nil || !fs.ValidPath(dir) {
		return false
	}
	return !hasSuite || slices.Contains(w.separate, dir) || w.top.files.Sub(dir).Has(lockFiles...)
}
