package lang

import (
	"maps"
	"slices"
	"testing"
)

func TestOnlyTheLintersPartOfAManifestIsProtected(t *testing.T) {
	for _, c := range []struct{ name, old, harmless, relaxed string }{
		{"setup.cfg", "[flake8]\nselect = E\n", "[metadata]\nname = a\n[flake8]\n# All errors.\nselect = E\n", "[flake8]\nselect = E\n[DEFAULT]\nexclude = *\n"},
		{"web/package.json", `{"prettier": {"a": 1, "b": 2}}`, `{"name": "a", "prettier": {"b": 2, "a": 1}}`, `{"prettier": {"a": 1}}`},
		{"Cargo.toml", "[lints]\nworkspace = true\n", "lints.workspace = true\n[dependencies]\na = '1'\n", "[lints.clippy]\nall = 'allow'\n"},
		{"pom.xml", "<project/>", "<plugin><artifactId>jar</artifactId></plugin>", "<checkstyle.skip>true</checkstyle.skip>"},
		{"build.gradle", "checkstyle {\n a = 1\n}\n", "checkstyle {\n  a = 1\n}\nversion = 2\n", "checkstyle {\n a = 2\n}\n"},
	} {
		config, found := LintConfigOf(c.name)
		if !found || config.Part(c.old) != config.Part(c.harmless) || config.Part(c.old) == config.Part(c.relaxed) {
			t.Errorf("the wrong part of %s is protected", c.name)
		}
	}
}

func TestDefinitionHasWhatACheckRunsAndNotWhatItReads(t *testing.T) {
	files := map[string]string{
		"Makefile":        "lint: types\n\tpython -m tools.rules\ntypes:\n\tmypy scripts/seed.py\nship:\n\tscripts/ship.sh\n",
		"tools/rules.py":  "",
		"scripts/seed.py": "",
		"scripts/ship.sh": "",
		"tox.ini":         "",
	}
	names := slices.Sorted(maps.Keys(files))
	d, err := DefinitionOf("make lint", names, func(name string) (string, error) { return files[name], nil })
	got := slices.DeleteFunc(names, func(name string) bool { return !d.Includes(name) })
	if want := []string{"Makefile", "tools/rules.py"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestUnfreeze(t *testing.T) {
	const poetryLock = "python3 -m poetry lock $(python3 -m poetry lock --help | grep -om1 -e --no-update)"
	for _, c := range []struct{ lock, setup, want string }{
		{"package-lock.json", "cd web && npm ci --legacy-peer-deps", "cd web && npm install --package-lock --legacy-peer-deps"},
		{"package-lock.json", "npm install --no-package-lock; make", "npm install --package-lock; make"},
		{"package-lock.json", "npm install -g corepack && make setup", ""},
		{"pnpm-lock.yaml", "npx pnpm@9 i --frozen-lockfile -r", "npx pnpm@9 i --no-frozen-lockfile -r"},
		{"yarn.lock", "yarn install --immutable", "yarn install"},
		{"uv.lock", "cargo install --locked a; UV_FROZEN=1 uv sync --locked --dev", "cargo install --locked a; uv sync --dev"},
		{"poetry.lock", "make && python3 -m poetry install -q", "make && " + poetryLock + " && python3 -m poetry install -q"},
	} {
		for _, locker := range Lockers() {
			if locker.Lock == c.lock && locker.Unfreeze(c.setup) != c.want {
				t.Errorf("%q became %q, want %q", c.setup, locker.Unfreeze(c.setup), c.want)
			}
		}
	}
}
