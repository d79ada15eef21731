package spec

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// LintConfig is a kind of file that configures a linter, a formatter or a type checker.
type LintConfig struct {
	Glob string
	// Part returns the part of the file that does so. If Part is nil, the whole file does.
	Part func(content string) string
	// Inherit is the content of a file that only adopts the settings of its workspace. A new file may have that part.
	Inherit string
}

// TaskFile is a kind of file that defines what a task runner does, as a Makefile does for "make lint".
type TaskFile struct {
	// Runners are the names of the programs that read the file.
	Runners []string
	Glob    string
	// Parse, if set, returns the text of each task, by its name.
	Parse func(content string) map[string]string
	// Restore returns a file with the tasks of an older version. It is nil if the whole file defines tasks.
	Restore func(content, old string) string
}

// Locker is a package manager that pins the dependencies of a manifest in a lock file.
type Locker struct {
	// Manifest and Lock are names of files. The lock lies beside the manifest, or at the top of the manifest's workspace.
	Manifest, Lock string
	// Pins returns the part of a manifest on which the lock depends. If Pins is nil, that is the whole file.
	Pins func(manifest string) string
	// Enforced is set if the lock lies beside every manifest that needs one, and no build accepts a stale one.
	Enforced bool

	// Program is the package manager's name.
	Program string
	// Update is a shell command that makes the lock in its folder match the manifests, and upgrades nothing.
	// It is empty if the command of another Locker writes this lock too.
	Update string
	// Thaw is a shell command that sets the variables for an update, and undoes those which forbid one.
	Thaw string
	// Frozen matches a setup that fails if there is no lock.
	Frozen *regexp.Regexp
	// Unfreeze returns a setup whose install may write the lock, or "" if the setup does not run the package manager's install.
	// It is preferred to Update, because the setup knows how to reach the program, and which flags it needs.
	Unfreeze func(setup string) string
}

// RewriteCommands returns a function for [Locker.Unfreeze]. It rewrites each command of a setup that starts with a match
// of the regular expression start, and applies pairs of a regular expression and its replacement to it.
func RewriteCommands(start string, pairs ...string) func(setup string) string {
	return func(setup string) string {
		command := regexp.MustCompile(`(?:` + start + `)(?:\\\n|[^;&|)\n])*`)
		if !command.MatchString(setup) {
			return ""
		}
		return command.ReplaceAllStringFunc(setup, func(found string) string {
			for i := 0; i < len(pairs); i += 2 {
				found = regexp.MustCompile(pairs[i]).ReplaceAllString(found, pairs[i+1])
			}
			return found
		})
	}
}

// TOMLPart returns a function that gives the values at some dotted keys of a TOML file, in a form that ignores
// layout and comments. The function gives all of a file that is not valid.
func TOMLPart(keys ...string) func(content string) string { return partOf(toml.Unmarshal, keys) }

// JSONPart is like [TOMLPart], for a JSON file.
func JSONPart(keys ...string) func(content string) string { return partOf(json.Unmarshal, keys) }

func partOf(unmarshal func([]byte, any) error, keys []string) func(content string) string {
	return func(content string) string {
		var document map[string]any
		if unmarshal([]byte(content), &document) != nil {
			return content
		}
		var part strings.Builder
		for _, key := range keys {
			var value any = document
			for name := range strings.SplitSeq(key, ".") {
				table, _ := value.(map[string]any)
				value = table[name]
			}
			if value != nil {
				// The package fmt prints a map in the order of its keys.
				fmt.Fprintf(&part, "%s=%#v\n", key, value)
			}
		}
		return part.String()
	}
}

// SplitSections divides an INI or TOML file into the sections whose headings match, and the rest.
func SplitSections(content string, heading *regexp.Regexp) (matching, rest string) {
	var inside, outside strings.Builder
	current := &outside
	for line := range strings.Lines(content) {
		if trimmed := strings.TrimSpace(line); heading.MatchString(trimmed) {
			current = &inside
		} else if strings.HasPrefix(line, "[") {
			current = &outside
		}
		current.WriteString(line)
	}
	return inside.String(), outside.String()
}
