package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/workspace"
)

// Relative returns a path that a model gave, relative to the root of the checkout.
func Relative(c *workspace.Checkout, name string) (string, error) {
	return relativeTo(c.SandboxPath(), name)
}

// relativeTo returns name relative to the folder dir, or advice if it lies outside.
func relativeTo(dir, name string) (string, error) {
	clean := path.Clean(name)
	if rest, ok := strings.CutPrefix(clean+"/", dir+"/"); ok {
		clean = path.Clean(rest)
	}
	if !filepath.IsLocal(clean) {
		return "", agent.ToolErrorf("%q is outside the repository. "+
			"Give a path relative to its root; for other files, use shell.", name)
	}
	return clean, nil
}

// fileOperation is the part of a tool that works on one path. It returns the tool's result.
type fileOperation func(root *os.Root, name string) (string, error)

// withRoot calls use with the checkout as an [os.Root], which no link can lead out of, and with name made
// relative. It turns the file errors that the model can fix into advice.
func withRoot(ctx context.Context, open Opener, name string, use fileOperation) (string, error) {
	c, err := open(ctx)
	if err != nil {
		return "", err
	}
	name, err = Relative(c, name)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	result, err := use(root, name)
	return result, adviseOnPathError(root, name, err)
}

// adviseOnPathError turns an error with the path name into advice for the model.
// It returns any other error, and a failure of the disk, as it is.
func adviseOnPathError(root *os.Root, name string, err error) error {
	failed, isPathError := errors.AsType[*fs.PathError](err)
	diskFailed := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EIO)
	switch {
	case !isPathError || diskFailed:
		return err
	case errors.Is(err, fs.ErrNotExist):
		return agent.ToolErrorf("%s does not exist. %s", name, suggestPath(root, name))
	default:
		return agent.ToolErrorf("%s: %v. Look at it with `ls -ld` in shell, or use another path.", name, failed.Err)
	}
}

// findByBaseName returns the files in any folder that have the same base name as name.
func findByBaseName(root *os.Root, name string) (found []string) {
	const maxVisits = 20_000
	visits := 0
	_ = fs.WalkDir(root.FS(), ".", func(at string, d fs.DirEntry, err error) error {
		visits++
		switch {
		case visits > maxVisits:
			return fs.SkipAll
		case err != nil || d.IsDir() && at != "." && (d.Name()[0] == '.' || lang.IsDependencyFolder(d.Name())):
			return fs.SkipDir
		case strings.EqualFold(d.Name(), path.Base(name)):
			found = append(found, at)
		}
		return nil
	})
	return found
}

// suggestPath returns a hint for a missing file: files of the same name, or else a listing of the closest
// folder.
func suggestPath(root *os.Root, name string) string {
	if found := findByBaseName(root, name); len(found) > 0 {
		return text.Sanitize("Did you mean " + text.List(found, 5) + "?")
	}
	dir := path.Dir(name)
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return listFolder(root, dir)
}

func listFolder(root *os.Root, dir string) string {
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
