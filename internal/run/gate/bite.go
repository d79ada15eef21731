package gate

import (
	"context"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/mutate"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

const (
	mostMutants   = 20 // tried, in search of one that is killed
	mostSurvivors = 12
	fewMutants    = 4 // once one is
	convincing    = 3 // survivors, where the evidence is otherwise mixed
)

// hunt is what came of planting mutants.
type hunt struct {
	killed, crashed int
	survivors       []journal.Mutant
	cutShort        bool
}

// testsBite plants faults in the changed lines, and wants the tests to notice one.
func (t *trial) testsBite(ctx context.Context) error {
	if t.failed(journal.GateSuite) || t.failed(journal.GateRed) {
		return nil
	}
	files, err := t.targets(ctx)
	if err != nil {
		return err
	}
	mutants, err := t.mutants(ctx, files, mostMutants)
	if err != nil {
		return err
	}
	if len(mutants) == 0 {
		t.moot(journal.GateMutants, "no changed line of Go, Python, JavaScript, TypeScript or Rust takes a mutant")
		return nil
	}

	// Code that is only edited has had its old self for a mutant.
	newTests := t.red.any || t.sprint.Kind == board.Tests
	owed := newTests && (!t.red.ran || slices.ContainsFunc(t.parts, part.addsFunction))
	h, err := t.plant(ctx, mutants, owed)
	t.Survivors = h.survivors
	survived := len(h.survivors)
	tried := h.killed + h.crashed + len(h.survivors)
	mixed := h.crashed > 0 || h.cutShort || t.sprint.Kind == board.Tests
	switch {
	case h.killed > 0:
		t.pass(journal.GateMutants, "the tests caught %d of %s", h.killed+h.crashed, text.Count(tried, "planted fault"))
	case owed && (survived >= convincing || survived > 0 && !mixed):
		var list strings.Builder
		for _, m := range h.survivors[:min(survived, 5)] {
			list.WriteString("\n- " + text.Line(m.String(), 300))
		}
		t.fail(journal.GateMutants, "the tests assert nothing about the code: they passed with each of %s\nFor example:%s\n"+
			"Make the tests compare real results with expected values.", text.Count(survived, "planted fault"), &list)
		t.last().File = h.survivors[0].File
		t.last().Line = h.survivors[0].Line
	case tried == 0:
		t.moot(journal.GateMutants, "none of the %s would build", text.Count(len(mutants), "planted fault"))
	default:
		t.moot(journal.GateMutants, "no check of a test caught a planted fault (%d crashed, %d survived), which proves nothing here either way", h.crashed, survived)
	}
	return err
}

// mutants are seeded by the tree, so that anyone who repeats the proof plants the same.
func (t *trial) mutants(ctx context.Context, files []mutate.File, most int) ([]mutate.Mutant, error) {
	tree, err := t.keeper.pool.Clone.Tree(ctx, t.commit)
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(tree))
	return mutate.Plant(files, seed.Sum64(), most), err
}

func shown(m mutate.Mutant) journal.Mutant {
	return journal.Mutant{File: m.Path, Line: m.Line, Was: text.Line(m.Was, 200), Now: text.Line(m.Now, 200)}
}

func (p part) addsFunction() bool {
	count := func(content string) int {
		code, _ := lang.SplitTests(p.Path, content)
		return len(lang.Functions(p.Path, code))
	}
	return p.changesCode() && count(p.new) > count(p.old)
}

// plant runs the tests on mutants. While a kill is owed it goes on looking for
// one. Otherwise it only gathers survivors for the critic, in a share of the suite's time.
func (t *trial) plant(ctx context.Context, mutants []mutate.Mutant, owed bool) (h hunt, err error) {
	focus := t.affected(t.parts)
	if owed && t.red.any {
		// An old test's kill would say nothing of the new ones. One that only shares their file fails to build with them, so it is not red.
		written := set(ids(t.written()))
		focus = those(focus, func(test testreport.Test) bool {
			return written[test.ID()] || t.red.ran && slices.Contains(t.red.tests, test)
		})
	}
	began := time.Now()
	for i, m := range mutants {
		if owed && h.killed == 0 {
			h.cutShort = time.Since(began) > max(3*t.after.Took, 2*time.Minute)
			if h.cutShort || len(h.survivors) == mostSurvivors {
				break
			}
		} else if !t.hasTimeFor(i, began) {
			break
		}
		f, err := t.keeper.pool.Clone.WithContent(ctx, t.listedAs(m.Path), m.Content)
		if err != nil {
			return h, err
		}
		ran, err := t.variant(ctx, rerun{edits: []git.File{f}, only: focus, timeout: patience(t.after.SuiteRan)})
		if err != nil {
			return h, err
		}
		h.count(m, ran, t.caught(ran, focus))
	}
	return h, nil
}

// hasTimeFor reports whether another mutant that is not owed fits in a share of the suite's time.
func (t *trial) hasTimeFor(done int, began time.Time) bool {
	spent := time.Since(began)
	return done == 0 || done < fewMutants && spent+spent/time.Duration(done) <= max(t.after.Took/2, time.Second)
}

func (s *site) listedAs(name string) git.File {
	return s.listed[slices.IndexFunc(s.listed, func(f git.File) bool { return f.Path == name })]
}

// caught returns the failures, on a mutant, of tests that pass without it.
func (t *trial) caught(ran suite, focus []testreport.Test) []testreport.Test {
	if !t.after.PerTest {
		if ran.ok() || testreport.DidNotBuild(ran.Output) {
			return nil
		}
		return []testreport.Test{{Name: "suite", Outcome: testreport.Failed, Output: ran.Output}}
	}
	is := outcomes(t.after.Tests)
	wanted := set(ids(focus))
	return those(failed(ran.Tests), func(test testreport.Test) bool {
		return is[test.ID()] == testreport.Passed && !slices.Contains(t.Flaky, test.ID()) && (len(focus) == 0 || wanted[test.ID()])
	})
}

func (h *hunt) count(m mutate.Mutant, ran suite, caught []testreport.Test) {
	// A parent test fails in silence when its sub-case crashes.
	checked := slices.ContainsFunc(caught, func(t testreport.Test) bool { return !t.Crashed() }) &&
		(!slices.ContainsFunc(caught, testreport.Test.Crashed) || slices.ContainsFunc(caught, func(t testreport.Test) bool { return !t.Crashed() && t.Output != "" }))
	unbuilt := testreport.DidNotBuild(ran.Output) || slices.ContainsFunc(failed(ran.Tests), func(t testreport.Test) bool { return wholeSuite(t) && testreport.DidNotBuild(t.Output) })
	switch {
	case checked && !ran.TimedOut:
		h.killed++
	case len(caught) > 0 || ran.TimedOut:
		h.crashed++
	case !ran.ok() && unbuilt:
	case !ran.ok() && (len(ran.Tests) == 0 || slices.ContainsFunc(ran.Tests, wholeSuite)):
		h.crashed++
	default:
		h.survivors = append(h.survivors, shown(m))
	}
}

// targets are the lines to mutate: those that changed, or in a sprint that only
// adds tests, those of the functions that the new tests call.
func (t *trial) targets(ctx context.Context) ([]mutate.File, error) {
	patches, err := t.keeper.pool.Clone.Diff(ctx, t.base, t.commit)
	if err != nil {
		return nil, err
	}
	var files []mutate.File
	var testText strings.Builder
	var testFiles []string
	for _, patch := range patches {
		p := t.parts[slices.IndexFunc(t.parts, func(p part) bool { return p.Path == patch.Path() })]
		file := mutate.File{Path: p.Path, Content: p.new}
		for n, text := range patch.Added() {
			file.Lines = append(file.Lines, n)
			if p.changesTests() {
				testText.WriteString(text)
			}
		}
		if p.changesTests() {
			testFiles = append(testFiles, p.Path)
		}
		if p.changesCode() && p.Mode.Regular() && mutate.Supports(p.Path) {
			files = append(files, file)
		}
	}
	if t.sprint.Kind != board.Tests || len(files) > 0 {
		return files, nil
	}
	return t.called(ctx, testFiles, testText.String())
}

// called returns the functions that some test text calls, in the files that its files are named after.
func (t *trial) called(ctx context.Context, testFiles []string, text string) ([]mutate.File, error) {
	var files []mutate.File
	for _, f := range t.listed {
		stem := strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
		namesake := func(test string) bool {
			return strings.Contains(path.Base(test), stem) && (path.Ext(test) != ".go" || path.Dir(test) == path.Dir(f.Path))
		}
		if !f.Mode.Regular() || !mutate.Supports(f.Path) || !slices.ContainsFunc(testFiles, namesake) || lang.IsTest(t.board.ProjectPath(f.Path)) {
			continue
		}
		content, err := t.keeper.pool.Clone.Read(ctx, f)
		if err != nil {
			return nil, err
		}
		file := mutate.File{Path: f.Path, Content: content}
		for _, fn := range lang.Functions(f.Path, content) {
			for n := fn.Start; n <= fn.End && strings.Contains(text, fn.Name+"("); n++ {
				file.Lines = append(file.Lines, n)
			}
		}
		files = append(files, file)
	}
	return files, nil
}
