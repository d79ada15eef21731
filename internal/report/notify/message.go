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

// Message is one notification. A target of the kind "command" gets it as JSON.
type Message struct {
	Occasion   fleet.Trigger `json:"occasion"`
	At         time.Time     `json:"at"`
	Repository string        `json:"repository"`
	Run        string        `json:"run,omitempty"`
	Sprint     string        `json:"sprint,omitempty"`
	// State is set only in the message about the end of a run or job.
	State status.State `json:"state,omitempty"`
	// Title is a single line in bob's own words.
	Title string `json:"title"`
	// Text gives the details, and may contain a model's words.
	Text string `json:"text"`
	// Commands lists what the user can run next.
	Commands []string `json:"commands"`

	// subject is the title without the repository's name.
	subject string
}

func title(repo, subject string) string {
	return text.Line("bob in "+text.Line(filepath.Base(repo), 40)+": "+subject, 200)
}

const (
	// maxPartBytes limits each part of a body, such as its text. A service's own limit may cut the parts further.
	maxPartBytes = 4000
	// minCommandBytes is the room that the commands keep, however much the other parts are cut.
	minCommandBytes = 1000
)

var (
	wwwPrefix = regexp.MustCompile(`(?i)\b(www)\.`)
	// quoteLines repeats the bar that marks quoted text after every kind of line break.
	quoteLines = strings.NewReplacer("\n", "\n| ", "\u2028", "\n| ", "\u2029", "\n| ")
)

// disableLinks changes what a chat app would turn into a link: a scheme, or a name that starts with "www.".
func disableLinks(s string) string {
	return wwwPrefix.ReplaceAllString(strings.ReplaceAll(s, "://", "[:]//"), "$1[.]")
}

// body returns the message without its title, with each part cut to about partBytes.
// The text is quoted, so that a model cannot make a command of its own look like one of bob's.
func (m Message) body(partBytes int) string {
	header := "Repository: " + text.Clip(text.Line(m.Repository, partBytes), partBytes)
	if m.Run != "" {
		header += "\nRun: " + m.Run
	}
	if m.Sprint != "" {
		header += "\nSprint: " + text.Clip(m.Sprint, partBytes)
	}
	quoted := "| " + quoteLines.Replace(disableLinks(text.Clip(m.Text, partBytes)))
	commands := text.Clip(text.Sanitize(strings.Join(m.Commands, "\n")), max(partBytes, minCommandBytes))
	return header + "\n\n" + quoted + "\n\nNext:\n" + commands
}

// formatToFit formats the body for a service, and shortens it until the result fits. It cuts the text and keeps
// the commands.
func (m Message) formatToFit(format func(body string) string, fits func(string) bool) string {
	for partBytes := maxPartBytes; ; partBytes = partBytes * 9 / 10 {
		formatted := format(m.body(partBytes))
		if fits(formatted) || partBytes == 0 {
			return formatted
		}
	}
}
