package eventlog

import (
	"cmp"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// runLine describes an event of a run or job as a whole. It returns the zero Line for any other event.
func runLine(event journal.Event) Line {
	switch e := event.(type) {
	case journal.RunStarted:
		base := cmp.Or(text.ShortCommit(e.Commit), "an empty repository")
		sprints := text.Count(len(e.Board.Sprints), "sprint")
		return linef(Neutral, "%s, from %s%s; uncommitted changes are left out", sprints, base, commandsFrom(e.CommandsFrom))
	case journal.ProcessStarted:
		// A job that runs no code has no sandbox.
		if e.Sandbox != "" {
			return linef(Neutral, "sandbox: %s", e.Sandbox).withDetail(e.Gaps...)
		}
	case journal.RunResumed:
		if e.Caps != (journal.Caps{}) {
			return linef(Neutral, "resumed, with the budget set to %s", e.Caps)
		}
		return linef(Neutral, "resumed%s", byActor(e.By))
	case journal.StopRequested:
		return linef(Warning, "asked to stop%s", byActor(e.By))
	case journal.BoardChanged:
		sprints := text.Count(len(e.Board.Sprints), "sprint")
		return linef(Neutral, "the board was changed, and has %s%s", sprints, commandsFrom(e.CommandsFrom)).withDetail(e.Changes)
	case journal.BaselineRecorded:
		return baselineLine(e)
	case journal.CorporaCloned:
		return linef(Neutral, "corpora cloned: %d", len(e.Corpora))
	case journal.CorporaChecked:
		return linef(Neutral, "no corpus has changed")
	case journal.Warned:
		first, rest, _ := strings.Cut(e.Text, "\n")
		return linef(Warning, "%s", first).withDetail(rest)
	case journal.ResearchProgressed:
		return linef(Neutral, "%s", e.Text)
	case journal.SourcesGathered:
		if len(e.Failures) > 0 {
			return linef(Warning, "%s", e.Failures[0]).withDetail(e.Failures[1:]...)
		}
	}
	return Line{}
}

// commandsFrom continues a sentence about a board with the source of its commands, if that was recorded.
func commandsFrom(source string) string {
	if source == "" {
		return ""
	}
	return ", with commands from " + source
}

func baselineLine(e journal.BaselineRecorded) Line {
	var line Line
	switch {
	case len(e.Failing) > 0:
		line = linef(Warning, "baseline: %d passing; already failing, so no sprint is blamed: %s",
			e.Suite.Passed, text.List(e.Failing, 5))
	case e.Suite.PerTest:
		line = linef(Neutral, "baseline: %s passing", text.Count(e.Suite.Passed, "test"))
	default:
		line = linef(Warning, "baseline: the suite gives no per-test results, so only its exit code is checked; "+
			"use `go test -json`, or JUnit XML at test_report")
	}
	details := e.Explanations()
	for _, gap := range e.Unguarded() {
		if gap.Kind != journal.GapFailingTests && gap.Kind != journal.GapExitCodeOnly {
			details = append(details, gap.Text)
		}
	}
	if len(e.Flaky) > 0 {
		details = append(details, "flaky: "+text.List(e.Flaky, 10))
	}
	return line.withDetail(details...)
}

// nodeLine describes an event about other machines. It returns the zero Line for any other event.
func nodeLine(event journal.Event) Line {
	switch e := event.(type) {
	case journal.SharingStarted:
		return linef(Neutral, "nodes can join this run")
	case journal.NodeJoined:
		return linef(Neutral, "the node %s joined, with %s; sandbox: %s", e.Node, text.Count(e.Lanes, "lane"), e.Sandbox)
	case journal.NodeLeft:
		if e.Lost {
			return linef(Warning, "the node %s missed its heartbeat, so its sprints move to other machines", e.Node)
		}
		return linef(Neutral, "the node %s left", e.Node)
	case journal.SprintPlaced:
		return linef(Neutral, "assigned to the node %s", e.Node)
	case journal.SprintReleased:
		first, rest, _ := strings.Cut(e.Trouble, "\n")
		if first != "" {
			return linef(Warning, "the node %s returned the sprint, and gets no work for a while: %s", e.Node, first).withDetail(rest)
		}
	}
	return Line{}
}
