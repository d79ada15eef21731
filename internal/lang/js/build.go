package js

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

const outputFolders = `(dist|build|lib|out|esm|cjs)`

var (
	// outputInEntry matches a path into a folder of built code, in the entry points of a package or in a command.
	outputInEntry = regexp.MustCompile(`(?:^|["' ])(?:\./)?` + outputFolders + `(?:/|$|["' ])`)
	// outputInImport matches such a path in a test.
	outputInImport = regexp.MustCompile(`["'](?:\.\.?/)+` + outputFolders + `["'/]`)
	importsParent  = regexp.MustCompile(`(?:from |require\(|import\()["'](?:\.\./)*\.\./?["']`)
	testFile       = regexp.MustCompile(`(?:^|/|\.)(?:tests?|spec|__tests__)(?:[/.].*)?\.[cm]?[jt]sx?$`)
)

// maxScannedTests bounds the search for a test that imports built code.
const maxScannedTests = 200

// missingBuild returns the build that the tests need, if none of their own steps is one.
// It belongs in the test command and not in setup, or the tests would not see a change to the code.
func (w *workspace) missingBuild(steps []step) []step {
	if len(steps) == 0 || slices.ContainsFunc(steps, func(s step) bool { return s.role() == roleBuild && s.pkg == w.top }) {
		return nil
	}
	testsNeedIt := slices.ContainsFunc(steps, func(s step) bool {
		buildsItself := slices.ContainsFunc(steps, func(other step) bool { return other.pkg == s.pkg && other.role() == roleBuild })
		return !buildsItself && (w.namesOutput(s.pkg, outputInEntry, strings.Join(s.args(), " ")) || w.testsImportOutput(s.pkg))
	})
	if testsNeedIt {
		return w.build(w.top)
	}
	return w.buildImported()
}

// maxNamedBuilds keeps the test command short. With more members to build, the whole workspace is built.
const maxNamedBuilds = 6

// buildImported returns the step that builds the members whose built code other packages import, or none.
// It leaves out applications if it can, since their builds are slow and often need the network.
func (w *workspace) buildImported() []step {
	imported := slices.DeleteFunc(slices.Clone(w.members), func(p *nodePackage) bool { return !w.isImportedAsBuilt(p) })
	lacksScript := slices.ContainsFunc(imported, func(p *nodePackage) bool { return !p.hasScript("build") })
	switch {
	case len(imported) == 0:
		return nil
	case lacksScript || len(imported) > maxNamedBuilds || len(imported) == len(w.membersWith("build")):
		return w.build(w.top)
	}
	f := &fanOut{script: "build"}
	for _, p := range imported {
		f.steps = append(f.steps, w.build(p)...)
	}
	return []step{{pkg: w.top, dir: ".", fanOut: f}}
}

// build returns the step that builds a package, or none. For the top package of a workspace, that may be the build of the members.
func (w *workspace) build(p *nodePackage) []step {
	for _, script := range []string{"build", "compile"} {
		switch {
		case p.hasScript(script):
			return []step{{pkg: p, dir: p.dir, scripts: []string{script}, isScript: true}}
		case p == w.top && len(w.membersWith(script)) > 0:
			return []step{{pkg: p, dir: p.dir, fanOut: &fanOut{script: script, toAll: true}}}
		}
	}
	return nil
}

// namesOutput reports whether a pattern finds, in a text, a folder of the package that a clean checkout lacks.
func (w *workspace) namesOutput(p *nodePackage, pattern *regexp.Regexp, content string) bool {
	return slices.ContainsFunc(pattern.FindAllStringSubmatch(content, -1), func(m []string) bool {
		ignored := regexp.MustCompile(`(?m)^(?:\S*/)?` + m[1] + `(?:/\**)?\s*$`)
		_, err := fs.Stat(p.files.FS, m[1])
		return err != nil || ignored.MatchString(w.top.files.Read(".gitignore")+"\n"+p.files.Read(".gitignore"))
	})
}

// hasBuiltEntry reports whether importing the package by its name leads to built code.
func (w *workspace) hasBuiltEntry(p *nodePackage) bool {
	return w.namesOutput(p, outputInEntry, cmp.Or(string(p.Exports), p.Main))
}

// isImportedAsBuilt reports whether another package of the workspace depends on a member's built code.
func (w *workspace) isImportedAsBuilt(member *nodePackage) bool {
	depends := func(p *nodePackage) bool { return p.dependsOn(member.Name) }
	return (depends(w.top) || slices.ContainsFunc(w.members, depends)) && w.hasBuiltEntry(member)
}

// testsImportOutput reports whether a package's tests import its built code, by a path or through its entry points.
func (w *workspace) testsImportOutput(p *nodePackage) bool {
	tests := slices.DeleteFunc(p.files.Files(), func(name string) bool { return !testFile.MatchString(name) })
	builtEntry := w.hasBuiltEntry(p)
	importsName := regexp.MustCompile(`(?:from |require\(|import\()["']` + regexp.QuoteMeta(p.Name) + `["'/]`)
	return slices.ContainsFunc(tests[:min(len(tests), maxScannedTests)], func(name string) bool {
		content := p.files.Read(name)
		// Inside the sources, such paths lead to other sources.
		if top, _, _ := strings.Cut(name, "/"); top == "src" || top == "source" {
			return false
		}
		importsEntry := p.Name != "" && importsName.MatchString(content) ||
			path.Dir(path.Dir(name)) == "." && importsParent.MatchString(content)
		return builtEntry && importsEntry || w.namesOutput(p, outputInImport, content)
	})
}

// sortedMembers returns the members, each after those that it depends on.
func (w *workspace) sortedMembers() (sorted []*nodePackage) {
	visited := map[*nodePackage]bool{}
	var visit func(*nodePackage)
	visit = func(p *nodePackage) {
		if visited[p] {
			return
		}
		visited[p] = true
		for _, other := range w.members {
			if p.dependsOn(other.Name) {
				visit(other)
			}
		}
		sorted = append(sorted, p)
	}
	for _, p := range w.members {
		visit(p)
	}
	return sorted
}

// isListedInOrder reports whether npm, which goes through the members as they are listed, builds each after its dependencies.
func (w *workspace) isListedInOrder() bool {
	return len(memberPatterns(w.top)) == 1 && slices.Equal(w.sortedMembers(), w.members)
}

// inDependencyOrder returns a command that runs the script of a fan-out in one member after another.
func (w *workspace) inDependencyOrder(f *fanOut) string {
	var commands []string
	for _, p := range w.sortedMembers() {
		if p.hasScript(f.script) && (f.toAll || slices.ContainsFunc(f.steps, func(s step) bool { return s.pkg == p })) {
			commands = append(commands, inFolder(p.dir, w.manager.run(f.script)))
		}
	}
	return cmp.Or(strings.Join(commands, " && "), "true")
}
