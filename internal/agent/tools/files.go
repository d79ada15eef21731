// Package tools holds what a model can do in a checkout. A cheap model has to
// succeed with them, so every error says what to do next.
package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bob/internal/agent"
	"bob/internal/agent/edit"
	"bob/internal/base/text"
	"bob/internal/workspace"
)

// Opener gives a tool its checkout, which may be made on first use.
type Opener func(context.Context) (*workspace.Checkout, error)

const (
	largestFile = 32 << 20
	longestLine = 2000
)

// OutputLimit is how much of a tool's output a model with so much room is shown.
func OutputLimit(room int) int { return min(max(room/8, 2000), 24_000) }

// Relative returns a path that a model gave, as git would name it.
func Relative(c *workspace.Checkout, name string) (string, error) {
	clean := path.Clean(name)
	if rest, ok := strings.CutPrefix(clean+"/", c.SandboxPath()+"/"); ok {
		clean = path.Clean(rest)
	}
	if !filepath.IsLocal(clean) {
		return "", agent.ToolErrorf("%q is outside the repository. Give a path relative to its root; for other files, use shell.", name)
	}
	return clean, nil
}

// within runs use on a path in the checkout, which no link can lead out of.
func within(ctx context.Context, open Opener, name string, use func(root *os.Root, name string) (string, error)) (string, error) {
	c, err := open(ctx)
	if err != nil {
		return "", err
	}
	if name, err = Relative(c, name); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	text, err := use(root, name)
	failed, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EIO):
		return text, err
	case errors.Is(err, fs.ErrNotExist):
		return "", agent.ToolErrorf("%s does not exist. %s", name, nearest(root, name))
	default:
		return "", agent.ToolErrorf("%s: %v. Look at it with `ls -ld` in shell, or use another path.", name, failed.Err)
	}
}

// namesakes finds files with the same name in other folders.
func namesakes(root *os.Root, name string) (found []string) {
	const mostVisits = 20_000
	visits := 0
	_ = fs.WalkDir(root.FS(), ".", func(at string, d fs.DirEntry, err error) error {
		visits++
		switch {
		case visits > mostVisits:
			return fs.SkipAll
		case err != nil || d.IsDir() && at != "." && (d.Name()[0] == '.' || d.Name() == "node_modules"):
			return fs.SkipDir
		case strings.EqualFold(d.Name(), path.Base(name)):
			found = append(found, at)
		}
		return nil
	})
	return found
}

// nearest points to what a missing file may have been meant to be.
func nearest(root *os.Root, name string) string {
	if found := namesakes(root, name); len(found) > 0 {
		return text.Sanitize("Did you mean " + text.List(found, 5) + "?")
	}
	dir := path.Dir(name)
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return listing(root, dir)
}

func listing(root *os.Root, dir string) string {
	entries, _ := fs.ReadDir(root.FS(), dir) // an unreadable folder shows as empty
	var names []string
	for _, e := range entries {
		if e.IsDir() && e.Name() != ".git" {
			names = append(names, e.Name()+"/")
		} else if !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	if len(names) == 0 {
		return fmt.Sprintf("The folder %s/ is empty.", dir)
	}
	return text.Sanitize(fmt.Sprintf("The folder %s/ holds: %s", dir, text.List(names, 100)))
}

// load reads a plain file. Opening a pipe would block for ever.
func load(root *os.Root, name string) ([]byte, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, agent.ToolErrorf("%s is a folder. Give the path of a file. %s", name, listing(root, name))
	case !info.Mode().IsRegular() || info.Size() > largestFile:
		return nil, agent.ToolErrorf("%s is too large, or is not a plain file. Use shell for it.", name)
	}
	return root.ReadFile(name)
}

// Read shows a file, at most size bytes at a time.
func Read(open Opener, size int) agent.Tool {
	type args struct {
		Path  string
		Start int
		Lines int
	}
	return agent.NewTool("read", "Show a file, or list a folder. For part of a file, give start (a line number) and lines.",
		`{"type": "object", "properties": {"path": {"type": "string"}, "start": {"type": "integer"}, "lines": {"type": "integer"}}, "required": ["path"]}`,
		func(ctx context.Context, a args) (string, error) {
			return within(ctx, open, a.Path, func(root *os.Root, name string) (string, error) {
				if info, err := root.Stat(name); err == nil && info.IsDir() {
					return listing(root, name), nil
				}
				content, err := load(root, name)
				if err != nil {
					return "", err
				}
				text, ok := edit.View(content)
				if !ok {
					return "", agent.ToolErrorf("%s is binary (%d bytes). Use shell to inspect it.", name, len(content))
				}
				return window(text, max(a.Start, 1), a.Lines, size)
			})
		})
}

func window(content string, start, count, size int) (string, error) {
	lines := slices.Collect(strings.Lines(content))
	if len(lines) == 0 {
		return "[The file is empty.]", nil
	}
	if start > len(lines) {
		return "", agent.ToolErrorf("The file has only %s. Give a smaller start.", text.Count(len(lines), "line"))
	}
	var b strings.Builder
	end := start - 1
	for ; end < len(lines) && b.Len() < size && (count <= 0 || end-start+1 < count); end++ {
		b.WriteString(text.Clip(lines[end], longestLine))
	}
	if end < len(lines) {
		fmt.Fprintf(&b, "[Lines %d-%d of %d. To go on, read with start=%d.]", start, end, len(lines), end+1)
	}
	return b.String(), nil
}

// Writable says why a path may not be written, or returns nil.
type Writable func(path string) error

// Write creates or replaces a file.
func Write(open Opener, writable Writable) agent.Tool {
	type args struct{ Path, Content string }
	return agent.NewTool("write", "Create a file, with its folders, or replace all of one.",
		`{"type": "object", "properties": {"path": {"type": "string"}, "content": {"type": "string"}}, "required": ["path", "content"]}`,
		func(ctx context.Context, a args) (string, error) {
			return within(ctx, open, a.Path, func(root *os.Root, name string) (string, error) {
				if err := writable(name); err != nil {
					return "", err
				}
				content := []byte(a.Content)
				did := "Created"
				if previous, err := load(root, name); err == nil {
					content = edit.Rewrite(previous, a.Content)
					did = "Replaced"
				} else if !errors.Is(err, fs.ErrNotExist) {
					return "", err
				}
				if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
					return "", err
				}
				mode := fs.FileMode(0o644)
				if strings.HasPrefix(a.Content, "#!") {
					mode = 0o755
				}
				return fmt.Sprintf("%s %s (%s).", did, name, text.Count(len(slices.Collect(strings.Lines(a.Content))), "line")), root.WriteFile(name, content, mode)
			})
		})
}

// Edit replaces one passage of a file.
func Edit(open Opener, writable Writable) agent.Tool {
	type args struct{ Path, Old, New string }
	return agent.NewTool("edit", "Replace old with new in a file. Copy old exactly, with enough lines to match only once.",
		`{"type": "object", "properties": {"path": {"type": "string"}, "old": {"type": "string"}, "new": {"type": "string"}}, "required": ["path", "old", "new"]}`,
		func(ctx context.Context, a args) (string, error) {
			return within(ctx, open, a.Path, func(root *os.Root, name string) (string, error) {
				if err := writable(name); err != nil {
					return "", err
				}
				content, err := load(root, name)
				if err != nil {
					return "", err
				}
				content, note, err := edit.Apply(content, a.Old, a.New)
				if err != nil {
					return "", agent.ToolError(err.Error())
				}
				return note, root.WriteFile(name, content, 0o644)
			})
		})
}
