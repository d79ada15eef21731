package home_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/workspace/home"
	"bob/internal/workspace/home/hometest"
)

func TestConfigFromEnv(t *testing.T) {
	t.Setenv("BOB_HOME", "")
	t.Setenv("BOB_DATABASE_URL", "")
	t.Setenv("HOME", "/user")
	for xdg, want := range map[string]string{"/state": "/state/bob", "relative": "/user/.local/state/bob"} {
		t.Setenv("XDG_STATE_HOME", xdg)
		if c, err := home.ConfigFromEnv(); err != nil || c.Root != want {
			t.Errorf("got %s, %v; want %s", c.Root, err, want)
		}
	}
	t.Setenv("BOB_DATABASE_URL", "journal.db")
	if _, err := home.ConfigFromEnv(); !usage.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestLockTakesAllNamesOrNone(t *testing.T) {
	h := hometest.Open(t)
	hometest.MakeLive(t, h, "taken")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := h.Lock(ctx, "free", "taken"); !errors.Is(err, home.ErrLocked) {
		t.Errorf("got %v", err)
	}
	for name, want := range map[string]bool{"free": false, "taken": true} {
		if got, err := h.IsLive(t.Context(), name); got != want || err != nil {
			t.Errorf("%s: got %t, %v", name, got, err)
		}
	}
}

func TestAnAgentFindsOnlyItsRepositorysRuns(t *testing.T) {
	h := hometest.Open(t)
	hometest.CreateRepo(t, h, map[string]string{"file": ""})
	hometest.BeginRun(t, h, "own")
	elsewhere := *h
	elsewhere.WorkDir = t.TempDir()
	hometest.BeginRun(t, &elsewhere, "foreign")
	if log, err := h.Find(t.Context(), ""); err != nil || log.Run != "own" {
		t.Errorf("the latest is %q, %v", log.Run, err)
	}
	if _, err := h.Find(t.Context(), "foreign"); err != nil {
		t.Errorf("the user got %v", err)
	}
	h.Actor = journal.Agent
	if _, err := h.Find(t.Context(), "foreign"); !usage.Is(err) {
		t.Errorf("the agent got %v", err)
	}
}

func TestSweepSparesTheScratchOfALiveProcess(t *testing.T) {
	h := hometest.Open(t)
	hometest.WriteFiles(t, h.Root, map[string]string{"scratch/live/file": "", "scratch/killed/file": ""})
	hometest.MakeLive(t, h, "live")
	h.SweepScratch()
	if left, err := os.ReadDir(filepath.Join(h.Root, "scratch")); err != nil || len(left) != 1 || left[0].Name() != "live" {
		t.Errorf("got %v, %v", left, err)
	}
}
