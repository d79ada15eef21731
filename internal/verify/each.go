package verify

import (
	"cmp"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each does jobs side by side, up to the first error. Those that are left are told
// of it instead, so that an outage is waited out once. It returns that error.
func Each(jobs, atOnce int, do func(i int) error, skip func(i int, cause error)) (first error) {
	var mu sync.Mutex
	fail := func(err error) error {
		mu.Lock()
		defer mu.Unlock()
		first = cmp.Or(first, err)
		return first
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range jobs {
		group.Go(func() error {
			if cause := fail(nil); cause != nil {
				skip(i, cause)
				return cause
			}
			return fail(do(i))
		})
	}
	return group.Wait()
}
