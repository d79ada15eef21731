package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// within reports whether the clean path is dir or lies under it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

// containsAny reports whether any of the paths is dir or lies under it.
func containsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(path, dir) })
}

// realPath returns the absolute form of path, with links resolved as far as the path exists.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

const maxLinks = 40

// resolveLinks resolves an absolute path. It also returns each link on the way, since a box needs them all for the
// path to work. The target is empty if it does not exist.
func resolveLinks(path string) (target string, links []mount) {
	if !filepath.IsAbs(path) {
		return "", nil
	}
	target = "/"
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(target, rest[0])
		rest = rest[1:]
		to, err := os.Readlink(next)
		if err != nil {
			target = next
			continue
		}
		links = append(links, mount{Kind: symlink, At: next, From: to})
		if len(links) > maxLinks {
			return "", nil
		}
		if filepath.IsAbs(to) {
			target = "/"
		}
		rest = append(strings.Split(to, "/"), rest...)
	}
	if !exists(target) {
		return "", nil
	}
	return target, links
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// globUnder lists the paths under dir that match the pattern. Unlike in [filepath.Glob], dir may contain any
// character.
func globUnder(dir, pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(globEscaper.Replace(dir), pattern))
	return found
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func makeFolders(paths ...string) error {
	for _, path := range paths {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
	}
	return nil
}
