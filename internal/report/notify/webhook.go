package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/wait"
	"bob/internal/config/fleet"
)

// A redirect would hand the address, as the referrer, to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// post repeats neither an error nor a reply, since both may quote the address.
func post(ctx context.Context, t fleet.NotifyTarget, m Message) *failure {
	l := services[t.Kind](m)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, string(t.URL), bytes.NewReader(l.body))
	if err != nil {
		return &failure{text: "its address is not valid"}
	}
	if l.query != nil {
		query := req.URL.Query()
		maps.Copy(query, l.query)
		req.URL.RawQuery = query.Encode()
	}
	req.Header = l.header
	req.Header.Set("User-Agent", "bob")
	if t.Token != "" {
		req.Header.Set("Authorization", "Bearer "+string(t.Token))
	}
	resp, err := client.Do(req)
	if err != nil {
		return &failure{text: unreached(ctx, err), passing: true}
	}
	defer resp.Body.Close()
	f := &failure{text: fmt.Sprintf("it answered HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))}
	switch code := resp.StatusCode; {
	case code/100 == 2:
		return nil
	case code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code/100 == 5:
		f.passing = true
		f.wait = askedWait(resp)
	case t.Kind == fleet.Ntfy && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		f.text += "; check token_env, and that the token may write to the topic"
	default:
		f.text += "; check the webhook's address, and its kind"
	}
	return f
}

func unreached(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return tooSlow
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host's name could not be looked up"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "the connection failed"
}

const longestWait = time.Hour

// askedWait reads Retry-After, or else Discord's retry_after. ntfy gives neither.
func askedWait(resp *http.Response) time.Duration {
	if wait := wait.RetryAfter(resp.Header, time.Now()); wait > 0 {
		return min(wait, longestWait)
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	if seconds := gjson.GetBytes(body, "retry_after").Float(); seconds > 0 {
		return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
	}
	return 0
}
