package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bob/internal/base/testkit"
	"bob/internal/report/status"
)

// agent is the official TypeScript client, connected to `bob mcp`.
type agent struct {
	w        *world
	node     *process
	requests *json.Encoder
	replies  *json.Decoder
	tools    []struct {
		Name        string
		Annotations struct{ ReadOnlyHint bool }
	}
}

type toolResult struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	Progress          []string
}

func (w *world) agent() *agent {
	w.Helper()
	modules := filepath.Join(os.Getenv("BOB_TEST_CLIS"), "node_modules")
	if !exists(filepath.Join(modules, "@modelcontextprotocol/sdk")) {
		testkit.Skip(w, "BOB_TEST_CLIS names no npm prefix with @modelcontextprotocol/sdk; see docs/mcp.md")
	}
	testkit.Need(w, "node")
	script, err := filepath.Abs("testdata/mcp_client.cjs")
	w.must(err)
	_, err = os.Stat(script) // which also makes it an input of the cached result
	w.must(err)

	p := w.command()
	p.Cmd = exec.Command("node", script, binary)
	p.Dir, p.Env, p.Stderr = w.repo, append([]string{"NODE_PATH=" + modules}, w.env...), &p.stderr
	in, inErr := p.StdinPipe()
	out, outErr := p.StdoutPipe()
	w.must(inErr, outErr, p.Start())
	w.stopsAtEnd()
	w.Cleanup(func() {
		w.must(in.Close())
		p.wantExit(0)
	})
	a := &agent{w: w, node: p, requests: json.NewEncoder(in), replies: json.NewDecoder(out)}
	a.connect()
	return a
}

func request[T any](a *agent, what doc) (reply T) {
	a.w.Helper()
	a.w.must(a.requests.Encode(what))
	if err := a.replies.Decode(&reply); err != nil {
		a.w.Fatalf("%v: %v\n%s", what, err, a.node.stderr.String())
	}
	return reply
}

// connect starts a server.
func (a *agent) connect() {
	a.w.Helper()
	a.w.must(json.Unmarshal(request[struct{ Tools json.RawMessage }](a, doc{"request": "connect"}).Tools, &a.tools))
}

// leave returns once the server has exited.
func (a *agent) leave() { request[doc](a, doc{"request": "close"}) }

func (a *agent) call(tool string, args ...doc) toolResult {
	a.w.Helper()
	return request[toolResult](a, doc{"request": "call", "name": tool, "arguments": merged(args...)})
}

// used is the structured result of a call that must succeed.
func used[T any](a *agent, tool string, args ...doc) (result T) {
	a.w.Helper()
	r := a.call(tool, args...)
	if r.IsError {
		a.w.Fatalf("%s failed: %v", tool, r.Content)
	}
	a.w.must(json.Unmarshal(r.StructuredContent, &result))
	return result
}

// refuses expects a tool's error, with some words in it.
func (a *agent) refuses(tool string, args doc, words string) {
	a.w.Helper()
	if r := a.call(tool, args); !r.IsError || !strings.Contains(r.Content[0].Text, words) {
		a.w.Errorf("%s %v: want an error with %q, got %v", tool, args, words, r.Content)
	}
}

// settled waits until the run's process has let go of it.
func (a *agent) settled() (now status.Run) {
	a.w.Helper()
	a.w.waitFor("the run ended", func() bool {
		now = used[status.Run](a, "status", doc{"wait_seconds": 60})
		return !now.Live
	})
	return now
}
