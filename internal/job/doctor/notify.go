package doctor

import (
	"context"
	"sync"

	"bob/internal/config/fleet"
	"bob/internal/report/notify"
)

// checkNotifyTargets checks that each notification target has its variables.
// If send is set, it also sends each a test message that names dir as the repository.
func checkNotifyTargets(ctx context.Context, f *fleet.Fleet, dir string, send bool) []Check {
	checks := make([]Check, len(f.Notify))
	var sends sync.WaitGroup
	for i, t := range f.Notify {
		if t.Unready != nil || !send {
			checks[i] = newCheck(t.Name, "not tried; `bob doctor --notify` sends it a test message", t.Unready)
			continue
		}
		sends.Go(func() { checks[i] = newCheck(t.Name, "it took a test message", notify.SendTest(ctx, f, t, dir)) })
	}
	sends.Wait()
	return checks
}
