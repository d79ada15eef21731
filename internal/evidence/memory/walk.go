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

// These are the reasons for skipping a file that other code looks for. They are stored in the index.
const (
	skipHidden     = "hidden"
	skipIgnored    = "ignored"
	skipUnreadable = "it cannot be read: "
)

// maxFiles limits a corpus, including the files that are skipped, because each refresh looks at all of them.
const maxFiles = 200_000

var errTooManyFiles = fmt.Errorf("it holds more than %d files; add narrower folders, or list some in .ignore", maxFiles)

// fileRecord is what the index records about a file, apart from its passages.
type fileRecord struct {
	// stamp changes whenever the file does. It is empty if the file must be read again.
	stamp string
	// skipped is why the file is not indexed, or "" if it is.
	skipped string
	// rules is the text of an ignore file.
	rules sql.NullString
}

// walker finds how a corpus differs from its index. It opens only the files that have changed.
type walker struct {
	root string
	dir  corpus.Folder
	// unvisited holds the indexed files that the walk has not visited yet. Those left at the end have been
	// deleted.
	unvisited map[string]fileRecord
	seen      int
	// onChange is called for each file that is new or has changed.
	onChange func(name string, f fileRecord, passages []passage) error
}

func (w *walker) walkCorpus(ctx context.Context) error {
	above, err := w.inheritedRules(ctx)
	if err != nil {
		return w.skipIfUnreadable(ctx, ".", err)
	}
	return w.walk(ctx, ".", above)
}

// inheritedRules returns the ignore rules of the folders above the corpus, up to the top of the git repository
// that contains it. If they ignore the corpus itself, none applies, because the user asked for that folder.
func (w *walker) inheritedRules(ctx context.Context) (rs ignoreRules, err error) {
	chain := []string{w.root}
	for {
		if _, err := os.Lstat(path.Join(chain[0], ".git")); err == nil {
			break
		}
		if chain[0] == "/" {
			return nil, nil //nolint:nilerr // The corpus is not in a repository.
		}
		chain = slices.Insert(chain, 0, path.Dir(chain[0]))
	}
	for i, above := range chain[:len(chain)-1] {
		dir, err := corpus.OpenFolder(above)
		if err != nil {
			return nil, err
		}
		rs, err = w.loadRules(ctx, rs, dir, above, ".")
		err = errors.Join(err, dir.Close())
		if err != nil || rs.ignores(chain[i+1], true) {
			return nil, err
		}
	}
	return rs, nil
}

// loadRules returns rs with the rules of one folder's ignore files. That folder is called name within dir,
// whose absolute path is root.
func (w *walker) loadRules(ctx context.Context, rs ignoreRules, dir corpus.Folder, root, name string) (ignoreRules, error) {
	for _, source := range []string{".git/info/exclude", ".gitignore", ".ignore"} {
		source = path.Join(name, source)
		info, err := dir.Lstat(source)
		// Like git, this does not follow a symbolic link to an ignore file.
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		key := path.Join(root, source)
		f, changed := w.compare(key, info)
		if changed {
			f = fileRecord{stamp: stableStamp(ctx, info), rules: sql.NullString{Valid: true}}
			f.rules.String, err = readRules(dir, source)
			if err != nil {
				w.unvisited[key] = f
				return nil, &fs.PathError{Op: "read", Path: key, Err: fmt.Errorf("%s: %w", key, withoutPath(err))}
			}
			if err := w.onChange(key, f, nil); err != nil {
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
	return text.Read(f, maxTextBytes)
}

// compare marks a file as visited. It returns what the index recorded about it, and whether it has changed
// since.
func (w *walker) compare(name string, info fs.FileInfo) (previous fileRecord, changed bool) {
	previous = w.unvisited[name]
	delete(w.unvisited, name)
	stamp, _ := corpus.Stamp(info)
	return previous, stamp != previous.stamp
}

func (w *walker) walk(ctx context.Context, folder string, rs ignoreRules) error {
	children, err := fs.ReadDir(w.dir, folder)
	if err == nil {
		rs, err = w.loadRules(ctx, rs, w.dir, w.root, folder)
	}
	// Without its ignore rules, nothing in the folder is safe to index.
	if err != nil {
		return w.skipIfUnreadable(ctx, folder, err)
	}
	for _, child := range children {
		w.seen++
		if w.seen > maxFiles {
			return errTooManyFiles
		}
		name := path.Join(folder, child.Name())
		why := skipReason(child, rs.ignores(path.Join(w.root, name), child.IsDir()))
		switch {
		case why != "":
			err = w.skip(name, why)
		case child.IsDir():
			err = w.walk(ctx, name, rs)
		default:
			err = w.visit(ctx, name, child)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// skipReason returns why a file or a folder is not indexed, or "" if it may be.
func skipReason(e fs.DirEntry, ignored bool) (why string) {
	switch {
	case strings.HasPrefix(e.Name(), "."):
		return skipHidden
	case ignored:
		return skipIgnored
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
		return w.skipIfUnreadable(ctx, name, err)
	}
	previous, changed := w.compare(name, info)
	if !changed {
		return nil
	}
	f := fileRecord{stamp: stableStamp(ctx, info)}
	passages, err := readPassages(ctx, w.dir, name, info.Size())
	if _, fromFileSystem := errors.AsType[*fs.PathError](err); fromFileSystem || ctx.Err() != nil {
		w.unvisited[name] = previous
		return w.skipIfUnreadable(ctx, name, err)
	}
	if err != nil {
		f.skipped = err.Error()
	}
	return w.onChange(name, f, passages)
}

// skipIfUnreadable records a file as skipped if err comes from the file system, and returns any other error. A file
// that has vanished is not recorded.
func (w *walker) skipIfUnreadable(ctx context.Context, name string, err error) error {
	_, fromFileSystem := errors.AsType[*fs.PathError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !fromFileSystem:
		return err
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil
	}
	return w.skip(name, skipUnreadable+withoutPath(err).Error())
}

func (w *walker) skip(name, why string) error {
	previous := w.unvisited[name]
	f := fileRecord{skipped: why}
	delete(w.unvisited, name)
	if previous == f {
		return nil
	}
	return w.onChange(name, f, nil)
}
