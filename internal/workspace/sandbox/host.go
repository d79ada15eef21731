package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// host describes all that boxes get from this machine. It is worked out once, when the sandbox is opened.
type host struct {
	view view
	// path lists the entries of the user's PATH that boxes can see.
	path  []string
	shell string
	// env has the variables that every command gets from the user.
	env    environment
	caches []cache
	// homeFiles maps the relative path of each file in a new home folder to its content.
	homeFiles map[string]string
	// userHome is the user's HOME with its links unresolved. It may be empty.
	userHome string

	// onlineEnv has the further variables that a command with the network gets.
	onlineEnv environment
	// onlineView replaces view for such a command. It adds the DNS settings, certificates and local mirrors.
	onlineView view
}

// inspectHost finds the toolchains, caches and settings of this machine that boxes may use.
func inspectHost(o Options) (host, error) {
	user := userEnvironment(o.Keys)
	h := host{view: systemView(o.Hide), env: user.only(toolVariables), onlineEnv: user.only(networkVariables)}
	h.userHome = strings.TrimRight(user["HOME"], "/")
	h.findToolchains(user)
	h.findCaches(user)
	h.planHome(user)
	h.shell = cmp.Or(h.lookPath("bash"), "/bin/sh")
	if shell := realPath(h.shell); !h.view.shows(shell) {
		return host{}, fmt.Errorf("the shell %s lies in a folder that must be hidden", shell)
	}

	// The DNS settings are often a link into /run, which is not otherwise visible.
	h.onlineView = h.view.with([]string{"/etc/resolv.conf"})
	for _, setting := range slices.Concat(slices.Collect(maps.Values(h.onlineEnv)), slices.Collect(maps.Values(h.homeFiles))) {
		for _, path := range pathsIn(setting) {
			h.onlineView.show(path)
		}
	}
	return h, nil
}

// pathsIn returns the absolute paths that settings mention, such as those of certificates and local mirrors.
func pathsIn(settings string) (paths []string) {
	for line := range strings.Lines(settings) {
		if _, value, ok := strings.Cut(line, "="); ok {
			line = value
		}
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,:|", r) })
		// The whole value is tried too, since a path may contain those separators.
		for _, path := range append(words, line) {
			path = strings.Trim(path, " \t\r\n\"'")
			if filepath.IsAbs(path) {
				paths = append(paths, filepath.Clean(path))
			}
		}
	}
	return paths
}
