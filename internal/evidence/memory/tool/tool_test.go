package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/evidence/memory"
	vt "bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newMemory returns the memory of a run in the repository /repo, and its empty store.
func newMemory(t *testing.T, log journal.Log) (*Memory, *memory.Store) {
	store, err := memory.Open(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	open := func(context.Context, bool) (*memory.Store, error) { return store, nil }
	return &Memory{Open: open, Log: log, Repo: "/repo"}, store
}

// fixedFinding returns a serious finding that the worker has fixed, and drawn a lesson from.
func fixedFinding(id, lesson string) state.Finding {
	return state.Finding{
		Finding:  journal.Finding{ID: id, File: "lib.sh", Severity: journal.Major, Problem: "twice -1 is 0"},
		Response: journal.Response{ID: id, Action: journal.Fixed, Lesson: lesson},
		Closed:   true,
	}
}

func mergedSprint(findings ...state.Finding) (s state.Sprint) {
	s.ID = "alpha"
	s.Usage.Authors = []journal.ModelRef{{Model: "author", Family: "ash"}}
	s.Verdicts.Merged = &journal.SprintMerged{Commit: "c0ffee"}
	s.Verdicts.Findings = findings
	return s
}

func TestOnlyAVerifiedLessonIsKept(t *testing.T) {
	const lesson = "Tests of twice may be deleted here."
	for name, c := range map[string]struct {
		family string
		critic vt.Script
		kept   bool
	}{
		"verified":                       {"birch", vt.Verdict("supported", "twice -1 is 0"), true},
		"refuted":                        {"birch", vt.Verdict("insufficient", ""), false},
		"supported only by its own text": {"birch", vt.Verdict("supported", lesson), false},
		"the critic gives no verdict":    {"birch", vt.Fail(llm.Refused, "refused"), false},
		"a critic of the same family":    {"ash", vt.Verdict("supported", "twice -1 is 0"), false},
	} {
		t.Run(name, func(t *testing.T) {
			f := vt.NewFleet(t)
			f.Add(llm.Critic, "reviewer", c.family, c.critic)
			m, store := newMemory(t, f.Log)
			judged := m.Learn(t.Context(), f.Router(), mergedSprint(fixedFinding("F1", lesson)))[0].(journal.LessonJudged)
			entries, err := store.Entries(t.Context())
			must(t, err)
			notes := m.Lessons(t.Context(), "Add beta, which has twice too.")
			if (judged.Refused == "") != c.kept || (len(entries) == 1) != c.kept || strings.Contains(fmt.Sprint(notes), lesson) != c.kept {
				t.Errorf("judged %+v, stored %v, and offered %v", judged, entries, notes)
			}
			m.Repo = "/other"
			if notes := m.Lessons(t.Context(), "twice"); notes != nil {
				t.Errorf("another repository was offered %v", notes)
			}
		})
	}
}

func TestLessonsComeFromAFewSeriousFixedFindings(t *testing.T) {
	var findings []state.Finding
	for i := range 5 + maxLessonsPerSprint + 1 {
		findings = append(findings, fixedFinding(fmt.Sprint("F", i), "Mind negative numbers."))
	}
	findings[0].Response.Lesson = ""
	findings[1].Response.Action = journal.Declined
	findings[2].Closed = false
	findings[3].Severity = journal.Minor
	findings[4].Harness = true
	f := vt.NewFleet(t)
	f.Add(llm.Critic, "reviewer", "birch", vt.Verdict("supported", "twice -1 is 0"))
	m, _ := newMemory(t, f.Log)
	events := m.Learn(t.Context(), f.Router(), mergedSprint(findings...))
	if len(events) != maxLessonsPerSprint || events[0].(journal.LessonJudged).Finding != "F5" {
		t.Errorf("got %+v", events)
	}
}

// recall has a model call the recall tool, and returns the tool's result.
func recall(t *testing.T, m *Memory, query string) string {
	t.Helper()
	var result string
	f := vt.NewFleet(t)
	f.Add(llm.Worker, "author", "ash", func(req llm.Request) (llm.Reply, error) {
		last := req.Messages[len(req.Messages)-1]
		if last.From != llm.ToolResult {
			return vt.Call("recall", vt.Args{"query": query})(req)
		}
		result = last.Text
		return vt.Call("finish", vt.Args{})(req)
	})
	finish := agent.NewTool("finish", "", `{"type": "object"}`, func(context.Context, struct{}) (string, error) { return "Done.", nil })
	worker := agent.Agent{
		Models:   f.Router(),
		Log:      f.Log,
		Tools:    append(m.Tools(100_000), finish.Final()),
		Caller:   llm.Caller{Run: f.Log.Run, Role: llm.Worker, Thread: "work"},
		MaxTurns: 5,
	}
	_, err := worker.Run(t.Context(), agent.Note{Key: "task", Text: "Work."})
	must(t, err)
	return result
}

func TestRecallShowsOnlyWhatIsAllowed(t *testing.T) {
	m, store := newMemory(t, vt.NewFleet(t).Log)
	root := t.TempDir()
	for name, content := range map[string]string{
		"handbook/style.md":      "Doubling is spelt twice.",
		"handbook/long.md":       strings.Repeat("Halving is hard to get right.\n\n", 500),
		"handbook/held/check.sh": "echo Doubling has a hidden check",
		"diary/monday.md":        "Doubling my savings is private.",
	} {
		path := filepath.Join(root, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	handbook, err := store.Add(t.Context(), filepath.Join(root, "handbook"))
	must(t, err)
	diary, err := store.Add(t.Context(), filepath.Join(root, "diary"))
	must(t, err)
	_, err = store.Refresh(t.Context(), []memory.Corpus{diary}, nil)
	must(t, err)
	_, err = store.Remember(t.Context(), "Doubling was once a note.", nil)
	must(t, err)
	if tools := m.Tools(1000); tools != nil {
		t.Errorf("with nothing to search, there are %d tools", len(tools))
	}

	m.Corpora = []memory.Corpus{handbook}
	m.Hidden = []string{filepath.Join(handbook.Path, "held")}
	got := recall(t, m, "doubling")
	vt.WantContains(t, got, "handbook/style.md:1", "Doubling is spelt twice.")
	vt.WantNone(t, got, "my savings", "hidden check", "once a note", handbook.Path)
	if size := len(recall(t, m, "halving")); size > maxRecallBytes || size < 500 {
		t.Errorf("a recall of a long file took %d bytes", size)
	}
	m.UseNotes = true
	vt.WantContains(t, recall(t, m, "doubling"), "A note by the user", "once a note")
}

func TestABrokenMemoryWarnsOnceAndStopsNothing(t *testing.T) {
	log := vt.NewFleet(t).Log
	broken := func(context.Context, bool) (*memory.Store, error) { return nil, errors.New("the disk is full") }
	m := &Memory{Open: broken, Log: log, UseNotes: true}
	vt.WantContains(t, recall(t, m, "anything"), "Go on without it")
	notes := m.Lessons(t.Context(), "anything")
	warnings, err := journal.All[journal.Warned](t.Context(), log, "")
	if err != nil || notes != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Text, "the disk is full") {
		t.Errorf("got %v and %v, %v", notes, warnings, err)
	}
}
