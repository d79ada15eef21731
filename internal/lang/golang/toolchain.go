package golang

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/lang/spec"
)

var toolchain = spec.Toolchain{
	Variables: []string{
		`GO(FLAGS|TOOLCHAIN|EXPERIMENT|AMD64|ARM64|MAXPROCS|PRIVATE|NOPROXY|SUMDB|NOSUMDB)`,
		`CGO_(ENABLED|[A-Z]+FLAGS)`,
	},
	NetworkVariables: []string{`GO(PROXY|INSECURE)`},
	DefaultsFile:     envFile,

	OfflineEnv: spec.Env{"GOPROXY": "off"},
	HomeBins:   []string{"go/bin"},

	Roots:        []spec.Root{{Variable: "GOROOT"}},
	InstallMarks: []string{"pkg/tool"},

	Caches:    caches,
	HomeFiles: map[string]string{".config/go/telemetry/mode": "off"},
}

// envFile returns the file in which `go env -w` keeps its settings.
func envFile() string {
	config, _ := os.UserConfigDir()
	return cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env"))
}

func caches(user spec.User) []spec.Cache {
	gopath, _, _ := strings.Cut(cmp.Or(user.Env["GOPATH"], user.Home+"/go"), ":")
	return []spec.Cache{
		{Name: "go-build", Tool: "go", Host: user.CacheDir + "/go-build", Variable: "GOCACHE"},
		// The modules keep their path, because a dependency's path is part of its key in the build cache.
		{Name: "go-mod", Tool: "go", Host: gopath + "/pkg/mod", Variable: "GOMODCACHE", KeepPath: true, UseAsMirror: useAsProxy},
	}
}

// useAsProxy puts the downloads of a module cache first in GOPROXY.
func useAsProxy(modules string, env spec.Env) string {
	downloads := filepath.Join(modules, "cache", "download")
	proxy := url.URL{Scheme: "file", Path: downloads}
	env["GOPROXY"] = strings.ReplaceAll(proxy.String(), ",", "%2C") + "," + cmp.Or(env["GOPROXY"], "https://proxy.golang.org,direct")
	return downloads
}
