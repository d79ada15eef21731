package memory

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/workspace/corpus"
)

func TestTheStoreAndACorpusStayApart(t *testing.T) {
	s := newFixture(t, files{"n/a.md": "plum"})
	s.add("n")
	inner := filepath.Join(s.home, "notes")
	link := filepath.Join(t.TempDir(), "link")
	s.must(os.Mkdir(inner, 0o755), os.Symlink(s.path("n"), link))
	for _, folder := range []string{s.home, filepath.Dir(s.home), inner} {
		if _, err := s.Add(s.Context(), folder); !usage.Is(err) {
			t.Errorf("%s was added: %v", folder, err)
		}
	}
	if err := CheckOverlap(s.Context(), filepath.Join(link, "not/yet"), s.path("n")); !usage.Is(err) {
		t.Errorf("a home may be made in a corpus, through a link: %v", err)
	}
	s.edit(func() error { return os.Rename(s.home, s.path("n/state")) })
	if _, err := Open(s.Context(), s.path("n/state")); !usage.Is(err) {
		t.Errorf("a home that was moved into a corpus opened: %v", err)
	}
	s.edit(func() error { return os.Rename(s.path("n/state"), s.home) })
}

func TestAFolderFollowsNoLinkAndOpensNoPipe(t *testing.T) {
	s := newFixture(t, files{"n/a.md": "plum", "secret": "pear"})
	s.edit(func() error {
		return errors.Join(os.Symlink("../secret", s.path("n/link")), syscall.Mkfifo(s.path("n/pipe"), 0o644))
	})
	dir, err := corpus.OpenFolder(s.path("n"))
	s.must(err)
	defer dir.Close()
	for _, name := range []string{"link", "../secret", s.path("secret"), "pipe"} {
		if _, err := dir.Open(name); err == nil {
			t.Errorf("%s opened", name)
		}
	}
	for _, name := range []string{"n/pipe", "n/a.md", "absent"} {
		if _, err := s.Add(s.Context(), s.path(name)); !usage.Is(err) {
			t.Errorf("%s was added: %v", name, err)
		}
	}
}

func TestCorporaThatOverlapOrShareAName(t *testing.T) {
	s := newFixture(t, files{"docs/docs/a.md": "plum", "docs/b.md": "pear", "docs2/c.md": "fig"})
	s.edit(func() error { return os.Symlink("docs", s.path("link")) })
	outer := s.add("docs")
	inner := s.add("docs/docs")
	if again := s.add("link"); outer.Name != "docs" || inner.Name != "docs-2" || again != outer {
		t.Errorf("added %v, %v and %v", outer, inner, again)
	}
	s.wantFound("plum", "docs/docs/a.md:1")
	for path, want := range map[string]Corpus{"docs": outer, "link/new/x": outer, "docs/docs/new": inner, "docs2": {}, ".": {}} {
		if got, ok, err := s.CorpusContaining(s.Context(), s.path(path)); got != want || ok != (want != Corpus{}) || err != nil {
			t.Errorf("%s is in %v: %v", path, got, err)
		}
	}
	named, err := s.FindCorpora(s.Context(), []string{"docs-2", s.path("link"), "docs"})
	if err != nil || len(named) != 2 || named[0] != inner || named[1] != outer {
		t.Errorf("named %v: %v", named, err)
	}
	_, err = s.FindCorpora(s.Context(), []string{"nope"})
	s.wantContains(err, "docs, docs-2")

	s.must(s.Remove(s.Context(), outer))
	s.wantFound("plum pear", "docs/docs/a.md:1")
	if n := s.count("words"); n != 1 {
		t.Errorf("%d passages are left", n)
	}
}

func TestAMissingFolderGivesNoResults(t *testing.T) {
	s := newFixture(t, files{"n/a.md": "plum"})
	s.add("n")
	s.wantFound("plum", "n/a.md:1")
	s.edit(func() error { return os.Rename(s.path("n"), s.path("away")) })
	found := s.search("plum", nil)
	s.wantContains(found.Warnings, "corpus n is left out")
	if len(found.Results) > 0 || len(found.Warnings) != 1 {
		t.Errorf("found %+v", found)
	}
	s.edit(func() error { return os.Rename(s.path("away"), s.path("n")) })
	s.wantFound("plum", "n/a.md:1")
}

func TestForgottenTextIsErasedFromDisk(t *testing.T) {
	s := newFixture(t, files{"n/a.md": strings.Repeat("The zyxgrub sleeps. ", 500), "kept/b.md": "plum"})
	c := s.add("n")
	s.add("kept")
	note, err := s.Remember(s.Context(), "The qwopnak wakes.", nil)
	s.must(err)
	s.wantFound("plum", "kept/b.md:1")
	// The store stays open, as it would if another bob process were using it.
	stored := func(word string) bool {
		db, err := os.ReadFile(databasePath(s.home))
		log, logErr := os.ReadFile(databasePath(s.home) + "-wal")
		s.must(err, logErr)
		return strings.Contains(string(db)+string(log), word)
	}
	for word, forget := range map[string]func() error{
		"zyxgrub": func() error { return s.Remove(s.Context(), c) },
		"qwopnak": func() error {
			_, err := s.Forget(s.Context(), note.ID)
			return err
		},
	} {
		before := stored(word)
		s.must(forget())
		if !before || stored(word) {
			t.Errorf("%s: stored before, %v; and after, %v", word, before, stored(word))
		}
	}
	s.wantFound("plum", "kept/b.md:1")
}
