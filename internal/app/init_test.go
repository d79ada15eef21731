package app_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/app"
	"bob/internal/workspace/home"
)

func TestInit(t *testing.T) {
	const key = "sk-made-up-0123456789"
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	top := t.TempDir()
	bin := t.TempDir()
	ran := filepath.Join(bin, "ran")
	err = errors.Join(os.Symlink(git, filepath.Join(bin, "git")), os.Mkdir(filepath.Join(top, "sub"), 0o700),
		os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\n: > "+ran), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasSuffix(name, "_API_KEY") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	config := home.Config{WorkDir: filepath.Join(top, "sub"), Fleet: filepath.Join(t.TempDir(), "fleet.yaml")}
	step := func(o app.InitOptions, says ...string) app.InitResult {
		t.Helper()
		done, err := app.Init(t.Context(), config, o)
		if err != nil {
			t.Fatal(err)
		}
		report, _ := json.Marshal(done)
		file, _ := os.ReadFile(config.Fleet)
		if strings.Contains(string(report)+string(file), key) {
			t.Errorf("the key shows:\n%s\n%s", report, file)
		}
		for _, want := range says {
			if !strings.Contains(string(report), want) {
				t.Errorf("%q is not in %s", want, report)
			}
		}
		return done
	}
	both := app.InitOptions{Fleet: true, Project: true, Board: true}

	t.Setenv("DEEPSEEK_API_KEY", key)
	t.Setenv("ZAI_API_KEY", " ")
	step(both, "only deepseek was found", "Export one of ZAI_API_KEY", "No board was written", `"name":"claude"`)

	t.Setenv("ZAI_API_KEY", key)
	if err := exec.Command(git, "init", "-q", top).Run(); err != nil {
		t.Fatal(err)
	}
	if done := step(both, "does not load", filepath.Base(top)+"/board.yaml"); done.Fleet.Written || !done.Board.Written {
		t.Errorf("%+v, %+v", done.Fleet, done.Board)
	}
	if done := step(app.InitOptions{Fleet: true, Force: true}, "Check the fleet", "fleet.yaml.bak"); done.Board != nil {
		t.Errorf("%+v", done.Board)
	}
	if _, err := os.Stat(ran); !errors.Is(err, fs.ErrNotExist) {
		t.Error("a program was run")
	}
}
