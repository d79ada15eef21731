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

// Bounds in bytes on what a program may print, far beyond any honest reply.
const (
	longestLine   = 8 << 20
	longestOutput = 128 << 20
)

// exitGrace is how long a program gets to exit once it has answered.
const exitGrace = 5 * time.Second

var errTooLong = errors.New("it printed far more than a reply")

// output reads a program's JSON Lines as they come, and stops the program when
// it stalls or must not go on.
type output struct {
	outcome  outcome
	read     func(*outcome, gjson.Result) bool
	silence  time.Duration
	watchdog *time.Timer
	stop     context.CancelCauseFunc
	line     []byte
	total    int
}

func watch(read func(*outcome, gjson.Result) bool, silence time.Duration, stop context.CancelCauseFunc) *output {
	watchdog := time.AfterFunc(silence, func() { stop(fmt.Errorf("%w: no data for %s", llm.ErrStalled, silence)) })
	return &output{read: read, silence: silence, watchdog: watchdog, stop: stop}
}

func (o *output) Write(p []byte) (int, error) {
	o.total += len(p)
	for piece := range bytes.Lines(p) {
		o.line = append(o.line, piece...)
		if max(len(o.line), o.outcome.text.Len()) > longestLine || o.total > longestOutput {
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
	if o.outcome.halt || !json.Valid(line) { // programs print notices too
		return
	}
	data := o.read(&o.outcome, gjson.ParseBytes(line))
	o.outcome.began = o.outcome.began || data
	switch {
	case o.outcome.halt:
		o.stop(nil)
	case o.outcome.finish != "":
		o.watchdog.Reset(min(exitGrace, o.silence))
	case data:
		o.watchdog.Reset(o.silence)
	}
}

func (o *output) close() {
	o.endLine()
	o.watchdog.Stop()
}
