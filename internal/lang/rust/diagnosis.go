package rust

import "bob/internal/lang/spec"

var diagnosis = spec.Diagnosis{
	Cures: []spec.Cure{
		{Pattern: `--offline was specified`, Advice: "Only `setup` has the network, so run `cargo fetch` there."},
		{Pattern: `requires rustc ([\d.]+\d)`, Advice: "Install Rust ${1} or later."},
		{
			Pattern: "linker `\\w+` not found|The system library `\\S+` required by",
			Advice:  "Install a C compiler, pkg-config and the system libraries that the crates link to.",
		},
	},
	ErrorLines:  []string{`^called .* value: .*|^assertion .*`, `^error(?:\[E\d+\])?: .*`},
	Aborts:      []string{`process didn't exit successfully: .*\(signal: \d+.*`},
	Uncollected: "Give `cargo test` the --workspace and --features that those files need.",
	ModuleFiles: []string{"Cargo.toml"},
	Unbuilt:     "Make %s a member of the workspace and test with --workspace, or give it a `cargo test` of its own in `test`.",
	Settings:    []string{"**/.cargo/config.toml"},
	Logins:      `^CARGO_REGISTRIES_\w+_TOKEN$`,
}
