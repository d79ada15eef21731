package rust

import (
	"path"
	"regexp"
	"slices"

	"bob/internal/config/project"
	"bob/internal/lang/spec"
)

var tools = []spec.Tool{
	{
		Name: "clippy", Command: "cargo clippy", Hooks: []string{"clippy", "cargo-clippy", "actions-rs/clippy-check"},
		FixFlags: []string{"--fix", "--allow-dirty", "--allow-staged"},
	},
	{
		Name: "rustfmt", Command: "cargo fmt", Hooks: []string{"fmt", "cargo-fmt", "rustfmt", "actions-rust-lang/rustfmt"},
		Formatter: &spec.Formatter{Check: "--check", ModeFlags: []string{"--check"}},
	},
}

var (
	workspaceTable = regexp.MustCompile(`(?m)^\[workspace[.\]]`)
	clippySettings = regexp.MustCompile(`(?m)^\[(?:workspace\.)?lints\.clippy\]`)
	// unstableFeature matches a feature that is likely to need the nightly compiler.
	unstableFeature = regexp.MustCompile(`(?m)^[\w-]*(?:nightly|unstable)[\w-]* *= *\[`)
)

func detect(p spec.Project) (spec.Commands, bool) {
	manifest := p.Read("Cargo.toml")
	scope := ""
	if workspaceTable.MatchString(manifest) {
		scope = " --workspace"
	}
	// Without the features, the code behind them would never be compiled.
	allFeatures := slices.ContainsFunc(p.Steps, func(s spec.Step) bool {
		return (s.Starts("cargo test") || s.Starts("cargo nextest run")) && s.Dir == "." && slices.Contains(s.Args, "--all-features")
	})
	if allFeatures && !unstableFeature.MatchString(manifest) {
		scope += " --all-features"
	}
	c := spec.Commands{
		Name:         "Cargo",
		Setup:        []string{"cargo fetch"},
		Test:         "cargo test --no-fail-fast" + scope,
		Tools:        tools,
		IsSeparate:   func(dir string) bool { return isSeparate(manifest, dir) },
		ExamplePaths: `"src/**", "tests/**"`,
		ExampleCheck: "cargo test duration",
	}
	// A step has the project's own flags, so the settings count only where no step runs the tool.
	isRun := func(command string) bool {
		return slices.ContainsFunc(p.Steps, func(s spec.Step) bool { return s.Starts(command) })
	}
	if !isRun("cargo clippy") && (p.Has("clippy.toml", ".clippy.toml") || clippySettings.MatchString(manifest)) {
		c.Checks = append(c.Checks, project.Check{Name: "clippy", Run: "cargo clippy --all-targets" + scope + " -- -D warnings"})
	}
	// Settings for the nightly rustfmt give another style under the stable one.
	usesNightly := slices.ContainsFunc(p.Steps, func(s spec.Step) bool { return s.Starts("cargo +nightly fmt") })
	if !isRun("cargo fmt") && !usesNightly && p.Has("rustfmt.toml", ".rustfmt.toml") {
		c.Checks = append(c.Checks, project.Check{Name: "rustfmt", Run: "cargo fmt --all --check"})
		c.Format = "cargo fmt --all"
	}
	return c, p.Has("Cargo.toml")
}

var pathDependency = regexp.MustCompile(`\bpath *= *["']([^"'\n]+)["']`)

// isSeparate reports whether the crate in a folder is one that the top crate depends on, although they are in no workspace.
// Cargo then builds it, but does not test it. Other crates outside a workspace, such as fuzzers, are no part of the suite.
func isSeparate(manifest, dir string) bool {
	isAt := func(m []string) bool { return path.Clean(m[1]) == dir }
	return !workspaceTable.MatchString(manifest) && slices.ContainsFunc(pathDependency.FindAllStringSubmatch(manifest, -1), isAt)
}
