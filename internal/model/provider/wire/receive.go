package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/model/provider/fault"
)

// Assembler builds one reply in one dialect.
type Assembler interface {
	// Add takes an event, or the whole of a reply that was not streamed. It
	// returns how many bytes of text, reasoning and calls that brought.
	Add(event gjson.Result) int
	// Finished reports whether the provider has said why the reply ended.
	Finished() bool
	// Usage is the final count. It is nil when there is none, or only a part.
	Usage() *llm.Usage
	// Reply is the finished reply, less its usage.
	Reply() (llm.Reply, *llm.Failure)
}

// A server may stream for ever. These bounds are far beyond an honest reply,
// in bytes: a base, and a share for each token of the output limit.
const (
	dataBase, dataPerToken = 1 << 20, 32
	wireBase, wirePerToken = 16 << 20, 1024
)

// linger is how long a server gets to close a finished stream, so that its
// connection can be used again.
const linger = 100 * time.Millisecond

var errTooLong = errors.New("the reply ran far past the output limit")

// reception is one response being read.
type reception struct {
	*Client
	assembler Assembler
	watchdog  *time.Timer
	header    http.Header
	data      int
}

func (c *Client) receive(ctx context.Context, res *http.Response, watchdog *time.Timer, a Assembler) (llm.Reply, *llm.Failure) {
	r := reception{Client: c, assembler: a, watchdog: watchdog, header: res.Header}
	body := bufio.NewReader(http.MaxBytesReader(nil, res.Body, wireBase+wirePerToken*int64(c.model.MaxOutput)))

	var err error
	if streamed(body) {
		err = r.stream(body)
	} else {
		err = r.whole(body)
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
	case a.Finished(): // a break after this point loses only the usage
		return a.Reply()
	case err != nil:
		return llm.Reply{}, &llm.Failure{Class: llm.Transient, Message: "the reply broke off: " + cause(ctx, err)}
	default:
		return llm.Reply{}, &llm.Failure{Class: llm.Transient, Message: "the reply ended without a finish reason"}
	}
}

// streamed skips the blank lines that keep a connection alive, and looks at what
// follows. Gateways get Content-Type wrong too often for it to decide.
func streamed(body *bufio.Reader) bool {
	for {
		first, _, err := body.ReadRune()
		if err != nil {
			return true // reading the stream meets the error again
		}
		if !strings.ContainsRune(" \t\r\n\uFEFF", first) {
			_ = body.UnreadRune()
			return !strings.ContainsRune("{[<", first)
		}
	}
}

func (r *reception) whole(body io.Reader) error {
	data, err := io.ReadAll(body)
	switch {
	case err != nil:
		return err
	case data[0] == '<':
		return r.complaint(data)
	case !json.Valid(data):
		return errors.New("it is not JSON")
	}
	if err := r.add(data); err != nil || r.assembler.Finished() {
		return err
	}
	return r.complaint(data)
}

func (r *reception) stream(body io.Reader) error {
	// Some servers leave out the blank line that ends the last event.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(body, strings.NewReader("\n\n")))})
	for events.Next() {
		event := events.Event()
		data := bytes.TrimSpace(event.Data)
		switch {
		case event.Type == "error":
			return r.complaint(data)
		case event.Type == "ping", keepAlives[string(data)]:
			continue
		case string(data) == "[DONE]":
			r.drain(body)
			return nil
		case !json.Valid(data): // to go on would leave a hole in the reply
			return errors.Join(errors.New("an event is not JSON"), events.Err())
		}
		if err := r.add(data); err != nil {
			return err
		}
		if lastEvents[gjson.GetBytes(data, "type").Str] {
			r.drain(body)
			return nil
		}
	}
	return events.Err()
}

var (
	keepAlives = map[string]bool{"": true, "ping": true, "keep-alive": true, ": keep-alive": true}
	lastEvents = map[string]bool{"message_stop": true, "response.completed": true, "response.incomplete": true}
)

func (r *reception) add(data []byte) error {
	event := gjson.ParseBytes(data)
	n := r.assembler.Add(event)
	if fault.IsErrorBody(event) {
		return r.complaint(data)
	}
	if n > 0 {
		r.watchdog.Reset(r.stall)
	}
	r.data += n
	if r.data > dataBase+dataPerToken*r.model.MaxOutput {
		return errTooLong
	}
	return nil
}

func (r *reception) complaint(data []byte) *llm.Failure {
	return fault.Classify(r.model, fault.Response{Status: http.StatusOK, Header: r.header, Body: string(data)})
}

func (r *reception) drain(body io.Reader) {
	r.watchdog.Reset(linger)
	_, _ = io.Copy(io.Discard, body)
}
