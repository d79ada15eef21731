package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"bob/internal/lang/spec"
)

// cache is a tool's cache on this machine. Its Host has no links in it, and is empty if the user has no folder that can be shared.
type cache struct {
	spec.Cache
	// installs is the user's folder for a cache of installed programs. Commands can read it, whoever owns it.
	installs string
}

// findCaches finds the user's cache for each tool that is installed.
func (h *host) findCaches(user environment) {
	for _, t := range toolchains {
		if t.Caches == nil {
			continue
		}
		for _, described := range t.Caches(user.account()) {
			c := cache{Cache: described}
			folder := cmp.Or(user[c.Variable], c.Host)
			c.Host, _ = resolveLinks(folder)
			if c.InstallDepth > 0 && h.view.show(folder) {
				c.installs = c.Host
			}
			if c.installs == "" && (c.Tool == "" || h.lookPath(c.Tool) == "") {
				continue
			}
			// A cache is not shared if it would expose something hidden, or if another user owns it: an overlay
			// cannot copy up their files.
			if !h.view.allows(c.Host) || containsAny(c.Host, h.view.hidden) || !isOwnFolder(c.Host) {
				c.Host = ""
			}
			h.caches = append(h.caches, c)
		}
	}
}

// isOwnFolder reports whether dir is a folder that the current user owns.
func isOwnFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

// upper returns the folder in which a box keeps its own writes to the cache.
func (c cache) upper(private string) string { return filepath.Join(private, "cache", c.Name) }

// mount returns the mount that gives b the cache. With overlays, the box's writes lie over the seed's cache
// and the host's, and change neither. Without them, the box has only its own folder.
func (c cache) mount(b Box, overlays bool) mount {
	m := mount{Kind: writable, At: filepath.Join(cachesInside, c.Name), From: c.upper(b.Private)}
	if !overlays {
		return m
	}
	if b.Seed != "" && b.Seed != b.Private && hasEntries(c.upper(b.Seed)) {
		m.Lower = append(m.Lower, c.upper(b.Seed))
	}
	if exists(c.Host) { // The user may have deleted it since the sandbox was opened.
		m.Lower = append(m.Lower, c.Host)
		if c.KeepPath {
			m.At = c.Host
		}
	}
	if len(m.Lower) > 0 {
		m.Kind = overlay
		m.Work = filepath.Join(b.Private, "work", c.Name)
	}
	return m
}

// copySeed starts a box's cache as a copy of the seed's, for use where overlays do not work.
func (c cache) copySeed(b Box) {
	from := c.upper(b.Seed)
	to := c.upper(b.Private)
	if b.Seed == "" || exists(to) || !hasEntries(from) {
		return
	}
	// The copy is renamed into place, because half a copy could mislead a tool, while a missing one only costs time.
	draft := to + ".new"
	if err := Remove(draft); err != nil {
		return
	}
	if err := os.CopyFS(draft, os.DirFS(from)); err == nil {
		_ = os.Rename(draft, to)
	}
}

// linkInstalls starts a box's cache with links to the user's installed programs, for use where no overlay can show them.
// The box can then install others beside them. A failure is ignored, since it only leaves the cache empty.
func (c cache) linkInstalls(b Box) {
	to := c.upper(b.Private)
	if c.installs == "" || exists(to) {
		return
	}
	draft := to + ".new"
	if err := errors.Join(Remove(draft), mirrorFolder(c.installs, draft, c.InstallDepth)); err == nil {
		_ = os.Rename(draft, to)
	}
}

// mirrorFolder recreates the folders under from down to a depth, and fills the deepest with links. Above those, files are
// copied, because tools rewrite them, and hidden entries such as locks are left out.
func mirrorFolder(from, to string, depth int) error {
	entries, err := os.ReadDir(from)
	errs := []error{err, makeFolders(to)}
	for _, entry := range entries {
		source := filepath.Join(from, entry.Name())
		mirror := filepath.Join(to, entry.Name())
		info, err := entry.Info()
		switch {
		case err != nil || depth > 0 && strings.HasPrefix(entry.Name(), "."):
		case depth > 0 && info.IsDir():
			errs = append(errs, mirrorFolder(source, mirror, depth-1))
		case depth > 0 && info.Mode().IsRegular() && info.Size() <= maxSearchedBytes:
			errs = append(errs, os.WriteFile(mirror, []byte(readFirst(source)), info.Mode()|0o600))
		default:
			errs = append(errs, os.Symlink(source, mirror))
		}
	}
	return errors.Join(errs...)
}

// hasEntries reports whether dir is a folder with at least one entry.
func hasEntries(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	names, _ := f.Readdirnames(1)
	return len(names) > 0
}
