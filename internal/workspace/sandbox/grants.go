package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/usage"
)

// vendorLogins are the paths under a home folder, and vendorHomes the variables that name other such folders, in which
// the vendors' programs keep their logins. They are model keys too.
var (
	vendorLogins = []string{".claude", ".claude.json", ".codex", ".kimi", ".kimi-code", ".local/share/opencode", ".config/opencode"}
	vendorHomes  = []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "KIMI_CODE_HOME"}
)

// ownPaths returns the real paths that no grant may expose.
func ownPaths(o Options, user environment) []string {
	paths := slices.Clone(o.Own)
	for _, name := range vendorHomes {
		paths = append(paths, user[name])
	}
	if user["HOME"] != "" {
		for _, login := range vendorLogins {
			paths = append(paths, filepath.Join(user["HOME"], login))
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	for i, path := range paths {
		paths[i] = realPath(path)
	}
	return paths
}

// keyValues returns the keys that are set, and long enough to be recognised in other text.
func keyValues(names []string) (keys []string) {
	for _, name := range names {
		if key := strings.TrimSpace(os.Getenv(name)); len(key) >= minKeyBytes {
			keys = append(keys, key)
		}
	}
	return keys
}

// grantVariables gives commands the user's variables of these names. user has no key, and no copy of one.
func (h *host) grantVariables(names []string, user environment) {
	for _, name := range names {
		if value, ok := user[name]; ok {
			h.env[name] = value
		} else if os.Getenv(name) != "" {
			h.warn("sandbox.env: commands do not get %s, because it contains one of the fleet's keys", name)
		}
	}
}

func (h *host) warn(format string, args ...any) {
	h.warnings = append(h.warnings, fmt.Sprintf(format, args...))
}

func (h *host) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(h.userHome, rest)
	}
	return filepath.Clean(path)
}

// whyNotGrantable returns why no fleet may grant a real path, or "" if one may.
func (h *host) whyNotGrantable(target string) string {
	switch {
	case withinAny(target, h.own):
		return "is part of the fleet file, BOB_HOME or a model's login, which commands never see; remove it"
	case containsAny(target, h.view.homes):
		return "is a whole home folder, which has keys and logins; name the folders in it that commands need"
	case withinAny(target, []string{"/proc", "/dev", "/run", workDirInside, "/bob"}) && !within(target, "/dev/shm") || target == "/dev/shm",
		containsAny(target, []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/run", "/home"}):
		return "has other programs' files and sockets, or is a folder that the sandbox provides itself; name a narrower folder"
	}
	return ""
}

// grantPath makes a path readable, at its own place and at the same place under a box's home folder.
// One fleet serves many machines and repositories, so a path that is missing or hidden here is only a warning.
func (h *host) grantPath(written string) error {
	path := h.expandHome(written)
	target, links := resolveLinks(path)
	if reason := h.whyNotGrantable(realPath(path)); reason != "" {
		return usage.Errorf("the fleet's sandbox.read has %q, which %s", written, reason)
	}
	switch {
	case target == "":
		h.warn("sandbox.read: %q does not exist on this machine", written)
		return nil
	case withinAny(target, h.view.hidden):
		h.warn("sandbox.read: %q stays hidden, because it is part of your checkout, a corpus or a held-out check; "+
			"sandbox.files grants files of your checkout", written)
		return nil
	}
	unsafe := h.unsafeFiles(target)
	if slices.Contains(unsafe, target) {
		return usage.Errorf("the fleet's sandbox.read has %q, which is a socket or contains one of the fleet's keys; remove it", written)
	}
	h.view.secrets = slices.DeleteFunc(h.view.secrets, func(secret string) bool { return secret == target })
	h.view.add(target, links)
	h.view.secrets = slices.Concat(h.view.secrets, unsafe, h.own)
	if rest, ok := strings.CutPrefix(path, h.userHome+"/"); ok && h.userHome != "" {
		h.homeGrants = append(h.homeGrants, homeGrant{name: rest, target: target})
	}
	return nil
}

// These limits keep the search of a granted folder short. Files of settings are small, and near the top.
const (
	maxSearchedEntries = 5000
	maxSearchedBytes   = 64 << 10
)

// unsafeFiles lists the sockets and the files with a key that it finds at or under root, searching breadth first.
func (h *host) unsafeFiles(root string) (unsafe []string) {
	queue := []string{root}
	for i := 0; i < len(queue) && i < maxSearchedEntries; i++ {
		path := queue[i]
		info, err := os.Lstat(path)
		switch {
		case err != nil || withinAny(path, h.view.hidden):
		case info.IsDir():
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				queue = append(queue, filepath.Join(path, entry.Name()))
			}
		case info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe) != 0:
			unsafe = append(unsafe, path)
		case info.Mode().IsRegular() && info.Size() <= maxSearchedBytes && len(h.keys) > 0:
			content := readFirst(path)
			if slices.ContainsFunc(h.keys, func(key string) bool { return strings.Contains(content, key) }) {
				unsafe = append(unsafe, path)
			}
		}
	}
	return unsafe
}

// homeGrant is a granted path under the user's home folder. name is relative to that folder, and target is the real path.
type homeGrant struct{ name, target string }

// linkGrants leads from a box's home folder to the granted paths. Commands can write there, so it is opened as an [os.Root],
// and a link that cannot be made is left out.
func linkGrants(home string, grants []homeGrant) error {
	if len(grants) == 0 {
		return nil
	}
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, g := range grants {
		// Tools must be able to write to the general-purpose folders, so those are never links themselves.
		if slices.ContainsFunc(sharedInHome, func(shared string) bool { return within(shared, g.name) }) {
			_ = root.MkdirAll(g.name, 0o700)
		}
		linkInto(root, g.name, g.target)
	}
	return nil
}

// linkInto makes name a link to target. It replaces a file of bob's own, and fills a folder with links to target's entries.
func linkInto(root *os.Root, name, target string) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		_ = root.MkdirAll(filepath.Dir(name), 0o700)
		_ = root.Symlink(target, name)
	case err != nil:
	case info.IsDir():
		entries, _ := os.ReadDir(target)
		for _, entry := range entries {
			linkInto(root, filepath.Join(name, entry.Name()), filepath.Join(target, entry.Name()))
		}
	case info.Mode().IsRegular():
		_ = root.Remove(name)
		_ = root.Symlink(target, name)
	}
}

// Warnings returns a sentence for each of the fleet's grants that has no effect here.
func (s *Sandbox) Warnings() []string { return slices.Clone(s.host.warnings) }

// Granted lists the paths and the names of the variables that the fleet grants.
func (s *Sandbox) Granted() []string { return slices.Clone(s.host.granted) }

// ungrantable matches the variables that belong to bob, to a model's login or to the user's shell itself.
var ungrantable = regexp.MustCompile(`^(BOB_\w+|CLAUDE_CODE_OAUTH_TOKEN|PWD|OLDPWD|SHLVL|_)$`)

// WithheldVariables returns the sorted names of the user's variables that no command gets, and that sandbox.env could grant.
// They never include a key of the fleet's. The project's own variables are not taken into account.
func (s *Sandbox) WithheldVariables() []string {
	h := &s.host
	offline := h.environment("", "", false)
	online := h.environment("", "", true)
	for _, c := range h.caches {
		offline[c.Variable] = c.Name
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.user)), func(name string) bool {
		return offline[name] != "" || online[name] != "" || ungrantable.MatchString(name)
	})
}

// Withholds reports whether a path exists on the host, commands cannot see it, and sandbox.read could grant it.
// The path is absolute, or starts with ~/ or with the home folder of a box.
func (s *Sandbox) Withholds(path string) bool {
	h := &s.host
	path = HostPath(path)
	target, _ := resolveLinks(h.expandHome(path))
	if target == "" || s.Backend() == None && filepath.IsAbs(path) {
		return false
	}
	inCache := slices.ContainsFunc(h.caches, func(c cache) bool { return c.Host != "" && within(target, c.Host) })
	return !inCache && !h.view.shows(target) && !withinAny(target, h.view.hidden) && h.whyNotGrantable(target) == ""
}

// MayCopy reports whether a file of the user's checkout may be copied into a box. It may not if it is hidden for a reason
// other than that it lies in the checkout.
func (s *Sandbox) MayCopy(path string) bool {
	h := &s.host
	target := realPath(path)
	hides := func(hidden string) bool { return hidden != h.checkout && within(target, hidden) }
	inCheckout := h.checkout != "" && within(target, h.checkout)
	return !slices.ContainsFunc(h.view.hidden, hides) && !withinAny(target, h.own) && (inCheckout || h.whyNotGrantable(target) == "")
}

// WithoutKeys returns content with a placeholder for each of the fleet's keys.
func (s *Sandbox) WithoutKeys(content string) string {
	for _, key := range s.host.keys {
		content = strings.ReplaceAll(content, key, "key-withheld-by-bob")
	}
	return content
}

// HostPath returns a path that a command has named, in the form in which the fleet file names it: a box's home folder becomes ~.
func HostPath(path string) string {
	if rest, ok := strings.CutPrefix(path, homeInside+"/"); ok {
		return "~/" + rest
	}
	return path
}
