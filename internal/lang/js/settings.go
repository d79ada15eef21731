package js

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

var lintConfigs = []spec.LintConfig{
	{Glob: "**/.{eslint,prettier,stylelint,oxlint,oxfmt,jshint,xo-config}{rc,rc.*,ignore}"},
	{Glob: "**/{eslint,prettier,stylelint,oxlint,xo,knip}.config.*"},
	{Glob: "**/{{,.}{biome,dprint,knip,tslint}.{json,jsonc},{ts,js}config{,.*,-*}.json,eslint-suppressions.json,.flowconfig}"},
	{Glob: "**/package.json", Part: spec.JSONPart(
		"eslintConfig", "eslintIgnore", "prettier", "stylelint", "xo", "standard", "ts-standard", "jshintConfig", "knip", "size-limit",
	)},
}

var (
	packageManagers = []string{"npm", "npx", "pnpm", "yarn", "bun", "node", "turbo", "nx", "lerna"}

	taskFiles = []spec.TaskFile{
		{Runners: packageManagers, Glob: "**/package.json", Parse: scriptsWithHooks, Restore: restoreScripts},
		// These can replace the shell that runs a script.
		{Runners: packageManagers, Glob: "**/{.npmrc,.yarnrc,.yarnrc.yml}"},
		{Runners: []string{"turbo"}, Glob: "**/turbo.{json,jsonc}"},
		{Runners: []string{"nx"}, Glob: "**/{nx,project}.json"},
	}
)

// scriptsWithHooks returns the scripts of a package.json, each with those that run before and after it.
func scriptsWithHooks(content string) map[string]string {
	// Go matches a struct's fields in any case, and npm does not. So the key is looked up in a map.
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(content), &fields) // A file that is not valid has no scripts.
	var scripts map[string]string
	_ = json.Unmarshal(fields["scripts"], &scripts)
	joined := map[string]string{}
	for name, script := range scripts {
		joined[name] = scripts["pre"+name] + "\n" + script + "\n" + scripts["post"+name]
	}
	return joined
}

// restoreScripts returns a package.json with the scripts of an older one. The layout stays, since a formatter may check it.
func restoreScripts(content, old string) string {
	from, to := scriptsSpan(content)
	oldFrom, oldTo := scriptsSpan(old)
	if to == 0 || oldTo == 0 {
		return old
	}
	return content[:from] + old[oldFrom:oldTo] + content[to:]
}

// scriptsSpan returns where the value of "scripts" starts and ends in a package.json, or zeros if there is none.
func scriptsSpan(content string) (from, to int) {
	decoder := json.NewDecoder(strings.NewReader(content))
	if _, err := decoder.Token(); err != nil {
		return 0, 0
	}
	for decoder.More() {
		key, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return 0, 0
		}
		if key == "scripts" {
			to = int(decoder.InputOffset())
			from = to - len(value)
		}
	}
	return from, to
}

var dependencyKeys = []string{
	"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "peerDependenciesMeta",
	"overrides", "resolutions", "workspaces", "pnpm",
}

var lockers = []spec.Locker{
	npmLocker("package-lock.json", regexp.MustCompile(`\bnpm (?:ci|clean-install)\b`)),
	npmLocker("npm-shrinkwrap.json", nil),
	pnpmLocker("package.json", spec.JSONPart(dependencyKeys...)),
	pnpmLocker("pnpm-workspace.yaml", nil),
	{
		Manifest: "package.json",
		Lock:     "yarn.lock",
		Pins:     spec.JSONPart(dependencyKeys...),
		Program:  "yarn",
		Update:   `case "$(yarn --version)" in 1.*) yarn install --ignore-scripts;; *) yarn install --mode=update-lockfile;; esac`,
		Thaw:     "export YARN_ENABLE_IMMUTABLE_INSTALLS=false",
		Frozen:   regexp.MustCompile(`\byarn\b[^;&|\n]* --(?:frozen-lockfile|immutable)\b`),
		Unfreeze: spec.RewriteCommands(`\byarn(?:@\S+)? (?:install|--frozen-lockfile|--immutable)\b`,
			` --(?:frozen-lockfile|pure-lockfile|immutable-cache|immutable)\b`, ""),
	},
	{
		Manifest: "package.json",
		Lock:     "bun.lock",
		Pins:     spec.JSONPart(dependencyKeys...),
		Program:  "bun",
		Update:   "bun install --lockfile-only",
		Unfreeze: spec.RewriteCommands(`\bbun install\b`, ` --frozen-lockfile\b`, ""),
	},
}

func npmLocker(lock string, frozen *regexp.Regexp) spec.Locker {
	return spec.Locker{
		Manifest: "package.json",
		Lock:     lock,
		Pins:     spec.JSONPart(slices.Concat(dependencyKeys, []string{"name", "version"})...),
		Program:  "npm",
		Update:   "npm install --package-lock --package-lock-only --ignore-scripts --no-audit --no-fund",
		Frozen:   frozen,
		Unfreeze: unfreezeNpm,
	}
}

// projectInstall matches an npm command that installs the project's own dependencies, and not a package that it names.
var projectInstall = regexp.MustCompile(`(?m)\bnpm (?:ci|clean-install)\b|\bnpm (?:install|i)((?: +--[\w=.:/-]+)*[ \t]*(?:$|[;&|)]))`)

func unfreezeNpm(setup string) string {
	if !projectInstall.MatchString(setup) {
		return ""
	}
	return projectInstall.ReplaceAllStringFunc(setup, func(install string) string {
		rest := projectInstall.FindStringSubmatch(install)[1]
		return "npm install --package-lock" + strings.NewReplacer(" --no-package-lock", "", " --no-save", "").Replace(rest)
	})
}

func pnpmLocker(manifest string, pins func(string) string) spec.Locker {
	const install = `\bpnpm(?:@\S+)? (?:install|i)\b`
	return spec.Locker{
		Manifest: manifest,
		Lock:     "pnpm-lock.yaml",
		Pins:     pins,
		Program:  "pnpm",
		Update:   "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
		Frozen:   regexp.MustCompile(`\bpnpm\b[^;&|\n]* --frozen-lockfile\b`),
		Unfreeze: spec.RewriteCommands(install, ` --(?:no-)?frozen-lockfile(?:=\w+)?`, "", install, "$0 --no-frozen-lockfile"),
	}
}
