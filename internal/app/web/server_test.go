package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// A request that passes every guard gets 404, since it asks for no real page.
func TestGuards(t *testing.T) {
	handler := Server{Token: "secret", Hosts: []string{"desk.example.net"}}.Handler()
	for name, c := range map[string]struct {
		method, url, token, origin string
		want                       int
	}{
		"token in the header":      {"GET", "http://localhost/api/none", "secret", "", http.StatusNotFound},
		"token in a link":          {"GET", "http://localhost/none?token=secret", "", "", http.StatusNotFound},
		"token in an action's URL": {"POST", "http://localhost/api/none?token=secret", "", "", http.StatusUnauthorized},
		"no token":                 {"GET", "http://localhost/none", "", "", http.StatusUnauthorized},
		"wrong token":              {"GET", "http://localhost/api/none", "guess", "", http.StatusUnauthorized},
		"asset without a token":    {"GET", "http://localhost/assets/live.js", "", "", http.StatusOK},
		"foreign host":             {"GET", "http://other.example/none", "secret", "", http.StatusForbidden},
		"allowed host":             {"GET", "http://DESK.example.net:8443/none", "secret", "", http.StatusNotFound},
		"another local port":       {"POST", "http://localhost:7420/api/none", "secret", "http://localhost:3000", http.StatusForbidden},
		"opaque origin":            {"POST", "http://localhost/api/none", "secret", "null", http.StatusForbidden},
		"the proxy's origin":       {"POST", "http://localhost/api/none", "secret", "https://desk.example.net", http.StatusNotFound},
	} {
		request := httptest.NewRequest(c.method, c.url, nil)
		if c.token != "" {
			request.Header.Set("Authorization", "Bearer "+c.token)
		}
		request.Header.Set("Origin", c.origin)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code != c.want || response.Header().Get("Content-Security-Policy") == "" {
			t.Errorf("%s: got %d with the headers %v, want %d", name, response.Code, response.Header(), c.want)
		}
	}
}
