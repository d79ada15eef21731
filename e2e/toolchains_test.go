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

// onlyShell takes the toolchains off PATH, because the sandbox mounts each of them for every command, which is slow.
func (w *world) onlyShell() {
	w.setPath(func(string) string { return "/usr/bin:/bin" })
	for _, program := range []string{"bwrap", "git"} {
		if path, err := exec.LookPath(program); err == nil {
			w.prependPath(filepath.Dir(path))
		}
	}
}

// use puts programs on PATH. It skips the test if one is not installed.
func (w *world) use(programs ...string) {
	testkit.Need(w, programs...)
	for _, program := range programs {
		path, err := exec.LookPath(program)
		dir := filepath.Dir(path)
		if find := toolchainDirs[program]; find != nil {
			dir, err = find()
		}
		if err != nil {
			testkit.Skip(w, fmt.Sprintf("%s: %v: %s", program, err, dir))
		}
		w.prependPath(dir)
	}
}

// prependPath puts a folder first on PATH.
func (w *world) prependPath(dir string) {
	// /usr/bin is on PATH already, and in front it would hide newer programs.
	if dir != "/usr/bin" {
		w.setPath(func(path string) string { return dir + ":" + path })
	}
}

func (w *world) setPath(change func(string) string) {
	i := slices.IndexFunc(w.env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	w.env[i] = "PATH=" + change(strings.TrimPrefix(w.env[i], "PATH="))
}

// toolchainDirs has, for some programs, a function that finds the folder they are really in.
// A version manager's shim is slow, and does not work without the user's home folder.
var toolchainDirs = map[string]func() (string, error){
	"python3": outputOnce(`python3 -sc 'import os, pytest, sys; print(os.path.dirname(sys.executable))'`),
	"cargo":   outputOnce(`echo "$(rustc --print sysroot)/bin"`),
	"node":    outputOnce(`node -p 'path.dirname(process.execPath)'`),
	"go":      sync.OnceValues(warmGo),
}

// outputOnce returns a function that runs a script the first time, and always returns its output.
func outputOnce(script string) func() (string, error) {
	return sync.OnceValues(func() (string, error) { return runShell(script) })
}

func runShell(script string, args ...string) (string, error) {
	out, err := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// warmGo returns the folder of a go command that need not compile the standard library for each test.
// Where the sandbox cannot share the build cache, as inside another sandbox, that command is a
// script that first fills an empty cache with links to one that is built here.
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
	bin, err := runShell(`mkdir "$1"; cd "$1"; echo 'package warm' > warm_test.go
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
