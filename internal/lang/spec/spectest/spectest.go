// Package spectest helps to test the detection in a language's folder.
package spectest

import (
	"strings"
	"testing"
	"testing/fstest"

	"bob/internal/lang/spec"
)

// Files maps paths to their content.
type Files map[string]string

// Project returns a project with the files, whose CI runs the commands in its top folder.
func Project(files Files, ci ...string) spec.Project {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	p := spec.Project{FS: tree}
	for _, command := range ci {
		p.Steps = append(p.Steps, spec.Step{Dir: ".", Args: strings.Fields(command), InCI: true})
	}
	return p
}

// Expect compares the test command, the format command and the checks with lines such as "test: make" and "lint: make lint".
func Expect(t *testing.T, c spec.Commands, want ...string) {
	t.Helper()
	got := []string{"test: " + c.Test}
	if c.Format != "" {
		got = append(got, "format: "+c.Format)
	}
	for _, check := range c.Checks {
		got = append(got, check.Name+": "+check.Run)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
