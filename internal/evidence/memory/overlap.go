package memory

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"

	"bob/internal/base/usage"
	"bob/internal/workspace/corpus"
)

// CheckOverlap returns an error if home overlaps one of its corpora, or one of the folders that are about to
// be added. It writes nothing, so call it before anything is created in home.
func CheckOverlap(ctx context.Context, home string, folders ...string) error {
	if Exists(home) {
		// Any other way of opening the database creates files next to it. An immutable read can miss a
		// concurrent write, so Open checks again.
		dsn := url.URL{Scheme: "file", Path: databasePath(home), RawQuery: "mode=ro&immutable=1"}
		if db, err := sql.Open("sqlite", dsn.String()); err == nil {
			defer db.Close()
			known, _ := corpusFolders(ctx, db)
			folders = append(known, folders...)
		}
	}
	return checkDisjoint(home, folders...)
}

func corpusFolders(ctx context.Context, r querier) (folders []string, err error) {
	var path string
	err = forEachRow(ctx, r, []any{&path}, func() { folders = append(folders, path) }, `SELECT path FROM corpora`)
	return folders, err
}

// checkDisjoint returns an error if home contains one of the folders, or one of them contains home.
func checkDisjoint(home string, folders ...string) error {
	for _, folder := range folders {
		folder = resolvePath(folder)
		switch {
		case corpus.Contains(folder, home):
			return usage.Errorf("BOB_HOME (%s) lies in %s, and bob never writes in a corpus; "+
				"move BOB_HOME out of it, or name a narrower folder", home, folder)
		case corpus.Contains(home, folder):
			return usage.Errorf("%s lies in BOB_HOME (%s), where bob writes; keep a corpus elsewhere", folder, home)
		}
	}
	return nil
}

// resolvePath makes a path absolute, and resolves symbolic links in the part of it that exists.
func resolvePath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolvePath(dir), filepath.Base(path))
	}
	return path
}
