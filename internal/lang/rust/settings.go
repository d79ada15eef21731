package rust

import (
	"regexp"

	"bob/internal/lang/spec"
)

var lintConfigs = []spec.LintConfig{
	{Glob: "**/{,.}{clippy,rustfmt,deny}.toml"},
	{Glob: "**/Cargo.toml", Part: spec.TOMLPart("lints", "workspace.lints"), Inherit: "lints.workspace = true"},
}

var taskFiles = []spec.TaskFile{
	// Cargo's configuration has aliases, which can stand in for clippy, and flags that allow lints.
	{Runners: []string{"cargo"}, Glob: "**/{.cargo/config,.cargo/config.toml,Makefile.toml}"},
}

var lockers = []spec.Locker{{
	Manifest: "Cargo.toml",
	Lock:     "Cargo.lock",
	Pins: spec.TOMLPart(
		"package.name", "package.version", "dependencies", "dev-dependencies", "build-dependencies", "target", "features",
		"patch", "replace", "workspace.members", "workspace.exclude", "workspace.dependencies", "workspace.package.version",
	),
	Program: "cargo",
	Update:  "cargo fetch",
	Frozen:  regexp.MustCompile(`\bcargo (?:fetch|build|check|test)\b[^;&|\n]* --(?:locked|frozen)\b`),
}}
