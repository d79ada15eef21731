package doctor

import (
	"context"
	"sync"

	"bob/internal/config/fleet"
	"bob/internal/report/notify"
)

// Targets checks that each target of notifications has its variables, and with test sends it a message from dir.
func Targets(ctx context.Context, f *fleet.Fleet, dir string, test bool) []Check {
	checks := make([]Check, len(f.Notify))
	var all sync.WaitGroup
	for i, t := range f.Notify {
		if t.Unready != nil || !test {
			checks[i] = Checked(t.Name, "not tried; `bob doctor --notify` sends it a test message", t.Unready)
			continue
		}
		all.Go(func() { checks[i] = Checked(t.Name, "it took a test message", notify.Test(ctx, f, t, dir)) })
	}
	all.Wait()
	return checks
}
