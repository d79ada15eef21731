package eventlog

import (
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	rt "bob/internal/report/reporttest"
)

// format returns the text and detail of the lines that a formatter shows for events.
func format(f Formatter, events ...journal.Event) string {
	var lines []string
	for _, e := range events {
		if line, show := f.Format(journal.Entry{Event: e}); show {
			lines = append(lines, strings.TrimSpace(line.Text+"\n"+line.Detail))
		}
	}
	return strings.Join(lines, "\n")
}

func TestLines(t *testing.T) {
	audit := func(severity journal.Severity) journal.CommitAudited {
		finding := journal.Finding{ID: "F1", File: "a.go", Line: 3, Severity: severity, Problem: "Off by one."}
		return journal.CommitAudited{Critics: []journal.ModelRef{rt.Critic}, Findings: []journal.Finding{finding}}
	}
	dictated := journal.Dictation{By: rt.Frontier, In: "the brief", File: "a.go", Line: 2}
	for _, c := range []struct {
		event journal.Event
		tone  Tone
		want  string
	}{
		{journal.RunStarted{}, Neutral, "0 sprints, from an empty repository; uncommitted changes are left out"},
		{journal.BaselineRecorded{Suite: journal.SuiteSummary{PerTest: true, Passed: 1}, Flaky: []string{"TestA"}}, Neutral,
			"baseline: 1 test passing\nflaky: TestA"},
		{journal.BaselineRecorded{Failing: []string{"TestB"}}, Warning,
			"baseline: 0 passing; already failing, so no sprint is blamed: TestB"},
		{journal.RunResumed{Caps: journal.Caps{Run: journal.USD(2)}}, Neutral, "resumed, with the budget set to $2.00 a run"},
		{journal.Warned{Text: "first\nsecond"}, Warning, "first\nsecond"},
		{journal.NodeLeft{Node: "desk", Lost: true}, Warning,
			"the node desk missed its heartbeat, so its sprints move to other machines"},
		{journal.FallbackUsed{Role: llm.Worker, From: "a", To: "b", Cause: "down"}, Warning, "FALLBACK worker: a -> b: down"},
		{journal.WorkSubmitted{Report: journal.WorkReport{Summary: "Done."}, Dictated: []journal.Dictation{dictated}}, Warning,
			"the worker says: Done.\na.go:2 is code from the brief, so maestro is an author, and the build is not frontier-free"},
		{audit(journal.Minor), Neutral, "audited by reviewer: 1 finding\nF1 (minor) a.go:3: Off by one."},
		{audit(journal.Major), Bad, "audited by reviewer: 1 finding\nF1 (major) a.go:3: Off by one."},
		{journal.Canary{Critic: rt.Critic, Caught: true}, Neutral, "canary: reviewer caught the bug planted in a throwaway copy"},
		{journal.MergePublished{}, Good, "green"},
		{journal.SprintHalted{Why: journal.Failure, Text: "disk full"}, Bad, "failed\ndisk full"},
		{journal.SprintHalted{Why: journal.Asked, Text: "Up?"}, Warning, "waiting for you\nUp?"},
		{journal.AnswerGiven{Text: "Up.", By: journal.Agent}, Neutral, "answered by an agent\nUp."},
		{journal.MoveDecided{By: rt.Frontier, Move: journal.Prerequisite, Need: "b", Reason: "no lexer"}, Warning,
			"maestro decided on prerequisite (b): no lexer"},
		{journal.SprintDivided{By: rt.Frontier, Reason: "large", Tasks: []journal.Task{{ID: "x", Files: []string{"x.go"}}}}, Neutral,
			"maestro split it into 1 task: large\nx: x.go"},
	} {
		line, _ := new(Formatter).Format(journal.Entry{Event: c.event})
		rt.Equal(t, "text", format(Formatter{}, c.event), c.want)
		rt.Equal(t, "tone of "+c.want, line.Tone, c.tone)
	}
}

func TestEventsWithNoNewsHaveNoLine(t *testing.T) {
	got := format(Formatter{Full: true}, journal.ProcessStarted{}, journal.ProcessEnded{}, journal.CallStarted{},
		journal.OrderChosen{}, journal.BriefWritten{}, journal.SprintDivided{}, journal.SprintReleased{}, journal.SourcesGathered{})
	rt.Equal(t, "lines", got, "")
}

func TestOnlyTheFullLogHasTheWholeOutputOfChecks(t *testing.T) {
	passed := journal.Check{Gate: journal.GatePaths, Passed: true, Detail: "fine"}
	failed := journal.Check{Gate: journal.GateSuite, Detail: "1 test fails\nTestA", Private: "its output"}
	refused := journal.GatesRan{Checks: []journal.Check{passed, failed}}
	accepted := journal.GatesRan{Checks: []journal.Check{passed}}
	rt.Equal(t, "short", format(Formatter{}, refused, accepted), "refused by the gates\nsuite: 1 test fails\ngates passed")
	rt.Equal(t, "full", format(Formatter{Full: true}, refused, accepted),
		"refused by the gates\nsuite: 1 test fails\nTestA\nits output\ngates passed\npaths: fine")
}

func TestCallsAreMatchedByTheirID(t *testing.T) {
	events := []journal.Event{
		journal.CallStarted{Call: "1", ModelRef: rt.Worker},
		journal.CallStarted{Call: "2", ModelRef: rt.Critic, Billing: journal.OnPlan},
		journal.CallEnded{Call: "2", Cost: journal.USD(0.5), Usage: &llm.Usage{Input: 7, Cached: 3, Output: 2}},
		journal.CallEnded{Call: "1", Cost: journal.USD(0.25), InDoubt: true, Failure: "timeout"},
		journal.SprintMerged{},
	}
	const failure = "author failed: timeout (charged $0.25, the most that it could have cost)"
	rt.Equal(t, "by default", format(Formatter{}, events...), failure)
	rt.Equal(t, "with calls", format(Formatter{Calls: true}, events...),
		"reviewer answered: 10 tokens in (3 cached), 2 out, $0.50 of a subscription\n"+failure)
}

func TestModelTextStaysText(t *testing.T) {
	hostile := "words\x1b]0;title\x07\x1b[2J\u202e\r%s\nforged line" + strings.Repeat("x", 2*maxWidth)
	formatter := Formatter{Full: true}
	for _, event := range []journal.Event{
		journal.WorkSubmitted{Report: journal.WorkReport{Summary: hostile, Findings: []journal.Response{{Reason: hostile}}}},
		journal.GatesRan{Checks: []journal.Check{{Detail: hostile}}},
		journal.CommitAudited{Findings: []journal.Finding{{File: hostile, Problem: hostile}}},
		journal.SprintHalted{Text: hostile},
		journal.MoveDecided{Reason: hostile, Guidance: hostile},
		journal.ManagerReplied{Question: hostile, Text: hostile, Source: hostile},
		journal.MessageAdded{Message: llm.Message{Text: hostile, Calls: []llm.ToolCall{{Name: hostile}}}},
		journal.CallEnded{Failure: hostile},
		journal.Warned{Text: hostile},
	} {
		line, _ := formatter.Format(journal.Entry{Event: event})
		all := line.Text + line.Detail
		if !strings.Contains(all, "words") || strings.Contains(all, "%!") || strings.ContainsAny(all, "\x1b\x07\u202e\r") {
			t.Errorf("%s is shown as %q", event.Kind(), all)
		}
		if strings.Contains(line.Text, "\n") || len([]rune(line.Text)) > maxWidth {
			t.Errorf("the text of %s is not one short line: %q", event.Kind(), line.Text)
		}
	}
}
