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

// client follows no redirect, because that would give the webhook's secret address to another host as the referrer.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// sendToWebhook posts a message to a service. Its error quotes neither Go's error nor the service's reply,
// because both may contain the webhook's address, which is a secret.
func sendToWebhook(ctx context.Context, t fleet.NotifyTarget, m Message) *sendError {
	p := payloadBuilders[t.Kind](m)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, string(t.URL), bytes.NewReader(p.body))
	if err != nil {
		return &sendError{text: "its address is not valid"}
	}
	if p.query != nil {
		query := req.URL.Query()
		maps.Copy(query, p.query)
		req.URL.RawQuery = query.Encode()
	}
	req.Header = p.header
	req.Header.Set("User-Agent", "bob")
	if t.Token != "" {
		req.Header.Set("Authorization", "Bearer "+string(t.Token))
	}
	resp, err := client.Do(req)
	if err != nil {
		return &sendError{text: describeNetworkError(ctx, err), temporary: true}
	}
	defer resp.Body.Close()
	return responseError(t.Kind, resp)
}

// responseError returns the error for a service's response, or nil if it accepted the message.
func responseError(kind fleet.NotifyKind, resp *http.Response) *sendError {
	code := resp.StatusCode
	text := fmt.Sprintf("it answered HTTP %d %s", code, http.StatusText(code))
	switch {
	case code/100 == 2:
		return nil
	case code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code/100 == 5:
		return &sendError{text: text, temporary: true, retryAfter: retryAfter(resp)}
	case kind == fleet.Ntfy && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		return &sendError{text: text + "; check token_env, and that the token may write to the topic"}
	default:
		return &sendError{text: text + "; check the webhook's address, and its kind"}
	}
}

// describeNetworkError says why a request failed, without the address.
func describeNetworkError(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return timeoutText
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name could not be resolved"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "the connection failed"
}

const maxRetryAfter = time.Hour

// retryAfter returns the delay that a service asks for, in the Retry-After header or in Discord's retry_after
// field. It returns 0 if there is neither, as with ntfy.
func retryAfter(resp *http.Response) time.Duration {
	if delay := wait.RetryAfter(resp.Header, time.Now()); delay > 0 {
		return min(delay, maxRetryAfter)
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	if seconds := gjson.GetBytes(body, "retry_after").Float(); seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
