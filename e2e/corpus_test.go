package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bob/internal/model/fake"
)

// corpusWorld returns a world whose suite reads a corpus and also writes to it.
func corpusWorld(t *testing.T) (w *world, notes string) {
	w = shellWorld(t)
	notes = w.path("my notes")
	w.write(notes, files{"a.md": "live\n"})
	const test = `grep -q live "$BOB_CORPUS/a.md" && echo scribble >> "$BOB_CORPUS/a.md" && touch "$BOB_CORPUS/new"`
	w.commit(files{"base/notes_test.sh": test + "\n"})
	w.board["corpora"] = []string{notes}
	return w, notes
}

func (w *world) stamps(dir string) string {
	var b strings.Builder
	w.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&b, path, info.Size(), info.ModTime().UnixNano())
		}
		return err
	}))
	return b.String()
}

func TestCorpusIsReadThroughAClone(t *testing.T) {
	w, notes := corpusWorld(t)
	before := w.stamps(notes)
	w.wantContains(w.run(0), "no corpus has changed")
	wantEqual(w, "tests", w.tests(), "2 3 0")
	w.wantContains(w.bob(0, "receipts"), "1 file: unchanged")
	w.bob(0, "recheck", "--export", w.path("record"))
	w.wantContains(w.bob(2, "recheck", "--record", w.path("record")), "--corpus")
	w.bob(0, "recheck", "--record", w.path("record"), "--corpus", notes)
	wantEqual(w, "the corpus", w.stamps(notes), before)
}

func TestChangedCorpusStopsTheRun(t *testing.T) {
	w, notes := corpusWorld(t)
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		if c.Sprint == "alpha" && len(w.callsTo("reviewer")) == 1 {
			w.must(os.Chtimes(filepath.Join(notes, "a.md"), time.Time{}, time.Unix(1e9, 0)))
		}
		return fake.Review()
	})
	w.wantContains(w.run(1), "has moved", "a.md", "its owner may have edited it")
	wantEqual(w, "the work", w.integrated("alpha/lib.sh"), "absent")
	w.wantContains(w.bob(0, "resume"), "goes on with a new clone")
}

func TestCorpusMayNotContainWhatIsHidden(t *testing.T) {
	w := shellWorld(t)
	w.board["corpora"] = []string{w.root}
	w.wantContains(w.run(2), "name a narrower folder")
}
