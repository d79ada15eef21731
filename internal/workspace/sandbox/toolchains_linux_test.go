package sandbox

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

func zipped(t testing.TB, files map[string]string) string {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for name, text := range files {
		f, err := z.Create(name)
		check(t, err)
		_, err = f.Write([]byte(text))
		check(t, err)
	}
	check(t, z.Close())
	return archive.String()
}

func onHost(t testing.TB, dir, script string) string {
	r, err := proc.Run(t.Context(), proc.Cmd{Path: "sh", Args: []string{"-ec", script}, Dir: dir, Env: os.Environ(), Timeout: time.Minute})
	if err != nil || !r.OK() {
		t.Fatalf("%s: %+v, %v", script, r, err)
	}
	return strings.TrimSpace(r.Output)
}

// withGoProxy serves one module on loopback, and makes the lane depend on it.
func withGoProxy(w *world) (project map[string]string) {
	dir := w.root + "/proxy"
	write(w, dir+"/example.com/dep/@v", map[string]string{
		"v1.0.0.info": `{"Version":"v1.0.0"}`,
		"v1.0.0.mod":  "module example.com/dep\n",
		"v1.0.0.zip":  zipped(w, map[string]string{"example.com/dep@v1.0.0/dep.go": "package dep\nconst N = 42\n"}),
	})
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	w.Cleanup(server.Close)
	w.Setenv("GOPROXY", server.URL)
	w.Setenv("GOSUMDB", "off")
	w.Setenv("GOFLAGS", "-mod=mod")
	project = map[string]string{
		"go.mod": "module m\ngo 1.22\nrequire example.com/dep v1.0.0\n",
		"m.go":   `package m; import "example.com/dep"; const N = dep.N`,
		"m_test.go": `package m
			import ("net"; "testing")
			func TestN(t *testing.T) { if N != 42 { t.Fail() } }
			func TestLoopback(t *testing.T) {
				l, err := net.Listen("tcp", "localhost:0")
				if err == nil { _, err = net.Dial("tcp", l.Addr().String()) }
				if err != nil { t.Fatal(err) }
			}`,
	}
	write(w, w.box.Dir, project)
	return project
}

func TestGoTestsFromTheSeed(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "go")
	cache := onHost(t, ".", "go env GOCACHE")
	eachDriver(t, mountingDrivers, func(w *world) {
		w.Setenv("GOCACHE", cache)
		project := withGoProxy(w)
		w.fails("go mod download")
		w.online("go mod download")
		w.ok("go test ./...")
		if !w.sandbox().usesOverlays() {
			testkit.Skip(w, "overlays do not work here")
		}
		seed := w.box.Private
		w.box = w.newBox("gate")
		w.box.Seed = seed
		write(w, w.box.Dir, project)
		if out := w.ok("go test -x -count=1 ./..."); strings.Contains(out, "/compile ") {
			w.Errorf("the build cache missed:\n%s", out)
		}
	})
}

func TestGoUsesHostModulesWithoutOverlays(t *testing.T) {
	testkit.Need(t, "go")
	w := newWorld(t, "landlock")
	withGoProxy(w)
	write(w, w.home, map[string]string{".config/go/telemetry/mode": "off"})
	onHost(w, w.box.Dir, "go mod download")
	// Only build, because a test would first have to compile the standard library.
	w.ok("go build ./...")
}

func TestPythonKeepsWhatSetupInstalled(t *testing.T) {
	testkit.Need(t, "python3", "pip3")
	eachDriver(t, confiningDrivers, func(w *world) {
		write(w, w.box.Dir, map[string]string{
			"test_dep.py": "import unittest, dep\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(dep.N, 42)\n",
			"dep-1-py3-none-any.whl": zipped(w, map[string]string{
				"dep.py":                           "N = 42\ndef main(): print(N)\n",
				"dep-1.dist-info/METADATA":         "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
				"dep-1.dist-info/WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
				"dep-1.dist-info/entry_points.txt": "[console_scripts]\ndep = dep:main\n",
				"dep-1.dist-info/RECORD":           "",
			}),
		})
		install := "pip3 install --no-index ./dep-1-py3-none-any.whl"
		if !w.sandbox().driver.canMount {
			install += " --user" // pip cannot tell that Landlock will refuse
		}
		w.online(install)
		w.prints("dep", "42")
		w.ok("python3 -m unittest test_dep")
		w.ok("python3 -m venv --without-pip .venv; .venv/bin/python -V")
	})
}

func TestNodeRunsATest(t *testing.T) {
	testkit.Need(t, "node", "npm")
	eachDriver(t, confiningDrivers, func(w *world) {
		write(w, w.box.Dir, map[string]string{
			"package.json":     `{"scripts": {"test": "node --test"}, "dependencies": {"dep": "file:dep"}}`,
			"dep/package.json": `{"name": "dep", "version": "1.0.0"}`,
			"dep/index.js":     "module.exports = 42",
			"a.test.js":        `require("node:test")("answer", () => require("node:assert").equal(require("dep"), 42))`,
		})
		if out := w.ok("npm install; npm test"); !strings.Contains(out, "pass 1") {
			w.Error(out)
		}
	})
}

func TestRustRunsATest(t *testing.T) {
	testkit.Need(t, "cargo")
	if rustup := os.Getenv("HOME") + "/.rustup"; os.Getenv("RUSTUP_HOME") == "" && exists(rustup+"/toolchains") {
		t.Setenv("RUSTUP_HOME", rustup) // The test has a different home folder.
	}
	eachDriver(t, confiningDrivers, func(w *world) {
		write(w, w.box.Dir, map[string]string{
			"Cargo.toml": "[package]\nname = \"m\"\nversion = \"0.1.0\"\n",
			"src/lib.rs": "#[test] fn answer() { assert_eq!(6 * 7, 42) }",
		})
		if out := w.ok("cargo test --lib"); !strings.Contains(out, "1 passed") {
			w.Error(out)
		}
	})
}

func TestGitReadsBorrowedObjects(t *testing.T) {
	testkit.Need(t, "git")
	eachDriver(t, confiningDrivers, func(w *world) {
		onHost(w, w.root, `git init -q state; cd state; echo a > file; git add file
			git -c user.name=A -c user.email=a@example.com commit -qm First; git clone -q --shared . `+quote(w.box.Dir))
		w.options.Hide = []string{w.root + "/state"}
		w.box.Read = []string{w.root + "/state/.git/objects"}
		w.prints("echo b > file; git diff --name-only; git commit -qam Second; git status -s; git log --format=%s", "file\nSecond\nFirst")
	})
}
