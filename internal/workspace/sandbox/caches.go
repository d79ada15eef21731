package sandbox

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// cache is a folder of downloads or build results that a tool keeps.
type cache struct {
	name     string
	tool     string
	host     string // the host's copy; empty if there is none to use
	variable string // tells the tool where the cache is,
	link     string // or else this link in the home folder does
}

const goModules = "go-mod"

func (h *host) findCaches(user environment) {
	home := user["HOME"]
	base, _ := os.UserCacheDir()
	gopath, _, _ := strings.Cut(cmp.Or(user["GOPATH"], home+"/go"), ":")
	cargo := cmp.Or(user["CARGO_HOME"], home+"/.cargo")
	gradle := cmp.Or(user["GRADLE_USER_HOME"], home+"/.gradle")
	for _, c := range []cache{
		{name: "go-build", tool: "go", host: base + "/go-build", variable: "GOCACHE"},
		{name: goModules, tool: "go", host: gopath + "/pkg/mod", variable: "GOMODCACHE"},
		{name: "cargo-registry", tool: "cargo", host: cargo + "/registry", link: ".cargo/registry"},
		{name: "cargo-git", tool: "cargo", host: cargo + "/git", link: ".cargo/git"},
		{name: "npm", tool: "npm", host: cmp.Or(user["npm_config_cache"], user["NPM_CONFIG_CACHE"], home+"/.npm") + "/_cacache", link: ".npm/_cacache"},
		{name: "pip", tool: "python3", host: base + "/pip", variable: "PIP_CACHE_DIR"},
		{name: "uv", tool: "uv", host: cmp.Or(user["XDG_CACHE_HOME"], home+"/.cache") + "/uv", variable: "UV_CACHE_DIR"},
		{name: "maven", tool: "java", host: home + "/.m2/repository", link: ".m2/repository"},
		{name: "gradle", tool: "gradle", host: gradle + "/caches", link: ".gradle/caches"},
	} {
		if h.lookPath(c.tool) == "" {
			continue
		}
		c.host, _ = trace(cmp.Or(user[c.variable], c.host))
		// An overlay cannot copy up another user's files.
		if !h.view.allows(c.host) || holdsAny(c.host, h.view.hidden) || !ours(c.host) {
			c.host = ""
		}
		h.caches = append(h.caches, c)
	}
}

func ours(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

// upper is where a box keeps what it wrote to the cache.
func (c cache) upper(private string) string { return filepath.Join(private, "cache", c.name) }

// mount gives b the cache: over the seed's and the host's if layered, else alone.
func (c cache) mount(b Box, layered bool) mount {
	m := mount{Kind: writable, At: filepath.Join(cachesInside, c.name), From: c.upper(b.Private)}
	if !layered {
		return m
	}
	if b.Seed != "" && b.Seed != b.Private && filled(c.upper(b.Seed)) {
		m.Lower = append(m.Lower, c.upper(b.Seed))
	}
	if exists(c.host) { // the user may have cleaned it since
		m.Lower = append(m.Lower, c.host)
		if c.name == goModules {
			m.At = c.host // a dependency's path is part of its key in Go's build cache
		}
	}
	if len(m.Lower) > 0 {
		m.Kind = overlay
		m.Work = filepath.Join(b.Private, "work", c.name)
	}
	return m
}

// copySeed stands in for an overlay: a box's cache starts as a copy of the seed's.
func (c cache) copySeed(b Box) {
	from := c.upper(b.Seed)
	to := c.upper(b.Private)
	if b.Seed == "" || exists(to) || !filled(from) {
		return
	}
	// Half a copy could mislead a tool, while none only costs time.
	draft := to + ".new"
	if Remove(draft) == nil && os.CopyFS(draft, os.DirFS(from)) == nil {
		_ = os.Rename(draft, to)
	}
}

// goProxyFirst puts a folder at the head of a GOPROXY list.
func goProxyFirst(dir, list string) string {
	proxy := url.URL{Scheme: "file", Path: dir}
	return strings.ReplaceAll(proxy.String(), ",", "%2C") + "," + cmp.Or(list, "https://proxy.golang.org,direct")
}

func filled(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	names, _ := f.Readdirnames(1)
	return len(names) > 0
}
