// Package tools holds the tools with which a model works in a checkout: [Read], [Write], [Edit], [Search] and
// [Shell]. A cheap model has to succeed with them, so every error says what to do next.
package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/edit"
	"bob/internal/base/text"
	"bob/internal/workspace"
)

// Opener returns a tool's checkout, which it may create on first use.
type Opener func(context.Context) (*workspace.Checkout, error)

const (
	maxFileBytes = 32 << 20
	maxLineBytes = 2000
)

// OutputLimit returns how many bytes of a tool's output are shown to a model whose prompt may take
// promptBytes.
func OutputLimit(promptBytes int) int { return min(max(promptBytes/8, 2000), 24_000) }

// loadFile reads a regular file. It refuses anything else, because opening a pipe would block for ever.
func loadFile(root *os.Root, name string) ([]byte, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, agent.ToolErrorf("%s is a folder. Give the path of a file. %s", name, listFolder(root, name))
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return nil, agent.ToolErrorf("%s is too large, or is not a plain file. Use shell for it.", name)
	}
	return root.ReadFile(name)
}

// Read returns the tool that shows a file, about maxBytes at a time, or lists a folder.
func Read(open Opener, maxBytes int) agent.Tool {
	type args struct {
		Path  string
		Start int
		Lines int
	}
	return agent.NewTool("read", "Show a file, or list a folder. For part of a file, give start (a line number) and lines.",
		`{"type": "object", "properties": {"path": {"type": "string"}, "start": {"type": "integer"}, "lines": {"type": "integer"}},
		"required": ["path"]}`,
		func(ctx context.Context, a args) (string, error) {
			return withRoot(ctx, open, a.Path, func(root *os.Root, name string) (string, error) {
				return readFile(root, name, a.Start, a.Lines, maxBytes)
			})
		})
}

func readFile(root *os.Root, name string, start, count, maxBytes int) (string, error) {
	if info, err := root.Stat(name); err == nil && info.IsDir() {
		return listFolder(root, name), nil
	}
	content, err := loadFile(root, name)
	if err != nil {
		return "", err
	}
	view, ok := edit.View(content)
	if !ok {
		return "", agent.ToolErrorf("%s is binary (%d bytes). Use shell to inspect it.", name, len(content))
	}
	return showLines(view, max(start, 1), count, maxBytes)
}

// showLines returns count lines of content from line number start, or all if count is 0. It stops after about
// maxBytes.
func showLines(content string, start, count, maxBytes int) (string, error) {
	lines := slices.Collect(strings.Lines(content))
	if len(lines) == 0 {
		return "[The file is empty.]", nil
	}
	if start > len(lines) {
		return "", agent.ToolErrorf("The file has only %s. Give a smaller start.", text.Count(len(lines), "line"))
	}
	var b strings.Builder
	end := start - 1
	for ; end < len(lines) && b.Len() < maxBytes && (count <= 0 || end-start+1 < count); end++ {
		b.WriteString(text.Clip(lines[end], maxLineBytes))
	}
	if end < len(lines) {
		fmt.Fprintf(&b, "[Lines %d-%d of %d. To go on, read with start=%d.]", start, end, len(lines), end+1)
	}
	return b.String(), nil
}

// Writable returns an error that says why a path may not be written, or nil if it may.
type Writable func(path string) error

// Write returns the tool that creates or replaces a file.
func Write(open Opener, writable Writable) agent.Tool {
	type args struct{ Path, Content string }
	return agent.NewTool("write", "Create a file, with its folders, or replace all of one.",
		`{"type": "object", "properties": {"path": {"type": "string"}, "content": {"type": "string"}},
		"required": ["path", "content"]}`,
		func(ctx context.Context, a args) (string, error) {
			return withRoot(ctx, open, a.Path, func(root *os.Root, name string) (string, error) {
				if err := writable(name); err != nil {
					return "", err
				}
				return writeFile(root, name, a.Content)
			})
		})
}

func writeFile(root *os.Root, name, view string) (string, error) {
	action := "Replaced"
	previous, err := loadFile(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		action = "Created"
	} else if err != nil {
		return "", err
	}
	content, err := edit.Rewrite(previous, view)
	if err != nil {
		return "", agent.ToolError(err.Error())
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return "", err
	}
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(view, "#!") {
		mode = 0o755
	}
	lines := len(slices.Collect(strings.Lines(view)))
	return fmt.Sprintf("%s %s (%s).", action, name, text.Count(lines, "line")), root.WriteFile(name, content, mode)
}

// Edit returns the tool that replaces one passage of a file.
func Edit(open Opener, writable Writable) agent.Tool {
	type args struct{ Path, Old, New string }
	return agent.NewTool("edit", "Replace old with new in a file. Copy old exactly, with enough lines to match only once.",
		`{"type": "object", "properties": {"path": {"type": "string"}, "old": {"type": "string"}, "new": {"type": "string"}},
		"required": ["path", "old", "new"]}`,
		func(ctx context.Context, a args) (string, error) {
			return withRoot(ctx, open, a.Path, func(root *os.Root, name string) (string, error) {
				if err := writable(name); err != nil {
					return "", err
				}
				return editFile(root, name, a.Old, a.New)
			})
		})
}

func editFile(root *os.Root, name, old, new string) (string, error) {
	content, err := loadFile(root, name)
	if err != nil {
		return "", err
	}
	content, note, err := edit.Apply(content, old, new)
	if err != nil {
		return "", agent.ToolError(err.Error())
	}
	return note, root.WriteFile(name, content, 0o644)
}
