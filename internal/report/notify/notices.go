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

// notice is a message, with the facts that decide whether to send it.
type notice struct {
	Message
	// topic identifies the news. A target gets each topic once in a run, which prevents floods of messages.
	// Topics are stored in the journal, so a change to their wording would repeat messages in a resumed run.
	topic string
	// isHalt is set if a sprint waits for the user.
	isHalt bool
	// stillTrue reports whether the notice is still worth sending. If it is nil, the notice always is.
	stillTrue func() bool
}

// tracker follows a run's events, and turns some of them into notices.
type tracker struct {
	run *state.Run
	// dir takes the place of the repository in a job's messages.
	dir string
	// silenceTimeout is how long the run may make no progress before that is reported.
	silenceTimeout time.Duration

	notices []notice
	// steeredSeq is the number of the last event by which the user steered the run, or started a process.
	steeredSeq int64
	// progressSeq is the number of the last event that showed progress.
	progressSeq int64
	// lastFailure describes the last call that failed since then.
	lastFailure string
}

func newTracker(run, dir string, silenceTimeout time.Duration) *tracker {
	return &tracker{run: state.Fold(run, nil), dir: dir, silenceTimeout: silenceTimeout}
}

// isProgress reports whether an event shows progress. The events that a run writes during an outage do not.
func isProgress(event journal.Event) bool {
	switch e := event.(type) {
	case journal.CallStarted, journal.FallbackUsed, journal.Warned:
		return false
	case journal.CallEnded:
		return e.Failure == ""
	}
	return true
}

func (t *tracker) apply(entry journal.Entry) {
	if isProgress(entry.Event) {
		t.progressSeq = entry.Seq
		t.lastFailure = ""
	} else if e, ok := entry.Event.(journal.CallEnded); ok {
		t.lastFailure = t.run.OpenCalls[e.Call].Model + " failed: " + e.Failure
	}
	t.run.Apply(entry)
	switch e := entry.Event.(type) {
	case journal.ProcessStarted:
		// The notices of an earlier process are out of date, except for the sprints that are still halted.
		t.notices = slices.DeleteFunc(t.notices, func(old notice) bool { return !old.isHalt })
		t.steeredSeq = entry.Seq
	case journal.RunResumed, journal.RetryRequested, journal.AnswerGiven, journal.BoardChanged:
		t.steeredSeq = entry.Seq
	case journal.SprintHalted:
		t.notices = append(t.notices, t.haltNotice(entry, e))
	case journal.FallbackUsed:
		t.notices = append(t.notices, t.fallbackNotice(entry.Sprint, e))
	case journal.Warned:
		if e.Near != (journal.NearCap{}) {
			t.notices = append(t.notices, t.nearCapNotice(entry.Sprint, e))
		} else if e.Asks > 0 {
			t.notices = append(t.notices, t.approvalNotice(entry.Seq, e))
		}
	}
}

// currentNotices returns a copy of the notices that are still true.
func (t *tracker) currentNotices() []notice {
	return slices.DeleteFunc(slices.Clone(t.notices), func(n notice) bool { return n.stillTrue != nil && !n.stillTrue() })
}

// message builds a message. subject must be bob's own words, whereas content may be a model's.
func (t *tracker) message(trigger fleet.Trigger, sprint, subject, content string, commands ...string) Message {
	repo := cmp.Or(t.run.Repo, t.dir)
	return Message{
		Occasion:   trigger,
		At:         time.Now(),
		Repository: repo,
		Run:        t.run.ID,
		Sprint:     sprint,
		Title:      title(repo, subject),
		Text:       strings.TrimSpace(text.Sanitize(content)),
		Commands:   commands,
		subject:    subject,
	}
}

func (t *tracker) isJob() bool { return t.run.Repo == "" }

func (t *tracker) jobKind() journal.JobKind { return journal.JobKindOf(t.run.ID) }

func (t *tracker) haltNotice(entry journal.Entry, halt journal.SprintHalted) notice {
	id := entry.Sprint
	topic := fmt.Sprint("question ", entry.Seq)
	if !halt.Why.NeedsAnswer() {
		// One cause may halt every sprint in turn, and one command frees them all, so they share a topic.
		topic = fmt.Sprint(halt.Why, ": ", status.SuggestRaise(t.run, halt).Cap, " after ", t.steeredSeq)
	}
	trigger := fleet.OnQuestion
	var subject string
	switch halt.Why {
	case journal.BudgetSpent:
		trigger = fleet.OnBudget
		subject = id + " is out of budget"
	case journal.NoModel:
		subject = id + " has no model left"
	case journal.Failure:
		subject = id + " has failed"
	default:
		subject = id + " needs your answer"
	}
	atHalt, _ := t.run.Sprint(id)
	return notice{
		Message: t.message(trigger, id, subject, halt.Text, t.unblockCommand(id, halt)),
		topic:   topic,
		isHalt:  true,
		stillTrue: func() bool {
			s, _ := t.run.Sprint(id)
			return s.Halt != nil && s.Steering.Wakeups == atHalt.Steering.Wakeups && !s.Steering.Dropped
		},
	}
}

func (t *tracker) fallbackNotice(sprint string, e journal.FallbackUsed) notice {
	subject := fmt.Sprintf("the %s fell back from %s to %s", e.Role, e.From, cmp.Or(e.To, "no model"))
	return notice{Message: t.message(fleet.OnFallback, sprint, subject, e.Cause, t.followCommand()), topic: subject}
}

func (t *tracker) nearCapNotice(sprint string, e journal.Warned) notice {
	account := e.Near.Account
	if e.Near.Flag == journal.SprintCap.Flag() {
		// Every sprint has the same cap, so they share a topic.
		account = "sprint"
	}
	command := t.followCommand()
	if e.Near.Flag != "" && !t.isJob() {
		command = t.doubleCapCommand(journal.CapNamedIn(e.Near.Flag))
	}
	return notice{
		Message: t.message(fleet.OnBudget, sprint, "a cap is nearly spent", e.Text, command),
		topic:   fmt.Sprint("near ", account, " ", e.Near.Cap),
	}
}

// approvalNotice asks the user to approve a step of a screen job.
func (t *tracker) approvalNotice(seq int64, e journal.Warned) notice {
	command := fmt.Sprintf("bob answer %s/%d yes", t.run.ID, e.Asks)
	return notice{
		Message:   t.message(fleet.OnQuestion, "", "an action on a screen needs your approval", e.Text, command),
		topic:     fmt.Sprint("step ", seq),
		stillTrue: func() bool { return t.run.Ended == nil },
	}
}

// addSilenceNotice reports that the run has made no progress for silenceTimeout.
func (t *tracker) addSilenceNotice() {
	since := t.progressSeq
	content, commands := t.summary(status.Of(t.run, true))
	if t.lastFailure != "" {
		content += "\n" + text.Line(t.lastFailure, maxLineWidth)
	}
	commands = append(commands, t.followCommand())
	t.notices = append(t.notices, notice{
		Message:   t.message(fleet.OnSilence, "", "no progress for "+t.silenceTimeout.String(), content, commands...),
		topic:     fmt.Sprint("silence after ", since),
		stillTrue: func() bool { return t.progressSeq == since },
	})
}
