package rust

import (
	"cmp"

	"bob/internal/lang/spec"
)

var toolchain = spec.Toolchain{
	Variables:        []string{`RUSTUP_TOOLCHAIN|RUSTFLAGS|RUST_BACKTRACE|CARGO_BUILD_JOBS`},
	NetworkVariables: []string{`CARGO_(HTTP_(PROXY|CAINFO)|REGISTRIES_[A-Z_]+_(INDEX|PROTOCOL))`},

	Env:        spec.Env{"RUSTUP_AUTO_INSTALL": "0"},
	OfflineEnv: spec.Env{"CARGO_NET_OFFLINE": "true"},
	HomeBins:   []string{".cargo/bin"},

	Roots:          []spec.Root{{Variable: "RUSTUP_HOME", Default: ".rustup", Manager: ".cargo", FromManager: "../.rustup"}},
	InstallMarks:   []string{"lib/rustlib"},
	PrivateFolders: []string{".cargo"},

	Caches:   caches,
	Settings: settings,
}

func cargoHome(user spec.User) string { return cmp.Or(user.Env["CARGO_HOME"], user.Home+"/.cargo") }

func caches(user spec.User) []spec.Cache {
	return []spec.Cache{
		{Name: "cargo-registry", Tool: "cargo", Host: cargoHome(user) + "/registry", Link: ".cargo/registry"},
		{Name: "cargo-git", Tool: "cargo", Host: cargoHome(user) + "/git", Link: ".cargo/git"},
	}
}

func settings(user spec.User) []spec.SettingsFile {
	return []spec.SettingsFile{{
		Path:    ".cargo/config.toml",
		Sources: []string{cargoHome(user) + "/config.toml", cargoHome(user) + "/config"},
		Keys:    `replace-with|(local-)?registry|index|protocol|proxy|cainfo`,
	}}
}
