package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/proc"
	"bob/internal/model/provider/fault"
)

// cutOff is the finish of a reply that the output limit ended.
const cutOff = "max_tokens"

// outcome is what a program has told so far.
type outcome struct {
	text      strings.Builder
	finish    string // why the reply ended; empty until it has
	usage     *llm.Usage
	tally     llm.Usage // the count so far, of a reply under way
	servedBy  string
	session   string
	complaint fault.Response
	reset     time.Time    // of the plan's window, when that is spent
	began     bool         // the model has produced something
	halt      bool         // the program is to be stopped now
	failure   *llm.Failure // why, unless that is its finish
}

// say adds a message to the reply.
func (o *outcome) say(text string) {
	if o.text.Len() > 0 && text != "" {
		o.text.WriteByte('\n')
	}
	o.text.WriteString(text)
}

// abort stops the program, and fails the call.
func (o *outcome) abort(class llm.FailureClass, message, hint string) {
	o.failure = &llm.Failure{Class: class, Message: message, Hint: hint}
	o.halt = true
}

// broke stops a program whose stream ended early. Left alone, each of them would
// pass off a fragment as the reply, or join two replies, or ask again for ever.
func (o *outcome) broke() {
	o.usage = nil
	o.abort(llm.Transient, "the reply broke off", "")
}

// armed stops a program that has a tool of its own, which would act outside
// bob's sandbox. A new version may have changed what the flags mean.
func (o *outcome) armed(tool string) {
	o.abort(llm.Permanent, "its own tool "+tool+" is on", "install the version that docs/providers.md names")
}

// judge turns a run into a reply. stopped is why bob ended it, if it did.
func (m model) judge(o *outcome, result proc.Result, stopped error) (llm.Reply, error) {
	var f *llm.Failure
	switch {
	case o.failure != nil:
		f = o.failure
	case o.finish != "" && o.complaint.Body == "" && !errors.Is(stopped, errTooLong) && (result.OK() || stopped != nil):
		f = fault.FromFinishReason(o.finish)
		if f == nil {
			return llm.Reply{Message: llm.Message{Text: o.text.String()}, Usage: o.usage, CutOff: o.finish == cutOff, ServedBy: o.servedBy}, nil
		}
	case stopped != nil:
		f = &llm.Failure{Class: llm.Transient, Message: strings.TrimSuffix(stopped.Error()+": "+o.complaint.Body, ": ")}
		f.Stalled = errors.Is(stopped, llm.ErrStalled) && o.complaint.Body == "" // else it is retrying an outage
	default:
		f = m.failure(o, result)
	}
	if f.Class == llm.QuotaSpent && !o.reset.IsZero() {
		f.Wait = max(time.Until(o.reset), 0)
	}
	f.Message = m.program.name + ": " + f.Message
	f.Usage = o.usage
	return llm.Reply{}, f
}

var (
	statusInText = regexp.MustCompile(`(?i)(?:status:?|error:) ([45]\d\d)\b`)
	errorLine    = regexp.MustCompile(`(?im)^\W*error\b.*`)
	wrongVersion = regexp.MustCompile(`(?i)unknown option|unexpected argument|unknown arguments?:|failed to parse model_catalog_json`)
)

// The exit codes of a script that cannot run its program.
const notExecutable, notFound = 126, 127

func (m model) failure(o *outcome, result proc.Result) *llm.Failure {
	c := o.complaint
	stderr := strings.TrimSpace(result.Output)
	lastLine := stderr[strings.LastIndexByte(stderr, '\n')+1:]
	c.Body = cmp.Or(c.Body, errorLine.FindString(stderr), lastLine, fmt.Sprintf("exit %d without a reply", result.Exit))
	if result.Exit == notExecutable || result.Exit == notFound || wrongVersion.MatchString(c.Body) {
		return &llm.Failure{Class: llm.Permanent, Message: c.Body, Hint: m.installHint(), Unbilled: !o.began}
	}
	if status := statusInText.FindStringSubmatch(c.Body); status != nil && c.Status == 0 {
		c.Status, _ = strconv.Atoi(status[1])
	}
	f := fault.Classify(m.Model, c)
	if !o.reset.IsZero() {
		f.Class = llm.QuotaSpent
	}
	// Not every program tells the status, but these are all refusals at the door.
	turnedDown := f.Unbilled || f.Class == llm.QuotaSpent || f.Class == llm.Permanent || f.Class == llm.Overflow
	f.Unbilled = turnedDown && !o.began && o.usage == nil
	return f
}

// startFailure tells a missing program from trouble with this machine.
func (m model) startFailure(err error) error {
	for _, missing := range []error{exec.ErrNotFound, exec.ErrDot, fs.ErrNotExist, fs.ErrPermission, syscall.ENOEXEC} {
		if errors.Is(err, missing) {
			return &llm.Failure{Class: llm.Permanent, Message: err.Error(), Hint: m.installHint(), Unbilled: true}
		}
	}
	return err
}

func (m model) installHint() string {
	return "run npm install -g " + m.program.npm + " and log in, or set the provider's command"
}
