// Package wire sends one model call over HTTP and reads its streamed reply, for any API dialect.
// Start reading at [Client.Complete].
//
// The package retries nothing, follows no redirect, and reads no environment variable except the proxy's.
// It uses no vendor SDK, because their types drop the fields that other vendors add and reject the ones that they change.
package wire

import (
	"bytes"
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

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/quirk"
)

// maxErrorBytes limits how much of an HTTP error's body is read.
const maxErrorBytes = 64 << 10

// transport is shared, so that models at one provider share connections.
// It is used without an [http.Client], which would follow redirects.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	MaxIdleConnsPerHost: 32,
	IdleConnTimeout:     50 * time.Second,
	TLSHandshakeTimeout: 30 * time.Second,
	// Without pings, every retry would reuse the same dead connection.
	HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
}

// Dialect describes the format of one API's requests and replies.
type Dialect struct {
	// Path is the endpoint, relative to the provider's base URL.
	Path    string
	Headers map[string]string
	// Prepare returns the body of a request, and the assembler that will read its reply.
	Prepare func(*fleet.Model, llm.Request, quirk.Set) (Body, Assembler)
}

// Client calls one model.
type Client struct {
	model        *fleet.Model
	stallTimeout time.Duration
	dialect      Dialect
	endpoint     string
	quirks       atomic.Uint32
}

// New returns a client that calls m in the dialect d. A call fails if it brings no content for stallTimeout.
func New(m *fleet.Model, stallTimeout time.Duration, d Dialect) (*Client, error) {
	base, err := url.Parse(m.Provider.BaseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("base_url must start with http:// or https://")
	}
	if strings.ContainsFunc(string(m.Provider.Key), func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fmt.Errorf("the key in %s holds a line break or another stray character", m.Provider.KeyEnv)
	}
	c := &Client{model: m, stallTimeout: stallTimeout, dialect: d, endpoint: base.JoinPath(d.Path).String()}
	c.quirks.Store(uint32(quirk.Expected(m)))
	return c, nil
}

// Complete makes one attempt at a chat request. If the server's error reveals a quirk that the request did not
// allow for, the client remembers the quirk and reports a transient failure, so that the caller tries again.
func (c *Client) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	known := quirk.Set(c.quirks.Load())
	body, assembler := c.dialect.Prepare(c.model, req, known)
	reply, err := c.Call(ctx, req.Caller, body, assembler)
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		if learned := quirk.FromFailure(f.Message) &^ known; learned != 0 {
			c.quirks.Or(uint32(learned))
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
	watchdog := time.AfterFunc(c.stallTimeout, func() {
		cancel(fmt.Errorf("%w: no data for %s", llm.ErrStalled, c.stallTimeout))
	})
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

// post sends the request, and returns the response if its status is a success.
func (c *Client) post(ctx context.Context, caller llm.Caller, data []byte) (*http.Response, *llm.Failure) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}

	res, err := c.roundTrip(httptrace.WithClientTrace(ctx, trace), caller, data)
	switch {
	case err != nil && !connected.Load():
		return nil, &llm.Failure{
			Class:    llm.Transient,
			Message:  "cannot connect: " + describeError(ctx, err),
			Hint:     "check base_url, the network and that the server is running",
			Unbilled: true,
		}
	case err != nil:
		return nil, &llm.Failure{Class: llm.Transient, Message: describeError(ctx, err)}
	case res.StatusCode < http.StatusMultipleChoices:
		return res, nil
	}
	defer res.Body.Close()
	if res.StatusCode < http.StatusBadRequest {
		return nil, &llm.Failure{
			Class:    llm.Permanent,
			Message:  fmt.Sprintf("HTTP %d: redirected to %s", res.StatusCode, res.Header.Get("Location")),
			Hint:     "bob follows no redirect; set base_url to the final address",
			Unbilled: true,
		}
	}
	// If the body is cut short, the status is enough to classify the failure.
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes))
	return nil, fault.Classify(c.model, fault.Response{Status: res.StatusCode, Header: res.Header, Body: string(body)})
}

func (c *Client) roundTrip(ctx context.Context, caller llm.Caller, data []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	// The vendors' SDKs send this even when they ask for a stream, so it is what gateways expect.
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "bob")
	req.Header.Set("X-Bob-Call", caller.Header())
	if key := string(c.model.Provider.Key); key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	for name, value := range c.dialect.Headers {
		req.Header.Set(name, value)
	}
	return transport.RoundTrip(req)
}

// describeError returns why a connection failed. It leaves out the URL, which may hold a secret.
func describeError(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return context.Cause(ctx).Error()
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	return err.Error()
}
