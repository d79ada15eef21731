package testreport

import (
	"slices"
	"testing"
)

func TestAProjectWithNoWantedTestKeepsItsFiles(t *testing.T) {
	files := []string{
		"go.mod", "a/a_test.go", "web/package.json", "web/src/x.test.js", "web/src/y.test.js", "api/package.json", "api/z.test.js",
	}
	got := UnneededFiles(files, []Test{{Suite: "src/x.test.js", Name: "adds"}}, "npm test", func(name string) string { return name })
	if !slices.Equal(got, []string{"web/src/y.test.js"}) {
		t.Errorf("got %q", got)
	}
}
