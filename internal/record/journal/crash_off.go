//go:build !crashpoints

package journal

// crashPoint does nothing in a normal build. See crash_on.go.
func crashPoint(string, []Event) {}
