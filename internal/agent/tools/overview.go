package tools

import (
	"os"
	"slices"
	"strings"

	"bob/internal/lang/codemap"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Overview is what a model is told of a repository before it looks for itself.
type Overview struct {
	// Instructions is the result of [Instructions], which the caller sets.
	Instructions string
	Map          string
}

// NewOverview returns the overview of a checkout for a model whose prompt may take promptBytes. The map takes
// at most mapBytes, and shows the most detail for the files that near selects.
func NewOverview(c *workspace.Checkout, tracked []git.File, near func(path string) bool, mapBytes, promptBytes int) (Overview, error) {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return Overview{}, err
	}
	defer root.Close()
	var paths []string
	for _, f := range tracked {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return Overview{Map: codemap.Build(root.FS(), paths, near, min(mapBytes, promptBytes/10))}, nil
}

// String returns the overview as Markdown for a prompt.
func (o Overview) String() string {
	markdown := "# The repository\n\n" + o.Map
	if o.Map == "" {
		markdown += "It is empty."
	}
	return strings.TrimLeft(o.Instructions+"\n\n"+markdown, "\n")
}
