// Package wire carries one streamed call over HTTP, for any dialect.
//
// The OpenAI SDK sends the request and splits the stream into events. Its types
// are not used: they drop the fields that vendors add, and fail on the ones that
// vendors bend.
package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/quirk"
)

// longestError bounds the body of an HTTP error.
const longestError = 64 << 10

// Dialect is one API's way to ask and to answer.
type Dialect struct {
	Path    string // under the provider's base URL
	Headers map[string]string
	// Prepare returns the body of a request, and what will read its reply.
	Prepare func(*fleet.Model, llm.Request, quirk.Set) (Body, Assembler)
}

// Client calls one model.
type Client struct {
	model   *fleet.Model
	stall   time.Duration
	dialect Dialect
	sdk     *openai.Client
	quirks  atomic.Uint32
}

// New returns m, reached in the dialect d.
func New(m *fleet.Model, stall time.Duration, d Dialect) (*Client, error) {
	base, err := url.Parse(m.Provider.BaseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("base_url must start with http:// or https://")
	}
	if strings.ContainsFunc(string(m.Provider.Key), func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fmt.Errorf("the key in %s holds a line break or another stray character", m.Provider.KeyEnv)
	}
	options := []option.RequestOption{
		option.WithBaseURL(m.Provider.BaseURL),
		option.WithHTTPClient(sender{}),
		option.WithMaxRetries(0),
		option.WithHeader("User-Agent", "bob"),
	}
	if key := string(m.Provider.Key); key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	for name, value := range d.Headers {
		options = append(options, option.WithHeader(name, value))
	}
	// openai.NewClient would take a key and headers from the environment.
	c := &Client{model: m, stall: stall, dialect: d, sdk: &openai.Client{Options: options}}
	c.quirks.Store(uint32(quirk.Expected(m)))
	return c, nil
}

// Complete makes one attempt. If the server's complaint shows a quirk that the
// request did not allow for, the failure is passing: the next request will.
func (c *Client) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	known := quirk.Set(c.quirks.Load())
	body, assembler := c.dialect.Prepare(c.model, req, known)
	reply, err := c.Call(ctx, req.Caller, body, assembler)
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		if news := quirk.FromFailure(f.Message) &^ known; news != 0 {
			c.quirks.Or(uint32(news))
			f.Class = llm.Transient
			f.Hint = "the next attempt allows for this"
		}
	}
	return reply, err
}

// Call sends one request, and feeds the response to the assembler.
func (c *Client) Call(ctx context.Context, caller llm.Caller, body Body, a Assembler) (llm.Reply, error) {
	data, err := body.encode(c.model.Params)
	if err != nil {
		return llm.Reply{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.stall, func() { cancel(fmt.Errorf("%w: no data for %s", llm.ErrStalled, c.stall)) })
	defer watchdog.Stop()

	res, failure := c.post(ctx, caller, data)
	if failure != nil {
		failure.Stalled = !failure.Unbilled && errors.Is(context.Cause(ctx), llm.ErrStalled)
		return llm.Reply{}, failure
	}
	defer res.Body.Close()
	reply, failure := c.receive(ctx, res, watchdog, a)
	if failure != nil {
		failure.Usage = a.Usage()
		failure.Stalled = errors.Is(context.Cause(ctx), llm.ErrStalled)
		return llm.Reply{}, failure
	}
	reply.Usage = a.Usage()
	return reply, nil
}

// post returns the response if its status is a success.
func (c *Client) post(ctx context.Context, caller llm.Caller, data []byte) (*http.Response, *llm.Failure) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	var res *http.Response
	err := c.sdk.Post(ctx, c.dialect.Path, data, &res, option.WithHeader("X-Bob-Call", caller.Header()))
	switch {
	case res == nil && !connected.Load():
		return nil, &llm.Failure{Class: llm.Transient, Message: "cannot connect: " + cause(ctx, err), Unbilled: true,
			Hint: "check base_url, the network and that the server is running"}
	case res == nil:
		return nil, &llm.Failure{Class: llm.Transient, Message: cause(ctx, err)}
	case res.StatusCode < http.StatusMultipleChoices:
		return res, nil
	}
	defer res.Body.Close()
	if res.StatusCode < http.StatusBadRequest {
		return nil, &llm.Failure{Class: llm.Permanent, Unbilled: true, Hint: "bob follows no redirect; set base_url to the final address",
			Message: fmt.Sprintf("HTTP %d: redirected to %s", res.StatusCode, res.Header.Get("Location"))}
	}
	text, _ := io.ReadAll(res.Body) // the status is enough when the body breaks off
	return nil, fault.Classify(c.model, fault.Response{Status: res.StatusCode, Header: res.Header, Body: string(text)})
}

// cause names why a connection failed, without the URL, which may hold a secret.
func cause(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return context.Cause(ctx).Error()
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	return err.Error()
}

// transport is shared, so that models at one provider share connections.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	MaxIdleConnsPerHost: 32,
	IdleConnTimeout:     50 * time.Second,
	TLSHandshakeTimeout: 30 * time.Second,
	// Without pings, every retry would go down the same dead connection.
	HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
}

// sender is the SDK's way to the network. It follows no redirect.
type sender struct{}

func (sender) Do(req *http.Request) (*http.Response, error) {
	for name := range req.Header {
		if strings.HasPrefix(name, "X-Stainless-") { // these describe the SDK and this machine
			delete(req.Header, name)
		}
	}
	res, err := transport.RoundTrip(req)
	if err == nil && res.StatusCode >= http.StatusMultipleChoices {
		res.Body = http.MaxBytesReader(nil, res.Body, longestError)
	}
	return res, err
}
