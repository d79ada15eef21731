package notify

import (
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/report/status"
)

// Message is one notification, as a command gets it.
type Message struct {
	Occasion   fleet.Trigger `json:"occasion"`
	At         time.Time     `json:"at"`
	Repository string        `json:"repository"`
	Run        string        `json:"run,omitempty"`
	Sprint     string        `json:"sprint,omitempty"`
	State      status.State  `json:"state,omitempty"` // at the end
	Title      string        `json:"title"`           // one line, with no model's words
	Text       string        `json:"text"`
	Commands   []string      `json:"commands"` // to go on with

	what string // the title, less the repository
}

func title(repo, what string) string {
	return text.Line("bob in "+text.Line(filepath.Base(repo), 40)+": "+what, 200)
}

// A reader's app makes a link of this, as of a scheme.
var www = regexp.MustCompile(`(?i)\b(www)\.`)

var lineBreaks = strings.NewReplacer("\n", "\n| ", "\u2028", "\n| ", "\u2029", "\n| ")

// body is all but the title, with each part in about room bytes. The text is
// quoted, so that a model cannot pass a command off as bob's.
func (m Message) body(room int) string {
	where := "Repository: " + text.Clip(text.Line(m.Repository, room), room)
	if m.Run != "" {
		where += "\nRun: " + m.Run
	}
	if m.Sprint != "" {
		where += "\nSprint: " + text.Clip(m.Sprint, room)
	}
	content := www.ReplaceAllString(strings.ReplaceAll(text.Clip(m.Text, room), "://", "[:]//"), "$1[.]")
	return where + "\n\n| " + lineBreaks.Replace(content) + "\n\nNext:\n" + text.Clip(text.Sanitize(strings.Join(m.Commands, "\n")), max(room, 1000))
}

// fitted is the most of a message that a service takes once it is dressed. The text gives way, and the commands stay.
func (m Message) fitted(dress func(body string) string, fits func(string) bool) string {
	for room := 4000; ; room = room * 9 / 10 {
		if dressed := dress(m.body(room)); fits(dressed) || room == 0 {
			return dressed
		}
	}
}
