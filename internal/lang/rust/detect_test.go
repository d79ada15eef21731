package rust

import (
	"testing"

	"bob/internal/lang/spec/spectest"
)

func TestDetect(t *testing.T) {
	const test = "test: cargo test --no-fail-fast"
	settings := spectest.Files{"Cargo.toml": "[workspace]\n[workspace.lints.clippy]\n", "rustfmt.toml": ""}
	for name, c := range map[string]struct {
		files    spectest.Files
		ci, want []string
	}{
		"plain": {spectest.Files{"Cargo.toml": "[package]"}, nil, []string{test}},
		"settings": {settings, nil, []string{
			test + " --workspace", "format: cargo fmt --all",
			"clippy: cargo clippy --all-targets --workspace -- -D warnings", "rustfmt: cargo fmt --all --check",
		}},
		"the steps have the flags": {settings, []string{"cargo clippy", "cargo +nightly fmt"}, []string{test + " --workspace"}},
		"features":                 {spectest.Files{"Cargo.toml": ""}, []string{"cargo test --all-features"}, []string{test + " --all-features"}},
		"a nightly feature":        {spectest.Files{"Cargo.toml": "nightly = []"}, []string{"cargo test --all-features"}, []string{test}},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := detect(spectest.Project(c.files, c.ci...))
			spectest.Expect(t, got, c.want...)
		})
	}
}

func TestADependencyOutsideAWorkspaceIsSeparate(t *testing.T) {
	const manifest = "[dependencies]\nderive = { path = './derive' }\n"
	if !isSeparate(manifest, "derive") || isSeparate(manifest, "fuzz") || isSeparate(manifest+"[workspace]\n", "derive") {
		t.Error("only derive is separate, and only without a workspace")
	}
}
