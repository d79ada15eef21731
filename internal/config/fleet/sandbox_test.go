package fleet

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const fleetWithoutGrants = `providers: {p: {kind: openai, base_url: "https://api.example.com/v1", key_env: P_KEY}}
models:
  a: {provider: p, id: a, family: a, tier: local, context: 100000}
  b: {provider: p, id: b, family: b, tier: local, context: 100000}
roles: {worker: [a], critic: [b]}
`

func loadGrants(t *testing.T, section string) (Grants, error) {
	path := filepath.Join(t.TempDir(), "fleet.yaml")
	if err := os.WriteFile(path, []byte(fleetWithoutGrants+section), 0o600); err != nil {
		t.Fatal(err)
	}
	if HasGrants(path) != (section != "") {
		t.Errorf("HasGrants is wrong for %q", section)
	}
	f, err := LoadWithoutKeys(path, func(string) string { return "" })
	if err != nil {
		return Grants{}, err
	}
	return f.Sandbox, nil
}

func TestGrantsAreRead(t *testing.T) {
	for section, want := range map[string]Grants{
		"": {},
		"sandbox: {read: [~/models, /data], env: [MY_FLAG], files: [.env.test]}": {
			Read: []string{"~/models", "/data"}, Env: []string{"MY_FLAG"}, Files: []string{".env.test"},
		},
	} {
		if got, err := loadGrants(t, section); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", section, got, err)
		}
	}
}

func TestBadGrantsAreRefused(t *testing.T) {
	for section, want := range map[string]string{
		"read: [models]":          "absolute path",
		"env: [P_KEY]":            "bob's own secrets",
		"env: [BOB_DATABASE_URL]": "bob's own secrets",
		"env: [HOME]":             "sets itself",
		"env: [A=hunter2]":        "give only the name",
		"files: [../other/.env]":  "top of the repository",
		"files: [/etc/passwd]":    "top of the repository",
		"write: [/data]":          "write",
	} {
		_, err := loadGrants(t, "sandbox: {"+section+"}")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", section, err, want)
		}
	}
}
