package web

import (
	"html/template"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/report/dashboard"
	rt "bob/internal/report/reporttest"
)

// markup is text that would become an element, or reverse the text after it, if a page did not escape it.
const markup = "\"'></title></pre><img src=planted>\u202e"

// busyRun returns a run that fills every section of its pages, with markup wherever a model can write.
func busyRun(t *testing.T) dashboard.Run {
	run := rt.Start(rt.Sprint("a"), rt.Sprint("b"), rt.Sprint("c"))
	run.Add("", journal.NodeJoined{Node: "desk"}, journal.CorporaCloned{Corpora: []journal.Corpus{{Path: "/data"}}})
	run.Add("", journal.BaselineRecorded{Base: "base"}, journal.CorporaChecked{}, journal.RunResumed{})
	run.Call("a", llm.Worker, rt.Worker, 0.25)
	run.Add("a", journal.Canary{Critic: rt.Critic, Caught: true}, journal.FallbackUsed{From: "x", Cause: markup})
	run.Green("a", journal.Finding{ID: "F1", Severity: journal.Minor, File: markup, Problem: markup, Repro: markup})
	run.Add("b",
		journal.WorkSubmitted{Report: journal.WorkReport{Summary: markup}, Tree: "tree", Dictated: []journal.Dictation{{File: markup}}},
		journal.GatesRan{Checks: []journal.Check{{Detail: markup}}, Survivors: []journal.Mutant{{Was: markup}}},
		journal.ManagerReplied{Text: markup},
		journal.MoveDecided{Move: journal.Ask, Reason: markup},
		journal.SprintHalted{Why: journal.Asked, Text: markup})
	run.Add("c", journal.SprintHalted{Why: journal.BudgetSpent})
	page, err := dashboard.LoadRun(t.Context(), run.Log(t), true)
	if err != nil {
		t.Fatal(err)
	}
	page.RepoDir = t.TempDir()
	return page
}

func checkPage[T any](t *testing.T, templates func() *template.Template, name string, data T, want ...string) {
	t.Helper()
	html, err := render(templates, name, data)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range append(want, `&lt;img src=planted&gt;\u202e`) {
		if !strings.Contains(string(html), text) {
			t.Errorf("the page %q lacks %q", name, text)
		}
	}
	if strings.Contains(string(html), "<img src=planted") || strings.Contains(string(html), "\u202e") {
		t.Errorf("the page %q has a model's text unescaped", name)
	}
}

func TestPagesShowModelTextAsText(t *testing.T) {
	run := busyRun(t)
	checkPage(t, servedTemplates, "run", run, "Out of budget", `value="10"`, "$0.25 <small>of $5.00", "data: unchanged",
		"reviewer caught 1 of 1", "git -C /repo log -p --reverse base..bob/r/integration")

	a, _ := run.Sprint(t.Context(), "a")
	lines := []dashboard.DiffLine{{Op: "+", Number: 42, Text: markup}}
	a.Diff.Files = []dashboard.File{{Path: markup, Lines: lines, Truncated: true}}
	checkPage(t, servedTemplates, "sprint", a, "<td>42</td>", "This diff is truncated", "Repro script")

	b, _ := run.Sprint(t.Context(), "b")
	checkPage(t, servedTemplates, "sprint", b, `action="/api/runs/r/answer"`, "survived")

	reply := dashboard.Message{From: llm.Assistant, Model: "author", Text: markup, Calls: []llm.ToolCall{{Name: "shell", Args: markup}}}
	transcript := dashboard.Transcript{Messages: []dashboard.Message{{Text: markup}, reply}}
	checkPage(t, servedTemplates, "transcript", transcript, "<b>author</b>")
}

func TestAnExportHasNoScriptOrForm(t *testing.T) {
	html, err := Export(t.Context(), busyRun(t))
	if err != nil {
		t.Fatal(err)
	}
	rt.Equal(t, "it has the last sprint", strings.Contains(string(html), `id="sprint-c"`), true)
	for _, unwanted := range []string{"<script", "<form", "<link", "<img", `href="/`} {
		rt.Equal(t, "it has "+unwanted, strings.Contains(string(html), unwanted), false)
	}
}
