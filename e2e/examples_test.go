package e2e

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"bob/internal/base/testkit"
)

func TestExampleBoardsGoGreen(t *testing.T) {
	t.Parallel()
	solutions, err := txtar.ParseFile("testdata/examples/solutions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for name, needs := range map[string][]string{"go": {"go"}, "pytest": {"python3"}, "vitest": {"node", "npm"}, "cargo": {"cargo"}, "maven": {"mvn", "javac"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.onlyShell()
			w.use(needs...)
			if name != "go" && name != "cargo" { // which have no dependencies
				w.reachRegistries()
			}
			w.must(os.CopyFS(w.repo, os.DirFS("../examples/"+name)))
			w.commit()
			solution := files{}
			for _, f := range solutions.Files {
				if path, ok := strings.CutPrefix(f.Name, name+"/"); ok {
					solution[path] = string(f.Data)
				}
			}
			w.model("author", "ash", rounds(round(solution)))
			w.bob(0, "run")
			wantEqual(w, "the tests", w.tests(), "1 2 0")
			wantEqual(w, "what changed", w.git("diff", "--name-only", "main", w.status().Branch), strings.Join(slices.Sorted(maps.Keys(solution)), "\n"))
		})
	}
}

var registrySetting = regexp.MustCompile(`(?i)^((https?|no)_proxy|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|PIP_(CERT|INDEX_URL)|npm_config_registry)=`)

// reachRegistries gives the world this machine's way to the registries, and its downloads, which the sandbox only reads.
func (w *world) reachRegistries() {
	if all, _ := net.Interfaces(); !slices.ContainsFunc(all, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		testkit.Skip(w, "there is no network")
	}
	w.env = append(w.env, slices.DeleteFunc(os.Environ(), func(pair string) bool { return !registrySetting.MatchString(pair) })...)
	for _, cache := range []string{".m2/repository", ".npm/_cacache", ".cache/pip"} {
		link := w.path("home/" + cache)
		w.must(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(filepath.Join(os.Getenv("HOME"), cache), link))
	}
}
