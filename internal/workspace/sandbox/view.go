package sandbox

import (
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bob/internal/lang/spec"
)

// systemPaths are visible in every box, where they exist.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc",
	"/nix/store", "/gnu/store", "/sys/devices/system/cpu",
	// The rest are for macOS.
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
	"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java",
	"/Applications/Xcode.app", "/private/var/select", "/private/var/db/xcode_select_link",
	"/private/var/db/timezone", "/private/var/db/dyld",
}

// These folders mix the files of many programs or users, so neither they nor their parents are ever shown
// whole. The second list is relative to a home folder.
var (
	sharedFolders = []string{
		"/home", "/Users", "/opt", "/srv", "/mnt", "/media", "/tmp", "/run/user", "/var/lib", "/var/tmp",
		"/dev/shm", "/proc", "/sys", "/private/tmp", "/private/var/tmp", "/Volumes",
	}
	sharedInHome = withToolchains(func(t spec.Toolchain) []string { return t.PrivateFolders },
		".local/share", ".local/state", ".config", ".cache", ".ssh", ".gnupg", ".aws",
		"Library/Application Support", "Library/Caches", "Desktop", "Documents", "Downloads",
	)
)

// view is the part of the host's file system that a box may read. Its paths have their links resolved.
type view struct {
	homes []string
	// hidden lists the paths of Options.Hide. The method show refuses anything under them.
	hidden []string
	shown  []string
	// links lists the symlinks that a box needs in order to reach the shown paths by their usual names.
	links []mount
	// secrets lists the paths that are masked if they lie in a shown folder. A path under one can still be shown by itself.
	secrets []string
}

// systemView returns a view of the system's folders, with home folders and the system's own secrets masked.
func systemView(hide []string) view {
	v := view{homes: []string{"/root"}}
	if home, err := os.UserHomeDir(); err == nil {
		v.homes = append(v.homes, realPath(home))
	}
	if u, err := user.Current(); err == nil && u.HomeDir != "" {
		v.homes = append(v.homes, realPath(u.HomeDir))
	}
	for _, path := range hide {
		if path != "" {
			v.hidden = append(v.hidden, realPath(path))
		}
	}
	for _, path := range systemPaths {
		v.add(resolveLinks(path))
	}
	// A service account's home may be a system folder, such as /usr/sbin, which must stay visible.
	for _, home := range v.homes {
		if !slices.Contains(v.shown, home) && !slices.Contains([]string{"/usr/bin", "/usr/sbin"}, home) {
			v.secrets = append(v.secrets, home)
		}
	}
	v.secrets = slices.Concat(v.secrets, restrictedPaths("/etc"), restrictedPaths("/usr/local/etc"))
	if info, err := os.Stat("/etc/environment"); err == nil && info.Size() > 0 {
		v.secrets = append(v.secrets, realPath("/etc/environment"))
	}
	return v
}

// restrictedPaths lists the paths under dir that the current user can read but others cannot. That matters most
// for root, which owns files such as /etc/shadow and so needs no capability to read them.
func restrictedPaths(dir string) (paths []string) {
	_ = filepath.WalkDir(realPath(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode()&0o004 == 0 {
			if unix.Access(path, unix.R_OK) == nil && (info.Size() > 0 || info.IsDir()) {
				paths = append(paths, path)
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return paths
}

// show makes path readable unless it is missing, hidden or too broad, and
// reports whether it is readable now.
func (v *view) show(path string) bool {
	target, links := resolveLinks(path)
	if !v.allows(target) {
		return false
	}
	v.add(target, links)
	return true
}

// add shows a resolved path and the links that lead to it, without asking whether that is allowed.
func (v *view) add(target string, links []mount) {
	if target == "" {
		return
	}
	if !v.shows(target) {
		v.shown = append(v.shown, target)
	}
	for _, link := range links {
		if !v.shows(link.At) {
			v.links = append(v.links, link)
		}
	}
}

// shows reports whether path lies in a shown folder, with no mask in between.
func (v *view) shows(path string) bool {
	return slices.ContainsFunc(v.shown, func(dir string) bool {
		masks := func(mask string) bool { return within(path, mask) && within(mask, dir) }
		return within(path, dir) && !slices.ContainsFunc(v.secrets, masks) && !slices.ContainsFunc(v.hidden, masks)
	})
}

// allows reports whether path may be shown. It must not be hidden, secret, too broad, or inside one of the
// box's own mounts.
func (v *view) allows(path string) bool {
	if path == "" || withinAny(path, v.hidden) || withinAny(path, []string{workDirInside, homeInside}) {
		return false
	}
	return !v.isTooBroad(path) && (!slices.Contains(v.secrets, path) || v.shows(path))
}

// isTooBroad reports whether showing path would expose a whole home folder or one of the shared folders.
func (v *view) isTooBroad(path string) bool {
	homes := slices.Clone(v.homes)
	if parts := strings.Split(path, "/"); len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users") {
		homes = append(homes, strings.Join(parts[:3], "/"))
	}
	for _, home := range homes {
		for _, shared := range sharedInHome {
			if within(filepath.Join(home, shared), path) {
				return !v.shows(path)
			}
		}
	}
	return containsAny(path, sharedFolders)
}

// with returns a copy of the view that also shows the given paths, even if they are hidden.
func (v view) with(paths []string) view {
	v.shown = slices.Clone(v.shown)
	v.links = slices.Clone(v.links)
	v.hidden = slices.Clone(v.hidden)
	for _, path := range paths {
		if abs, err := filepath.Abs(path); err == nil {
			target, links := resolveLinks(abs)
			v.hidden = slices.DeleteFunc(v.hidden, func(hidden string) bool { return hidden == target })
			v.add(target, links)
		}
	}
	return v
}

// withoutCorpora returns a copy of the view that hides the live folders of the clones, whatever else would show
// them. It adds the links that lead to those folders, so that they lead to the clones.
func (v view) withoutCorpora(clones []CorpusClone) view {
	v = v.with(nil) // This makes a copy.
	for _, c := range clones {
		_, links := resolveLinks(c.Of)
		v.links = append(v.links, slices.DeleteFunc(links, func(link mount) bool { return v.shows(link.At) })...)
	}
	for _, c := range clones {
		live := realPath(c.Of)
		inLive := func(path string) bool { return within(path, live) }
		v.shown = slices.DeleteFunc(v.shown, inLive)
		v.secrets = slices.DeleteFunc(slices.Clone(v.secrets), inLive)
		v.hidden = append(slices.DeleteFunc(v.hidden, inLive), live)
		v.links = slices.DeleteFunc(v.links, func(link mount) bool { return inLive(link.At) })
	}
	return v
}

// mounts returns the mounts for the view. Call it for each command, because a hidden path may have been
// created since the last.
func (v view) mounts() []mount {
	all := slices.Clone(v.links)
	for _, path := range v.shown {
		all = append(all, mount{Kind: readOnly, At: path, From: path})
	}
	for _, path := range slices.Concat(v.hidden, v.secrets) {
		if !withinAny(path, v.shown) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			all = append(all, mount{Kind: maskFolder, At: path})
		} else if err == nil {
			all = append(all, mount{Kind: maskFile, At: path})
		}
	}
	return all
}
