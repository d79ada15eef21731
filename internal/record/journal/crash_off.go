//go:build !crashpoints

package journal

func crashPoint(string, []Event) {}
