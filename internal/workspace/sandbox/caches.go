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
	name string
	// tool is the program that uses the cache. Boxes get the cache only if it is installed.
	tool string
	// host is the user's own cache folder, or empty if there is none that can be shared.
	host string
	// variable is the environment variable that tells the tool where the cache is.
	variable string
	// link is where the tool looks in its home folder, for a tool that has no such variable.
	link string
}

const goModules = "go-mod"

// findCaches finds the user's cache for each tool that is installed.
func (h *host) findCaches(user environment) {
	home := user["HOME"]
	base, _ := os.UserCacheDir()
	gopath, _, _ := strings.Cut(cmp.Or(user["GOPATH"], home+"/go"), ":")
	cargo := cmp.Or(user["CARGO_HOME"], home+"/.cargo")
	gradle := cmp.Or(user["GRADLE_USER_HOME"], home+"/.gradle")
	npm := cmp.Or(user["npm_config_cache"], user["NPM_CONFIG_CACHE"], home+"/.npm")
	for _, c := range []cache{
		{name: "go-build", tool: "go", host: base + "/go-build", variable: "GOCACHE"},
		{name: goModules, tool: "go", host: gopath + "/pkg/mod", variable: "GOMODCACHE"},
		{name: "cargo-registry", tool: "cargo", host: cargo + "/registry", link: ".cargo/registry"},
		{name: "cargo-git", tool: "cargo", host: cargo + "/git", link: ".cargo/git"},
		{name: "npm", tool: "npm", host: npm + "/_cacache", link: ".npm/_cacache"},
		{name: "pip", tool: "python3", host: base + "/pip", variable: "PIP_CACHE_DIR"},
		{name: "uv", tool: "uv", host: cmp.Or(user["XDG_CACHE_HOME"], home+"/.cache") + "/uv", variable: "UV_CACHE_DIR"},
		{name: "maven", tool: "java", host: home + "/.m2/repository", link: ".m2/repository"},
		{name: "gradle", tool: "gradle", host: gradle + "/caches", link: ".gradle/caches"},
	} {
		if h.lookPath(c.tool) == "" {
			continue
		}
		c.host, _ = resolveLinks(cmp.Or(user[c.variable], c.host))
		// A cache is not shared if it would expose something hidden, or if another user owns it: an overlay
		// cannot copy up their files.
		if !h.view.allows(c.host) || containsAny(c.host, h.view.hidden) || !isOwnFolder(c.host) {
			c.host = ""
		}
		h.caches = append(h.caches, c)
	}
}

// isOwnFolder reports whether dir is a folder that the current user owns.
func isOwnFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

// upper returns the folder in which a box keeps its own writes to the cache.
func (c cache) upper(private string) string { return filepath.Join(private, "cache", c.name) }

// mount returns the mount that gives b the cache. With overlays, the box's writes lie over the seed's cache
// and the host's, and change neither. Without them, the box has only its own folder.
func (c cache) mount(b Box, overlays bool) mount {
	m := mount{Kind: writable, At: filepath.Join(cachesInside, c.name), From: c.upper(b.Private)}
	if !overlays {
		return m
	}
	if b.Seed != "" && b.Seed != b.Private && hasEntries(c.upper(b.Seed)) {
		m.Lower = append(m.Lower, c.upper(b.Seed))
	}
	if exists(c.host) { // The user may have deleted it since the sandbox was opened.
		m.Lower = append(m.Lower, c.host)
		if c.name == goModules {
			// Keep the host's path, because a dependency's path is part of its key in Go's build cache.
			m.At = c.host
		}
	}
	if len(m.Lower) > 0 {
		m.Kind = overlay
		m.Work = filepath.Join(b.Private, "work", c.name)
	}
	return m
}

// copySeed starts a box's cache as a copy of the seed's, for use where overlays do not work.
func (c cache) copySeed(b Box) {
	from := c.upper(b.Seed)
	to := c.upper(b.Private)
	if b.Seed == "" || exists(to) || !hasEntries(from) {
		return
	}
	// The copy is renamed into place, because half a copy could mislead a tool, while a missing one only costs time.
	draft := to + ".new"
	if err := Remove(draft); err != nil {
		return
	}
	if err := os.CopyFS(draft, os.DirFS(from)); err == nil {
		_ = os.Rename(draft, to)
	}
}

// prependGoProxy returns a GOPROXY list with a folder put first.
func prependGoProxy(dir, list string) string {
	proxy := url.URL{Scheme: "file", Path: dir}
	return strings.ReplaceAll(proxy.String(), ",", "%2C") + "," + cmp.Or(list, "https://proxy.golang.org,direct")
}

// hasEntries reports whether dir is a folder with at least one entry.
func hasEntries(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer f.Close()
	names, _ := f.Readdirnames(1)
	return len(names) > 0
}
