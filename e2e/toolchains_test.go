package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"bob/internal/base/testkit"
	"bob/internal/workspace/sandbox"
)

// onlyShell takes the toolchains off PATH, since each costs every command its mounts.
func (w *world) onlyShell() {
	w.setPath(func(string) string { return "/usr/bin:/bin" })
	for _, program := range []string{"bwrap", "git"} {
		if path, err := exec.LookPath(program); err == nil {
			w.prefer(filepath.Dir(path))
		}
	}
}

// use puts programs on PATH, or skips the test.
func (w *world) use(programs ...string) {
	testkit.Need(w, programs...)
	for _, program := range programs {
		path, err := exec.LookPath(program)
		dir := filepath.Dir(path)
		if find := toolchains[program]; find != nil {
			dir, err = find()
		}
		if err != nil {
			testkit.Skip(w, fmt.Sprintf("%s: %v: %s", program, err, dir))
		}
		w.prefer(dir)
	}
}

func (w *world) prefer(dir string) {
	if dir != "/usr/bin" { // it is there already, and would hide newer programs
		w.setPath(func(path string) string { return dir + ":" + path })
	}
}

func (w *world) setPath(change func(string) string) {
	i := slices.IndexFunc(w.env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	w.env[i] = "PATH=" + change(strings.TrimPrefix(w.env[i], "PATH="))
}

// toolchains find the folder that a program is really in. A version manager's
// shim is slow, and is lost without the user's home folder.
var toolchains = map[string]func() (string, error){
	"python3": printed(`python3 -sc 'import os, pytest, sys; print(os.path.dirname(sys.executable))'`),
	"cargo":   printed(`echo "$(rustc --print sysroot)/bin"`),
	"node":    printed(`node -p 'path.dirname(process.execPath)'`),
	"go":      sync.OnceValues(warmGo),
}

func printed(script string) func() (string, error) {
	return sync.OnceValues(func() (string, error) { return sh(script) })
}

func sh(script string, args ...string) (string, error) {
	out, err := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// warmGo finds a go that need not compile the standard library for each test.
// Where the sandbox cannot share our cache, as inside another sandbox, that is a
// script which first fills an empty cache with links to one that is built here.
func warmGo() (string, error) {
	box, err := sandbox.Open(context.Background(), sandbox.Options{})
	if err != nil {
		return "", err
	}
	dir := filepath.Join(filepath.Dir(binary), "warm")
	cache := goCache
	cold := strings.Contains(strings.Join(box.Gaps(), " "), "starts cold")
	if cold {
		cache = filepath.Join(dir, "cache")
	}
	bin, err := sh(`mkdir "$1"; cd "$1"; echo 'package warm' > warm_test.go
		GOCACHE=$2 GOFLAGS= go test warm_test.go > /dev/null; echo "$(go env GOROOT)/bin"`, dir, cache)
	if err != nil || !cold {
		return bin, err
	}
	script := fmt.Sprintf(`#!/bin/sh
[ -e "$GOCACHE/00" ] || cp -Rs %s/?? "$GOCACHE"
exec %s/go "$@"
`, shellescape.Quote(cache), shellescape.Quote(bin))
	return dir, os.WriteFile(filepath.Join(dir, "go"), []byte(script), 0o755)
}
