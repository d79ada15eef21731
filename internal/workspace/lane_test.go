package workspace

import (
	"context"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// laneSpec returns the spec of a lane that appends each tree that it saves to saved.
func (f *fixture) laneSpec(saved *[]string) LaneSpec {
	return LaneSpec{
		Sprint: "alpha",
		Base:   f.base,
		Ignore: func(path string) bool { return path == "report.xml" },
		Save: func(_ context.Context, tree string) error {
			*saved = append(*saved, tree)
			return nil
		},
	}
}

func (f *fixture) openLane(spec LaneSpec) *Lane {
	f.Helper()
	l, err := f.pool.Lane(f.Context(), spec)
	f.check(err)
	return l
}

func (f *fixture) snapshot(l *Lane) string {
	f.Helper()
	tree, err := l.Snapshot(f.Context())
	f.check(err)
	return tree
}

func TestSnapshotAndReset(t *testing.T) {
	f := newFixture(t, files{"a": "base"})
	l := f.openLane(f.laneSpec(nil))
	f.write(l.Dir, files{"a": "work", "debug.log": "noise", "report.xml": "noise"})
	f.assertWork(f.snapshot(l), files{"a": "work", "debug.log": "noise"})

	f.write(l.Dir, files{".gitignore": "*.log"})
	f.assertWork(f.snapshot(l), files{"a": "work", ".gitignore": "*.log"})

	f.write(l.Dir, files{"a": "later", "dir/new": "later"})
	f.check(l.Reset(t.Context()))
	f.assertFiles(l.Dir, files{"a": "work", "dir/new": absent, "debug.log": "noise"})
}

func TestCallThatACrashCutShortIsSavedAndUndone(t *testing.T) {
	f := newFixture(t, files{"a": "base"})
	var saved []string
	spec := f.laneSpec(&saved)
	l := f.openLane(spec)
	f.check(l.Before(t.Context(), "call 1"))
	f.write(l.Dir, files{"a": "first"})

	// The process dies after call 1 was recorded, so its effect stays.
	l = f.openLane(spec)
	f.check(l.Before(t.Context(), "call 2"))
	f.write(l.Dir, files{"a": "half done", "new": "half done"})

	// The process dies during call 2, which is then repeated.
	l = f.openLane(spec)
	f.check(l.Before(t.Context(), "call 2"))
	f.assertFiles(l.Dir, files{"a": "first", "new": absent})
	if len(saved) != 1 {
		t.Fatalf("%d trees were saved, want 1", len(saved))
	}
	f.assertWork(saved[0], files{"a": "half done", "new": "half done"})
}

func TestLaneSurvivesArchivingButNotANewBase(t *testing.T) {
	f := newFixture(t, files{"a": "base"})
	var saved []string
	spec := f.laneSpec(&saved)
	l := f.openLane(spec)
	f.write(l.Dir, files{"a": "work"})
	f.check(f.pool.ArchiveLane(t.Context(), spec))
	f.assertFiles(l.Dir, files{"a": absent})
	f.assertFiles(f.openLane(spec).Dir, files{"a": "work"})

	spec.Tree = saved[0]
	f.write(l.Dir, files{"node_modules/x": "installed"})
	f.check(f.pool.PrepareLane(t.Context(), spec))
	f.assertFiles(l.Dir, files{"a": "work", "node_modules/x": "installed"})

	spec.Base = f.commit(f.base, files{"a": "merged"})
	spec.Tree = ""
	f.check(f.pool.PrepareLane(t.Context(), spec))
	f.assertFiles(l.Dir, files{"a": "merged", "node_modules/x": absent})
}

func TestLaneContinuesOnAnotherMachine(t *testing.T) {
	here := newFixture(t, files{"a": "base"})
	there := newFixture(t, files{"a": "base"})
	spec := here.laneSpec(nil)
	spec.Send = func(tree string, pack []byte) journal.Event {
		there.check(there.pool.Clone.Unpack(t.Context(), pack))
		there.check(there.pool.RestoreLane("alpha", tree))
		return journal.Warned{}
	}
	l := here.openLane(spec)
	if events := l.Effects(t.Context()); events != nil {
		t.Errorf("an unchanged lane sent %v", events)
	}
	here.write(l.Dir, files{"a": "work"})
	if events := l.Effects(t.Context()); len(events) != 1 {
		t.Errorf("a changed lane sent %v", events)
	}
	there.assertFiles(there.openLane(there.laneSpec(nil)).Dir, files{"a": "work"})
}

func TestFilesFromSetupAreNotTheWorkersWork(t *testing.T) {
	f := newFixture(t, files{"a": "base"})
	f.useSandbox(sandbox.Options{Off: true})
	spec := f.laneSpec(nil)
	spec.Project.Setup = "printf x >> generated; printf x >> lock; printf x >> edited"
	l := f.openLane(spec)
	f.assertWork(f.snapshot(l), files{})

	_, err := l.Setup(t.Context(), func(path string) bool { return path == "lock" })
	f.check(err)
	f.write(l.Dir, files{"edited": "by the worker"})
	f.assertWork(f.snapshot(l), files{"lock": "xx", "edited": "by the worker"})
}
