package notify

import (
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf16"

	"bob/internal/config/fleet"
)

// letter is a message as a service takes it.
type letter struct {
	header http.Header
	query  url.Values
	body   []byte
}

var services = map[fleet.NotifyKind]func(Message) letter{fleet.Slack: slack, fleet.Discord: discord, fleet.Ntfy: ntfy}

func asJSON[T any](payload T) letter {
	body, _ := json.Marshal(payload) // of strings and numbers, so it cannot fail
	return letter{header: http.Header{"Content-Type": {"application/json"}}, body: body}
}

// atMost counts characters in the strictest way that a service might.
func atMost(characters int) func(string) bool {
	return func(s string) bool { return len(utf16.Encode([]rune(s))) <= characters }
}

// Slack's mentions and links are all in angle brackets.
var slackEscape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

func slack(m Message) letter {
	type text struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji bool   `json:"emoji"`
	}
	type block struct {
		Type string `json:"type"`
		Text text   `json:"text"`
	}
	all := m.fitted(func(body string) string { return slackEscape(m.Title + "\n" + body) }, atMost(3000))
	return asJSON(struct {
		Text        string  `json:"text"` // what a phone shows
		Blocks      []block `json:"blocks"`
		Markup      bool    `json:"mrkdwn"`
		UnfurlLinks bool    `json:"unfurl_links"`
		UnfurlMedia bool    `json:"unfurl_media"`
	}{Text: slackEscape(m.Title), Blocks: []block{{"section", text{Type: "plain_text", Text: all}}}})
}

func discord(m Message) letter {
	const fence, suppressEmbeds = "```", 1 << 2
	type mentions struct {
		Parse []string `json:"parse"`
	}
	// Discord has no plain text, but nothing acts inside a code block.
	content := m.fitted(func(body string) string {
		return fence + "\n" + strings.ReplaceAll(m.Title+"\n"+body, fence, "'''") + "\n" + fence
	}, atMost(2000))
	l := asJSON(struct {
		Content  string   `json:"content"`
		Mentions mentions `json:"allowed_mentions"`
		Flags    int      `json:"flags"`
	}{content, mentions{[]string{}}, suppressEmbeds})
	l.query = url.Values{"wait": {"true"}} // or a message that is lost is no error
	return l
}

func ntfy(m Message) letter {
	// A longer body would become an attachment.
	body := m.fitted(func(body string) string { return body }, func(s string) bool { return len(s) < 4096 })
	return letter{header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("utf-8", m.Title)}}, body: []byte(body)}
}
