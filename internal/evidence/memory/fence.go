package memory

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"

	"bob/internal/workspace/corpus"
)

// CheckOverlap refuses a home that overlaps one of its corpora, or a folder that is to
// become one. It writes nothing, so call it before anything is created in home.
func CheckOverlap(ctx context.Context, home string, folders ...string) error {
	if Exists(home) {
		// Any other way to read it makes files beside it. This one can lose
		// a race with a writer, so Open asks again.
		dsn := url.URL{Scheme: "file", Path: database(home), RawQuery: "mode=ro&immutable=1"}
		if db, err := sql.Open("sqlite", dsn.String()); err == nil {
			defer db.Close()
			known, _ := registered(ctx, db)
			folders = append(known, folders...)
		}
	}
	return apart(home, folders...)
}

func registered(ctx context.Context, r reader) (folders []string, err error) {
	var path string
	err = each(ctx, r, []any{&path}, func() { folders = append(folders, path) }, `SELECT path FROM corpora`)
	return folders, err
}

func apart(home string, folders ...string) error {
	for _, folder := range folders {
		folder = resolve(folder)
		switch {
		case corpus.Contains(folder, home):
			return misuse("BOB_HOME (%s) lies in %s, and bob never writes in a corpus; move BOB_HOME out of it, or name a narrower folder", home, folder)
		case corpus.Contains(home, folder):
			return misuse("%s lies in BOB_HOME (%s), where bob writes; keep a corpus elsewhere", folder, home)
		}
	}
	return nil
}

// resolve makes a path absolute, and follows the links in as much of it as exists.
func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}
