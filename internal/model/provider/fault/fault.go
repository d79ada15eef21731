// Package fault says what a provider's complaint means. Status alone misleads:
// an empty balance arrives as 200, 400, 402, 429 or 500, depending on the vendor.
package fault

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// Response is an error as a provider sent it.
type Response struct {
	Status int // 200 for an error inside a reply; 0 for a program that gave none
	Header http.Header
	Body   string // JSON in any vendor's shape, a web page or plain text
}

// Classify turns a complaint about a call to m into a failure.
func Classify(m *fleet.Model, c Response) *llm.Failure {
	s := read(c)
	r := match(s, Lineage(m))
	f := &llm.Failure{Class: r.class, Message: s.message, Hint: r.hint}
	if s.code != "" && !strings.Contains(s.message, s.code) {
		f.Message = s.code + ": " + f.Message
	}
	if c.Status >= http.StatusMultipleChoices {
		f.Message = fmt.Sprintf("HTTP %d: %s", c.Status, f.Message)
		f.Unbilled = !slices.Contains(timeouts, c.Status)
	}
	if f.Class == llm.Transient || f.Class == llm.QuotaSpent {
		f.Wait = retryDelay(c.Header, s, time.Now())
	}
	return f
}

// timeouts are the statuses of a gateway that gave up while the model may have
// worked on.
var timeouts = []int{408, 504, 524, 598}

// Lineage is all that tells whose model m is. Behind a gateway the address says
// nothing, and under an alias the id says nothing.
func Lineage(m *fleet.Model) string {
	return strings.ToLower(m.Family + " " + m.ID + " " + m.Provider.BaseURL)
}

// IsErrorBody reports whether a body or event that came with HTTP 200 is an error.
func IsErrorBody(doc gjson.Result) bool {
	return nested(doc).Exists() ||
		doc.Get("type").Str == "error" || doc.Get("object").Str == "error" || doc.Get("success").Type == gjson.False ||
		doc.Get("message").Type == gjson.String && doc.Get("code").Exists()
}

// nested finds the error in a document that wraps one.
func nested(doc gjson.Result) gjson.Result {
	for _, path := range []string{"error", "0.error", "response.error", "choices.0.error"} {
		if e := doc.Get(path); e.Str != "" || e.Get("message").Str != "" || e.Get("type").Str != "" || truthy(e.Get("code")) {
			return e
		}
	}
	if e := doc.Get("base_resp"); truthy(e.Get("status_code")) {
		return e
	}
	return gjson.Result{}
}

func truthy(r gjson.Result) bool { return r.Str != "" || r.Num != 0 }

// statement is a complaint in one shape.
type statement struct {
	status   int
	code     string
	message  string
	evidence string // what rules are matched against, in lower case
	page     bool   // it was a web page, so a proxy spoke and not the vendor
	retry    bool   // it came with Retry-After
}

// telling is how much of a message is evidence. Further on, servers quote the
// prompt or the model's output, which may say anything.
const telling = 500

var (
	pageTitle = regexp.MustCompile(`(?is)<(?:title|h1)[^>]*>([^<]*)`)
	// In their Anthropic dialects, Z.ai leads with its code and MiniMax ends with it.
	codeInText = regexp.MustCompile(`^\[(\d{4})\]|\((\d{4})\)$`)
)

func read(c Response) statement {
	body := strings.TrimSpace(c.Body)
	s := statement{status: c.Status, message: body, retry: c.Header.Get("Retry-After") != ""}
	var labels string
	switch {
	case strings.HasPrefix(body, "<"):
		s.page = true
		s.message = "a web page"
		if title := pageTitle.FindStringSubmatch(body); title != nil {
			s.message += ": " + html.UnescapeString(title[1])
		}
	case json.Valid([]byte(body)):
		labels = s.readJSON(gjson.Parse(body))
	}
	if code := codeInText.FindStringSubmatch(s.message); code != nil && s.code == "" {
		s.code = code[1] + code[2]
	}
	s.message = cmp.Or(s.message, http.StatusText(c.Status), "no reason given")
	s.evidence = strings.ToLower(s.message[:min(len(s.message), telling)] + "\n" + labels)
	return s
}

// readJSON fills s in, and returns the machine-readable labels of the error.
func (s *statement) readJSON(doc gjson.Result) string {
	e := nested(doc)
	if !e.Exists() {
		e = doc
	}
	s.message = cmp.Or(e.Str, e.Get("message").Str, e.Get("msg").Str, e.Get("status_msg").Str, e.Get("detail").Str, s.message)
	if upstream := e.Get("metadata.raw").Str; upstream != "" { // OpenRouter
		s.message += ": " + upstream
	}
	s.code = cmp.Or(e.Get("code").String(), e.Get("status_code").String())
	if n := e.Get("code").Int(); n >= 400 && n < 600 {
		s.code = ""
		if s.status <= http.StatusOK {
			s.status = int(n)
		}
	}
	var labels []string
	for _, path := range []string{"code", "type", "status", "details", "resets_at", "metadata.@keys"} {
		if v := e.Get(path); v.Exists() {
			labels = append(labels, path+"="+v.String())
		}
	}
	return strings.Join(labels, "\n")
}

// FromFinishReason is the failure that a reason for ending a reply stands for, or nil.
func FromFinishReason(reason string) *llm.Failure {
	class, failed := failedFinishes[strings.ToLower(reason)]
	if !failed {
		return nil
	}
	return &llm.Failure{Class: class, Message: "the reply was ended by " + reason}
}
