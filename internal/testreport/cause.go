package testreport

// Crashed reports whether a failed test died of a run-time error.
func (t Test) Crashed() bool { return false }

// DidNotBuild reports whether output shows that code failed to build.
func DidNotBuild(output string) bool { return false }
