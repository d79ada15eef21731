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
	// user has the user's variables, without the keys.
	user environment
	// checkout is the real path of Options.Checkout, and checkoutPath lists the relative PATH entries and those inside it,
	// which lead into a box's working folder.
	checkout     string
	checkoutPath []string

	// own lists the real paths, and keys the values, that no grant may expose.
	own, keys []string
	// granted lists the paths and variables that the fleet grants, and warnings says which of them have no effect.
	granted, warnings []string
	homeGrants        []homeGrant

	// onlineEnv has the further variables that a command with the network gets.
	onlineEnv environment
	// onlineView replaces view for such a command. It adds the DNS settings, certificates and local mirrors.
	onlineView view
}

// inspectHost finds the toolchains, caches and settings of this machine that boxes may use.
func inspectHost(o Options) (host, error) {
	user := userEnvironment(o.Keys)
	h := host{view: systemView(slices.Concat(o.Hide, o.Own, []string{o.Checkout})), user: user}
	h.env = user.only(toolVariables)
	h.onlineEnv = user.only(networkVariables)
	h.own = ownPaths(o, user)
	h.keys = keyValues(o.Keys)
	if o.Checkout != "" {
		h.checkout = realPath(o.Checkout)
	}
	h.userHome = strings.TrimRight(user["HOME"], "/")
	h.findToolchains(user)
	h.findCaches(user)
	h.planHome(user)
	h.granted = slices.Concat(o.Read, o.Env)
	h.grantVariables(o.Env, user)
	for _, path := range o.Read {
		if err := h.grantPath(path); err != nil {
			return host{}, err
		}
	}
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
