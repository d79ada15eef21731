package python

import (
	"cmp"
	"path/filepath"

	"bob/internal/lang/spec"
)

// After an install pyenv rewrites its shims, and fails the install if it cannot. They are read-only in a box,
// so a hook turns the rewrite off.
const (
	pyenvHooks    = ".config/pyenv.d"
	pyenvNoRehash = "pyenv-rehash() { :; }\nexport -f pyenv-rehash\n"
)

var toolchain = spec.Toolchain{
	Variables: []string{`PYENV_VERSION|CONDA_DEFAULT_ENV|UV_(PYTHON|PYTHON_PREFERENCE|PYTHON_DOWNLOADS|(NO_)?MANAGED_PYTHON)`},
	NetworkVariables: []string{
		`REQUESTS_CA_BUNDLE`,
		`PIP_((EXTRA_)?INDEX_URL|FIND_LINKS|NO_INDEX|TRUSTED_HOST|CERT|PROXY|(DEFAULT_)?TIMEOUT)`,
		`UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|FIND_LINKS|INSECURE_HOST|NATIVE_TLS|HTTP_TIMEOUT|PYTHON_INSTALL_MIRROR)`,
	},

	Env:        spec.Env{"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1", "PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
	OfflineEnv: spec.Env{"PIP_RETRIES": "0", "UV_OFFLINE": "1"},
	// This is safe, since the system's packages are read-only and pip falls back to the box's home folder.
	ConfinedEnv: spec.Env{"PIP_BREAK_SYSTEM_PACKAGES": "1"},
	HomeEnv:     func(home string) spec.Env { return spec.Env{"PYENV_HOOK_PATH": filepath.Join(home, pyenvHooks)} },

	Roots: []spec.Root{
		{Variable: "PYENV_ROOT", Manager: ".pyenv"},
		{Variable: "VIRTUAL_ENV"},
		{Variable: "CONDA_PREFIX"},
	},
	InstallMarks:   []string{"pyvenv.cfg", "conda-meta", "lib/python*"},
	InstallSecrets: []string{".condarc", "pip.conf"},

	Caches:    caches,
	Settings:  settings,
	HomeFiles: map[string]string{pyenvHooks + "/exec/no-rehash.bash": pyenvNoRehash},
	// Scripts installed by `pip install --user` look for their packages under HOME. A .pth file leads them to the user's.
	UserPackages: &spec.UserPackages{
		Glob: ".local/lib/python*/site-packages",
		Pointer: func(site string) (path, content string) {
			return filepath.Join(".local/lib", filepath.Base(filepath.Dir(site)), "site-packages/host.pth"), site + "\n"
		},
	},
}

func caches(user spec.User) []spec.Cache {
	uvPythons := cmp.Or(user.Env["XDG_DATA_HOME"], user.Home+"/.local/share") + "/uv/python"
	return []spec.Cache{
		{Name: "pip", Tool: "python3", Host: user.CacheDir + "/pip", Variable: "PIP_CACHE_DIR"},
		{Name: "uv", Tool: "uv", Host: cmp.Or(user.Env["XDG_CACHE_HOME"], user.Home+"/.cache") + "/uv", Variable: "UV_CACHE_DIR"},
		// The Pythons keep their path, because virtual environments and uv's own tools link to it.
		{Name: "uv-python", Host: uvPythons, Variable: "UV_PYTHON_INSTALL_DIR", KeepPath: true, InstallDepth: 1},
	}
}

func settings(user spec.User) []spec.SettingsFile {
	config := cmp.Or(user.Env["XDG_CONFIG_HOME"], user.Home+"/.config")
	return []spec.SettingsFile{{
		Path:    ".config/pip/pip.conf",
		Sources: []string{user.Env["PIP_CONFIG_FILE"], config + "/pip/pip.conf", user.Home + "/.pip/pip.conf"},
		Keys:    `(extra[-_])?index[-_]url|find[-_]links|trusted[-_]host|cert|proxy|timeout`,
	}, {
		Path:    ".config/uv/uv.toml",
		Sources: []string{config + "/uv/uv.toml"},
		Keys:    `(extra-)?index-url|url|name|default|native-tls|python-(preference|downloads)`,
	}, {
		Path:    ".config/uv/.python-version",
		Sources: []string{config + "/uv/.python-version"},
		Filter:  func(content string) string { return content },
	}}
}
