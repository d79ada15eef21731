package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

const gitConfig = `[user]
	name = bob
	email = bob@localhost
[core]
	editor = true
[safe]
	directory = *
[gc]
	auto = 0
[maintenance]
	auto = false
`

// planHome works out the files that each box's home folder starts with.
func (h *host) planHome(user environment) {
	home := user["HOME"]
	h.homeFiles = map[string]string{".gitconfig": gitConfig}
	for _, t := range toolchains {
		maps.Copy(h.homeFiles, t.HomeFiles)
		if t.Settings != nil {
			for _, file := range t.Settings(user.account()) {
				h.homeFiles[file.Path] = readSettings(file)
			}
		}
		if t.UserPackages != nil {
			h.showUserPackages(home, *t.UserPackages)
		}
	}
}

// showUserPackages shows the packages that the user has installed under home, and adds the files that lead a box to them.
func (h *host) showUserPackages(home string, packages spec.UserPackages) {
	for _, folder := range globUnder(home, packages.Glob) {
		if h.view.show(folder) {
			path, content := packages.Pointer(folder)
			h.homeFiles[path] = content
		}
	}
}

var urlLogin = regexp.MustCompile(`://[^/\s]*@`)

// readSettings returns the allowed part of a settings file of the user's, with any login removed from its addresses.
// The file is not copied whole, because it may also contain tokens.
func readSettings(file spec.SettingsFile) string {
	text := readFirst(file.Sources...)
	if file.Filter != nil {
		text = file.Filter(text)
	} else {
		text = keepSettings(anyOf(file.Keys), text)
	}
	return urlLogin.ReplaceAllString(text, "://")
}

// readFirst returns the content of the first file that can be read, or "" if none can.
func readFirst(paths ...string) string {
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			return string(text)
		}
	}
	return ""
}

// keepSettings returns only the allowed keys of an INI or TOML file, under their section headings.
func keepSettings(allowed *regexp.Regexp, text string) string {
	var kept strings.Builder
	heading := ""
	keeping := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		key, _, assigns := strings.Cut(trimmed, "=")
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
			continue
		case trimmed[0] == '[':
			heading = trimmed + "\n"
			keeping = false
		case assigns:
			keeping = allowed.MatchString(strings.TrimSpace(key))
		default:
			// Any other line continues the value above it, and is kept if that was.
		}
		if keeping {
			kept.WriteString(heading + strings.TrimRight(line, "\r\n") + "\n")
			heading = ""
		}
	}
	return kept.String()
}

// makeHome creates a box's home folder. An existing one is left alone, because a command may have put links
// in it that would lead bob's writes anywhere on the host.
func makeHome(dir string, files, links map[string]string) error {
	if _, err := os.Lstat(dir); err == nil {
		return nil
	}
	draft := dir + ".new"
	if err := Remove(draft); err != nil {
		return err
	}
	for name, text := range files {
		if text == "" {
			continue
		}
		path := filepath.Join(draft, name)
		if err := cmp.Or(makeFolders(filepath.Dir(path)), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	for name, target := range links {
		path := filepath.Join(draft, name)
		if err := cmp.Or(makeFolders(filepath.Dir(path)), os.Symlink(target, path)); err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}
