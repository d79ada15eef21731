package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tempDir returns a temporary folder whose name breaks careless quoting, globs and mount options.
func tempDir(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(realPath(t.TempDir()), "a b,[c]")
	check(t, makeFolders(dir))
	t.Cleanup(func() { check(t, Remove(dir)) })
	return dir
}

// write creates executable files under dir.
func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(text), 0o755))
	}
}

// newHome gives the test an empty home folder, and clears the variables that point tools at the real one.
func newHome(t testing.TB) string {
	t.Helper()
	home := filepath.Join(tempDir(t), "home")
	check(t, makeFolders(home))
	t.Setenv("HOME", home)
	for _, name := range []string{
		"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "GOENV", "GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CARGO_HOME",
		"NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE",
	} {
		t.Setenv(name, "")
	}
	return home
}

func prependPath(t testing.TB, dirs ...string) {
	for _, dir := range dirs {
		t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	}
}
