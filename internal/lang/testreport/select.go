package testreport

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// maxSelectedNames keeps the environment small. A longer list selects nothing, so all tests run.
const maxSelectedNames = 200

// plainName matches a name that needs no quoting, in a shell or in a runner's filter.
var plainName = regexp.MustCompile(`^[\w.]+$`)

// SelectionScript returns shell text to put before a test command. Through the environment, it narrows the run
// to some tests where the runner allows that, and with uncached it forbids cached results.
// With no tests it selects all. Running more than was asked is always safe.
func SelectionScript(only []Test, uncached bool) (script string) {
	var names []string
	for _, t := range only {
		names = append(names, t.Func())
	}
	slices.Sort(names)
	names = slices.Compact(names)
	isPlain := !slices.ContainsFunc(names, func(name string) bool { return !plainName.MatchString(name) })
	canSelect := isPlain && len(names) > 0 && len(names) <= maxSelectedNames

	var noCache, selections []string
	for _, r := range lang.Runners() {
		if uncached && r.Uncached != "" {
			noCache = append(noCache, r.Uncached)
		}
		if canSelect && r.Select != nil {
			selections = append(selections, r.Select(names))
		}
	}
	// Two commands are needed, because both may add to the same variable.
	for _, assignments := range [][]string{noCache, selections} {
		if len(assignments) > 0 {
			script += "export " + strings.Join(assignments, " ") + "; "
		}
	}
	return script
}

// suiteFile is a test file that can be taken away without harm to other suites.
type suiteFile struct {
	repoPath, projectPath string
	group                 suiteGroup
}

// suiteGroup is the test files of one kind in one project.
type suiteGroup struct {
	kind *spec.SuiteFiles
	dir  string
}

func (f suiteFile) contains(t Test) bool {
	return f.group.kind.Contains(f.repoPath, f.projectPath, t.Suite)
}

// UnneededFiles returns the test files that the wanted tests surely do not need, such as those of other Go packages.
// Taking them away narrows a run. A file that the test command names is always needed.
//
// The files are paths in the repository, and projectPath turns one into a path in the project.
func UnneededFiles(files []string, wanted []Test, command string, projectPath func(string) string) (unneeded []string) {
	if len(wanted) == 0 {
		return nil
	}
	var candidates []suiteFile
	runners := lang.Runners()
	exists := make(map[string]bool, len(files))
	for _, name := range files {
		exists[name] = true
	}
	for _, name := range files {
		i := slices.IndexFunc(runners, func(r spec.Runner) bool { return r.SuiteFiles != nil && r.SuiteFiles.Is(name) })
		if i >= 0 && !strings.Contains(projectPath(name), "testdata/") {
			group := suiteGroup{runners[i].SuiteFiles, projectOf(name, runners[i], exists)}
			candidates = append(candidates, suiteFile{name, projectPath(name), group})
		}
	}
	// A suite's name need not end like its folder, so nothing is left out unless every wanted suite is found in some file.
	suites := slices.CompactFunc(slices.Clone(wanted), func(a, b Test) bool { return a.Suite == b.Suite })
	for _, t := range suites {
		if !slices.ContainsFunc(candidates, func(f suiteFile) bool { return f.contains(t) }) {
			return nil
		}
	}
	// A runner fails if it finds no test file, so a project with no wanted test keeps all of its files.
	narrowed := map[suiteGroup]bool{}
	for _, f := range candidates {
		narrowed[f.group] = narrowed[f.group] || slices.ContainsFunc(suites, f.contains)
	}
	for _, f := range candidates {
		if narrowed[f.group] && !strings.Contains(command, path.Base(f.repoPath)) && !slices.ContainsFunc(suites, f.contains) {
			unneeded = append(unneeded, f.repoPath)
		}
	}
	return unneeded
}

// projectOf returns the nearest folder above a file that has one of a runner's project files, or else the top.
func projectOf(name string, r spec.Runner, exists map[string]bool) string {
	dir := path.Dir(name)
	for path.Dir(dir) != dir && !slices.ContainsFunc(r.ProjectFiles, func(file string) bool { return exists[dir+"/"+file] }) {
		dir = path.Dir(dir)
	}
	return dir
}
