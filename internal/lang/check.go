package lang

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

const makefiles = "{Makefile,makefile,GNUmakefile,justfile,Justfile}"

var (
	// Only a name tells a script that judges from one that is the work itself.
	checkName = regexp.MustCompile(`(?i)test|check|smoke|e2e|verify|accept|suite|(^|[/.])ci\b`)
	recipe    = regexp.MustCompile(`(?m)^([\w.-]+)\s*:.*\n(?:[ \t].*\n?)*`)
	testHead  = regexp.MustCompile(`(?m)^\s*(?:func Test|(?:async )?def test|#\[(?:\w+::)*test\b|(?:it|test)[(.])`)
)

// words are the names and paths in a command, less what selects tests within a file.
func words(command string) []string {
	all := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"@=", r) })
	for i, word := range all {
		word, _, _ = strings.Cut(word, "::")
		all[i] = path.Clean(word)
	}
	return all
}

// Names reports whether a command names a file.
func Names(command, name string) bool { return slices.Contains(words(command), name) }

// NamesTestsIn reports whether a command names a folder above a file that defines tests.
func NamesTestsIn(command, name, content string) bool {
	return testHead.MatchString(content) && slices.ContainsFunc(words(command), func(word string) bool {
		return word == "..." || strings.HasPrefix(name, strings.TrimSuffix(word, "/...")+"/")
	})
}

// IsCheckOf reports whether a file is a script that judges, and that a command names.
func IsCheckOf(command, name string) bool {
	ext := path.Ext(name)
	script := ext == "" || ext == ".sh" || ext == ".bash" ||
		!IsTest(name) && matches(name, "{scripts,script,tools,ci,.ci}/**", "{check,verify,smoke,e2e,acceptance,runtests}{,[_-]*}.{py,js,mjs,cjs,ts}")
	return script && Names(command, name) && checkName.MatchString(name)
}

// HoldsRecipes reports whether commands such as "make check" and "npm run e2e" are defined in a file.
func HoldsRecipes(name string) bool { return name == "package.json" || matches(name, makefiles) }

// Recipes returns the checks of such a file that a command runs, and those that they run.
func Recipes(command, name, content string) (text string) {
	var file struct{ Scripts map[string]string }
	if name == "package.json" {
		_ = json.Unmarshal([]byte(strings.TrimPrefix(content, byteOrderMark)), &file) // if npm cannot read it either, the check fails
	} else if HoldsRecipes(name) {
		file.Scripts = map[string]string{}
		for _, m := range recipe.FindAllStringSubmatch(content, -1) {
			file.Scripts[m[1]] += m[0]
		}
	}
	for queue := words(command); len(queue) > 0; queue = queue[1:] {
		if script, found := file.Scripts[queue[0]]; found && checkName.MatchString(queue[0]) {
			delete(file.Scripts, queue[0])
			text = text + script + "\n"
			queue = append(queue, words(script)...)
		}
	}
	return text
}
