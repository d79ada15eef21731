package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// host is all that boxes take from this machine, found once.
type host struct {
	view   view
	path   []string // the PATH entries that are shown
	shell  string
	env    environment
	caches []cache
	home   map[string]string // the files of a new home folder, by relative path

	userHome string // as HOME spells it; may be empty

	// For commands with the network.
	onlineEnv  environment
	onlineView view
}

func survey(o Options) (host, error) {
	user := userEnvironment(o.Keys)
	h := host{view: systemView(o.Hide), env: user.only(toolVariables), onlineEnv: user.only(networkVariables)}
	h.userHome = strings.TrimRight(user["HOME"], "/")
	h.findToolchains(user)
	h.findCaches(user)
	h.furnishHome(user)
	h.shell = cmp.Or(h.lookPath("bash"), "/bin/sh")
	if shell := realPath(h.shell); !h.view.shows(shell) {
		return host{}, fmt.Errorf("the shell %s lies in a folder that must be hidden", shell)
	}

	h.onlineView = h.view.with([]string{"/etc/resolv.conf"}) // often a link into /run
	for _, setting := range slices.Concat(slices.Collect(maps.Values(h.onlineEnv)), slices.Collect(maps.Values(h.home))) {
		for _, path := range pathsIn(setting) {
			h.onlineView.show(path)
		}
	}
	return h, nil
}

// pathsIn finds the certificates and local mirrors that settings may name.
func pathsIn(settings string) (paths []string) {
	for line := range strings.Lines(settings) {
		if _, value, ok := strings.Cut(line, "="); ok {
			line = value
		}
		for _, path := range append(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,:|", r) }), line) {
			path = strings.Trim(path, " \t\r\n\"'")
			if filepath.IsAbs(path) {
				paths = append(paths, filepath.Clean(path))
			}
		}
	}
	return paths
}
