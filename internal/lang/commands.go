package lang

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

// checkName matches the name of a script or recipe that judges the work. Nothing else tells it from one that is the work.
var checkName = regexp.MustCompile(`(?i)test|check|smoke|e2e|verify|accept|suite|(^|[/.])ci\b`)

// testHeading matches the start of a test in any language.
var testHeading = sync.OnceValue(func() *regexp.Regexp {
	var headings []string
	for _, l := range all {
		if l.TestHeading != "" {
			headings = append(headings, l.TestHeading)
		}
	}
	return regexp.MustCompile(`(?m)^\s*(?:` + strings.Join(headings, "|") + `)`)
})

// commandWords returns the names and paths in a shell command, without the ::suffix that selects tests within a file.
func commandWords(command string) []string {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"@=", r) })
	for i, word := range words {
		word, _, _ = strings.Cut(word, "::")
		words[i] = path.Clean(word)
	}
	return words
}

// Names reports whether a command names a file.
func Names(command, name string) bool { return slices.Contains(commandWords(command), name) }

// NamesTestsIn reports whether a command names a folder above a file that defines tests.
func NamesTestsIn(command, name, content string) bool {
	return testHeading().MatchString(content) && slices.ContainsFunc(commandWords(command), func(word string) bool {
		return word == "..." || strings.HasPrefix(name, strings.TrimSuffix(word, "/...")+"/")
	})
}

// IsCheckOf reports whether a file is a script that judges the work, and that a command names.
func IsCheckOf(command, name string) bool {
	return isScript(name) && Names(command, name) && checkName.MatchString(name)
}

// isScript reports whether a file is a shell script, or is placed or named like a script of the project's tooling.
func isScript(name string) bool {
	extension := path.Ext(name)
	if extension == "" || extension == ".sh" || extension == ".bash" {
		return true
	}
	inScriptFolder := matches(name, "{scripts,script,tools,ci,.ci}/**")
	namedLikeCheck := matches(name, "{check,verify,smoke,e2e,acceptance,runtests}{,[_-]*}"+extension)
	return !IsTest(name) && (inScriptFolder || namedLikeCheck && slices.Contains(Of(name).ScriptExtensions, extension))
}

func recipesOf(name string) *spec.Recipes {
	for _, l := range all {
		if l.Recipes != nil && matches(name, l.Recipes.Glob) {
			return l.Recipes
		}
	}
	return nil
}

// HoldsRecipes reports whether a file defines commands such as "make check" and "npm run e2e".
func HoldsRecipes(name string) bool { return recipesOf(name) != nil }

// Recipes returns the text of the checks in such a file that a command runs, directly or through other checks.
func Recipes(command, name, content string) (checks string) {
	if !HoldsRecipes(name) {
		return ""
	}
	recipes := recipesOf(name).Parse(text.Decode([]byte(content)))
	for queue := commandWords(command); len(queue) > 0; queue = queue[1:] {
		if recipe, found := recipes[queue[0]]; found && checkName.MatchString(queue[0]) {
			delete(recipes, queue[0])
			checks += recipe + "\n"
			queue = append(queue, commandWords(recipe)...)
		}
	}
	return checks
}
