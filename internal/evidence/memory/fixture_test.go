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

// fixture is a store with a folder of corpora. The test fails if anything but the test itself changes that
// folder.
type fixture struct {
	*testing.T
	*Store
	root           string
	checkUnchanged func()
}

func newFixture(t *testing.T, all files) *fixture {
	t.Helper()
	t.Parallel()
	s := &fixture{T: t, root: resolvePath(t.TempDir()), checkUnchanged: func() {}}
	s.Store = s.openStore(t.TempDir())
	s.save(all)
	return s
}

// openStore opens a store with its own connection, as another process would.
func (s *fixture) openStore(home string) *Store {
	store, err := Open(s.Context(), home)
	s.must(err)
	s.Cleanup(func() { s.must(store.Close()) })
	return store
}

func (s *fixture) must(errs ...error) {
	s.Helper()
	for _, err := range errs {
		if err != nil {
			s.Fatal(err)
		}
	}
}

func (s *fixture) path(name string) string { return filepath.Join(s.root, name) }

// edit changes the corpora, as the user would.
func (s *fixture) edit(change func() error) {
	s.Helper()
	s.checkUnchanged()
	s.must(change())
	s.checkUnchanged = testkit.RequireUnchanged(s, s.root)
}

func (s *fixture) save(all files) {
	s.Helper()
	s.edit(func() error {
		for name, text := range all {
			s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o755), os.WriteFile(s.path(name), []byte(text), 0o644))
		}
		return nil
	})
}

func (s *fixture) add(name string) Corpus {
	s.Helper()
	c, err := s.Add(s.Context(), s.path(name))
	s.must(err)
	return c
}

// search refreshes the index, and then searches all corpora and notes.
func (s *fixture) search(text string, e Embedder) Found {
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

// locations returns the results as a list of path:line.
func (s *fixture) locations(f Found) string {
	var all []string
	for _, r := range f.Results {
		all = append(all, fmt.Sprint(strings.TrimPrefix(r.Path, s.root+"/"), ":", r.Line))
	}
	return strings.Join(all, " ")
}

func (s *fixture) wantFound(text, want string) {
	s.Helper()
	if got := s.locations(s.search(text, nil)); got != want {
		s.Errorf("a search for %q found %q, not %q", text, got, want)
	}
}

func (s *fixture) wantContains(what any, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(what), part) {
			s.Errorf("%q is missing from: %v", part, what)
		}
	}
}

func (s *fixture) count(table string) (n int) {
	s.Helper()
	s.must(s.db.QueryRowContext(s.Context(), `SELECT count(*) FROM `+table).Scan(&n))
	return n
}
