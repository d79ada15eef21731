package python

import "testing"

func TestExtrasMayHaveDottedKeys(t *testing.T) {
	const pyproject = "[project]\noptional-dependencies.gpu = []\noptional-dependencies.tests = [\"six\"]\ndev = 1\n"
	got := testKeys(pyproject, "project.optional-dependencies")
	if len(got) != 1 || got[0] != "tests" {
		t.Errorf("got %q", got)
	}
}
