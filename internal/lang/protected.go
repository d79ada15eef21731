package lang

import (
	"slices"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

var (
	matchesCI = matcher(func(*spec.Language) []string { return nil },
		".{github,gitea,forgejo}/{workflows,actions}/**", ".gitlab/ci/**", "{.ci,.circleci,.buildkite,.woodpecker,.semaphore,.husky}/**",
		"**/{,*}.gitlab-ci.yml", "**/Jenkinsfile{,.*}", "{,.}{azure-pipelines*,appveyor,lefthook}.{yml,yaml}",
		".{travis,drone,cirrus,woodpecker}.{yml,yaml}", "{bitbucket-pipelines,cloudbuild}.{yml,yaml}")
	matchesSample = matcher(func(*spec.Language) []string { return nil },
		"**/{testdata,test-data,test_data,fixtures,__fixtures__,vendor,node_modules}/**")
)

// sharedLintConfigs are the settings of tools that are tied to no language of the registry.
var sharedLintConfigs = []spec.LintConfig{
	{Glob: "**/{.editorconfig,.ignore,.pre-commit-config.{yaml,yml},.shellcheckrc,.codespellrc,{,.,_}typos.toml,.semgrepignore}"},
	{Glob: "**/{.markdownlint*,.yamllint*,.hadolint.{yaml,yml},.sqlfluff*,.vale.ini,{,.}cspell.{json,yaml,yml}}"},
	{Glob: "**/{.clang-format*,_clang-format,.clang-tidy,CPPLINT.cfg,.swiftlint.yml,.scalafmt.conf,.credo.exs,analysis_options.yaml}"},
}

// IsCI reports whether a file, named from the top of the repository, defines its continuous integration or its git hooks.
func IsCI(name string) bool { return matchesCI(name) && !IsSample(name) }

// IsSample reports whether a file is data for tests, or a copy of another project. It configures nothing, whatever its name.
func IsSample(name string) bool { return matchesSample(name) }

// LintConfig is a file that can have the settings of a linter, a formatter or a type checker.
type LintConfig struct{ config spec.LintConfig }

// LintConfigOf reports whether a file of this name can have such settings.
func LintConfigOf(name string) (_ LintConfig, found bool) {
	configs := slices.Concat(sharedLintConfigs, collect(func(l *spec.Language) []spec.LintConfig { return l.LintConfigs }))
	i := slices.IndexFunc(configs, func(c spec.LintConfig) bool { return matches(name, c.Glob) })
	if i < 0 || IsSample(name) {
		return LintConfig{}, false
	}
	return LintConfig{configs[i]}, true
}

// IsWhole reports whether the file has nothing but such settings. Then even an empty file has an effect.
func (c LintConfig) IsWhole() bool { return c.config.Part == nil }

// Part returns the settings in a file that has other things too, or "" if there are none.
func (c LintConfig) Part(content string) string { return c.config.Part(text.Decode([]byte(content))) }

// OnlyInherits reports whether such a file does no more than adopt the settings of its workspace.
func (c LintConfig) OnlyInherits(content string) bool {
	return c.Part(content) == c.Part(c.config.Inherit)
}

// Lockers returns the package managers of every language.
func Lockers() []spec.Locker {
	return collect(func(l *spec.Language) []spec.Locker { return l.Lockers })
}
