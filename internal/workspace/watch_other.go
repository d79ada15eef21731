//go:build !linux

package workspace

import "errors"

// watcher needs Linux.
type watcher struct{}

func newWatcher(string, []string) (watcher, error) { return watcher{}, errors.ErrUnsupported }
func (watcher) opened() (map[string]bool, error)   { return nil, errors.ErrUnsupported }
func (watcher) close()                             {}
