package fleet

import (
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/config/yamlfile"
)

// Grants is what the user lets commands in the sandbox have, beyond the defaults.
type Grants struct {
	// Read lists paths of the host that commands may read. Each is absolute, or starts with ~/.
	Read []string
	// Env names variables of the user's that commands get.
	Env []string
	// Files lists paths or globs of the untracked files in the user's checkout that every checkout of bob's gets.
	Files []string
}

// readGrants reads the section sandbox. keys names the variables that the file uses for secrets.
func readGrants(section *yamlfile.Value, keys []string) Grants {
	section.Only("read", "env", "files")
	var g Grants
	for _, v := range section.Get("read").Texts() {
		path := v.RequireText("name a file or folder, or remove the entry")
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") {
			v.Failf("has %s; give an absolute path, or one that starts with ~/", yamlfile.Quote(path))
		}
		g.Read = append(g.Read, path)
	}
	for _, v := range section.Get("env").Texts() {
		name := v.RequireText("name a variable, or remove the entry")
		switch {
		case !variableName.MatchString(name):
			// The entry is not shown, because it may be NAME=secret.
			v.Failf("is not the name of a variable; give only the name, and set the value in your shell or under `env` in bob.yaml")
		case slices.Contains(keys, name), name == "BOB_DATABASE_URL", name == "CLAUDE_CODE_OAUTH_TOKEN":
			v.Failf("has %s, which is one of bob's own secrets, and commands never get those; remove it", name)
		case slices.Contains([]string{"HOME", "TMPDIR", "PATH", "SHELL"}, name):
			v.Failf("has %s, which the sandbox sets itself; remove it, and list any folder that commands need under sandbox.read", name)
		}
		g.Env = append(g.Env, name)
	}
	for _, v := range section.Get("files").Texts() {
		g.Files = append(g.Files, v.Glob())
	}
	return g
}

// HasGrants reports whether there is a fleet file at path with the section sandbox, whatever faults it has otherwise.
func HasGrants(path string) bool {
	file, err := yamlfile.Read(path, "")
	return err == nil && file.Get("sandbox").Present()
}
