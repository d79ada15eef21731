package tools

import (
	"os"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/edit"
	"bob/internal/base/text"
	"bob/internal/lang/codemap"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Overview is what a model is told of a repository before it looks for itself.
type Overview struct {
	// Guide is the repository's AGENTS.md.
	Guide string
	Map   string
}

const maxGuideBytes = 16_000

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
	guide, err := readGuide(root, paths)
	return Overview{
		Guide: text.Clip(guide, min(maxGuideBytes, promptBytes/6)),
		Map:   codemap.Build(root.FS(), paths, near, min(mapBytes, promptBytes/10)),
	}, err
}

// readGuide returns the text of the AGENTS.md among paths, or "" if there is no such regular file.
func readGuide(root *os.Root, paths []string) (string, error) {
	i := slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(p, "AGENTS.md") })
	if i < 0 {
		return "", nil
	}
	if info, _ := root.Stat(paths[i]); info == nil || !info.Mode().IsRegular() {
		return "", nil
	}
	content, err := root.ReadFile(paths[i])
	guide, _ := edit.View(content)
	return guide, err
}

// String returns the overview as Markdown for a prompt.
func (o Overview) String() string {
	markdown := "# The repository\n\n" + o.Map
	if o.Map == "" {
		markdown += "It is empty."
	}
	if o.Guide != "" {
		markdown = "# The repository's AGENTS.md\n\n" + agent.Quote(o.Guide) + "\n\n" + markdown
	}
	return markdown
}
