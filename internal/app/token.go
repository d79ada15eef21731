package app

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"bob/internal/workspace/home"
)

// DashboardToken returns the dashboard's secret. It is saved, so that an open page survives a restart of the server.
// A new one is made if renew is set, or if the saved one is missing or damaged.
func DashboardToken(ctx context.Context, h *home.Home, renew bool) (string, error) {
	unlock, err := h.Lock(ctx, "token")
	if err != nil {
		return "", err
	}
	defer unlock()
	path := filepath.Join(h.Root, "serve.token")
	fresh := rand.Text()
	if saved, _ := os.ReadFile(path); len(saved) == len(fresh) && !renew {
		return string(saved), nil
	}
	return fresh, os.WriteFile(path, []byte(fresh), 0o600)
}
