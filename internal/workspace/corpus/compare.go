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

// ChangedError says how a corpus differs from its state at the last Sync. The names in it are safe to print.
type ChangedError struct {
	Path    string
	Heads   []string // such as "HEAD went from main 1a2b to main 3c4d"
	Added   []string
	Removed []string
	// Changed lists the entries whose type, mode or content differs.
	Changed []string
	// Touched lists the entries that differ only in their times.
	Touched []string
}

func (e *ChangedError) Error() string {
	return fmt.Sprintf("the corpus %s has moved (%s); its owner may have edited it, and if not, a program wrote to it that must only read it",
		e.Path, e.summary())
}

func (e *ChangedError) summary() string {
	var parts []string
	for _, kind := range []struct {
		label string
		items []string
	}{{"", e.Heads}, {"added: ", e.Added}, {"removed: ", e.Removed}, {"changed: ", e.Changed}, {"only touched: ", e.Touched}} {
		if len(kind.items) > 0 {
			parts = append(parts, kind.label+text.List(kind.items, 5))
		}
	}
	return strings.Join(parts, "; ")
}

// compare describes the differences between two snapshots. It reads the clone to tell a changed file from a
// touched one.
func (c Corpus) compare(ctx context.Context, before, after snapshot) *ChangedError {
	e := &ChangedError{Path: c.Path}
	either := tree{}
	maps.Copy(either, before.Files)
	maps.Copy(either, after.Files)
	// A folder's time changes with its entries, so the folder is not reported if one of them is.
	explained := map[string]bool{}
	for name := range either {
		if name != "." && before.Files[name] != after.Files[name] {
			explained[filepath.Dir(name)] = true
		}
	}
	for _, name := range either.names() {
		if old, current := before.Heads[name], after.Heads[name]; old != current {
			e.Heads = append(e.Heads, fmt.Sprintf("%s went from %s to %s", displayName(filepath.Join(name, "HEAD")), old, current))
		}
		old, existed := before.Files[name]
		current, exists := after.Files[name]
		label := displayName(name)
		if name == "." {
			label = "the folder itself"
		}
		switch {
		case old == current:
		case !existed:
			e.Added = append(e.Added, label)
		case !exists:
			e.Removed = append(e.Removed, label)
		case old.Mode != current.Mode || old.Size != current.Size || old.Text != current.Text,
			current.Mode.IsRegular() && !sameContent(ctx, current.From, filepath.Join(c.Clone(), name)):
			e.Changed = append(e.Changed, label)
		case !explained[name]:
			e.Touched = append(e.Touched, label)
		}
	}
	return e
}

func sameContent(ctx context.Context, a, b string) bool {
	first := sha256.New()
	if err := copyTo(ctx, first, a); err != nil {
		return false
	}
	second := sha256.New()
	if err := copyTo(ctx, second, b); err != nil {
		return false
	}
	return bytes.Equal(first.Sum(nil), second.Sum(nil))
}
