package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"bob/internal/base/text"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/scan"
)

// Some of the reasons for a skip.
const hidden, ignored, cannotRead = "hidden", "ignored", "it cannot be read: "

// mostFiles bounds a corpus, with what it skips. Each search looks at every one.
const mostFiles = 200_000

var errTooMany = fmt.Errorf("it holds more than %d files; add narrower folders, or list some in .ignore", mostFiles)

// file is what the index knows of one, but for its passages.
type file struct {
	stamp   string // empty if it must be looked at again
	skipped string
	rules   sql.NullString
}

// walker finds how a corpus differs from its index, and opens only what has changed.
type walker struct {
	root  string
	dir   corpus.Folder
	known map[string]file // what the walk leaves here is gone
	seen  int
	found func(name string, f file, passages []passage) error // is told of each change
}

func (w *walker) all(ctx context.Context) error {
	above, err := w.inherited(ctx)
	if err != nil {
		return w.unreadable(ctx, ".", err)
	}
	return w.walk(ctx, ".", above)
}

// inherited are the rules from the folders above, up to the top of a repository
// that the corpus lies in. Those that ignore the corpus itself do not count:
// the user has asked for it.
func (w *walker) inherited(ctx context.Context) (rs rules, err error) {
	chain := []string{w.root}
	for {
		if _, err := os.Lstat(path.Join(chain[0], ".git")); err == nil {
			break
		} else if chain[0] == "/" {
			return nil, nil //nolint:nilerr // it is in no repository
		}
		chain = slices.Insert(chain, 0, path.Dir(chain[0]))
	}
	for i, above := range chain[:len(chain)-1] {
		dir, err := corpus.OpenFolder(above)
		if err != nil {
			return nil, err
		}
		rs, err = w.rulesOf(ctx, rs, dir, above, ".")
		err = errors.Join(err, dir.Close())
		if err != nil || rs.ignore(chain[i+1], true) {
			return nil, err
		}
	}
	return rs, nil
}

// rulesOf adds the ignore files of the folder called name in dir, which is at root.
func (w *walker) rulesOf(ctx context.Context, rs rules, dir corpus.Folder, root, name string) (rules, error) {
	for _, source := range []string{".git/info/exclude", ".gitignore", ".ignore"} {
		source = path.Join(name, source)
		info, err := dir.Lstat(source)
		if err != nil || !info.Mode().IsRegular() { // git follows no link to one either
			continue
		}
		key := path.Join(root, source)
		f, changed := w.compare(key, info)
		if changed {
			f = file{stamp: settle(ctx, info), rules: sql.NullString{Valid: true}}
			if f.rules.String, err = readRules(dir, source); err != nil {
				w.known[key] = f
				return nil, &fs.PathError{Op: "read", Path: key, Err: fmt.Errorf("%s: %w", key, cause(err))}
			}
			if err := w.found(key, f, nil); err != nil {
				return nil, err
			}
		}
		rs = rs.with(path.Join(root, name), f.rules.String)
	}
	return rs, nil
}

func readRules(dir fs.FS, name string) (string, error) {
	f, err := dir.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return text.Read(f, largestText)
}

// compare crosses a file off, and returns what was known of it.
func (w *walker) compare(name string, info fs.FileInfo) (was file, changed bool) {
	was = w.known[name]
	delete(w.known, name)
	stamp, _ := corpus.Stamp(info)
	return was, stamp != was.stamp
}

func (w *walker) walk(ctx context.Context, folder string, rs rules) error {
	children, err := fs.ReadDir(w.dir, folder)
	if err == nil {
		rs, err = w.rulesOf(ctx, rs, w.dir, w.root, folder)
	}
	if err != nil { // without its rules, nothing in it is known to be wanted
		return w.unreadable(ctx, folder, err)
	}
	for _, child := range children {
		w.seen++
		if w.seen > mostFiles {
			return errTooMany
		}
		name := path.Join(folder, child.Name())
		switch why := unwanted(child, rs.ignore(path.Join(w.root, name), child.IsDir())); {
		case why != "":
			err = w.skip(name, why)
		case child.IsDir():
			err = w.walk(ctx, name, rs)
		default:
			err = w.visit(ctx, name, child)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func unwanted(e fs.DirEntry, listed bool) (why string) {
	switch {
	case strings.HasPrefix(e.Name(), "."):
		return hidden
	case listed:
		return ignored
	case e.Type() == fs.ModeSymlink:
		return "it is a link, and none is followed"
	case !utf8.ValidString(e.Name()):
		return "its name is not UTF-8"
	case e.IsDir():
		return ""
	case !e.Type().IsRegular():
		return "it is not a plain file"
	case scan.IsSecretFile(e.Name()):
		return "its name is that of a file of secrets"
	}
	return ""
}

func (w *walker) visit(ctx context.Context, name string, e fs.DirEntry) error {
	info, err := e.Info()
	if err != nil {
		return w.unreadable(ctx, name, err)
	}
	was, changed := w.compare(name, info)
	if !changed {
		return nil
	}
	f := file{stamp: settle(ctx, info)}
	passages, err := read(ctx, w.dir, name, info.Size())
	if _, trouble := errors.AsType[*fs.PathError](err); trouble || ctx.Err() != nil {
		w.known[name] = was
		return w.unreadable(ctx, name, err)
	} else if err != nil {
		f.skipped = err.Error()
	}
	return w.found(name, f, passages)
}

// unreadable skips what the file system refuses, and passes any other error on.
func (w *walker) unreadable(ctx context.Context, name string, err error) error {
	switch _, refused := errors.AsType[*fs.PathError](err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case !refused:
		return err
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil
	}
	return w.skip(name, cannotRead+cause(err).Error())
}

func (w *walker) skip(name, why string) error {
	was := w.known[name]
	f := file{skipped: why}
	delete(w.known, name)
	if was == f {
		return nil
	}
	return w.found(name, f, nil)
}
