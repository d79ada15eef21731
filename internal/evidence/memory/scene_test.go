package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/testkit"
)

type files = map[string]string

// scene is a store, and a folder of corpora that only the test may change.
type scene struct {
	*testing.T
	*Store
	root    string
	unmoved func()
}

func newScene(t *testing.T, all files) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{T: t, root: resolve(t.TempDir()), unmoved: func() {}}
	s.Store = s.another(t.TempDir())
	s.save(all)
	return s
}

// another is the store as another process has it.
func (s *scene) another(home string) *Store {
	store, err := Open(s.Context(), home)
	s.must(err)
	s.Cleanup(func() { s.must(store.Close()) })
	return store
}

func (s *scene) must(errs ...error) {
	s.Helper()
	for _, err := range errs {
		if err != nil {
			s.Fatal(err)
		}
	}
}

func (s *scene) path(name string) string { return filepath.Join(s.root, name) }

// edit changes the corpora, as their owner.
func (s *scene) edit(change func() error) {
	s.Helper()
	s.unmoved()
	s.must(change())
	s.unmoved = testkit.RequireUnchanged(s, s.root)
}

func (s *scene) save(all files) {
	s.Helper()
	s.edit(func() error {
		for name, text := range all {
			s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o755), os.WriteFile(s.path(name), []byte(text), 0o644))
		}
		return nil
	})
}

func (s *scene) add(name string) Corpus {
	s.Helper()
	c, err := s.Add(s.Context(), s.path(name))
	s.must(err)
	return c
}

// search refreshes, and looks everywhere.
func (s *scene) search(text string, e Embedder) Found {
	s.Helper()
	all, err := s.Corpora(s.Context())
	s.must(err)
	warnings, err := s.Refresh(s.Context(), all, e)
	s.must(err)
	found, err := s.Search(s.Context(), Query{Text: text, Corpora: all, Notes: true, Limit: 1000}, e)
	s.must(err)
	found.Warnings = Distinct(warnings, found.Warnings)
	return found
}

func (s *scene) places(f Found) string {
	var all []string
	for _, r := range f.Results {
		all = append(all, fmt.Sprint(strings.TrimPrefix(r.Path, s.root+"/"), ":", r.Line))
	}
	return strings.Join(all, " ")
}

func (s *scene) finds(text, want string) {
	s.Helper()
	if got := s.places(s.search(text, nil)); got != want {
		s.Errorf("a search for %q found %q, not %q", text, got, want)
	}
}

func (s *scene) says(what any, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(what), part) {
			s.Errorf("%q is missing from: %v", part, what)
		}
	}
}

func (s *scene) count(table string) (n int) {
	s.Helper()
	s.must(s.db.QueryRowContext(s.Context(), `SELECT count(*) FROM `+table).Scan(&n))
	return n
}
