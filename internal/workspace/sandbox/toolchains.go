package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// toolchains says what the tools of each language need. This package lists only what belongs to no one language.
var toolchains = append(lang.Toolchains(), versionManagers)

// withToolchains returns some shared items, followed by those that field gives for each toolchain.
func withToolchains[T any](field func(spec.Toolchain) []T, shared ...T) []T {
	for _, t := range toolchains {
		shared = append(shared, field(t)...)
	}
	return shared
}

// installMarks are the entries that identify a toolchain's own folder, which is shown whole. Any other folder
// that has a bin might be a project or contain private files.
var installMarks = withToolchains(func(t spec.Toolchain) []string { return t.InstallMarks },
	"libexec", "Cellar", "tools/image")

// packageFolders are the names of the folders that are shown whole if a program of PATH lies anywhere in them.
var packageFolders = withToolchains(func(t spec.Toolchain) []string { return t.PackageFolders })

// installSecrets are the files of credentials that users keep in a toolchain's folder, and the data of the databases that
// Homebrew keeps in its own. They are masked.
var installSecrets = withToolchains(func(t spec.Toolchain) []string { return t.InstallSecrets },
	".env", ".env.*", "credentials*", ".netrc", "auth.json", "var/postgres*", "var/mysql", "var/mongodb", "var/db")

// roots are the variables that name a toolchain's folder.
var roots = withToolchains(func(t spec.Toolchain) []spec.Root { return t.Roots })

// findRoot returns the folder that a root's variable should name, or "" if there is none. It prefers the user's own
// value, then the first version manager on PATH, and then the usual place.
func findRoot(root spec.Root, user environment) string {
	if folder := user[root.Variable]; folder != "" {
		return folder
	}
	for _, entry := range filepath.SplitList(user["PATH"]) {
		parent := filepath.Dir(filepath.Clean(entry))
		if filepath.Base(parent) == root.Manager {
			return filepath.Join(parent, root.FromManager)
		}
	}
	if root.Default != "" {
		return filepath.Join(user["HOME"], root.Default)
	}
	return ""
}

// findToolchains shows the folders that the programs on PATH need, and records the variables and PATH entries
// that lead to them.
func (h *host) findToolchains(user environment) {
	for _, root := range roots {
		if folder := findRoot(root, user); h.showInstall(folder) {
			h.env[root.Variable] = folder
			maps.Copy(h.env, root.Env)
		}
	}
	// bins lists the real folders behind the PATH entries.
	var bins []string
	for _, entry := range filepath.SplitList(user["PATH"]) {
		h.addCheckoutPath(entry)
		target, _ := resolveLinks(entry)
		if slices.Contains(h.path, entry) || !h.view.allows(target) {
			continue
		}
		h.showEnclosingInstall(target)
		h.view.show(entry)
		h.path = append(h.path, entry)
		if !slices.Contains(bins, target) {
			bins = append(bins, target)
		}
	}
	for _, bin := range bins {
		h.showLinkedPrograms(bin)
	}
	for _, dir := range filepath.SplitList(h.env["LD_LIBRARY_PATH"]) {
		h.view.show(dir)
	}
}

// addCheckoutPath records a PATH entry that is relative or lies in the user's checkout, such as its node_modules/.bin.
func (h *host) addCheckoutPath(entry string) {
	if filepath.IsAbs(entry) && h.checkout != "" {
		entry, _ = filepath.Rel(h.checkout, realPath(entry)) // This cannot fail, as both paths are absolute.
	}
	entry = filepath.Clean(entry)
	if filepath.IsLocal(entry) && entry != "." && !slices.Contains(h.checkoutPath, entry) {
		h.checkoutPath = append(h.checkoutPath, entry)
	}
}

// showInstall shows a toolchain's folder with its credentials masked, and reports whether the folder may be
// shown.
func (h *host) showInstall(root string) bool {
	if !h.view.show(root) {
		return false
	}
	for _, pattern := range installSecrets {
		for _, path := range globUnder(root, pattern) {
			h.view.secrets = append(h.view.secrets, realPath(path))
		}
	}
	return true
}

// showEnclosingInstall shows the installation that a folder of programs belongs to. If it recognises none, it shows
// only the usual neighbours of a bin folder, such as lib.
func (h *host) showEnclosingInstall(bin string) {
	// The outermost folder is shown, because a package finds its dependencies in the folders above it.
	for _, name := range packageFolders {
		above, _, found := strings.Cut(bin+"/", "/"+name+"/")
		if found && h.showInstall(above+"/"+name) {
			break
		}
	}
	if h.view.shows(bin) {
		return
	}
	parent := filepath.Dir(bin)
	for _, root := range []string{parent, bin} {
		marked := slices.ContainsFunc(installMarks, func(mark string) bool { return len(globUnder(root, mark)) > 0 })
		if !marked {
			continue
		}
		if h.showInstall(root) {
			return
		}
	}
	if filepath.Base(bin) == "bin" && h.view.allows(parent) {
		for _, name := range []string{"lib", "lib64", "include", "share"} {
			h.view.show(filepath.Join(parent, name))
		}
	}
}

// showLinkedPrograms follows the links by which pipx, uv, virtual environments
// and system packages put programs on PATH.
func (h *host) showLinkedPrograms(bin string) {
	entries, _ := os.ReadDir(bin)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		target, links := resolveLinks(filepath.Join(bin, entry.Name()))
		if isExecutable(target) && h.view.allows(target) {
			h.showEnclosingInstall(filepath.Dir(target))
			h.view.add(target, links)
		}
	}
}

// lookPath finds a program as a box would. It returns "" if there is none.
func (h *host) lookPath(name string) string {
	for _, dir := range h.path {
		path := filepath.Join(dir, name)
		if isExecutable(path) && h.view.shows(realPath(path)) {
			return path
		}
	}
	return ""
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
