package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"bob/internal/base/usage"
	"bob/internal/evidence/document"
	"bob/internal/workspace/corpus"
)

func TestFollowsEditsRenamesAndDeletions(t *testing.T) {
	s := newFixture(t, files{"notes/a.md": "\n\nThe heron waits.\n", "notes/deep/b.txt": "An otter swims.", "notes/c.txt": "A badger digs."})
	s.add("notes")
	s.wantFound("herons waiting", "notes/a.md:3")
	s.save(files{"notes/a.md": "The egret waits."})
	s.edit(func() error {
		return errors.Join(os.Rename(s.path("notes/deep"), s.path("notes/far")), os.Remove(s.path("notes/c.txt")))
	})
	s.wantFound("heron badger", "")
	s.wantFound("egret", "notes/a.md:1")
	s.wantFound("otter", "notes/far/b.txt:1")
}

func lesson(repo string) *Lesson {
	return &Lesson{Repo: repo, Run: "r1", Commit: "c0ffee", Finding: "F1", Quote: "x := 1",
		Authors: []string{"ash"}, Verifiers: []string{"birch"}}
}

func TestAQuerySeesOnlyItsScope(t *testing.T) {
	s := newFixture(t, files{"a/x.md": "plum in a", "b/x.md": "plum in b"})
	a := s.add("a")
	b := s.add("b")
	for text, l := range map[string]*Lesson{
		"plum note": nil, "plum of one": lesson("/one"), "plum of two": lesson("/two"), "plum of none": lesson(""),
	} {
		_, err := s.Remember(s.Context(), text, l)
		s.must(err)
	}
	s.search("plum", nil)
	for want, q := range map[string]Query{
		"":                                     {},
		"plum in a":                            {Corpora: []Corpus{a}},
		"plum in b,plum note":                  {Corpora: []Corpus{b}, Notes: true},
		"plum of one":                          {Lessons: "/one"},
		"plum of none,plum of one,plum of two": {AllLessons: true},
	} {
		q.Text = "plum"
		found, err := s.Search(s.Context(), q, nil)
		s.must(err)
		var got []string
		for _, r := range found.Results {
			got = append(got, r.Text)
			if (r.Corpus == "") != (r.Entry != nil && r.Path == EntryPrefix+r.Entry.ID) {
				t.Errorf("%+v is neither of a corpus nor an entry", r)
			}
		}
		slices.Sort(got)
		if strings.Join(got, ",") != want {
			t.Errorf("%+v found %q, not %q", q, got, want)
		}
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	s := newFixture(t, files{"notes/a.md": "word0"})
	s.add("notes")
	when := time.Unix(1e9, 0)
	for _, word := range []string{"word1", "word2", "word3"} {
		s.edit(func() error {
			return errors.Join(os.WriteFile(s.path("notes/a.md"), []byte(word), 0o644), os.Chtimes(s.path("notes/a.md"), when, when))
		})
		s.wantFound(word, "notes/a.md:1")
	}
}

func TestAStampIsKeptOnlyOnceItsTickIsOver(t *testing.T) {
	s := newFixture(t, files{"a": "new"})
	info, err := os.Stat(s.path("a"))
	s.must(err)
	_, changed := corpus.Stamp(info)
	if stamp := stableStamp(s.Context(), info); stamp != "" && time.Since(changed) < fineTick {
		t.Error("a second edit could still have had the same stamp")
	}
}

func TestAnyScript(t *testing.T) {
	pairs := [][2]string{
		{"東京タワーの高さは三百三十三メートルです。", "タワー"},
		{"我们的数据库每天备份一次。", "数据库"},
		{"小猫在睡觉", "猫"},
		{"서울에서 만나요", "서울"},
		{"ภาษาไทยไม่มีช่องว่าง", "ช่องว่าง"},
		{"यह किताब है", "किताब"},
		{"वह कातिब था", "कातिब"},
		{"Crème BRÛLÉE", "creme brulee"},
		{"Cafe\u0301 noir", "CAFÉ"},
		{"Die Straße", "STRASSE"},
		{"ΟΔΌΣ", "οδος"},
		{"Ёлка растёт", "елка"},
		{"Łódź", "lodz"},
		{"كَتَبَ الولد", "كتب"},
		{"func parseDuration()", "duration"},
		{"max_retry_count = 3", "maxRetryCount"},
		{"newHTTPServer", "http"},
		{"kubectl", "ＫＵＢＥＣＴＬ"},
		{"hy\u00adphen", "hyphen"},
		{"用Golang写", "golang"},
		{"to be or not", "to be"},
	}
	all := files{}
	for i, pair := range pairs {
		all[fmt.Sprint("n/", i)] = pair[0]
	}
	s := newFixture(t, all)
	s.add("n")
	for i, pair := range pairs {
		s.wantFound(pair[1], fmt.Sprintf("n/%d:1", i))
	}
}

func TestAQueryIsOnlyText(t *testing.T) {
	s := newFixture(t, files{"n/a": "plum pear", "n/b": "pears and pearls, not near"})
	s.add("n")
	for query, want := range (files{`plum NOT absent`: "n/a:1 n/b:1", `plum AND absent`: "n/a:1", `plu*`: "", `terms:plum`: "n/a:1",
		`-plum`: "n/a:1",
		`"plum`: "n/a:1", `NEAR(`: "n/b:1", `'; DROP TABLE words; --`: "", "\x00\xff^()": ""}) {
		s.wantFound(query, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		query := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("\"'*():^+-_ OR\u0301")))).Draw(t, "query")
		if _, err := s.Search(s.Context(), Query{Text: query, Notes: true}, nil); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAResultBeginsAtItsLine(t *testing.T) {
	var text, page strings.Builder
	page.WriteString("<html><head><script>\nlet row1 = 1\n</script></head>\n<body>\n")
	for i := range 300 {
		fmt.Fprintf(&text, "row%d of a long file\r\n", i)
		fmt.Fprintf(&page, "<p\n class=x>row%d of <del>a</del> caf\xe9 &amp;\n<b hidden>no</b>bar</p>\n\n", i)
	}
	all := files{"n/a.txt": "\uFEFF" + text.String(), "n/a.html": page.String()}
	s := newFixture(t, all)
	s.add("n")
	found := s.search("long café", nil)
	if len(found.Results) < 8 {
		t.Fatalf("found only %s", s.locations(found))
	}
	for _, r := range found.Results {
		s.wantContains(strings.Split(all["n/"+filepath.Base(r.Path)], "\n")[r.Line-1], strings.Fields(r.Text)[0]+" ")
	}
	for _, r := range s.search("row200", nil).Results {
		line, excerpt := r.Excerpt("row200")
		if !strings.HasPrefix(excerpt, "row200") || line != 201 && strings.HasSuffix(r.Path, ".txt") {
			t.Errorf("the excerpt of %s is at line %d: %s", r.Path, line, excerpt)
		}
	}
}

func TestAPassageOfAPDFStaysOnItsPage(t *testing.T) {
	got := splitPages(document.Document{Text: "one\n\n\ntwo\n", Pages: []int{0, 4, 5}})
	if want := []passage{{1, 1, "one", "one"}, {3, 2, "two", "two"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var b strings.Builder
		for range rapid.IntRange(0, 20).Draw(t, "pieces") {
			piece := rapid.SampledFrom([]string{"a", "語", " ", "\n", "word ", "End. ", "\n# Title\n", "\tx\n\n"}).Draw(t, "piece")
			b.WriteString(strings.Repeat(piece, rapid.IntRange(1, 900).Draw(t, "times")))
		}
		text := b.String()
		kept := ""
		lines := strings.Split(text, "\n")
		for _, p := range splitPassages(text) {
			first, _, _ := strings.Cut(p.text, "\n")
			misplaced := strings.TrimSpace(first) == "" || !strings.Contains(lines[p.line-1], first)
			if len(p.text) > maxPassageBytes || !utf8.ValidString(p.text) || misplaced {
				t.Fatalf("at line %d: %q", p.line, p.text)
			}
			kept += p.text
		}
		if strings.Join(strings.Fields(kept), "") != strings.Join(strings.Fields(text), "") {
			t.Fatal("the passages are not the text")
		}
	})
}

func TestSkippedFilesAreReported(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3", 12)
	s := newFixture(t, files{
		"outside/far.md": "plum", "n/ok.md": "plum", "n/.env": "plum", "n/.hid/a.md": "plum", "n/prod.env": "plum", "n/id_rsa": "plum",
		"n/token.md": "plum " + token, "n/image.png": "plum\x00", "n/huge.log": "plum",
	})
	s.edit(func() error {
		return errors.Join(
			os.Truncate(s.path("n/huge.log"), maxTextBytes+1),
			syscall.Mkfifo(s.path("n/pipe"), 0o644),
			syscall.Mkfifo(s.path("n/.gitignore"), 0o644),
			os.Symlink("../outside", s.path("n/out")),
			os.Symlink(".env", s.path("n/in.md")))
	})
	c := s.add("n")
	s.wantFound("plum", "n/ok.md:1")
	contents, err := s.Contents(s.Context(), c)
	s.must(err)
	s.wantContains(contents.Skipped, ".env hidden", ".hid hidden", "prod.env its name", "id_rsa its name",
		"token.md it holds what looks like a GitHub token", "image.png it is not UTF-8", "huge.log it is over 8 MiB",
		"pipe it is not a plain file", "out it is a link", "in.md it is a link")

	s.save(files{"n/ok.md": "plum " + token})
	found := s.search("plum", nil)
	s.wantContains(found.Warnings, "ok.md is not searched")
	if len(found.Results) > 0 {
		t.Errorf("found %s", s.locations(found))
	}
	if _, err := s.Remember(s.Context(), token, nil); !usage.Is(err) {
		t.Errorf("a secret was remembered: %v", err)
	}
}

func TestEntries(t *testing.T) {
	s := newFixture(t, nil)
	first, err := s.Remember(s.Context(), "Plums ripen.\r\n", lesson("/one"))
	s.must(err)
	later := lesson("/one")
	later.Run = "r2"
	again, err := s.Remember(s.Context(), "Plums ripen.", later)
	s.must(err)
	if !reflect.DeepEqual(first, again) {
		t.Errorf("%+v became %+v", first, again)
	}
	for _, spoil := range []func(*Lesson){
		func(l *Lesson) { l.Run = "" },
		func(l *Lesson) { l.Commit = "" },
		func(l *Lesson) { l.Finding = "" },
		func(l *Lesson) { l.Quote = " " },
		func(l *Lesson) { l.Verifiers = nil },
		func(l *Lesson) { l.Verifiers = []string{"Ash", ""} },
	} {
		l := lesson("/one")
		spoil(l)
		if _, err := s.Remember(s.Context(), "Plums are blue.", l); !usage.Is(err) {
			t.Errorf("%+v was kept: %v", l, err)
		}
	}
	gone, err := s.Forget(s.Context(), first.ID)
	s.must(err)
	left, err := s.Entries(s.Context())
	found, searchErr := s.Search(s.Context(), Query{Text: "plums", AllLessons: true}, nil)
	s.must(err, searchErr)
	if gone == nil || len(left)+len(found.Results) > 0 {
		t.Errorf("forgot %v, and there is still %v %v", gone, left, found)
	}
}

func TestConcurrentWriters(t *testing.T) {
	all := files{}
	for i := range 40 {
		all[fmt.Sprint("n/", i)] = fmt.Sprint("plum ", i)
	}
	s := newFixture(t, all)
	var writers errgroup.Group
	for _, store := range []*Store{s.Store, s.Store, s.openStore(s.home), s.openStore(s.home)} {
		writers.Go(func() error {
			c, addErr := store.Add(s.Context(), s.path("n"))
			_, noteErr := store.Remember(s.Context(), "one plum", nil)
			_, err := store.Refresh(s.Context(), []Corpus{c}, embedder(&fakeEmbedder{}))
			return errors.Join(addErr, noteErr, err)
		})
	}
	s.must(writers.Wait())
	if found := s.search("plum", nil); len(found.Results) != 41 || s.count("passages") != 41 || s.count("words") != 41 {
		t.Errorf("found %s among %d passages", s.locations(found), s.count("passages"))
	}
}
