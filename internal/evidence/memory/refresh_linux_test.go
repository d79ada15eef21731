package memory

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnUnchangedCorpusRereadsNoFile(t *testing.T) {
	s := newFixture(t, files{"n/a.md": "plum", "n/b.md": "pear", "n/.gitignore": "*.log", "n/c.log": "plum", "n/d.bin": "\x00"})
	s.add("n")
	s.wantFound("plum", "n/a.md:1")

	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	s.must(err)
	defer unix.Close(watch)
	_, err = unix.InotifyAddWatch(watch, s.path("n"), unix.IN_OPEN)
	s.must(err)
	opened := func() (names []string) {
		events := make([]byte, 1<<16)
		n, _ := unix.Read(watch, events)
		for events = events[:max(n, 0)]; len(events) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			if binary.NativeEndian.Uint32(events[4:])&unix.IN_ISDIR == 0 {
				names = append(names, string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
			}
			events = events[end:]
		}
		return names
	}
	s.wantFound("plum", "n/a.md:1")
	if opened() != nil {
		t.Error("a file was opened again")
	}
	s.save(files{"n/b.md": "fig"})
	opened()
	s.wantFound("fig", "n/b.md:1")
	if got := opened(); !slices.Equal(got, []string{"b.md"}) {
		t.Errorf("after one edit, these were opened: %v", got)
	}
}
