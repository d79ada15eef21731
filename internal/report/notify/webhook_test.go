package notify

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"bob/internal/config/fleet"
)

func TestWebhookErrorsGiveAdviceAndHideTheAddress(t *testing.T) {
	responds := func(status int, header, value, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(header, value)
			http.Error(w, body+" "+r.URL.Path, status)
		}
	}
	const limited = "it answered HTTP 429 Too Many Requests"
	for _, c := range []struct {
		service http.HandlerFunc
		want    sendError
	}{
		{responds(429, "Retry-After", "30", ""), sendError{limited, true, 30 * time.Second}},
		{responds(429, "Retry-After", "1e99", ""), sendError{limited, true, time.Hour}},
		{responds(429, "Server", "discord", `{"retry_after": 0.5}`), sendError{limited, true, time.Second / 2}},
		{responds(429, "Server", "ntfy", `{"code": 42901}`), sendError{limited, true, 0}},
		{responds(503, "Retry-After", "soon", ""), sendError{"it answered HTTP 503 Service Unavailable", true, 0}},
		{responds(307, "Location", "/elsewhere", ""),
			sendError{"it answered HTTP 307 Temporary Redirect; check the webhook's address, and its kind", false, 0}},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, sendError{"the connection failed", true, 0}},
	} {
		server := httptest.NewServer(c.service)
		got := sendToWebhook(t.Context(), fleet.NotifyTarget{Kind: fleet.Discord, URL: fleet.Secret(server.URL + "/hunter2")}, Message{})
		server.Close()
		if got == nil || *got != c.want {
			t.Errorf("got %#v, want %#v", got, c.want)
		}
	}
}
