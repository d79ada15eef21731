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

// payload is a message in the form that one service accepts.
type payload struct {
	header http.Header
	query  url.Values
	body   []byte
}

var payloadBuilders = map[fleet.NotifyKind]func(Message) payload{
	fleet.Slack:   slackPayload,
	fleet.Discord: discordPayload,
	fleet.Ntfy:    ntfyPayload,
}

// These are the services' limits on the length of a message.
const (
	maxSlackChars   = 3000
	maxDiscordChars = 2000
	// ntfy turns a longer body into an attachment.
	maxNtfyBytes = 4095
)

func jsonPayload[T any](value T) payload {
	// The values hold only strings, numbers and booleans, so this cannot fail.
	body, _ := json.Marshal(value)
	return payload{header: http.Header{"Content-Type": {"application/json"}}, body: body}
}

// fitsIn returns a test of a text's length. It counts UTF-16 units, the strictest way in which a service may count.
func fitsIn(maxChars int) func(string) bool {
	return func(s string) bool { return len(utf16.Encode([]rune(s))) <= maxChars }
}

// slackEscape disables Slack's mentions and links, which are all written in angle brackets.
var slackEscape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

func slackPayload(m Message) payload {
	type text struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji bool   `json:"emoji"`
	}
	type block struct {
		Type string `json:"type"`
		Text text   `json:"text"`
	}
	type message struct {
		// Text is what a phone shows in its notification.
		Text        string  `json:"text"`
		Blocks      []block `json:"blocks"`
		Markup      bool    `json:"mrkdwn"`
		UnfurlLinks bool    `json:"unfurl_links"`
		UnfurlMedia bool    `json:"unfurl_media"`
	}
	content := m.formatToFit(func(body string) string { return slackEscape(m.Title + "\n" + body) }, fitsIn(maxSlackChars))
	section := block{Type: "section", Text: text{Type: "plain_text", Text: content}}
	return jsonPayload(message{Text: slackEscape(m.Title), Blocks: []block{section}})
}

func discordPayload(m Message) payload {
	const (
		fence          = "```"
		suppressEmbeds = 1 << 2
	)
	type mentions struct {
		Parse []string `json:"parse"`
	}
	type message struct {
		Content  string   `json:"content"`
		Mentions mentions `json:"allowed_mentions"`
		Flags    int      `json:"flags"`
	}
	// Discord has no mode for plain text, but it interprets nothing inside a code block.
	inCodeBlock := func(body string) string {
		return fence + "\n" + strings.ReplaceAll(m.Title+"\n"+body, fence, "'''") + "\n" + fence
	}
	p := jsonPayload(message{
		Content:  m.formatToFit(inCodeBlock, fitsIn(maxDiscordChars)),
		Mentions: mentions{Parse: []string{}},
		Flags:    suppressEmbeds,
	})
	// Without this, Discord reports success even for a message that it then loses.
	p.query = url.Values{"wait": {"true"}}
	return p
}

func ntfyPayload(m Message) payload {
	body := m.formatToFit(func(body string) string { return body }, func(s string) bool { return len(s) <= maxNtfyBytes })
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("utf-8", m.Title)}}
	return payload{header: header, body: []byte(body)}
}
