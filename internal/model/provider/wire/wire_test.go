package wire

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// textAssembler reads a minimal dialect, whose events are {"text": "…"} and {"stop": true}.
type textAssembler struct {
	text     strings.Builder
	finished bool
}

func (a *textAssembler) Add(event gjson.Result) int {
	a.finished = a.finished || event.Get("stop").Bool()
	n, _ := a.text.WriteString(event.Get("text").Str)
	return n
}

func (a *textAssembler) Finished() bool    { return a.finished }
func (a *textAssembler) Usage() *llm.Usage { return nil }

func (a *textAssembler) Reply() (llm.Reply, *llm.Failure) {
	return llm.Reply{Message: llm.Message{Text: a.text.String()}}, nil
}

const (
	helloEvent = "data: {\"text\":\"Hello.\"}\n\n"
	stopEvent  = "data: {\"stop\":true}\n\n"
	hello      = helloEvent + stopEvent
)

func newClient(t *testing.T, baseURL string) *Client {
	t.Helper()
	m := &fleet.Model{MaxOutput: 100_000, Provider: &fleet.Provider{BaseURL: baseURL, Key: "made-up"}}
	c, err := New(m, time.Minute, Dialect{Path: "chat/completions", Headers: map[string]string{"Api-Version": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func serve(t *testing.T, handler http.HandlerFunc) (baseURL string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func call(t *testing.T, c *Client) error {
	caller := llm.Caller{Run: "r1", Sprint: "parser", Role: llm.Worker}
	_, err := c.Call(t.Context(), caller, Body{}, &textAssembler{})
	return err
}

// receiveText reads body as a successful response, and returns the text of the reply.
func receiveText(t *testing.T, body io.Reader) (string, *llm.Failure) {
	watchdog := time.NewTimer(time.Minute)
	defer watchdog.Stop()
	res := &http.Response{Body: io.NopCloser(body)}
	reply, failure := newClient(t, "http://127.0.0.1").receive(t.Context(), res, watchdog, &textAssembler{})
	return reply.Message.Text, failure
}

func TestEndpointIsUnderTheBaseURL(t *testing.T) {
	targets := make(chan string, 1)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		targets <- r.Method + " " + r.RequestURI
		_, _ = io.WriteString(w, hello)
	})
	for base, want := range map[string]string{
		"":          "POST /chat/completions",
		"/":         "POST /chat/completions",
		"/v1":       "POST /v1/chat/completions",
		"/v1/":      "POST /v1/chat/completions",
		"/a%2Fb/v1": "POST /a%2Fb/v1/chat/completions",
		"/v1?v=2":   "POST /v1/chat/completions?v=2",
	} {
		if err := call(t, newClient(t, url+base)); err != nil {
			t.Fatal(err)
		}
		if got := <-targets; got != want {
			t.Errorf("base %q: got %s, want %s", base, got, want)
		}
	}
}

func TestHeadersComeFromTheFleetAndNotFromTheEnvironment(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY"} {
		t.Setenv(name, "inherited")
	}
	headers := make(chan http.Header, 1)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		headers <- r.Header
		_, _ = io.WriteString(w, hello)
	})
	if err := call(t, newClient(t, url)); err != nil {
		t.Fatal(err)
	}
	want := http.Header{
		"Accept":          {"application/json"},
		"Accept-Encoding": {"gzip"},
		"Api-Version":     {"1"},
		"Authorization":   {"Bearer made-up"},
		"Content-Length":  {"3"},
		"Content-Type":    {"application/json"},
		"User-Agent":      {"bob"},
		"X-Bob-Call":      {"r1/parser/worker"},
	}
	if got := <-headers; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestProxyComesFromTheEnvironment(t *testing.T) {
	// The standard library reads the variables once and never proxies loopback, so this compares the functions.
	if reflect.ValueOf(transport.Proxy).Pointer() != reflect.ValueOf(http.ProxyFromEnvironment).Pointer() {
		t.Error("the transport does not use http.ProxyFromEnvironment")
	}
}

func TestFailedRequestIsNeitherRetriedNorRedirected(t *testing.T) {
	const hangUp = 0
	for _, status := range []int{hangUp, 301, 302, 307, 308, 408, 409, 429, 500, 503} {
		var requests atomic.Int32
		c := newClient(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			// The first request succeeds, so that the second goes over a reused connection.
			if requests.Add(1) == 1 {
				_, _ = io.WriteString(w, hello)
				return
			}
			if status == hangUp {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
		}))
		if err := call(t, c); err != nil {
			t.Fatal(err)
		}
		if err := call(t, c); err == nil || requests.Load() != 2 {
			t.Errorf("status %d: got %v after %d requests, want a failure after 2", status, err, requests.Load())
		}
	}
}

func TestStreamFormats(t *testing.T) {
	for name, body := range map[string]string{
		"LF":                        hello,
		"CRLF":                      strings.ReplaceAll(hello, "\n", "\r\n"),
		"CR":                        strings.ReplaceAll(hello, "\n", "\r"),
		"comments":                  ": wait\n\n:\n\n: a\n" + helloEvent + ": b\n\n" + stopEvent,
		"no space":                  strings.ReplaceAll(hello, "data: ", "data:"),
		"byte-order mark":           "\uFEFF" + hello,
		"leading blank lines":       "\r\n\n \n" + hello,
		"no final line end":         strings.TrimSpace(hello),
		"data on two lines":         "data: {\"text\":\ndata: \"Hello.\"}\n\n" + stopEvent,
		"events without data":       "id: 1\n\nevent: start\n\nretry: 5\n\nunknown: x\n\n" + hello,
		"pings":                     "event: ping\ndata: ?\n\ndata: keep-alive\n\n" + hello,
		"text after [DONE]":         hello + "data: [DONE]\n\n" + helloEvent,
		"not streamed, with a mark": "\uFEFF\n{\"text\":\"Hello.\",\"stop\":true}",
	} {
		for _, reader := range []io.Reader{strings.NewReader(body), iotest.OneByteReader(strings.NewReader(body))} {
			if got, failure := receiveText(t, reader); got != "Hello." {
				t.Errorf("%s, from a %T: got %q and %v", name, reader, got, failure)
			}
		}
	}
}

func TestEventCutOffByAReadErrorIsDiscarded(t *testing.T) {
	for cut := range len(stopEvent) + 1 {
		body := io.MultiReader(strings.NewReader(helloEvent+stopEvent[:cut]), iotest.ErrReader(errors.New("reset")))
		got, failure := receiveText(t, body)
		want := "the reply broke off: reset"
		if cut == len(stopEvent) {
			want = "Hello."
		}
		if failure != nil {
			got = failure.Message
		}
		if got != want {
			t.Errorf("cut after %q: got %q, want %q", stopEvent[:cut], got, want)
		}
	}
}

// smallReader returns at most 64 bytes from each read.
type smallReader struct{ source io.Reader }

func (s smallReader) Read(p []byte) (int, error) { return s.source.Read(p[:min(len(p), 64)]) }

func TestLargeEventMayArriveInSmallPieces(t *testing.T) {
	long := strings.Repeat("x", 2<<20)
	body := strings.NewReader("data: {\"text\":\"" + long + "\"}\n\n" + stopEvent)
	if got, failure := receiveText(t, smallReader{body}); got != long {
		t.Errorf("got %d bytes and %v, want %d bytes", len(got), failure, len(long))
	}
}

func TestLineReaderJoinsReadsUpToALineEnd(t *testing.T) {
	lines := lineReader{iotest.OneByteReader(strings.NewReader("one\ntwo\rlonger than eight"))}
	for _, want := range []string{"one\n", "two\r", "longer t", "han eigh", "t"} {
		buffer := make([]byte, 8)
		n, err := lines.Read(buffer)
		if got := string(buffer[:n]); got != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
