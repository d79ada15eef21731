package app

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
)

// Token is the dashboard's secret. It is kept, so that an open page outlasts a restart.
func (a *App) Token(ctx context.Context, renew bool) (string, error) {
	release, err := a.take(ctx, "token")
	if err != nil {
		return "", err
	}
	defer release()
	path := filepath.Join(a.Home, "serve.token")
	fresh := rand.Text()
	if kept, _ := os.ReadFile(path); len(kept) == len(fresh) && !renew { // one that is lost is replaced
		return string(kept), nil
	}
	return fresh, os.WriteFile(path, []byte(fresh), 0o600)
}
