//go:build !linux

package workspace

import "errors"

// watcher is not supported outside Linux, so the result of setup is never reused there.
type watcher struct{}

func newWatcher(string, []string) (watcher, error) { return watcher{}, errors.ErrUnsupported }
func (watcher) opened() (map[string]bool, error)   { return nil, errors.ErrUnsupported }
func (watcher) close()                             {}
