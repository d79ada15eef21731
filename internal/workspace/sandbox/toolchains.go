package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// installMarks are the entries that identify a toolchain's own folder, which is shown whole. Any other folder
// that has a bin might be a project or contain private files.
var installMarks = []string{
	"libexec", "pyvenv.cfg", "conda-meta", "pkg/tool", "installs", "Cellar", "tools/image", "bin/cache",
	"lib/node_modules", "lib/python*", "lib/ruby", "lib/rustlib", "lib/modules", "lib/*.jar", "lib/std", "sdk/*/dotnet.dll",
}

// installSecrets are the files of credentials that users keep in a toolchain's folder. They are masked.
var installSecrets = []string{
	".env", ".env.*", "credentials*", ".netrc", ".npmrc", "etc/npmrc", ".condarc", "pip.conf", "auth.json",
}

// rootVariables each name a toolchain's folder. A command gets the variable if the folder can be shown.
var rootVariables = []string{
	"GOROOT", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "RUSTUP_HOME", "PYENV_ROOT", "VIRTUAL_ENV",
	"CONDA_PREFIX", "UV_PYTHON_INSTALL_DIR", "RBENV_ROOT", "NVM_DIR", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR",
	"MISE_DATA_DIR", "DOTNET_ROOT", "DEVELOPER_DIR", "SDKROOT",
}

// versionManagers lists the version managers, by the name of the folder above their PATH entry. They find their
// toolchains through HOME, which is a different folder in a box, so variable is set to root, relative to that
// folder.
var versionManagers = map[string]struct{ variable, root string }{
	".cargo": {"RUSTUP_HOME", "../.rustup"},
	".pyenv": {"PYENV_ROOT", "."},
	".rbenv": {"RBENV_ROOT", "."},
	".volta": {"VOLTA_HOME", "."},
	".asdf":  {"ASDF_DATA_DIR", "."},
	"mise":   {"MISE_DATA_DIR", "."},
}

// findToolchains shows the folders that the programs on PATH need, and records the variables and PATH entries
// that lead to them.
func (h *host) findToolchains(user environment) {
	roots := environment{
		"RUSTUP_HOME":           filepath.Join(user["HOME"], ".rustup"),
		"UV_PYTHON_INSTALL_DIR": filepath.Join(user["HOME"], ".local/share/uv/python"),
	}
	entries := filepath.SplitList(user["PATH"])
	for _, entry := range slices.Backward(entries) {
		parent := filepath.Dir(filepath.Clean(entry))
		if m, ok := versionManagers[filepath.Base(parent)]; ok {
			roots[m.variable] = filepath.Join(parent, m.root)
		}
	}
	for _, name := range rootVariables {
		if user[name] != "" {
			roots[name] = user[name]
		}
		if h.showInstall(roots[name]) {
			h.env[name] = roots[name]
		}
	}
	// bins lists the real folders behind the PATH entries.
	var bins []string
	for _, entry := range entries {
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
