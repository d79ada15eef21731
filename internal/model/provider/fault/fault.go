// Package fault classifies the errors that providers send. The HTTP status alone misleads: an empty balance
// arrives as 200, 400, 402, 429 or 500, depending on the vendor. Start reading at [Classify], and then at the
// table in rules.go.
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
	// Status is 200 for an error inside a reply, and 0 if a program reported none.
	Status int
	Header http.Header
	// Body is JSON in any vendor's format, a web page or plain text.
	Body string
}

// Classify returns the failure for an error response to a call to m.
func Classify(m *fleet.Model, res Response) *llm.Failure {
	p := parseError(res)
	r := matchRule(p, Lineage(m))
	f := &llm.Failure{Class: r.class, Message: p.message, Hint: r.hint}
	if p.code != "" && !strings.Contains(p.message, p.code) {
		f.Message = p.code + ": " + f.Message
	}
	if res.Status >= http.StatusMultipleChoices {
		f.Message = fmt.Sprintf("HTTP %d: %s", res.Status, f.Message)
		f.Unbilled = !slices.Contains(timeoutStatuses, res.Status)
	}
	if f.Class == llm.Transient || f.Class == llm.QuotaSpent {
		f.Wait = retryDelay(res.Header, p, time.Now())
	}
	return f
}

// timeoutStatuses are those of a gateway that gave up while the model may have gone on working, and so
// billing.
var timeoutStatuses = []int{408, 504, 524, 598}

// Lineage returns the text in which rules look for a model's vendor. It joins the family, the id and the
// address, because a gateway hides the address and an alias hides the id.
func Lineage(m *fleet.Model) string {
	return strings.ToLower(m.Family + " " + m.ID + " " + m.Provider.BaseURL)
}

// IsErrorBody reports whether a body or event that came with HTTP 200 is an error.
func IsErrorBody(doc gjson.Result) bool {
	return nestedError(doc).Exists() ||
		doc.Get("type").Str == "error" || doc.Get("object").Str == "error" || doc.Get("success").Type == gjson.False ||
		doc.Get("message").Type == gjson.String && doc.Get("code").Exists()
}

// nestedError returns the error object inside a document, if there is one.
func nestedError(doc gjson.Result) gjson.Result {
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

// parsedError is an error response in a form that is the same for all vendors.
type parsedError struct {
	status  int
	code    string
	message string
	// evidence is the text that rules are matched against, in lower case.
	evidence string
	// isWebPage is set if the body was HTML, which comes from a proxy and not from the vendor.
	isWebPage bool
	// hasRetryAfter is set if the response had a Retry-After header.
	hasRetryAfter bool
}

// maxEvidenceBytes is how much of a message the rules look at. Further on, servers quote the prompt or the
// model's output, which may say anything.
const maxEvidenceBytes = 500

var (
	pageTitle = regexp.MustCompile(`(?is)<(?:title|h1)[^>]*>([^<]*)`)
	// In their Anthropic dialects, Z.ai starts a message with its code, and MiniMax ends with it.
	codeInText = regexp.MustCompile(`^\[(\d{4})\]|\((\d{4})\)$`)
)

func parseError(res Response) parsedError {
	body := strings.TrimSpace(res.Body)
	p := parsedError{status: res.Status, message: body, hasRetryAfter: res.Header.Get("Retry-After") != ""}
	var labels string
	switch {
	case strings.HasPrefix(body, "<"):
		p.isWebPage = true
		p.message = "a web page"
		if title := pageTitle.FindStringSubmatch(body); title != nil {
			p.message += ": " + html.UnescapeString(title[1])
		}
	case json.Valid([]byte(body)):
		labels = p.readJSON(gjson.Parse(body))
	}
	if code := codeInText.FindStringSubmatch(p.message); code != nil && p.code == "" {
		p.code = code[1] + code[2]
	}
	p.message = cmp.Or(p.message, http.StatusText(res.Status), "no reason given")
	p.evidence = strings.ToLower(p.message[:min(len(p.message), maxEvidenceBytes)] + "\n" + labels)
	return p
}

// readJSON fills in p from a JSON body, and returns the machine-readable labels of the error.
func (p *parsedError) readJSON(doc gjson.Result) string {
	e := nestedError(doc)
	if !e.Exists() {
		e = doc
	}
	p.message = cmp.Or(e.Str, e.Get("message").Str, e.Get("msg").Str, e.Get("status_msg").Str, e.Get("detail").Str, p.message)
	// OpenRouter puts the upstream provider's error here.
	if upstream := e.Get("metadata.raw").Str; upstream != "" {
		p.message += ": " + upstream
	}
	p.code = cmp.Or(e.Get("code").String(), e.Get("status_code").String())
	if n := e.Get("code").Int(); n >= 400 && n < 600 {
		p.code = ""
		if p.status <= http.StatusOK {
			p.status = int(n)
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

// FromFinishReason returns the failure that a finish reason stands for, or nil if the reply is usable.
func FromFinishReason(reason string) *llm.Failure {
	class, failed := failedFinishes[strings.ToLower(reason)]
	if !failed {
		return nil
	}
	return &llm.Failure{Class: class, Message: "the reply was ended by " + reason}
}
