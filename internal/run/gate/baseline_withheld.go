package gate

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/sandbox"
)

// withholdings says what the user's shell has and commands in the sandbox lack. It gives names, and never a value.
type withholdings interface {
	// Variables lists the user's variables that commands do not get.
	Variables() []string
	// Files lists the ignored files of the user's checkout that bob's checkouts lack. A folder ends in a slash.
	Files(ctx context.Context) ([]string, error)
	// HidesPath reports whether a path that a command named exists on the host and is hidden. It returns the host's name for it.
	HidesPath(name string) (hostPath string, hidden bool)
}

// poolWithholdings is what the checkouts of a pool lack.
type poolWithholdings struct{ pool *workspace.Pool }

func (w poolWithholdings) Variables() []string { return w.pool.Sandbox.WithheldVariables() }

func (w poolWithholdings) Files(ctx context.Context) ([]string, error) {
	return w.pool.WithheldFiles(ctx)
}

func (w poolWithholdings) HidesPath(name string) (string, bool) {
	return sandbox.HostPath(name), w.pool.Sandbox.Withholds(name)
}

// failure is what is known of a command that failed.
type failure struct {
	// output is the command, and what it printed.
	output string
	// sources is the text of the tests that failed.
	sources string
	// guess allows advice that the output does not point to. It is for the base, where the code is the user's own.
	guess bool
}

const (
	// maxWithheld is how many things of one kind are named, and maxSettingsFiles how many files are searched for variables.
	maxWithheld      = 5
	maxSettingsFiles = 40
	// maxPathsTried limits the paths in an output that are looked for on the host.
	maxPathsTried = 50
)

var (
	missingLine = regexp.MustCompile(`(?im)^.*(?:no such file|not found|ENOENT|can(?:no|')t (?:find|open|read|access|load)|` +
		`(?:could not|couldn't|unable to|failed to) (?:find|open|read|load)|does(?: not|n't) exist|missing|permission denied).*$`)
	loginRefused = regexp.MustCompile(`(?i)\bE?40[13]\b|unauthori[sz]ed|forbidden|authenticat|credentials`)
	absolutePath = regexp.MustCompile(`(?:^|[\s'"(=\x60])(~?/[^\s'"():,\x60]+)`)
	// localSettings matches the name of an ignored file that commonly configures a project for one machine.
	localSettings = regexp.MustCompile(`^(?:\.env(?:\..+)?|.+\.env|\.envrc|\.npmrc|local[._]settings\.\w+|.+[._]local\.\w+|secrets?\.\w+)$`)
)

// findWithheld returns a sentence for each thing that bob keeps from commands and that a failure may be for want of,
// with the fleet's setting that grants it.
func (t *tester) findWithheld(ctx context.Context, f failure) ([]string, error) {
	withheld := t.runner.withheld
	if withheld == nil {
		return nil, nil
	}
	variables := filter(withheld.Variables(), func(name string) bool {
		_, setByProject := t.board.Env[name]
		return !setByProject
	})
	advice, err := t.adviseOnVariables(ctx, variables, f)
	if err != nil {
		return nil, err
	}
	ignored, err := withheld.Files(ctx)
	if err != nil {
		return nil, err
	}
	missing := strings.Join(missingLine.FindAllString(f.output, -1), "\n")
	if files := wantedFiles(t.board, ignored, missing, f.guess); len(files) > 0 {
		advice = append(advice, fmt.Sprintf("Your checkout has the ignored %s, which bob's checkouts lack. If that is needed, "+
			"add `sandbox: {files: %s}` to the fleet file.", text.Line(strings.Join(files, ", "), 200), yamlList(files)))
	}
	var hidden []string
	for _, match := range absolutePath.FindAllStringSubmatch(missing, maxPathsTried) {
		hostPath, isHidden := withheld.HidesPath(strings.TrimRight(match[1], "."))
		if isHidden && !slices.Contains(hidden, hostPath) && len(hidden) < maxWithheld {
			hidden = append(hidden, hostPath)
		}
	}
	if len(hidden) > 0 {
		advice = append(advice, fmt.Sprintf("The output names %s, which the sandbox hides. To show it read-only, "+
			"add `sandbox: {read: %s}` to the fleet file.", text.Line(strings.Join(hidden, ", "), 200), yamlList(hidden)))
	}
	return advice, nil
}

// adviseOnVariables returns a sentence for each withheld variable that a failure, or a file of settings, names.
func (t *tester) adviseOnVariables(ctx context.Context, variables []string, f failure) (advice []string, _ error) {
	note := func(where string, names func(variable string) bool) {
		variables = slices.DeleteFunc(slices.Clone(variables), func(variable string) bool {
			if len(advice) == maxWithheld || !names(variable) {
				return false
			}
			advice = append(advice, fmt.Sprintf("%s %s, which is set for you and withheld from commands. To pass it on, "+
				"add `sandbox: {env: [%[2]s]}` to the fleet file.", where, text.Line(variable, 100)))
			return true
		})
	}
	namedIn := func(content string) func(string) bool {
		return func(variable string) bool { return namesVariable(content, variable) }
	}
	note("The command or its output names", namedIn(f.output))
	note("The source of a failing test names", namedIn(f.sources))
	refused := loginRefused.MatchString(f.output)
	if refused {
		note("A login was refused, and the package manager reads", lang.IsRegistryLogin)
	}
	if len(variables) == 0 || !f.guess && !refused {
		return advice, nil
	}

	files, err := t.runner.repo.Files(ctx, t.commit)
	if err != nil {
		return nil, err
	}
	read := 0
	for _, file := range files {
		// A package manager also reads the settings in the folders above the project's.
		applies := t.board.Contains(file.Path) || path.Dir(file.Path) == "."
		if !applies || !file.Mode.Regular() || !lang.IsSettings(file.Path) {
			continue
		}
		if path.Dir(t.board.ProjectPath(file.Path)) != "." && read >= maxSettingsFiles {
			continue
		}
		read++
		content, err := t.runner.repo.Read(ctx, file)
		if err != nil {
			return nil, err
		}
		note(text.Line(file.Path, 200)+" names", namedIn(content))
	}
	return advice, nil
}

// shellVariables are set in most shells, and no command fails for want of them.
var shellVariables = regexp.MustCompile(`^(?:_|PWD|OLDPWD|SHLVL|HOSTNAME|MAIL|PS\d|LS_COLORS|(?:NO|FORCE)_COLOR|COLORTERM|BOB_\w+)$`)

// namesVariable reports whether a text names a variable. A name with no underscore may be an ordinary word, as DEBUG is,
// so it counts only where it is expanded, quoted or said to be missing.
func namesVariable(content, variable string) bool {
	if !strings.Contains(content, variable) || shellVariables.MatchString(variable) {
		return false
	}
	if strings.Contains(variable, "_") && variable == strings.ToUpper(variable) {
		return lang.Mentions(content, variable)
	}
	name := regexp.QuoteMeta(variable)
	return regexp.MustCompile(`(?:\$[{(]?|env\.|(?i:variable):? )` + name + `\b|["']` + name + `["']|` +
		`\b` + name + `(?: is (?:not set|unset|required|missing)| not set| must be|: (?:parameter|unbound))`).MatchString(content)
}

// wantedFiles returns the ignored files that some lines about missing files name and, if guess is set, those of local settings.
func wantedFiles(b board.Board, ignored []string, missingLines string, guess bool) (wanted []string) {
	for _, name := range ignored {
		base := path.Base(name)
		isFolder := strings.HasSuffix(name, "/")
		// Setup and the suite make their own artifacts.
		isArtifact := lang.IsDependencyFolder(base) || board.Match([]string{b.TestReport}, name) ||
			isFolder && slices.ContainsFunc(lang.Artifacts(b.Dir), func(pattern string) bool { return path.Base(pattern) == base })
		if isArtifact || len(wanted) == maxWithheld {
			continue
		}
		named := lang.Mentions(missingLines, base)
		if isFolder {
			named = strings.Contains(missingLines, b.ProjectPath(name))
		}
		if named || guess && !isFolder && localSettings.MatchString(base) && (b.Contains(name) || path.Dir(name) == ".") {
			wanted = append(wanted, strings.TrimSuffix(name, "/"))
		}
	}
	return wanted
}

var plainYAML = regexp.MustCompile(`^[\w./][\w./-]*$|^~/[\w./-]+$`)

// yamlList returns names as a YAML list on one line.
func yamlList(names []string) string {
	var items []string
	for _, name := range names {
		if !plainYAML.MatchString(name) {
			name = fmt.Sprintf("%q", name)
		}
		items = append(items, name)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// adviseOnFailedCommands tells the user, in the failed checks of gates that run commands, what bob withheld from those commands.
// No model is told, because it could then find out which variables and paths the host has by printing their names.
func (t *tester) adviseOnFailedCommands(ctx context.Context, checks []journal.Check) error {
	commandGates := []journal.Gate{journal.GateSetup, journal.GateSuite, journal.GateCheck, journal.GateCriterion, journal.GateE2E}
	for i, check := range checks {
		if check.Passed || !slices.Contains(commandGates, check.Gate) {
			continue
		}
		advice, err := t.findWithheld(ctx, failure{output: check.Detail})
		if err != nil {
			return err
		}
		checks[i].Private = strings.TrimSpace(check.Private + "\n" + strings.Join(advice, "\n"))
	}
	return nil
}
