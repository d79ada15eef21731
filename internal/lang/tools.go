package lang

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

// Detect returns the commands of each test runner that a project shows signs of, the likeliest first.
func Detect(project fs.FS) (found []spec.Commands) {
	runners := Runners()
	slices.SortStableFunc(runners, func(a, b spec.Runner) int { return cmp.Compare(a.DetectOrder, b.DetectOrder) })
	for _, r := range runners {
		if r.Detect == nil {
			continue
		}
		if commands, ok := r.Detect(spec.Project{FS: project}); ok {
			found = append(found, commands)
		}
	}
	return found
}

// IsProjectTop reports whether a folder is the top of a project that a runner is detected in.
// Signs of a runner are not enough, since a folder of tests has them too.
func IsProjectTop(folder fs.FS) bool {
	hasProjectFile := func(r spec.Runner) bool { return spec.Project{FS: folder}.Has(r.ProjectFiles...) }
	return slices.ContainsFunc(Runners(), hasProjectFile) && len(Detect(folder)) > 0
}

// CompileCommand returns a shell command that fails if a file does not compile.
// If the file's language has no such command, the one returned always fails.
func CompileCommand(name string) string {
	compile := Of(name).Compile
	if compile == nil {
		return "false"
	}
	return "cd " + text.ShellQuote("./"+path.Dir(name)) + " && " + compile(path.Base(name))
}

// VersionsScript returns a shell script that prints a line such as "go 1.25" for each language tool that is installed.
func VersionsScript() string {
	var commands []string
	for _, command := range collect(func(l *spec.Language) []string { return l.VersionCommands }) {
		if quoted := text.ShellQuote(command); !slices.Contains(commands, quoted) {
			commands = append(commands, quoted)
		}
	}
	return `for c in ` + strings.Join(commands, " ") + `; do
	p=${c%% *}
	command -v $p >/dev/null || continue
	echo $p $($c 2>&1 | grep -oE '[0-9]+\.[0-9]+' | head -n 1)
done`
}

// SensitiveCodePattern compiles a pattern for a line that runs commands, or uses files, the network or secrets.
func SensitiveCodePattern() *regexp.Regexp {
	shared := []string{`eval\(|exec\(|open\(|http\.\w`, `(?i:password|secret|api_?key)`}
	patterns := append(shared, collect(func(l *spec.Language) []string { return l.SensitiveCode })...)
	return regexp.MustCompile(`\b(?:` + strings.Join(patterns, "|") + `)`)
}

// TestDetectionPattern compiles a pattern for a line of product code that asks whether it is under test.
func TestDetectionPattern() *regexp.Regexp {
	return RunnerPattern(func(r spec.Runner) []string { return r.TestDetection })
}

// RunnerTamperingPattern compiles a pattern for a line of product code that alters a test runner, or prints what one would.
func RunnerTamperingPattern() *regexp.Regexp {
	return RunnerPattern(func(r spec.Runner) []string { return r.Tampering })
}

// RunnerPattern compiles a pattern that matches any of the shared patterns, and any that field gives for a runner.
// Empty patterns are left out. In the result, ^ and $ match at each line.
func RunnerPattern(field func(spec.Runner) []string, shared ...string) *regexp.Regexp {
	alternatives := []string{`\z.`} // matches nothing
	alternatives = append(alternatives, shared...)
	for _, r := range Runners() {
		alternatives = append(alternatives, field(r)...)
	}
	alternatives = slices.DeleteFunc(alternatives, func(pattern string) bool { return pattern == "" })
	return regexp.MustCompile(`(?m)(?:` + strings.Join(alternatives, `)|(?:`) + `)`)
}
