package doctor

import (
	"context"
	"sync"

	"bob/internal/config/fleet"
	"bob/internal/report/notify"
)

// CheckNotifyTargets checks that each target of notifications has its variables, and with test sends it a message from dir.
func CheckNotifyTargets(ctx context.Context, f *fleet.Fleet, dir string, test bool) []Check {
	checks := make([]Check, len(f.Notify))
	var all sync.WaitGroup
	for i, t := range f.Notify {
		if t.Unready != nil || !test {
			checks[i] = NewCheck(t.Name, "not tried; `bob doctor --notify` sends it a test message", t.Unready)
			continue
		}
		all.Go(func() { checks[i] = NewCheck(t.Name, "it took a test message", notify.SendTest(ctx, f, t, dir)) })
	}
	all.Wait()
	return checks
}
