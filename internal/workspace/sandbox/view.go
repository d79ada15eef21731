package sandbox

import (
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc",
	"/nix/store", "/gnu/store", "/sys/devices/system/cpu",
	// macOS
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
	"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java",
	"/Applications/Xcode.app", "/private/var/select", "/private/var/db/xcode_select_link",
	"/private/var/db/timezone", "/private/var/db/dyld",
}

// Folders that hold all sorts of things are never shown whole.
var (
	sharedFolders = []string{
		"/home", "/Users", "/opt", "/srv", "/mnt", "/media", "/tmp", "/run/user", "/var/lib", "/var/tmp",
		"/dev/shm", "/proc", "/sys", "/private/tmp", "/private/var/tmp", "/Volumes",
	}
	sharedInHome = []string{
		".local/share", ".local/state", ".config", ".cache", ".cargo", ".m2", ".gradle", ".ssh", ".gnupg", ".aws",
		"Library/Application Support", "Library/Caches", "Desktop", "Documents", "Downloads",
	}
)

// view is the part of the host's file system that a box may read. All its
// paths are free of links.
type view struct {
	homes   []string
	hidden  []string // these win over anything shown
	shown   []string
	links   []mount
	secrets []string // masked where they lie in something shown
}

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
		v.add(trace(path))
	}
	// A service account's home may be a system folder, such as /usr/sbin.
	for _, home := range v.homes {
		if !slices.Contains(v.shown, home) && !slices.Contains([]string{"/usr/bin", "/usr/sbin"}, home) {
			v.secrets = append(v.secrets, home)
		}
	}
	v.secrets = slices.Concat(v.secrets, restricted("/etc"), restricted("/usr/local/etc"))
	if info, err := os.Stat("/etc/environment"); err == nil && info.Size() > 0 {
		v.secrets = append(v.secrets, realPath("/etc/environment"))
	}
	return v
}

// restricted lists what we can read under dir although not everybody can. For
// root, which needs no capability to read its own files, that is /etc/shadow
// and the like.
func restricted(dir string) (paths []string) {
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
	target, links := trace(path)
	if !v.allows(target) {
		return false
	}
	v.add(target, links)
	return true
}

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

// shows reports whether path lies in something shown, with no mask between.
func (v *view) shows(path string) bool {
	return slices.ContainsFunc(v.shown, func(dir string) bool {
		masks := func(mask string) bool { return within(path, mask) && within(mask, dir) }
		return within(path, dir) && !slices.ContainsFunc(v.secrets, masks) && !slices.ContainsFunc(v.hidden, masks)
	})
}

func (v *view) allows(path string) bool {
	if path == "" || withinAny(path, v.hidden) || withinAny(path, []string{laneInside, homeInside}) {
		return false
	}
	return !v.broad(path) && (!slices.Contains(v.secrets, path) || v.shows(path))
}

func (v *view) broad(path string) bool {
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
	return holdsAny(path, sharedFolders)
}

// with is the view and also the given paths, hidden or not.
func (v view) with(paths []string) view {
	v.shown = slices.Clone(v.shown)
	v.links = slices.Clone(v.links)
	v.hidden = slices.Clone(v.hidden)
	for _, path := range paths {
		if abs, err := filepath.Abs(path); err == nil {
			target, links := trace(abs)
			v.hidden = slices.DeleteFunc(v.hidden, func(hidden string) bool { return hidden == target })
			v.add(target, links)
		}
	}
	return v
}

// without is the view less the clones' live folders, whatever else would show
// them, and with the links that lead to where they were.
func (v view) without(clones []CorpusClone) view {
	v = v.with(nil) // a copy
	for _, c := range clones {
		_, links := trace(c.Of)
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

// mounts is the view as it stands now: a hidden path may have come to exist.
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
