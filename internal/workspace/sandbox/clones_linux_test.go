package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/testkit"
)

// withClone gives the box a clone of a live repository. The test fails if either has changed when it ends.
func withClone(w *world, live string) CorpusClone {
	c := CorpusClone{Of: live, Dir: filepath.Join(w.root, "state", fmt.Sprint("c:lone", len(w.box.Clones)))}
	write(w, c.Of, map[string]string{"note": "live\n", "deep/live-only": "secret", ".git/HEAD": "ref: refs/heads/main\n"})
	write(w, c.Dir, map[string]string{"note": filepath.Base(live) + "\n", "deep/file": "cloned\n"})
	check(w, os.Symlink("deep/file", c.Dir+"/link"))
	check(w, os.Chtimes(c.Dir+"/note", time.Time{}, time.Unix(1e9, 0)))
	before := stamps(w, c.Of) + stamps(w, c.Dir)
	w.Cleanup(func() {
		w.fileIs(c.Of+"/.git/HEAD", "ref: refs/heads/main\n")
		if after := stamps(w, c.Of) + stamps(w, c.Dir); after != before {
			w.Errorf("the corpus or its clone moved from\n%s\nto\n%s", before, after)
		}
	})
	w.box.Clones = append(w.box.Clones, c)
	return c
}

func stamps(w *world, dir string) (all string) {
	check(w, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			all += fmt.Sprintln(path, info.Mode(), info.ModTime(), info.Sys().(*syscall.Stat_t).Ctim)
		}
		return err
	}))
	return all
}

// withAndWithoutOverlays runs a test on each driver, and again without overlays on the drivers that have them.
func withAndWithoutOverlays(t *testing.T, drivers []string, test func(*world)) {
	eachDriver(t, drivers, test)
	t.Run("without overlays", func(t *testing.T) {
		eachDriver(t, mountingDrivers, func(w *world) {
			w.sandbox().overlaysRefused.Store(true)
			test(w)
		})
	})
}

func TestCloneIsNamedByVariables(t *testing.T) {
	eachDriver(t, allDrivers, func(w *world) {
		withClone(w, w.home+"/my-notes.v2")
		withClone(w, w.root+"/data")
		withClone(w, w.root+"/other/Data")
		w.prints(`cat {"$BOB_CORPUS","$BOB_CORPUS_MY_NOTES_V2","$BOB_CORPUS_DATA","$BOB_CORPUS_DATA_2"}/note`,
			"my-notes.v2\nmy-notes.v2\ndata\nData")
		w.prints(`cd "$BOB_CORPUS"; stat -c '%Y %a' note; readlink link; basename "$PWD"`, "1000000000 755\ndeep/file\nmy-notes.v2")
	})
}

func TestCloneKeepsEachBoxsWritesApart(t *testing.T) {
	withAndWithoutOverlays(t, allDrivers, func(w *world) {
		withClone(w, w.home+"/notes")
		const read = `cd "$BOB_CORPUS"; echo $(cat note; ls deep)`
		w.ok(`cd "$BOB_CORPUS"; echo more >> note; rm -r deep; mkdir deep; touch deep/new; chmod 0 .`)
		w.prints(`chmod 700 "$BOB_CORPUS"; `+read, "notes more new")

		first := w.box
		w.box = w.newBox("gate")
		w.box.Seed = first.Private
		w.box.Clones = first.Clones
		w.prints(read, "notes file")
		copies := globUnder(w.box.Private, "clones/*/copy")
		if w.sandbox().usesOverlays() != (len(copies) == 0) {
			w.Errorf("overlays in use: %v, yet the copies are %q", w.sandbox().usesOverlays(), copies)
		}
	})
}

func TestCloneAppearsAtTheLivePaths(t *testing.T) {
	withAndWithoutOverlays(t, mountingDrivers, func(w *world) {
		c := withClone(w, w.home+"/Documents/notes")
		w.ok("echo more >> ~/Documents/notes/note")
		w.prints("cat "+quote(c.Of, "note"), "notes\nmore")
		w.prints("find ~/Documents/notes "+quote(c.Of)+" -type f | wc -l", "4")

		// A corpus that is named through a link is found by both names.
		withClone(w, w.root+"/disk/data")
		check(w, os.Symlink("../disk/data", w.home+"/data"))
		w.box.Clones[1].Of = w.home + "/data"
		w.prints("cat ~/data/note "+quote(w.home, "data/note")+" "+quote(w.root, "disk/data/note"), "data\ndata\ndata")
	})
}

func TestCloneHidesTheLiveFolder(t *testing.T) {
	eachDriver(t, confiningDrivers, func(w *world) {
		write(w, w.root, map[string]string{"sdk/libexec/tool": "shown", "sdk/bin/tool": ""})
		prependPath(w, w.root+"/sdk/bin")
		hidden := withClone(w, w.root+"/sdk/notes")
		unlisted := withClone(w, w.root+"/sdk/data")
		w.options.Hide = []string{hidden.Of}
		w.box.Read = []string{unlisted.Of + "/deep"}
		w.prints("cat "+quote(w.root, "sdk/libexec/tool"), "shown")
		for _, c := range w.box.Clones {
			w.fails("cat " + quote(c.Of, "deep/live-only"))
			w.run(Command{Script: fmt.Sprintf("echo lost > %s; echo lost > %s", quote(c.Of, "note"), quote(c.Dir, "note"))})
			w.fileIs(c.Of+"/note", "live\n")
		}
	})
}

func TestCloneCannotBeRedirected(t *testing.T) {
	eachDriver(t, mountingDrivers, func(w *world) {
		withClone(w, w.home+"/Documents/notes")
		decoy := w.newBox("decoy").Dir
		w.ok("mv ~/Documents ~/old; ln -s " + quote(decoy) + " ~/Documents; chmod 0 ~")
		w.prints("cat ~/Documents/notes/note", "notes")
		if hasEntries(decoy) {
			w.Error("a mount point was made on the host")
		}
	})
}

func TestCloneLeavesNoProcess(t *testing.T) {
	testkit.Need(t, "flock", "setsid")
	eachDriver(t, mountingDrivers, func(w *world) {
		withClone(w, w.home+"/notes")
		if r := w.run(Command{Script: lingeringScript + "exit 3"}); r.Exit != 3 || !lockIsFree(w) {
			w.Errorf("a process outlived the command: %+v", r)
		}
		if r := w.run(Command{Script: lingeringScript + "wait", Timeout: time.Second}); !r.TimedOut || !lockIsFree(w) {
			w.Errorf("a process outlived the timeout: %+v", r)
		}
	})
}

func TestCloneIsCopiedWhereBubblewrapCannotNest(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	bwrap, err := exec.LookPath("bwrap")
	check(t, err)
	write(t, w.root, map[string]string{"bin/bwrap": "#!/bin/sh\ncase $* in *--dev-bind*) exit 1; esac\nexec " + quote(bwrap) + ` "$@"`})
	prependPath(t, w.root+"/bin")
	overlays := w.sandbox().usesOverlays()
	withClone(w, w.home+"/notes")
	w.ok("echo more >> ~/notes/note")
	w.prints(`cat "$BOB_CORPUS/note"`, "notes\nmore")
	if w.sandbox().usesOverlays() != overlays {
		t.Error("the caches lost their overlays too")
	}
}

func TestCloneIsRefusedWhereItCannotBeSafe(t *testing.T) {
	eachDriver(t, mountingDrivers, func(w *world) {
		c := withClone(w, w.home+"/notes")
		write(w, w.root, map[string]string{"work/fleet.yaml": "secret"})
		w.options.Hide = []string{w.root + "/work/fleet.yaml"}
		for want, clones := range map[string][]CorpusClone{
			"another corpus":    {c, {Dir: c.Dir, Of: c.Of + "/deep"}},
			"overlaps /lane":    {{Dir: c.Dir, Of: "/lane/data"}},
			"must not see":      {{Dir: c.Dir, Of: w.root + "/work"}},
			"path and a clone":  {{Dir: w.root + "/missing", Of: c.Of}},
			"needs an absolute": {{Dir: c.Dir, Of: "notes"}},
		} {
			w.box.Clones = clones
			_, err := w.sandbox().Run(w.Context(), w.box, Command{Script: "true", Timeout: time.Minute})
			if err == nil || !strings.Contains(err.Error(), want) {
				w.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
