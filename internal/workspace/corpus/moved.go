package corpus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"bob/internal/base/text"
)

// ChangedError says how a corpus differs from the state last taken. Names are safe to print.
type ChangedError struct {
	Path    string
	Heads   []string // such as "HEAD went from main 1a2b to main 3c4d"
	Added   []string
	Removed []string
	Changed []string // in type, mode or content
	Touched []string // only in their times
}

func (m *ChangedError) Error() string {
	return fmt.Sprintf("the corpus %s has moved (%s); its owner may have edited it, and if not, something wrote to it that must not", m.Path, m.summary())
}

func (m *ChangedError) summary() string {
	var parts []string
	for _, kind := range []struct {
		label string
		items []string
	}{{"", m.Heads}, {"added: ", m.Added}, {"removed: ", m.Removed}, {"changed: ", m.Changed}, {"only touched: ", m.Touched}} {
		if len(kind.items) > 0 {
			parts = append(parts, kind.label+text.List(kind.items, 5))
		}
	}
	return strings.Join(parts, "; ")
}

func (c Corpus) compare(ctx context.Context, before, after snapshot) *ChangedError {
	m := &ChangedError{Path: c.Path}
	either := tree{}
	maps.Copy(either, before.Files)
	maps.Copy(either, after.Files)
	// A folder's time moves with its entries, which say more.
	explained := map[string]bool{}
	for name := range either {
		if name != "." && before.Files[name] != after.Files[name] {
			explained[filepath.Dir(name)] = true
		}
	}
	for _, name := range either.names() {
		if was, is := before.Heads[name], after.Heads[name]; was != is {
			m.Heads = append(m.Heads, fmt.Sprintf("%s went from %s to %s", shown(filepath.Join(name, "HEAD")), was, is))
		}
		was, existed := before.Files[name]
		is, exists := after.Files[name]
		label := shown(name)
		if name == "." {
			label = "the folder itself"
		}
		switch {
		case was == is:
		case !existed:
			m.Added = append(m.Added, label)
		case !exists:
			m.Removed = append(m.Removed, label)
		case was.Mode != is.Mode || was.Size != is.Size || was.Text != is.Text,
			is.Mode.IsRegular() && !sameContent(ctx, is.From, filepath.Join(c.Clone(), name)):
			m.Changed = append(m.Changed, label)
		case !explained[name]:
			m.Touched = append(m.Touched, label)
		}
	}
	return m
}

func sameContent(ctx context.Context, a, b string) bool {
	first := sha256.New()
	second := sha256.New()
	return read(ctx, first, a) == nil && read(ctx, second, b) == nil && bytes.Equal(first.Sum(nil), second.Sum(nil))
}
