package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/model/provider/fault"
)

// Assembler builds one reply from the events of one dialect.
type Assembler interface {
	// Add reads one event, or the whole of a reply that was not streamed.
	// It returns how many bytes of text, reasoning and tool calls the event held.
	Add(event gjson.Result) int
	// Finished reports whether the provider has said why the reply ended.
	Finished() bool
	// Usage returns the final token count, or nil if the provider sent none or only a part.
	Usage() *llm.Usage
	// Reply returns the finished reply, without its usage.
	Reply() (llm.Reply, *llm.Failure)
}

// A faulty server may stream for ever, so both the content of a reply and the HTTP body that carries it are limited.
// Each limit is a base plus an allowance for every token of the model's output limit, and is far above any real reply.
const (
	baseContentBytes     = 1 << 20
	contentBytesPerToken = 32
	baseBodyBytes        = 16 << 20
	bodyBytesPerToken    = 1024
)

// drainTimeout is how long a server gets to close a finished stream, so that its connection can be reused.
const drainTimeout = 100 * time.Millisecond

var errTooLong = errors.New("the reply ran far past the output limit")

var (
	// keepAlives holds the data of events that only keep the connection open.
	keepAlives = map[string]bool{"": true, "ping": true, "keep-alive": true, ": keep-alive": true}
	// finalEvents holds the event types that end a stream in the dialects that send no "[DONE]".
	finalEvents = map[string]bool{"message_stop": true, "response.completed": true, "response.incomplete": true}
)

// receiver reads one response.
type receiver struct {
	*Client
	assembler    Assembler
	watchdog     *time.Timer
	header       http.Header
	contentBytes int
}

// receive reads a successful response, streamed or not, and returns the reply that the assembler builds from it.
func (c *Client) receive(ctx context.Context, res *http.Response, watchdog *time.Timer, a Assembler) (llm.Reply, *llm.Failure) {
	r := receiver{Client: c, assembler: a, watchdog: watchdog, header: res.Header}
	maxBodyBytes := baseBodyBytes + bodyBytesPerToken*int64(c.model.MaxOutput)
	body := bufio.NewReader(text.NewReader(http.MaxBytesReader(nil, res.Body, maxBodyBytes)))

	var err error
	if isStream(body) {
		err = r.readStream(body)
	} else {
		err = r.readWhole(body)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = errTooLong
	}
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		return llm.Reply{}, f
	}
	switch {
	case errors.Is(err, errTooLong):
		return llm.Reply{}, &llm.Failure{Class: llm.Transient, Message: err.Error()}
	case a.Finished():
		// A connection that breaks after the finish reason loses only the usage.
		return a.Reply()
	case err != nil:
		return llm.Reply{}, &llm.Failure{Class: llm.Transient, Message: "the reply broke off: " + describeError(ctx, err)}
	default:
		return llm.Reply{}, &llm.Failure{Class: llm.Transient, Message: "the reply ended without a finish reason"}
	}
}

// isStream reports whether body holds server-sent events rather than JSON or HTML. It skips the blank lines that keep
// a connection alive, and looks at the next byte, because gateways too often send the wrong Content-Type.
func isStream(body *bufio.Reader) bool {
	for {
		first, _, err := body.ReadRune()
		if err != nil {
			// readStream meets the same error, and reports it.
			return true
		}
		if !strings.ContainsRune(" \t\r\n", first) {
			_ = body.UnreadRune()
			return !strings.ContainsRune("{[<", first)
		}
	}
}

// readWhole reads a reply that was not streamed.
func (r *receiver) readWhole(body io.Reader) error {
	data, err := io.ReadAll(body)
	switch {
	case err != nil:
		return err
	case data[0] == '<':
		return r.classify(string(data))
	case !json.Valid(data):
		return errors.New("it is not JSON")
	}
	if err := r.add(gjson.ParseBytes(data)); err != nil {
		return err
	}
	if !r.assembler.Finished() {
		return r.classify(string(data))
	}
	return nil
}

// readStream reads server-sent events until the final one. An event that a read error cuts short is discarded.
func (r *receiver) readStream(body io.Reader) error {
	// Some servers leave out the blank line that ends the last event.
	terminated := io.MultiReader(lineReader{body}, strings.NewReader("\n\n"))
	// The limit on the whole body is the only limit on one event.
	for event, err := range sse.Read(terminated, &sse.ReadConfig{MaxEventSize: math.MaxInt}) {
		data := strings.TrimSpace(event.Data)
		switch {
		case err != nil:
			return err
		case event.Type == "error":
			return r.classify(data)
		case event.Type == "ping", keepAlives[data]:
			continue
		case data == "[DONE]":
			r.drain(body)
			return nil
		case !json.Valid([]byte(data)):
			// Skipping the event would leave a hole in the reply.
			return errors.New("an event is not JSON")
		}
		parsed := gjson.Parse(data)
		if err := r.add(parsed); err != nil {
			return err
		}
		if finalEvents[parsed.Get("type").Str] {
			r.drain(body)
			return nil
		}
	}
	return nil
}

// add passes one event to the assembler. Only an event with content resets the watchdog.
func (r *receiver) add(event gjson.Result) error {
	n := r.assembler.Add(event)
	if fault.IsErrorBody(event) {
		return r.classify(event.Raw)
	}
	if n > 0 {
		r.watchdog.Reset(r.stallTimeout)
	}
	r.contentBytes += n
	if r.contentBytes > baseContentBytes+contentBytesPerToken*r.model.MaxOutput {
		return errTooLong
	}
	return nil
}

// classify returns the failure for an error that the server sent with status 200.
func (r *receiver) classify(body string) *llm.Failure {
	return fault.Classify(r.model, fault.Response{Status: http.StatusOK, Header: r.header, Body: body})
}

func (r *receiver) drain(body io.Reader) {
	r.watchdog.Reset(drainTimeout)
	_, _ = io.Copy(io.Discard, body)
}

// lineReader joins small reads, and returns only once it has a line end, a full buffer or an error.
// The event parser scans an unfinished event from its start after every read, so without this
// a large event that arrives in small pieces would take quadratic time.
type lineReader struct{ source io.Reader }

func (l lineReader) Read(p []byte) (int, error) {
	total := 0
	for total < len(p) {
		n, err := l.source.Read(p[total:])
		hasLineEnd := bytes.ContainsAny(p[total:total+n], "\r\n")
		total += n
		if err != nil || hasLineEnd {
			return total, err
		}
	}
	return total, nil
}
