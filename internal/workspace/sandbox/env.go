package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// These allow-lists name the only variables of the user's that a command gets. The network's variables may
// contain a proxy's login, so only a command with the network gets those.
var (
	toolVariables = anyOf(
		`LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME`,
		`CC|CXX|AR|(C|CXX|CPP|LD)FLAGS|PKG_CONFIG_PATH|(LD_)?LIBRARY_PATH|MACOSX_DEPLOYMENT_TARGET`,
		`GO(FLAGS|TOOLCHAIN|EXPERIMENT|AMD64|ARM64|MAXPROCS|PRIVATE|NOPROXY|SUMDB|NOSUMDB)|CGO_(ENABLED|[A-Z]+FLAGS)`,
		`RUSTUP_TOOLCHAIN|RUSTFLAGS|RUST_BACKTRACE|CARGO_BUILD_JOBS`,
		`(PYENV|RBENV|ASDF_[A-Z]+)_VERSION|CONDA_DEFAULT_ENV`,
	)
	networkVariables = anyOf(
		`(?i:(HTTPS?|ALL|NO)_PROXY)`,
		`(NIX_)?SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH)|NODE_EXTRA_CA_CERTS`,
		`GO(PROXY|INSECURE)`,
		`PIP_((EXTRA_)?INDEX_URL|FIND_LINKS|NO_INDEX|TRUSTED_HOST|CERT|PROXY|(DEFAULT_)?TIMEOUT)`,
		`UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|FIND_LINKS|INSECURE_HOST|NATIVE_TLS|HTTP_TIMEOUT)`,
		`(?i:NPM_CONFIG_(REGISTRY|(HTTPS_|NO)?PROXY|CAFILE|STRICT_SSL))|YARN_(REGISTRY|NPM_REGISTRY_SERVER)|COREPACK_NPM_REGISTRY`,
		`CARGO_(HTTP_(PROXY|CAINFO)|REGISTRIES_[A-Z_]+_(INDEX|PROTOCOL))`,
	)
)

// unattendedEnv keeps tools from prompting, paging and leaving stray files.
var unattendedEnv = environment{
	"CI": "true", "TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_PAGER": "cat",
	"EDITOR": "true", "GIT_EDITOR": "true", "GIT_TERMINAL_PROMPT": "0", "DEBIAN_FRONTEND": "noninteractive",
	"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1", "PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1",
	"npm_config_update_notifier": "false", "npm_config_fund": "false", "npm_config_audit": "false",
	"RUSTUP_AUTO_INSTALL": "0",
}

// offlineEnv makes tools fail at once where they would otherwise retry a download.
var offlineEnv = environment{
	"GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "npm_config_offline": "true",
	"PIP_RETRIES": "0", "UV_OFFLINE": "1", "MAVEN_ARGS": "--offline",
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`)
}

type environment map[string]string

// minKeyBytes is the length from which a key's value is looked for in other variables. A shorter one, such as
// the placeholder "none", would match by chance.
const minKeyBytes = 12

// userEnvironment returns bob's own environment, with the settings of `go env -w` as defaults. It leaves out
// the variables named by keys, and any other variable that contains one of their values.
func userEnvironment(keys []string) environment {
	config, _ := os.UserConfigDir()
	goSettings, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	env := environment{}
	for _, pair := range append(strings.Split(string(goSettings), "\n"), os.Environ()...) {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			env[name] = value
		}
	}
	for _, key := range keys {
		secret := os.Getenv(key)
		maps.DeleteFunc(env, func(name, value string) bool {
			return name == key || (len(secret) >= minKeyBytes && strings.Contains(value, secret))
		})
	}
	return env
}

func (e environment) only(allowed *regexp.Regexp) environment {
	kept := maps.Clone(e)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !allowed.MatchString(name) })
	return kept
}

func (e environment) list() []string {
	pairs := make([]string, 0, len(e))
	for name, value := range e {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

// environment returns the variables that a command starts with, given its home and temporary folders.
func (h *host) environment(home, tmp string, network bool) environment {
	// What a box installs for itself comes first on its PATH.
	bins := []string{home + "/.local/bin", home + "/go/bin", home + "/.cargo/bin"}
	env := environment{
		"HOME": home, "TMPDIR": tmp, "SHELL": h.shell, "PATH": strings.Join(append(bins, h.path...), ":"),
		"npm_config_prefix": home + "/.local",
		"PYENV_HOOK_PATH":   filepath.Join(home, pyenvHooks),
		// Java takes the home folder from the user database, not from HOME.
		"GRADLE_USER_HOME": home + "/.gradle",
	}
	if !strings.ContainsAny(home, " \t") { // Maven splits MAVEN_OPTS at spaces.
		env["MAVEN_OPTS"] = "-Duser.home=" + home
	}
	maps.Copy(env, unattendedEnv)
	maps.Copy(env, h.env)
	if network {
		maps.Copy(env, h.onlineEnv)
	} else {
		maps.Copy(env, offlineEnv)
	}
	return env
}
