// Package eventlog tells a run's events in words.
package eventlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// Tone says how a line should strike its reader.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	Quiet
	Good
	Warning
	Bad
)

// Line is one event in words, safe for a terminal.
type Line struct {
	At     time.Time
	Sprint string
	Tone   Tone
	Text   string // one line
	Detail string // any number of lines
}

// Formatter tells the events of one run, which it must be given in order.
type Formatter struct {
	// Full adds every call, the conversations, and the output of what failed.
	Full bool
	// Calls adds every call, for a job with few other signs of life.
	Calls bool

	calls map[string]journal.CallStarted
}

const width = 400

// Format returns the line for an entry, if it is worth one.
func (t *Formatter) Format(entry journal.Entry) (Line, bool) {
	l := t.tell(entry.Event)
	l.At = entry.At
	l.Sprint = entry.Sprint
	l.Text = text.Line(l.Text, width)
	l.Detail = strings.TrimRight(text.Sanitize(l.Detail), "\n")
	_, call := entry.Event.(journal.CallEnded)
	return l, l.Text != "" && (t.Full || l.Tone != Quiet || call && t.Calls)
}

func say(tone Tone, format string, args ...any) Line {
	return Line{Tone: tone, Text: fmt.Sprintf(format, args...)}
}

// by names an actor where it is not the reader.
func by(actor journal.Actor) string {
	if actor == journal.Agent {
		return " by an agent"
	}
	return ""
}

func (l Line) with(detail ...string) Line {
	l.Detail = strings.Join(detail, "\n")
	return l
}

func (t *Formatter) tell(event journal.Event) Line {
	switch e := event.(type) {
	case journal.RunStarted:
		return say(Neutral, "%s, from %s; uncommitted changes are left out", text.Count(len(e.Board.Sprints), "sprint"), cmp.Or(text.ShortCommit(e.Commit), "an empty repository"))
	case journal.ProcessStarted:
		if e.Sandbox == "" { // a job that runs no code
			return Line{}
		}
		return say(Neutral, "sandbox: %s", e.Sandbox).with(e.Gaps...)
	case journal.RunResumed:
		if e.Caps != (journal.Caps{}) {
			return say(Neutral, "resumed, with the budget set to %s", e.Caps)
		}
		return say(Neutral, "resumed%s", by(e.By))
	case journal.BoardChanged:
		return say(Neutral, "the board was changed, and has %s", text.Count(len(e.Board.Sprints), "sprint")).with(e.Changes)
	case journal.BaselineRecorded:
		if len(e.Flaky) > 0 {
			return baseline(e).with("flaky: " + text.List(e.Flaky, 10))
		}
		return baseline(e)
	case journal.SharingStarted:
		return say(Neutral, "open to nodes")
	case journal.NodeJoined:
		return say(Neutral, "the node %s joined, with %s; sandbox: %s", e.Node, text.Count(e.Lanes, "lane"), e.Sandbox)
	case journal.NodeLeft:
		if e.Lost {
			return say(Warning, "the node %s missed its heartbeat, and its sprints go to others", e.Node)
		}
		return say(Neutral, "the node %s left", e.Node)
	case journal.SprintPlaced:
		return say(Neutral, "goes to %s", e.Node)
	case journal.SprintReleased:
		if first, rest, _ := strings.Cut(e.Trouble, "\n"); first != "" {
			return say(Warning, "%s handed it back, and rests: %s", e.Node, first).with(rest)
		}
	case journal.CorporaCloned:
		return say(Neutral, "corpora cloned: %d", len(e.Corpora))
	case journal.CorporaChecked:
		return say(Neutral, "no corpus has moved")
	case journal.Warned:
		first, rest, _ := strings.Cut(e.Text, "\n")
		return say(Warning, "%s", first).with(rest)
	case journal.ResearchProgressed:
		return say(Neutral, "%s", e.Text)
	case journal.SourcesGathered:
		if len(e.Failures) > 0 {
			return say(Warning, "%s", e.Failures[0]).with(e.Failures[1:]...)
		}
	case journal.StopRequested:
		return say(Warning, "asked to stop%s", by(e.By))
	case journal.CallStarted:
		if t.calls == nil {
			t.calls = map[string]journal.CallStarted{}
		}
		t.calls[e.Call] = e
	case journal.CallEnded:
		defer delete(t.calls, e.Call)
		return call(t.calls[e.Call], e)
	case journal.FallbackUsed:
		return say(Warning, "FALLBACK %s: %s -> %s: %s", e.Role, e.From, cmp.Or(e.To, "no model, and the run goes on"), e.Cause)
	default:
		return cmp.Or(t.ofSprint(event), t.ofCounsel(event), ofThread(event))
	}
	return Line{}
}

func (t *Formatter) ofSprint(event journal.Event) Line {
	switch e := event.(type) {
	case journal.RoundStarted:
		return say(Neutral, "round %d", e.Round)
	case journal.WorkSubmitted:
		var answers []string
		for _, r := range e.Report.Findings {
			answers = append(answers, text.Line(fmt.Sprintf("%s %s: %s", r.ID, r.Action, r.Reason), width))
		}
		tone := Neutral
		for _, d := range e.Dictated {
			tone = Warning
			answers = append(answers, text.Line(DescribeDictation(d), width))
		}
		return say(tone, "the worker says: %s", text.Line(e.Report.Summary, 160)).with(answers...)
	case journal.GatesRan:
		if failed := journal.Failures(e.Checks); len(failed) > 0 {
			return say(Bad, "refused by the gates").with(t.checks(failed)...)
		}
		return say(Neutral, "gates passed").with(t.passed(e.Checks)...)
	case journal.CommitAudited:
		return audit("audited", e)
	case journal.Canary:
		switch {
		case e.Critic.Model == "":
			return say(Quiet, "no canary could be tried on this commit")
		case e.Caught:
			return say(Neutral, "canary: %s caught the bug planted in a throwaway copy", e.Critic.Model)
		}
		return say(Warning, "canary: %s missed the bug planted in a throwaway copy", e.Critic.Model).with(e.Bug.String())
	case journal.BranchReviewed:
		return audit("the whole branch was reviewed", e.CommitAudited)
	case journal.DisputesSettled:
		var rulings []string
		for _, r := range e.Rulings {
			rulings = append(rulings, text.Line(r.String(), width))
		}
		return say(Neutral, "%s heard", text.Count(len(rulings), "dispute")).with(rulings...)
	case journal.MergeRejected:
		return say(Bad, "sent back at integration").with(t.checks(e.Checks)...)
	case journal.SprintMerged:
		return say(Quiet, "merged as %s", text.ShortCommit(e.Commit)).with(t.checks(e.Checks)...)
	case journal.MergePublished:
		return say(Good, "green")
	case journal.LessonJudged:
		if e.Refused != "" {
			return say(Neutral, "a lesson from %s was not kept: %s", e.Finding, e.Refused).with(e.Text)
		}
		return say(Neutral, "learned from %s, as %s: %s", e.Finding, e.Entry, e.Text)
	case journal.SprintHalted:
		if e.Why == journal.Failure {
			return say(Bad, "failed").with(e.Text)
		}
		return say(Warning, "waiting for you").with(e.Text)
	case journal.AnswerGiven:
		return say(Neutral, "answered%s", by(e.By)).with(e.Text)
	}
	return Line{}
}

func ofThread(event journal.Event) Line {
	switch e := event.(type) {
	case journal.MessageAdded:
		return said(e)
	case journal.ThreadTrimmed:
		return say(Quiet, "[%s] trimmed to fit the context", e.Thread)
	case journal.ModelExcluded:
		return say(Quiet, "[%s] %s was taken off: %s", e.Thread, e.Model, e.Cause)
	case journal.Notified:
		return say(Quiet, "notified %s: %s", e.Target, e.Occasion)
	case journal.SuiteRan:
		return say(Quiet, "the suite exited %d, with %s", e.Exit, text.Count(len(e.Tests), "result")).with(e.Output)
	}
	return Line{}
}

func baseline(e journal.BaselineRecorded) Line {
	switch {
	case len(e.Failing) > 0:
		return say(Warning, "baseline: %d passing; already failing, and nobody's fault: %s", e.Suite.Passed, text.List(e.Failing, 5))
	case e.Suite.PerTest:
		return say(Neutral, "baseline: %s passing", text.Count(e.Suite.Passed, "test"))
	default:
		return say(Warning, "baseline: the suite names no tests, so only its exit code is checked; use `go test -json`, or JUnit XML at test_report")
	}
}

func call(began journal.CallStarted, e journal.CallEnded) Line {
	cost := e.Cost.String()
	if began.Billing == journal.OnPlan {
		cost += " of a plan"
	}
	if e.InDoubt {
		cost += ", at its worst case"
	}
	switch {
	case e.Failure != "" && e.Cost > 0:
		return say(Warning, "%s failed: %s (charged %s)", began.Model, e.Failure, cost)
	case e.Failure != "":
		return say(Warning, "%s failed: %s", began.Model, e.Failure)
	case e.Usage == nil:
		return say(Quiet, "%s answered, with no count of tokens: %s", began.Model, cost)
	default:
		return say(Quiet, "%s answered: %d tokens in (%d cached), %d out, %s", began.Model, e.Usage.Prompt(), e.Usage.Cached, e.Usage.Output, cost)
	}
}

func (t *Formatter) checks(checks []journal.Check) []string {
	var lines []string
	for _, c := range checks {
		detail := strings.TrimSpace(c.Detail + "\n" + c.Private)
		if !t.Full {
			first, _, _ := strings.Cut(detail, "\n")
			detail = text.Line(first, width)
		}
		lines = append(lines, string(c.Gate)+": "+detail)
	}
	return lines
}

func (t *Formatter) passed(checks []journal.Check) []string {
	if !t.Full {
		checks = slices.DeleteFunc(slices.Clone(checks), func(c journal.Check) bool { return c.Gate != journal.GateFlaky })
	}
	return t.checks(checks)
}

func audit(what string, e journal.CommitAudited) Line {
	var critics, details []string
	for _, c := range e.Critics {
		critics = append(critics, c.Model)
	}
	tone := Neutral
	for _, f := range e.Findings {
		details = append(details, text.Line(fmt.Sprintf("%s (%s) %s:%d: %s", f.ID, f.Severity, f.File, f.Line, f.Problem), width))
		if f.Severity.Serious() {
			tone = Bad
		}
	}
	for _, c := range e.Criteria {
		if c.State == journal.False {
			tone = Bad
			details = append(details, text.Line(fmt.Sprintf("criterion %d is %s", c.Index+1, c.Reason), width))
		}
	}
	return say(tone, "%s by %s: %s", what, strings.Join(critics, ", "), text.Count(len(e.Findings), "finding")).with(details...)
}

func said(e journal.MessageAdded) Line {
	from := string(e.Message.From)
	body := e.Message.Text
	if e.Message.From == llm.Assistant {
		from = e.By.Model
	}
	for _, c := range e.Message.Calls {
		body += "\n" + c.Name + " " + c.Args
	}
	return say(Quiet, "[%s] %s:", e.Thread, from).with(strings.TrimLeft(body, "\n"))
}
