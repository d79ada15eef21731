package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// notice is a message that may be owed.
type notice struct {
	Message
	topic  string      // a target hears of each once in a run, which is what prevents storms
	halt   bool        // a sprint needs a person
	stands func() bool // whether it is still true; nil is always
}

// news works out from a run's events what is worth telling.
type news struct {
	run      *state.Run
	dir      string
	patience time.Duration

	notices  []notice
	steered  int64  // when a person last acted
	progress int64  // when the run last moved
	trouble  string // the last since then
}

func newNews(run, dir string, patience time.Duration) *news {
	return &news{run: state.Fold(run, nil), dir: dir, patience: patience}
}

// isProgress leaves out what a run records while it waits out an outage.
func isProgress(event journal.Event) bool {
	switch e := event.(type) {
	case journal.CallStarted, journal.FallbackUsed, journal.Warned:
		return false
	case journal.CallEnded:
		return e.Failure == ""
	}
	return true
}

func (n *news) see(entry journal.Entry) {
	if isProgress(entry.Event) {
		n.progress = entry.Seq
		n.trouble = ""
	} else if e, ok := entry.Event.(journal.CallEnded); ok {
		n.trouble = n.run.OpenCalls[e.Call].Model + " failed: " + e.Failure
	}
	n.run.Apply(entry)
	switch e := entry.Event.(type) {
	case journal.ProcessStarted: // of an earlier process's news, only what still waits is not stale
		n.notices = slices.DeleteFunc(n.notices, func(old notice) bool { return !old.halt })
		n.steered = entry.Seq
	case journal.RunResumed, journal.RetryRequested, journal.AnswerGiven, journal.BoardChanged:
		n.steered = entry.Seq
	case journal.SprintHalted:
		n.notices = append(n.notices, n.halted(entry, e))
	case journal.FallbackUsed:
		what := fmt.Sprintf("the %s fell back from %s to %s", e.Role, e.From, cmp.Or(e.To, "no model"))
		n.notices = append(n.notices, notice{topic: what, Message: n.message(fleet.OnFallback, entry.Sprint, what, e.Cause, n.watch())})
	case journal.Warned:
		if e.Near != (journal.NearCap{}) {
			n.notices = append(n.notices, n.nearCap(entry.Sprint, e))
		} else if e.Asks > 0 {
			n.notices = append(n.notices, notice{topic: fmt.Sprint("step ", entry.Seq), stands: func() bool { return n.run.Ended == nil },
				Message: n.message(fleet.OnQuestion, "", "an action on a screen needs your word", e.Text, fmt.Sprintf("bob answer %s/%d yes", n.run.ID, e.Asks))})
		}
	}
}

func (n *news) standing() []notice {
	return slices.DeleteFunc(slices.Clone(n.notices), func(one notice) bool { return one.stands != nil && !one.stands() })
}

func (n *news) message(occasion fleet.Trigger, sprint, what, content string, commands ...string) Message {
	repo := cmp.Or(n.run.Repo, n.dir)
	return Message{Occasion: occasion, At: time.Now(), Repository: repo, Run: n.run.ID, Sprint: sprint,
		Title: title(repo, what), Text: strings.TrimSpace(text.Sanitize(content)), Commands: commands, what: what}
}

func (n *news) isJob() bool { return n.run.Repo == "" }

func (n *news) job() journal.JobKind { return journal.JobKindOf(n.run.ID) }

func (n *news) halted(entry journal.Entry, h journal.SprintHalted) notice {
	wayOut := n.wayOut(entry.Sprint, h)
	topic := fmt.Sprint("question ", entry.Seq)
	if !h.Why.NeedsAnswer() {
		// One cause may halt every sprint in turn, and one command frees them all.
		topic = fmt.Sprint(h.Why, ": ", status.RaiseOf(n.run, h).Cap, " after ", n.steered)
	}
	occasion := fleet.OnQuestion
	what := ""
	switch h.Why {
	case journal.BudgetSpent:
		occasion = fleet.OnBudget
		what = "is out of budget"
	case journal.NoModel:
		what = "has no model left"
	case journal.Failure:
		what = "has failed"
	default:
		what = "needs your answer"
	}
	then, _ := n.run.Sprint(entry.Sprint)
	return notice{topic: topic, halt: true, Message: n.message(occasion, entry.Sprint, entry.Sprint+" "+what, h.Text, wayOut), stands: func() bool {
		now, _ := n.run.Sprint(entry.Sprint)
		return now.Halt != nil && now.Steering.Wakeups == then.Steering.Wakeups && !now.Steering.Dropped
	}}
}

func (n *news) nearCap(sprint string, w journal.Warned) notice {
	account := w.Near.Account
	command := n.watch()
	if w.Near.Flag == journal.SprintCap.Flag() { // every sprint has the same cap
		account = "sprint"
	}
	if w.Near.Flag != "" && !n.isJob() {
		command = n.double(w.Near.Flag)
	}
	return notice{topic: fmt.Sprint("near ", account, " ", w.Near.Cap), Message: n.message(fleet.OnBudget, sprint, "a cap is nearly spent", w.Text, command)}
}

func (n *news) fallSilent() {
	since := n.progress
	content, commands := n.sprints(status.Of(n.run, true))
	if n.trouble != "" {
		content += "\n" + text.Line(n.trouble, lineWidth)
	}
	n.notices = append(n.notices, notice{topic: fmt.Sprint("silence after ", since), stands: func() bool { return n.progress == since },
		Message: n.message(fleet.OnSilence, "", "no progress for "+n.patience.String(), content, append(commands, n.watch())...)})
}

func (n *news) end(unrecorded error) notice {
	now := status.Of(n.run, false)
	what := "the run"
	if n.isJob() {
		what = "the " + string(n.job()) + " job"
		now.State, now.Reason = jobState(n.run)
	}
	if unrecorded != nil {
		now.State = status.Failed
		now.Reason = unrecorded.Error()
	}
	if n.job() == journal.PlanJob && now.State == finished { // the night's work is still to come
		return notice{}
	}
	text, commands := n.sprints(now)
	m := n.message(fleet.OnEnd, "", what+" "+endings[now.State], now.Reason+"\n"+text, n.afterwards(now, commands)...)
	m.State = now.State
	return notice{topic: fmt.Sprint("end at ", n.run.Seq), Message: m}
}

// finished is a job's good end, which says nothing of what it found.
const finished status.State = "finished"

var endings = map[status.State]string{status.Green: "is green", status.Failed: "has failed", status.Waiting: "waits for you",
	status.Interrupted: "was interrupted", finished: "has finished"}

func jobState(r *state.Run) (_ status.State, reason string) {
	switch {
	case r.Ended == nil:
		return status.Failed, "It ended on an error. The same command goes on with it."
	case r.Ended.Error != "":
		return status.Failed, r.Ended.Error
	case r.Ended.Stopped:
		return status.Interrupted, r.Subject + "\nThe same command goes on with it."
	}
	return finished, r.Subject
}

const (
	mostSprints = 5
	lineWidth   = 240
)

// sprints says where the run stands, and how to free the first few sprints that are halted.
func (n *news) sprints(now status.Run) (content string, commands []string) {
	content = fmt.Sprintf("%s of %s spent", now.Metered, now.Budget)
	if n.isJob() {
		return content, nil
	}
	lines := []string{fmt.Sprintf("%d of %s green, %s", now.Count(status.Green), text.Count(len(now.Sprints), "sprint"), content)}
	for _, s := range now.All() {
		switch sprint, _ := n.run.Sprint(s.ID); {
		case sprint.Halt != nil:
			command := n.wayOut(s.ID, *sprint.Halt)
			if sprint.Halt.Why == journal.BudgetSpent {
				command = n.resume() + now.RaiseFlags()
			}
			if len(lines) <= mostSprints && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
			lines = append(lines, text.Line(fmt.Sprintf("%s (%s): %s", s.ID, s.State, s.Reason), lineWidth))
		case s.State == status.Running:
			lines = append(lines, fmt.Sprintf("%s (%s): %s, round %d", s.ID, s.State, s.Stage, s.Round))
		}
	}
	if more := len(lines) - 1 - mostSprints; more > 0 {
		lines = append(lines[:1+mostSprints], fmt.Sprint("and ", more, " more"))
	}
	return strings.Join(lines, "\n"), commands
}
