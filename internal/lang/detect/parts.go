package detect

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// part is one language's project in one folder of the repository.
type part struct {
	spec.Commands
	dir      string
	language *spec.Language
	runner   spec.Runner
	// hasChecks is set if a step of the repository uses one of its tools, and installed has the names of those tools.
	hasChecks bool
	installed []string
}

// These bound the search for projects below the top.
const (
	maxFolderDepth = 3
	maxFolders     = 200
)

// sideFolder matches a path through a folder whose projects are not the product.
var sideFolder = regexp.MustCompile(`(?i)(?:^|/)(?:_.*|.*\{.*|docs?|documentation|website|site|examples?|samples?|demos?|playground|` +
	`templates?|fixtures?|tests?|e2e|bench(?:es|marks?)?|fuzz|tools|scripts|hack|external|extern|deps|build|out)(?:/|$)`)

// projectFolders returns the top folder and those below it that have a project file, the shallowest first.
func projectFolders(files []string) []string {
	var markers, folders []string
	for _, r := range lang.Runners() {
		markers = append(markers, r.ProjectFiles...)
	}
	for _, name := range files {
		dir := path.Dir(name)
		if dir != "." && strings.Count(dir, "/") < maxFolderDepth && slices.Contains(markers, path.Base(name)) && !sideFolder.MatchString(dir) {
			folders = append(folders, dir)
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), cmp.Compare(a, b)) })
	folders = slices.Compact(folders)
	return append([]string{"."}, folders[:min(len(folders), maxFolders)]...)
}

// findParts asks each language about each project folder that no part of that language covers.
func (d *detector) findParts() {
	for _, dir := range d.folders {
		first := len(d.parts)
		here := d.top.Sub(dir)
		for _, language := range lang.All() {
			if slices.ContainsFunc(d.parts, func(p *part) bool { return p.language == language && p.covers(dir) }) {
				continue
			}
			runners := slices.Clone(language.Runners)
			slices.SortStableFunc(runners, func(a, b spec.Runner) int { return a.DetectOrder - b.DetectOrder })
			for _, r := range runners {
				if r.Detect == nil || dir != "." && !here.Has(r.ProjectFiles...) {
					continue
				}
				if commands, ok := r.Detect(here); ok {
					d.parts = append(d.parts, &part{Commands: commands, dir: dir, language: language, runner: r})
					break
				}
			}
		}
		slices.SortStableFunc(d.parts[first:], func(a, b *part) int { return a.runner.DetectOrder - b.runner.DetectOrder })
	}
	d.dropTooling()
}

func (p *part) covers(dir string) bool {
	switch {
	case !contains(p.dir, dir):
		return false
	case p.IsSeparate != nil:
		return !p.IsSeparate(relative(p.dir, dir))
	}
	return p.Test != ""
}

// relative returns the path from dir to a folder that it contains.
func relative(dir, folder string) string {
	if dir == "." {
		return folder
	}
	return path.Clean(strings.TrimPrefix(folder+"/", dir+"/"))
}

// dropTooling takes the suite from each part that has no tests, where its language is often there only for tooling.
// If that would leave no suite, the first stays, since a new project has no tests yet.
func (d *detector) dropTooling() {
	var idle []*part
	for _, p := range d.parts {
		if p.Test != "" && p.runner.DetectOrder > 0 && !d.hasTests(p) {
			idle = append(idle, p)
		}
	}
	if len(idle) > 0 && len(idle) == len(d.suites()) {
		idle = idle[1:]
	}
	for _, p := range idle {
		d.note("No tests were found for %s, so it adds no suite.", p.title())
		p.Test, p.Report, p.Note, p.Services, p.Env = "", "", "", nil, nil
	}
}

// hasTests reports whether a part has test files of its language, besides those of the parts below it.
func (d *detector) hasTests(p *part) bool {
	return slices.ContainsFunc(d.files, func(name string) bool {
		if !contains(p.dir, name) || lang.Of(name) != p.language || !lang.IsTest(name) || notOwnTests.MatchString(relative(p.dir, name)) {
			return false
		}
		isNearer := func(other *part) bool {
			return other.language == p.language && other != p && contains(p.dir, other.dir) && contains(other.dir, name)
		}
		return !slices.ContainsFunc(d.parts, isNearer) && p.definesTests(d.top.Read(name), name)
	})
}

var notOwnTests = regexp.MustCompile(`(?:^|/)(?:docs?|website|examples?|fixtures?)/`)

// definesTests tells tests from fixtures by the language's heading, or else by the file's name.
func (p *part) definesTests(content, name string) bool {
	return strings.Contains(strings.ToLower(path.Base(name)), "test") || p.language.TestHeading == "" ||
		regexp.MustCompile(`(?m)^\s*(?:`+p.language.TestHeading+`)`).MatchString(content)
}

func (d *detector) suites() []*part {
	return slices.DeleteFunc(slices.Clone(d.parts), func(p *part) bool { return p.Test == "" })
}

func (p *part) title() string {
	if p.dir == "." {
		return cmp.Or(p.Name, p.language.Name)
	}
	return cmp.Or(p.Name, p.language.Name) + " in " + p.dir
}

// inFolder returns a script that runs in dir.
func inFolder(dir, script string) string {
	switch {
	case dir == "." || script == "":
		return script
	case isFlag(dir):
		dir = "./" + dir
	}
	if strings.Contains(script, "\n") {
		return "cd " + text.ShellQuote(dir) + "\n" + script
	}
	if strings.Contains(script, ";") || strings.Contains(script, "||") {
		return project.CommandIn(dir, script)
	}
	return "cd " + text.ShellQuote(dir) + " && " + script
}

// inShell returns a script that runs a command in a folder of the part, with the part's tools at hand.
func (p *part) inShell(dir, command string) string {
	command = inFolder(relative(p.dir, dir), command)
	if p.Shell != "" {
		command = p.Shell + " && " + command
	}
	return inFolder(p.dir, command)
}

// install adds a tool to the part's setup. If it cannot be installed, its check fails at the base and the tests still run.
func (p *part) install(u use) {
	p.hasChecks = true
	if u.tool.Install == nil || slices.Contains(p.installed, u.tool.Name) {
		return
	}
	p.installed = append(p.installed, u.tool.Name)
	if line := u.tool.Install(u.Step); line != "" && !slices.Contains(p.Setup, line+" || true") {
		p.Setup = append(p.Setup, line+" || true")
	}
}

// inTurn joins scripts so that none changes the folder or the variables of the next.
func inTurn(scripts []string) string {
	if len(scripts) == 1 {
		return scripts[0]
	}
	var lines []string
	for _, script := range scripts {
		lines = append(lines, subshell(script))
	}
	return strings.Join(lines, "\n")
}

// regardless joins scripts so that each runs even if an earlier one fails.
func regardless(scripts []string) string {
	if len(scripts) < 2 {
		return strings.Join(scripts, "")
	}
	var lines []string
	for _, script := range scripts {
		lines = append(lines, isolated(script))
	}
	return countFailures(lines)
}

func countFailures(commands []string) string {
	return "failed=0\n" + strings.Join(commands, " || failed=1\n") + " || failed=1\nexit $failed"
}

// isolated returns a script as one command, which || may follow.
func isolated(script string) string {
	if strings.Contains(script, "\n") {
		// A shell ignores set -e in whatever is followed by ||, so the script gets a shell of its own.
		return "sh -ec " + text.ShellQuote(script)
	}
	return subshell(script)
}

// plainCommand matches one program with its arguments, or one subshell.
var plainCommand = regexp.MustCompile(`^[a-z][^;&|\n#]*$|^\([^()\n#]*\)$`)

func subshell(script string) string {
	switch {
	case plainCommand.MatchString(script):
		return script
	case strings.ContainsAny(script, "\n#") || strings.HasPrefix(script, "("):
		return "(\n" + script + "\n)"
	}
	return "(" + script + ")"
}

// joinSuites sets the test command, which runs every suite even if an earlier one fails, and the reports.
func (d *detector) joinSuites() {
	suites := d.suites()
	var titles, lines, reports []string
	for i, p := range suites {
		titles = append(titles, p.title())
		if p.Report != "" && slices.Contains(reports, path.Join(p.dir, p.Report)) {
			own := fmt.Sprintf("%s-%d.xml", strings.TrimSuffix(spec.JUnitFile, ".xml"), i+1)
			p.Test = strings.ReplaceAll(p.Test, spec.JUnitFile, own)
			p.Report = strings.ReplaceAll(p.Report, spec.JUnitFile, own)
		}
		if p.Report != "" {
			reports = append(reports, path.Join(p.dir, p.Report))
		}
		test := inFolder(p.dir, p.Test)
		d.result.Test = test
		line := isolated(test)
		// A run that is narrowed to another suite's tests selects none of this one's.
		if code := p.runner.NoTestsExit; code != 0 && p.Report != "" {
			line += fmt.Sprintf(" || [ $? = %d ]", code)
		}
		lines = append(lines, line)
		readsOutput := slices.ContainsFunc(p.language.Runners, func(r spec.Runner) bool { return r.NewReader != nil })
		if len(suites) > 1 && p.Report == "" && !readsOutput {
			// Beside tests that fail at the base, the exit code of the whole could not show that this suite broke.
			d.addCheck(p, "tests-"+p.Name, test)
		}
	}
	d.result.Stack = strings.Join(titles, " and ")
	d.result.TestReport = strings.Join(reports, ",")
	if len(reports) > 1 {
		d.result.TestReport = "{" + d.result.TestReport + "}"
	}
	if len(suites) > 1 {
		d.result.Test = countFailures(lines)
	}
}
