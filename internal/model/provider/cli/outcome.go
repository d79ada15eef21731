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

// finishCutOff is the finish reason of a reply that the output limit ended.
const finishCutOff = "max_tokens"

// outcome is what a program has reported so far.
type outcome struct {
	text     strings.Builder
	servedBy string
	session  string
	// finish is why the reply ended. It is empty until then.
	finish string
	usage  *llm.Usage
	// partialUsage is the count so far for a reply that is under way.
	partialUsage llm.Usage
	// serverError is the error that the program relayed from its server.
	serverError fault.Response
	// reset is when the plan's quota resets, if it is spent.
	reset time.Time
	// hasContent is set once the model has produced any content.
	hasContent bool
	// halt is set when the program must be stopped at once.
	halt bool
	// failure is why the program was stopped. It is nil if finish gives the reason.
	failure *llm.Failure
}

// addText adds a message to the reply.
func (o *outcome) addText(text string) {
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

// abortBrokenStream stops a program whose stream ended early. Otherwise each of the programs would present a
// fragment as the reply, join two replies, or ask again for ever.
func (o *outcome) abortBrokenStream() {
	o.usage = nil
	o.abort(llm.Transient, "the reply broke off", "")
}

// abortForOwnTool stops a program that has a tool of its own, which would act outside bob's sandbox. That can
// happen when a new version changes what the flags mean.
func (o *outcome) abortForOwnTool(tool string) {
	o.abort(llm.Permanent, "its own tool "+tool+" is on", "install the version that docs/providers.md names")
}

// toReply returns the reply or the failure of a finished program. stopped is why bob ended the program, if it
// did.
func (m model) toReply(o *outcome, result proc.Result, stopped error) (llm.Reply, error) {
	exitedCleanly := result.OK() || stopped != nil
	finished := o.finish != "" && o.serverError.Body == "" && !errors.Is(stopped, errTooLong)
	var f *llm.Failure
	switch {
	case o.failure != nil:
		f = o.failure
	case finished && exitedCleanly:
		f = fault.FromFinishReason(o.finish)
		if f == nil {
			message := llm.Message{Text: o.text.String()}
			return llm.Reply{Message: message, Usage: o.usage, CutOff: o.finish == finishCutOff, ServedBy: o.servedBy}, nil
		}
	case stopped != nil:
		f = &llm.Failure{Class: llm.Transient, Message: strings.TrimSuffix(stopped.Error()+": "+o.serverError.Body, ": ")}
		// A silent program that has reported an error is retrying during an outage, which is not a stall.
		f.Stalled = errors.Is(stopped, llm.ErrStalled) && o.serverError.Body == ""
	default:
		f = m.classifyExit(o, result)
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

// These are the exit codes of a wrapper script that cannot run its program.
const (
	notExecutable = 126
	notFound      = 127
)

// classifyExit returns the failure of a program that exited by itself without a reply.
func (m model) classifyExit(o *outcome, result proc.Result) *llm.Failure {
	c := o.serverError
	stderr := strings.TrimSpace(result.Output)
	lastLine := stderr[strings.LastIndexByte(stderr, '\n')+1:]
	c.Body = cmp.Or(c.Body, errorLine.FindString(stderr), lastLine, fmt.Sprintf("exit %d without a reply", result.Exit))
	if result.Exit == notExecutable || result.Exit == notFound || wrongVersion.MatchString(c.Body) {
		return &llm.Failure{Class: llm.Permanent, Message: c.Body, Hint: m.installHint(), Unbilled: !o.hasContent}
	}
	if status := statusInText.FindStringSubmatch(c.Body); status != nil && c.Status == 0 {
		c.Status, _ = strconv.Atoi(status[1])
	}
	f := fault.Classify(m.Model, c)
	if !o.reset.IsZero() {
		f.Class = llm.QuotaSpent
	}
	// Not every program reports the HTTP status, but failures of these classes are rejections before any
	// work.
	rejected := f.Unbilled || f.Class == llm.QuotaSpent || f.Class == llm.Permanent || f.Class == llm.Overflow
	f.Unbilled = rejected && !o.hasContent && o.usage == nil
	return f
}

// startFailure returns a model failure if the program is missing or cannot be run, and any other error as it
// is.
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
