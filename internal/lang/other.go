package lang

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

// otherLanguages are the languages and build tools of which bob knows little more than the names of their files.
//
// A language of the registry takes over the extensions of its entry here. The
// entry's globs and toolchain still apply, so it can be moved to the language's folder or left as it is.
var otherLanguages = []*spec.Language{
	{
		Name:            "Ruby",
		Extensions:      []string{".rb"},
		FileNames:       []string{"Rakefile"},
		NotCode:         []string{"**/Rakefile"},
		Tests:           []string{"**/test_*.rb", "**/spec/**/*.rb"},
		Locks:           []string{"Gemfile.lock"},
		Lockers:         []spec.Locker{{Manifest: "Gemfile", Lock: "Gemfile.lock", Program: "bundle", Update: "BUNDLE_FROZEN=false bundle lock"}},
		LintConfigs:     []spec.LintConfig{{Glob: "**/{.rubocop*.yml,.standard*.yml}"}},
		TaskFiles:       []spec.TaskFile{{Runners: []string{"rake"}, Glob: "**/Rakefile"}},
		VersionCommands: []string{"ruby --version"},
		Toolchain: spec.Toolchain{
			Variables:    []string{`RBENV_VERSION`},
			Roots:        []spec.Root{{Variable: "RBENV_ROOT", Manager: ".rbenv"}},
			InstallMarks: []string{"lib/ruby"},
		},
	},
	{
		Name:       "C#",
		Extensions: []string{".cs"},
		// A test project is a folder such as Calc.Tests or Calc.UnitTests.
		Tests:     []string{"**/*{Test,Tests}.cs", "**/*.{Test,*Tests,Specs}/**", "**/*.Tests.*/**", "**/*Tests/**/*.cs"},
		Toolchain: spec.Toolchain{Roots: []spec.Root{{Variable: "DOTNET_ROOT"}}, InstallMarks: []string{"sdk/*/dotnet.dll"}},
	},
	{Name: "Kotlin and Scala", Extensions: []string{".kt", ".scala"}, Tests: []string{"**/*{Test,Tests}.{kt,scala}"}},
	{Name: "Swift", Extensions: []string{".swift"}, Tests: []string{"**/*{Test,Tests}.swift", "**/*Tests/**/*.swift"}},
	{
		Name:        "PHP",
		Extensions:  []string{".php"},
		Tests:       []string{"**/*Test.php", "**/Tests/**/*.php"},
		Locks:       []string{"composer.lock"},
		LintConfigs: []spec.LintConfig{{Glob: "**/{phpstan*.neon*,psalm*.xml*,{,.}phpcs.xml*,.php-cs-fixer*.php}"}},
		Lockers: []spec.Locker{{
			Manifest: "composer.json",
			Lock:     "composer.lock",
			Pins:     spec.JSONPart("require", "require-dev", "conflict", "replace", "provide", "repositories"),
			Program:  "composer",
			Update:   "composer update --minimal-changes --no-install --no-scripts",
		}},
	},
	{Name: "Perl", Extensions: []string{".pl"}, Tests: []string{"**/t/**/*.t"}},
	{Name: "Shell", Extensions: []string{".sh", ".bash"}, Tests: []string{"**/{test_*,test,tests}.sh"}},
	{Name: "Vue and Svelte", Extensions: []string{".vue", ".svelte"}},
	{Name: "Lua", Extensions: []string{".lua"}},
	{Name: "Elixir", Extensions: []string{".ex", ".exs"}},
	{Name: "Haskell", Extensions: []string{".hs"}},
	{Name: "OCaml", Extensions: []string{".ml"}},
	{Name: "Zig", Extensions: []string{".zig"}, Toolchain: spec.Toolchain{InstallMarks: []string{"lib/std"}}},
	{Name: "Dart", Extensions: []string{".dart"}, Toolchain: spec.Toolchain{InstallMarks: []string{"bin/cache"}}},
	{
		Name:            "Make and Just",
		RunnerConfigs:   []spec.RunnerConfig{{Glob: "**/" + makefiles, Part: testRecipes}},
		Recipes:         &spec.Recipes{Glob: makefiles, Parse: parseMakefile},
		VersionCommands: []string{"make --version"},
		TaskFiles: []spec.TaskFile{
			{Runners: []string{"make", "gmake", "MAKE"}, Glob: "**/{Makefile,makefile,GNUmakefile,*.mk}", Parse: parseMakefileWithVariables},
			{Runners: []string{"just"}, Glob: "**/{justfile,Justfile,.justfile,*.just}", Parse: parseMakefileWithVariables},
			{Runners: []string{"task"}, Glob: "**/{T,t}askfile*.{yml,yaml}"},
			{Runners: []string{"mise"}, Glob: "**/{,.}mise.toml"},
		},
	},
}

const makefiles = "{Makefile,makefile,GNUmakefile,justfile,Justfile}"

var (
	makeRecipe     = regexp.MustCompile(`(?m)^([\w.-]+)\s*:.*\n(?:[ \t].*\n?)*`)
	makeTestRecipe = regexp.MustCompile(`(?m)^[\w-]*(test|check)[\w-]*\s*:.*\n(?:[ \t].*\n?)*`)
)

func testRecipes(makefile string) string {
	return strings.Join(makeTestRecipe.FindAllString(makefile, -1), "")
}

func parseMakefile(makefile string) map[string]string {
	recipes := map[string]string{}
	for _, m := range makeRecipe.FindAllStringSubmatch(makefile, -1) {
		recipes[m[1]] += m[0]
	}
	return recipes
}

var makeVariable = regexp.MustCompile(`(?m)^(?:export +)?(\w+) *[:?+!]*=(.*)`)

// parseMakefileWithVariables also returns the variables, since a recipe may run a script that one of them names.
func parseMakefileWithVariables(makefile string) map[string]string {
	recipes := parseMakefile(makefile)
	for _, m := range makeVariable.FindAllStringSubmatch(makefile, -1) {
		recipes[m[1]] += m[2] + "\n"
	}
	return recipes
}
