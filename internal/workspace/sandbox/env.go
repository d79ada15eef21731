package sandbox

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

// These allow-lists name the only variables of the user's that a command gets. The network's variables may
// contain a proxy's login, so only a command with the network gets those.
var (
	toolVariables = anyOf(withToolchains(func(t spec.Toolchain) []string { return t.Variables },
		`LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|TERM|CI`,
		`LD_LIBRARY_PATH`,
	)...)
	networkVariables = anyOf(withToolchains(func(t spec.Toolchain) []string { return t.NetworkVariables },
		`(?i:(HTTPS?|ALL|NO)_PROXY)`,
		`(NIX_)?SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|GIT_SSL_CA(INFO|PATH)`,
	)...)
)

// unattendedEnv keeps tools from prompting and leaving stray files. It has only variables that are addressed to one tool.
// General ones, such as NO_COLOR, TERM, PAGER or CI, change what the project's own code does, and so what its tests see.
var unattendedEnv = withToolchainEnv(func(t spec.Toolchain) spec.Env { return t.Env }, environment{})

// setupEnv keeps installers from asking questions. It is for a command with the network.
var setupEnv = environment{"CI": "true", "GIT_TERMINAL_PROMPT": "0", "DEBIAN_FRONTEND": "noninteractive"}

// offlineEnv is for a command without the network, and confinedEnv for one that a backend confines.
var (
	offlineEnv  = withToolchainEnv(func(t spec.Toolchain) spec.Env { return t.OfflineEnv }, environment{})
	confinedEnv = withToolchainEnv(func(t spec.Toolchain) spec.Env { return t.ConfinedEnv }, environment{})
)

// homeBins are the folders in a box's home in which it installs programs for itself. They come first on its PATH.
var homeBins = withToolchains(func(t spec.Toolchain) []string { return t.HomeBins }, ".local/bin")

// withToolchainEnv adds the variables that field gives for each toolchain to env, and returns env.
func withToolchainEnv(field func(spec.Toolchain) spec.Env, env environment) environment {
	for _, t := range toolchains {
		maps.Copy(env, field(t))
	}
	return env
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`)
}

type environment map[string]string

// minKeyBytes is the length from which a key's value is looked for in other variables. A shorter one, such as
// the placeholder "none", would match by chance.
const minKeyBytes = 12

// userEnvironment returns bob's own environment, with the defaults that tools keep in files. It leaves out
// the variables named by keys, and any other variable that contains one of their values.
func userEnvironment(keys []string) environment {
	var defaults []string
	for _, t := range toolchains {
		if t.DefaultsFile != nil {
			defaults = append(defaults, strings.Split(readFirst(t.DefaultsFile()), "\n")...)
		}
	}
	env := environment{}
	for _, pair := range append(defaults, os.Environ()...) {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			env[name] = value
		}
	}
	for _, key := range keys {
		secret := strings.TrimSpace(os.Getenv(key))
		maps.DeleteFunc(env, func(name, value string) bool {
			return name == key || (len(secret) >= minKeyBytes && strings.Contains(value, secret))
		})
	}
	return env
}

// account describes the user whose environment this is, for a toolchain.
func (e environment) account() spec.User {
	cacheDir, _ := os.UserCacheDir()
	return spec.User{Env: spec.Env(e), Home: e["HOME"], CacheDir: cacheDir}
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

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// WithEnv returns the arguments that run a program with more variables.
func WithEnv(env map[string]string, argv ...string) ([]string, error) {
	if len(env) == 0 {
		return argv, nil
	}
	for name, value := range env {
		if !variableName.MatchString(name) || strings.ContainsRune(value, 0) {
			return nil, fmt.Errorf("`env` cannot set %q: a name has only letters, digits and _, and a value has no NUL byte", name)
		}
	}
	return slices.Concat([]string{"/usr/bin/env"}, environment(env).list(), argv), nil
}

// environment returns the variables that a command starts with, given its home and temporary folders.
func (h *host) environment(home, tmp string, network bool) environment {
	var bins []string
	for _, bin := range homeBins {
		bins = append(bins, home+"/"+bin)
	}
	env := environment{"HOME": home, "TMPDIR": tmp, "SHELL": h.shell, "PATH": strings.Join(append(bins, h.path...), ":")}
	for _, t := range toolchains {
		if t.HomeEnv != nil {
			maps.Copy(env, t.HomeEnv(home))
		}
	}
	maps.Copy(env, unattendedEnv)
	maps.Copy(env, h.env)
	if network {
		maps.Copy(env, setupEnv)
		maps.Copy(env, h.onlineEnv)
	} else {
		maps.Copy(env, offlineEnv)
	}
	return env
}
