package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
)

// These limits on a program's output are far above any real reply.
const (
	maxLineBytes   = 8 << 20
	maxOutputBytes = 128 << 20
)

// exitGrace is how long a program gets to exit once it has answered.
const exitGrace = 5 * time.Second

var errTooLong = errors.New("it printed far more than a reply")

// output reads a program's JSON Lines as they come, and stops the program when
// it stalls or must not go on.
type output struct {
	outcome      outcome
	read         func(*outcome, gjson.Result) bool
	stallTimeout time.Duration
	watchdog     *time.Timer
	stop         context.CancelCauseFunc
	line         []byte
	total        int
}

func newOutput(read func(*outcome, gjson.Result) bool, stallTimeout time.Duration, stop context.CancelCauseFunc) *output {
	watchdog := time.AfterFunc(stallTimeout, func() { stop(fmt.Errorf("%w: no data for %s", llm.ErrStalled, stallTimeout)) })
	return &output{read: read, stallTimeout: stallTimeout, watchdog: watchdog, stop: stop}
}

func (o *output) Write(p []byte) (int, error) {
	o.total += len(p)
	for piece := range bytes.Lines(p) {
		o.line = append(o.line, piece...)
		if max(len(o.line), o.outcome.text.Len()) > maxLineBytes || o.total > maxOutputBytes {
			o.stop(errTooLong)
			return 0, errTooLong
		}
		if piece[len(piece)-1] == '\n' {
			o.endLine()
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	line := o.line
	o.line = o.line[:0]
	// Programs also print notices that are not JSON.
	if o.outcome.halt || !json.Valid(line) {
		return
	}
	hasContent := o.read(&o.outcome, gjson.ParseBytes(line))
	o.outcome.hasContent = o.outcome.hasContent || hasContent
	switch {
	case o.outcome.halt:
		o.stop(nil)
	case o.outcome.finish != "":
		o.watchdog.Reset(min(exitGrace, o.stallTimeout))
	case hasContent:
		o.watchdog.Reset(o.stallTimeout)
	}
}

func (o *output) close() {
	o.endLine()
	o.watchdog.Stop()
}
