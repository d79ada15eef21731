package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// installMarks are what tells a toolchain's own folder, which is shown whole,
// from any other folder that has a bin.
var installMarks = []string{
	"libexec", "pyvenv.cfg", "conda-meta", "pkg/tool", "installs", "Cellar", "tools/image", "bin/cache",
	"lib/node_modules", "lib/python*", "lib/ruby", "lib/rustlib", "lib/modules", "lib/*.jar", "lib/std", "sdk/*/dotnet.dll",
}

// installSecrets are the credentials that people keep in such a folder.
var installSecrets = []string{
	".env", ".env.*", "credentials*", ".netrc", ".npmrc", "etc/npmrc", ".condarc", "pip.conf", "auth.json",
}

// rootVariables name a toolchain's folder. They are passed in if it is shown.
var rootVariables = []string{
	"GOROOT", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "RUSTUP_HOME", "PYENV_ROOT", "VIRTUAL_ENV",
	"CONDA_PREFIX", "UV_PYTHON_INSTALL_DIR", "RBENV_ROOT", "NVM_DIR", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR",
	"MISE_DATA_DIR", "DOTNET_ROOT", "DEVELOPER_DIR", "SDKROOT",
}

// managers find their toolchains through HOME, which is another folder in a
// box. For a PATH entry in a folder of this name, the variable says where.
var managers = map[string]struct{ variable, root string }{
	".cargo": {"RUSTUP_HOME", "../.rustup"},
	".pyenv": {"PYENV_ROOT", "."},
	".rbenv": {"RBENV_ROOT", "."},
	".volta": {"VOLTA_HOME", "."},
	".asdf":  {"ASDF_DATA_DIR", "."},
	"mise":   {"MISE_DATA_DIR", "."},
}

// findToolchains shows what the programs on PATH need, and notes the variables
// and PATH entries that lead to them.
func (h *host) findToolchains(user environment) {
	roots := environment{
		"RUSTUP_HOME":           filepath.Join(user["HOME"], ".rustup"),
		"UV_PYTHON_INSTALL_DIR": filepath.Join(user["HOME"], ".local/share/uv/python"),
	}
	entries := filepath.SplitList(user["PATH"])
	for _, entry := range slices.Backward(entries) {
		parent := filepath.Dir(filepath.Clean(entry))
		if m, ok := managers[filepath.Base(parent)]; ok {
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
	var bins []string // the folders that the entries lead to
	for _, entry := range entries {
		target, _ := trace(entry)
		if slices.Contains(h.path, entry) || !h.view.allows(target) {
			continue
		}
		h.showAround(target)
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

func (h *host) showInstall(root string) bool {
	if !h.view.show(root) {
		return false
	}
	for _, pattern := range installSecrets {
		for _, path := range matches(root, pattern) {
			h.view.secrets = append(h.view.secrets, realPath(path))
		}
	}
	return true
}

// showAround shows the installation that a folder of programs belongs to.
func (h *host) showAround(bin string) {
	if h.view.shows(bin) {
		return
	}
	parent := filepath.Dir(bin)
	for _, root := range []string{parent, bin} {
		marked := slices.ContainsFunc(installMarks, func(mark string) bool { return len(matches(root, mark)) > 0 })
		if marked && h.showInstall(root) {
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
		target, links := trace(filepath.Join(bin, entry.Name()))
		if info, err := os.Stat(target); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && h.view.allows(target) {
			h.showAround(filepath.Dir(target))
			h.view.add(target, links)
		}
	}
}

// lookPath finds a program as a box would. It returns "" if there is none.
func (h *host) lookPath(name string) string {
	for _, dir := range h.path {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && h.view.shows(realPath(path)) {
			return path
		}
	}
	return ""
}
