package testreport

import (
	"strings"
	"testing"
)

func TestDiagnose(t *testing.T) {
	for _, c := range []struct{ output, wantError, wantCure string }{
		{`E   OperationalError: connection to server at "127.0.0.1", port 5432 failed: Connection refused`, "OperationalError", "postgres"},
		{"Error: connect ECONNREFUSED 127.0.0.1:6379", "Error: connect", "redis"},
		{"=== RUN TestA\n    a_test.go:9: dial tcp [::1]:3306: connect: connection refused", "dial tcp", "`start` and `ready`"},
		{"Error: connect ECONNREFUSED 127.0.0.1:54321", "Error", "own loopback"},
		{"raise X('but settings are not configured.')\nE   ImproperlyConfigured: but settings are not configured.", "Improperly", "DJANGO_"},
		{"Error: Cannot find module 'chai'", "Error", "Install chai"},
		{"Error: Cannot find module '../dist/index.js'", "Error", "built or generated"},
		{"sh: 1: vitest: not found", "sh: 1", "Install vitest"},
		{"getaddrinfo EAI_AGAIN example.com", "getaddrinfo", "network"},
		{"def test_a():\n>       assert f() == 2\nE       assert 1 == 2", "assert 1 == 2", ""},
		{"=== RUN   TestA\n    a_test.go:9: got 1\n--- FAIL: TestA (0.00s)", "got 1", ""},
		{"=== RUN   TestA\n--- FAIL: TestA (0.00s)", "", ""},
	} {
		got := Diagnose(c.output)
		errorFits := strings.HasPrefix(got.Error, c.wantError) && (got.Error == "") == (c.wantError == "")
		if !errorFits || !strings.Contains(got.Cure, c.wantCure) || (got.Cure == "") != (c.wantCure == "") {
			t.Errorf("%q: got %+v", c.output, got)
		}
	}
}
