package testreport

// IsSubCase reports whether a test is one case of a function's, whose name may vary from run to run.
func (t Test) IsSubCase() bool {
	_, ok := parentOf(t)
	return ok
}
