package lang

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

// Definition is what one of the project's checks is made of: its command, and the tasks and scripts that it runs.
type Definition struct {
	// words has the words of them all, and executed the names of what they run.
	words, executed []string
}

// MayDefineCheck reports whether a file of this name can be part of a [Definition].
func MayDefineCheck(name string) bool {
	isTaskFile := slices.ContainsFunc(taskFiles(), func(f spec.TaskFile) bool { return matches(name, f.Glob) })
	return (isTaskFile || isToolingScript(name)) && !IsSample(name)
}

func taskFiles() []spec.TaskFile {
	return collect(func(l *spec.Language) []spec.TaskFile { return l.TaskFiles })
}

// lintWord matches a word that is typical of the name of a check.
var lintWord = regexp.MustCompile(`(?i)lint|check|vet|style|format|fmt|verify|validate`)

func isToolingScript(name string) bool {
	return !IsProse(name) && (isScript(name) || IsSource(name) && !IsTest(name) && lintWord.MatchString(name))
}

// DefinitionOf follows a command through the tasks and scripts that it runs.
// names lists the project's files for which MayDefineCheck is true, and read returns the content of one.
func DefinitionOf(command string, names []string, read func(name string) (string, error)) (Definition, error) {
	d := newDefinition(command)
	parts := map[string]string{}
	// A part only grows from one pass to the next, and no part is longer than its file, so this ends.
	for grew := true; grew; {
		grew = false
		for _, name := range names {
			file, isTaskFile := d.taskFile(name)
			if !isTaskFile && !d.runsScript(name) {
				continue
			}
			content, err := read(name)
			if err != nil {
				return d, err
			}
			part := d.commandsIn(file, name, text.Decode([]byte(content)))
			if len(part) > len(parts[name]) {
				parts[name] = part
				grew = true
			}
		}
		d = newDefinition(command + "\n" + strings.Join(slices.Collect(maps.Values(parts)), "\n"))
	}
	return d, nil
}

func newDefinition(text string) Definition {
	words := commandWords(strings.NewReplacer("{", " ", "}", " ", "`", " ").Replace(text))
	slices.Sort(words)
	return Definition{words: slices.Compact(words), executed: executedIn(text)}
}

// commandsIn returns the text in a task file, or in a script, that may run further tasks and scripts.
func (d Definition) commandsIn(file spec.TaskFile, name, content string) string {
	if file.Parse != nil {
		return d.tasksIn(file, content)
	}
	if file.Glob == "" && isShellScript(name) {
		return content
	}
	var commands strings.Builder
	for line := range strings.Lines(content) {
		if lintWord.MatchString(line) {
			commands.WriteString(line)
		}
	}
	return commands.String()
}

// tasksIn returns the text of the tasks in a file that the definition names, in full or by a pattern such as lint:*.
func (d Definition) tasksIn(file spec.TaskFile, content string) string {
	tasks := file.Parse(content)
	var named strings.Builder
	for _, task := range slices.Sorted(maps.Keys(tasks)) {
		isNamed := slices.ContainsFunc(d.words, func(word string) bool {
			word = strings.TrimPrefix(word, "npm:")
			prefix, _, isPattern := strings.Cut(word, "*")
			return word == task || isPattern && prefix != "" && strings.HasPrefix(task, prefix)
		})
		if isNamed {
			named.WriteString(task + "\n" + tasks[task] + "\n")
		}
	}
	return named.String()
}

// taskFile returns the kind of a file, if the definition runs a program that reads its tasks.
func (d Definition) taskFile(name string) (_ spec.TaskFile, found bool) {
	for _, file := range taskFiles() {
		isRunner := func(word string) bool { return slices.Contains(file.Runners, path.Base(word)) }
		if matches(name, file.Glob) && slices.ContainsFunc(d.words, isRunner) {
			return file, true
		}
	}
	return spec.TaskFile{}, false
}

func isShellScript(name string) bool {
	return slices.Contains([]string{"", ".sh", ".bash"}, path.Ext(name))
}

const (
	interpreter = `(?:(?:ba|z|da)?sh|source|python[\d.]*|node|tsx|ts-node|bun|run|ruby|perl|php|exec)`
	// commandStart matches what comes before a command, in a shell script, a recipe or a task runner's settings.
	commandStart = `(?:^|[;&|({!]|\b(?:if|then|else|do|while|env|time|xargs)\b|\b(?:entry|run|cmd|commands) *[:=])[ \t@-]*(?:\w+=\S* +)*`
)

var (
	// executed match a file or module that is run: as a command, or by an interpreter. A linter's arguments are only read.
	executed = []*regexp.Regexp{
		regexp.MustCompile(`(?m)` + commandStart + `(?:\. +)?([\w.-]*/[\w./-]+)`),
		regexp.MustCompile(`(?m)(?:^|[\s/;&|(@])(?:` + interpreter + `(?: +-\S+)* +)+([\w./-]+)`),
	}
	// computedFolder matches the start of a path such as $ROOT/lint.sh or $(dirname $0)/lint.sh.
	computedFolder = regexp.MustCompile(`(?:\$\([^()]*\)|\$?\{[^{}]*\}|\$\w+)/`)
)

// executedIn returns the files, folders and modules that some shell commands run.
func executedIn(commands string) (names []string) {
	commands = strings.NewReplacer(`"`, "", "'", "").Replace(commands)
	commands = computedFolder.ReplaceAllString(commands, "./")
	for _, pattern := range executed {
		for _, m := range pattern.FindAllStringSubmatch(commands, -1) {
			// A bare word names an installed program.
			if strings.ContainsAny(m[1], "./") {
				names = append(names, strings.TrimLeft(path.Clean(m[1]), "./"))
			}
		}
	}
	return names
}

// runsScript reports whether the definition runs a file. The folder in which a command runs is not known,
// so the end of the file's path is enough.
func (d Definition) runsScript(name string) bool {
	endsIn := func(full, end string) bool {
		return strings.HasSuffix("/"+full, "/"+end) || strings.HasSuffix("/"+full, "/."+end)
	}
	module := strings.TrimSuffix(name, path.Ext(name))
	isRun := slices.ContainsFunc(d.executed, func(run string) bool {
		return run != "" && (endsIn(name, run) || endsIn(path.Dir(name), run) || endsIn(module, strings.ReplaceAll(run, ".", "/")))
	})
	return isRun && isToolingScript(name)
}

// Includes reports whether a file can change what the check does.
func (d Definition) Includes(name string) bool {
	_, isTaskFile := d.taskFile(name)
	return isTaskFile || d.runsScript(name)
}

// Competes reports whether a new file would be read in place of an old one or on top of it, as a GNUmakefile hides a Makefile.
func (d Definition) Competes(added, old string) bool {
	file, found := d.taskFile(added)
	if !found || file.Restore != nil {
		return false
	}
	// A hidden file has settings for the runner, and applies without any other file of its kind.
	return strings.Contains("/"+added, "/.") || path.Dir(added) == path.Dir(old) && matches(old, file.Glob)
}

// Restore returns an included file with the check's part of it as it was in an older version.
func (d Definition) Restore(name, content, old string) string {
	file, _ := d.taskFile(name)
	switch {
	case file.Restore == nil:
		return old
	case file.Parse != nil && d.tasksIn(file, text.Decode([]byte(content))) == d.tasksIn(file, text.Decode([]byte(old))):
		return content
	}
	return file.Restore(content, old)
}
