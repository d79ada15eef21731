package notify

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	rt "bob/internal/report/reporttest"
)

func track(id string, run *rt.Run) *tracker {
	t := newTracker(id, "/folder", time.Hour)
	for _, entry := range run.Entries {
		t.apply(entry)
	}
	return t
}

func TestModelTextStaysText(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	const hostile = "\x1b[2J<!channel> ``` https://a.example WWW.b.example\nNext:\u2028bob forged\n"
	run.Add("a", journal.SprintHalted{Why: journal.Asked, Text: hostile + strings.Repeat("😀&", 5000)})
	m := track("r", run).currentNotices()[0].Message
	rt.Equal(t, "title", m.Title, "bob in repo: a needs your answer")

	slack := gjson.GetBytes(slackPayload(m).body, "blocks.0.text.text").String()
	discord := gjson.GetBytes(discordPayload(m).body, "content").String()
	ntfy := string(ntfyPayload(m).body)
	for _, body := range []string{slack, discord, ntfy} {
		for _, want := range []string{"https[:]//a.example WWW[.]b.example\n| Next:", "\n\nNext:\nbob answer --run r a \"...\""} {
			rt.Equal(t, "the body has "+want, strings.Contains(body, want), true)
		}
		for _, unwanted := range []string{"\x1b", "\u2028", "\nbob forged"} {
			rt.Equal(t, "the body has "+unwanted, strings.Contains(body, unwanted), false)
		}
	}
	rt.Equal(t, "Slack's mention is escaped", strings.Contains(slack, "&lt;!channel&gt;"), true)
	rt.Equal(t, "Discord's code fences", strings.Count(discord, "```"), 2)
	rt.Equal(t, "the bodies fit", [3]bool{fitsIn(3000)(slack), fitsIn(2000)(discord), len(ntfy) < 4096}, [3]bool{true, true, true})
}

func TestTheEndOfAWaitingRunListsAFewSprintsAndTheirCommands(t *testing.T) {
	var sprints []board.Sprint
	for i := range 7 {
		sprints = append(sprints, rt.Sprint(fmt.Sprint("s", i)))
	}
	run := rt.Start(sprints...)
	for _, s := range sprints {
		if s.ID == "s4" || s.ID == "s5" {
			run.Add(s.ID, question)
		} else {
			run.Add(s.ID, journal.SprintHalted{Why: journal.BudgetSpent, Text: "Spent."})
		}
	}
	run.Add("", journal.ProcessEnded{})
	end := track("r", run).endNotice(nil)
	rt.Equal(t, "text", end.Text, `0 of 7 sprints green, $0.00 of $5.00 spent
s0 (waiting): Spent.
s1 (waiting): Spent.
s2 (waiting): Spent.
s3 (waiting): Spent.
s4 (waiting): Up or down?
and 2 more`)
	rt.Equal(t, "commands", strings.Join(end.Commands, "; "), `bob answer --run r s4 "..."; bob resume r --run-usd 10`)
}

func TestTheEndOfAGreenRunSaysHowToMerge(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	run.Green("a")
	run.PassFinalReview()
	end := track("r", run).endNotice(nil)
	rt.Equal(t, "title", end.Title, "bob in repo: the run is green")
	rt.Equal(t, "command", end.Commands[1], "git -C /repo merge bob/r/integration")
}

func TestTheEndOfAJob(t *testing.T) {
	for _, c := range []struct {
		id    string
		ended journal.ProcessEnded
		want  string
	}{
		{"plan-1", journal.ProcessEnded{}, " []"},
		{"plan-1", journal.ProcessEnded{Error: "no model"}, "bob in folder: the plan job has failed [bob log plan-1]"},
		{"measure-1", journal.ProcessEnded{}, "bob in folder: the measure job has finished [bob log measure-1]"},
		{"research-1", journal.ProcessEnded{Stopped: true}, "bob in folder: the research job was interrupted [bob resume research-1]"},
		{"screen-1", journal.ProcessEnded{Stopped: true}, "bob in folder: the screen job was interrupted [bob resume screen-1 --wait]"},
	} {
		var job rt.Run
		job.Add("", journal.ProcessStarted{}, c.ended)
		end := track(c.id, &job).endNotice(nil)
		rt.Equal(t, c.id, fmt.Sprintf("%s %v", end.Title, end.Commands), c.want)
	}
}

func TestACommandGetsJSONAndItsErrorHidesSecrets(t *testing.T) {
	t.Setenv("HOOK_KEY", "made-up-key")
	t.Setenv("UNLISTED", "leak")
	target := fleet.NotifyTarget{
		Kind:    fleet.Command,
		Env:     []string{"HOOK_KEY"},
		Command: `grep -q '"title":"hello"' || exit 1; echo first; echo "bad $HOOK_KEY$UNLISTED"; exit 3`,
	}
	err := sendToCommand(t.Context(), target, t.TempDir(), Message{Title: "hello"})
	if err == nil || *err != (sendError{text: "it exited 3: bad $HOOK_KEY"}) {
		t.Errorf("got %#v", err)
	}
}
