package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

var projectFiles = []string{"pyproject.toml", "setup.py", "pytest.ini", "requirements.txt", "manage.py", "Pipfile"}

func detect(p spec.Project) (spec.Commands, bool) {
	if !p.Has(projectFiles...) && !p.Has("conftest.py", "tox.ini", "runtests.py") &&
		!p.HasMatch("*requirements*.txt", "requirements/*.txt", "test_*.py", "tests.py", "test/test*.py", "tests/test*.py") {
		return spec.Commands{}, false
	}
	e := newEnvironment(p)
	c := spec.Commands{Shell: activate, Env: map[string]string{}, ExamplePaths: `"src/**", "tests/**"`}
	// A folder below with a manifest of its own has its own dependencies, unless it is a member of the workspace.
	c.IsSeparate = func(dir string) bool {
		hasManifest := p.Has("pyproject.toml", "setup.py", "Pipfile") || len(e.files) > 0
		isPackage := p.Sub(dir).Has("pyproject.toml", "setup.py")
		return !slices.Contains(e.members, dir) && (isPackage || !hasManifest)
	}
	var packages []string
	var suites []suite
	for _, dir := range append([]string{"."}, e.members...) {
		isElsewhere := func(folder string) bool {
			return dir == "." && p.Sub(folder).Has(projectFiles...) && (slices.Contains(e.members, folder) || c.IsSeparate(folder))
		}
		s := e.suiteIn(dir, isElsewhere, &c)
		if s.hasTests || len(e.members) == 0 {
			suites = append(suites, s)
		}
	}
	if len(suites) == 0 {
		suites = []suite{e.suiteIn(".", func(string) bool { return false }, &c)}
	}
	var commands, reports []string
	for _, s := range suites {
		packages = appendNew(packages, s.packages...)
		commands = append(commands, s.inFolder(s.command))
		if s.writesReport {
			reports = append(reports, path.Join(s.dir, spec.JUnitFile))
		}
	}
	c.Name = suites[0].name
	c.ExampleCheck = activate + " && " + suites[0].inFolder(suites[0].example)
	c.Test = activate + " && " + commands[0]
	c.Report = strings.Join(reports, ",")
	if len(commands) > 1 {
		// pytest exits with 5 if a run is narrowed to the tests of another member.
		const record = ") || [ $? = 5 ] || failed=1; "
		c.Test = activate + "; failed=0; (" + strings.Join(commands, record+"(") + record + "exit $failed"
	}
	if len(reports) > 1 {
		c.Report = "{" + c.Report + "}"
	}
	c.Setup = e.setup(packages...)
	c.Tools = e.tools()
	return c, true
}

// suite is the tests of one folder.
type suite struct {
	name, dir, command, example string
	// packages are what the command needs.
	packages               []string
	hasTests, writesReport bool
}

func (s suite) inFolder(command string) string {
	if s.dir == "." {
		return command
	}
	return "cd " + text.ShellQuote(s.dir) + " && " + command
}

var (
	// unittestFile matches the files that unittest collects, and pytestFile those that pytest does.
	unittestFile = regexp.MustCompile(`(?:^|/)test[^/]*\.py$`)
	pytestFile   = regexp.MustCompile(`(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$`)
	testCase     = regexp.MustCompile(`(?m)^\s*(?:async )?def test`)
	sideFolder   = regexp.MustCompile(`(?i)(?:^|/)(?:docs?|examples?|demos?|samples?|fixtures?|templates?|build|[^/]*\{[^/]*)/`)
	stopsEarly   = regexp.MustCompile(`addopts[^\n]*(?:\n[ \t][^\n]*)*?(?:[ "']-x\b|--exitfirst|--maxfail)`)
	pytestConfig = regexp.MustCompile(`(?m)^\[(?:tool[.:])?pytest`)
)

// suiteIn chooses the runner for the tests of a folder. isElsewhere tells the folders below it that have suites of their own.
func (e *environment) suiteIn(dir string, isElsewhere func(string) bool, c *spec.Commands) suite {
	p := e.p.Sub(dir)
	var files, ignored []string
	own := map[string]bool{".": true}
	var isOwn func(folder string) bool
	isOwn = func(folder string) bool {
		if _, known := own[folder]; !known {
			own[folder] = isOwn(path.Dir(folder))
			if own[folder] && !sideFolder.MatchString(folder+"/") && !strings.HasPrefix(folder, "test") && isElsewhere(folder) {
				own[folder] = false
				ignored = append(ignored, folder)
			}
		}
		return own[folder]
	}
	for _, name := range p.Files() {
		if path.Ext(name) == ".py" && isOwn(path.Dir(name)) && !sideFolder.MatchString(name) {
			files = append(files, name)
		}
	}
	settings := ""
	for _, name := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"} {
		settings += p.Read(name) + "\n"
	}
	// pytest passes over a file such as tests.py, which unittest and Django collect.
	uncollected := slices.ContainsFunc(files, func(name string) bool {
		return unittestFile.MatchString(name) && !pytestFile.MatchString(name) && testCase.MatchString(p.Read(name))
	})
	s := suite{dir: dir, hasTests: uncollected || slices.ContainsFunc(files, pytestFile.MatchString)}

	runsPytest := slices.ContainsFunc(p.Steps, func(s spec.Step) bool { return s.Starts("pytest") || s.Starts("py.test") })
	usesPytest := runsPytest || pytestConfig.MatchString(settings) || e.installed["pytest-django"] ||
		strings.Contains(p.Read("runtests.py"), "pytest") ||
		slices.ContainsFunc(files, func(name string) bool { return path.Base(name) == "conftest.py" })
	site := findDjango(p, files)
	site.addDatabase(p, files, c)
	switch step := slices.IndexFunc(p.Steps, func(s spec.Step) bool { return s.Starts("unittest") && s.Dir == "." }); {
	case site.found() && (!usesPytest || site.isRunByProject && !runsPytest):
		site.describe(p, &s, c)
		return s
	case step >= 0 && !usesPytest && !e.installed["pytest"]:
		s.name = "unittest"
		args := slices.DeleteFunc(slices.Clone(p.Steps[step].Args), func(word string) bool {
			return slices.Contains([]string{"-v", "--verbose", "-q", "--quiet", "-f", "--failfast"}, word)
		})
		s.command = "python -m " + strings.Join(args, " ") + " -v 2>&1"
		s.example = "python -m unittest tests.test_duration"
		return s
	}

	s.name, s.packages, s.writesReport = "pytest", []string{"pytest"}, true
	command := "python -m pytest"
	if site.settings != "" && !strings.Contains(settings, "DJANGO_SETTINGS_MODULE") && e.installed["pytest-django"] &&
		!strings.Contains(p.Read("conftest.py")+p.Read("tests/conftest.py"), "settings.configure") {
		c.Env["DJANGO_SETTINGS_MODULE"] = site.settings
	}
	s.example = command + " tests/test_duration.py"
	if uncollected && !strings.Contains(settings, "python_files") {
		command += " -o 'python_files=test*.py *_test.py'"
	}
	if stopsEarly.MatchString(settings) {
		command += " --maxfail=0"
	}
	command += excludedMarks(p)
	if !strings.Contains(settings, "testpaths") {
		command += flagEach(" --ignore=", ignored) + testFolders(p, files)
	}
	s.command = migration(p) + command + " --continue-on-collection-errors --junitxml=" + spec.JUnitFile
	return s
}

// excludedMarks returns the flag with which all of CI leaves out some tests, such as those that need the network.
func excludedMarks(p spec.Project) string {
	var marks []string
	for _, s := range p.Steps {
		if s.InCI && s.Starts("pytest") {
			marks = appendNew(marks, strings.Join(s.Values("-m"), ""))
		}
	}
	if len(marks) != 1 || !strings.HasPrefix(marks[0], "not ") {
		return ""
	}
	return flagEach(" -m ", marks)
}

// testFolders returns the argument that keeps pytest out of examples and docs, if they have tests
// and the project's own are in one folder.
func testFolders(p spec.Project, files []string) string {
	hasOthers := slices.ContainsFunc(p.Files(), func(name string) bool { return pytestFile.MatchString(name) && sideFolder.MatchString(name) })
	for _, folder := range []string{"tests", "test"} {
		isOutside := func(name string) bool { return pytestFile.MatchString(name) && !strings.HasPrefix(name, folder+"/") }
		if hasOthers && p.HasMatch(folder+"/*") && !slices.ContainsFunc(files, isOutside) {
			return " " + folder
		}
	}
	return ""
}

// migration returns the start of a command that creates the database's tables, if CI does so before it tests.
func migration(p spec.Project) string {
	for _, s := range p.Steps {
		if s.InCI && s.Dir == "." && (s.Starts("alembic upgrade head") || s.Starts("flask db upgrade")) {
			return strings.Join(s.Args, " ") + " && "
		}
	}
	return ""
}
