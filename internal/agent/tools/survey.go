package tools

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"bob/internal/agent"
	"bob/internal/agent/edit"
	"bob/internal/base/text"
	"bob/internal/lang/codemap"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Overview is what a model is told of a repository before it looks for itself.
type Overview struct {
	Guide string // its AGENTS.md
	Map   string
}

const guideBytes = 16_000

// NewOverview maps a checkout's files in some bytes, those near the work in most
// detail, for a model with so much room.
func NewOverview(c *workspace.Checkout, tracked []git.File, near func(path string) bool, mapBytes, room int) (s Overview, err error) {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return s, err
	}
	defer root.Close()
	var paths []string
	for _, f := range tracked {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	s.Map = codemap.Build(root.FS(), paths, near, min(mapBytes, room/10))

	if i := slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(p, "AGENTS.md") }); i >= 0 {
		if info, err := root.Stat(paths[i]); err == nil && info.Mode().IsRegular() {
			content, err := root.ReadFile(paths[i])
			if err != nil {
				return s, err
			}
			body, _ := edit.View(content)
			s.Guide = text.Clip(body, min(guideBytes, room/6))
		}
	}
	return s, nil
}

func (s Overview) String() string {
	text := "# The repository\n\n" + s.Map
	if s.Map == "" {
		text += "It is empty."
	}
	if s.Guide != "" {
		text = "# The repository's AGENTS.md\n\n" + agent.Quote(s.Guide) + "\n\n" + text
	}
	return text
}

// Search finds lines, for a model that has no shell.
func Search(open Opener, size int) agent.Tool {
	type args struct{ Pattern, Path string }
	return agent.NewTool("search", "List the lines that match an extended regular expression, in any letter case. path: a folder or glob to search in.",
		`{"type": "object", "properties": {"pattern": {"type": "string"}, "path": {"type": "string"}}, "required": ["pattern"]}`,
		func(ctx context.Context, a args) (string, error) {
			if a.Pattern == "" || len(a.Pattern+a.Path) > longestLine || strings.ContainsRune(a.Pattern+a.Path, 0) {
				return "", agent.ToolError("The pattern is empty, too long or holds a NUL byte. Give a short one.")
			}
			c, err := open(ctx)
			if err != nil {
				return "", err
			}
			path, err := Relative(c, a.Path)
			if err != nil {
				return "", err
			}
			result, err := c.Run(ctx, sandbox.Command{Script: "git grep -nIiE -e " + text.ShellQuote(a.Pattern) + " -- " + text.ShellQuote(path), Timeout: time.Minute, MaxOutput: size})
			if result.Exit == 1 && result.Output == "" {
				return "No line matches.", err
			}
			return strings.TrimSuffix(FormatResult(result), "[exit 0]"), err
		})
}
