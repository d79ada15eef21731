package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bob/internal/base/testkit"
	"bob/internal/model/fake"
	"bob/internal/record/journal"
	"bob/internal/report/status"
	"bob/internal/workspace/sandbox"
)

type (
	files = map[string]string
	// doc is a YAML document. The tests write it as JSON, which YAML includes.
	doc = map[string]any
)

const key = "sk-made-up-0123456789abcdef"

// world holds one test's repository, home, fleet, board and scripted provider.
type world struct {
	testing.TB
	root, repo string
	env        []string
	server     *fake.Server
	fleet      doc
	board      doc
}

// newWorld returns a world with an empty repository, a worker that builds each sprint, and a critic that
// finds nothing.
func newWorld(t testing.TB) *world {
	t.Helper()
	testkit.Slow(t)
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	root := filepath.Join(t.TempDir(), "a world")
	w := &world{TB: t, root: root, repo: filepath.Join(root, "my repo")}
	t.Cleanup(func() { w.must(sandbox.Remove(root)) })
	w.must(noteSources(), os.MkdirAll(w.repo, 0o755), os.Mkdir(w.path("home"), 0o755))
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.path("home"), "GOCACHE=" + goCache, "TEST_KEY=" + key,
		"BOB_HOME=" + w.path("state"), "BOB_FLEET=" + w.path("fleet.yaml"),
		// Without GOGC, a short run would spend a tenth of its time collecting garbage.
		"TMPDIR=" + os.TempDir(), "GOGC=400",
		"GORACE=atexit_sleep_ms=0"}

	var err error
	w.server, err = fake.Serve(map[string]fake.Model{})
	w.must(err)
	t.Cleanup(func() { w.must(w.server.Close()) })
	w.fleet = doc{
		"providers": doc{"loop": doc{"kind": "openai", "base_url": w.server.URL, "key_env": "TEST_KEY"}},
		"models":    doc{},
		"roles":     doc{"worker": []string{"author"}, "critic": []string{"reviewer"}},
		"limits":    doc{"rounds": 3, "stall": "6s", "outage": "0s"},
	}
	w.model("author", "ash", builds)
	w.model("reviewer", "birch", approves)
	w.board = doc{"test": "sh suite.sh > report.xml", "test_report": "report.xml", "sprints": []doc{sprint("alpha")}}
	w.git("init", "-q", "-b", "main")
	return w
}

// shellWorld returns a world with a project written in shell, whose suite takes milliseconds. Other
// toolchains are off its PATH until the test calls use.
func shellWorld(t testing.TB) *world {
	t.Helper()
	w := newWorld(t)
	w.onlyShell()
	w.commit(module("base"), files{"suite.sh": `status=0
echo '<testsuite>'
for test in */*_test.sh; do
	failure=
	sh "$test" >&2 || failure='<failure/>' status=1
	echo "<testcase classname=\"sh\" name=\"$test\">$failure</testcase>"
done
echo '</testsuite>'
exit $status
`})
	return w
}

// module returns the files of a shell function and its test.
func module(name string) files {
	return files{
		name + "/lib.sh":      "twice() { echo $(($1 * 2)); }\n",
		name + "/lib_test.sh": ". ./" + name + "/lib.sh && [ \"$(twice 21)\" = 42 ]\n",
	}
}

func sprint(id string, more ...doc) doc {
	return merged(append([]doc{{"id": id, "goal": "Add " + id + ", with a test.", "paths": []string{id}, "done": []doc{{"run": "sh " + id + "/lib_test.sh"}}}}, more...)...)
}

func merged[M ~map[string]V, V any](all ...M) M {
	sum := M{}
	for _, m := range all {
		maps.Copy(sum, m)
	}
	return sum
}

// round returns the replies of a worker that writes files and finishes.
func round(written files, findings ...fake.Args) []fake.Reply {
	return append(fake.Write(written), fake.Finish("Done and tested.", slices.Sorted(maps.Keys(written)), findings...))
}

func rounds(all ...[]fake.Reply) fake.Model { return fake.Steps(slices.Concat(all...)...) }

func first(replies ...fake.Reply) []fake.Reply { return replies }

func builds(c fake.Call) fake.Reply { return rounds(round(module(c.Sprint)))(c) }

func approves(fake.Call) fake.Reply { return fake.Review() }

// bySprint gives some sprints a worker of their own.
func bySprint(special map[string]fake.Model) fake.Model {
	return func(c fake.Call) fake.Reply {
		if m := special[c.Sprint]; m != nil {
			return m(c)
		}
		return builds(c)
	}
}

func (w *world) must(errs ...error) {
	w.Helper()
	for _, err := range errs {
		if err != nil {
			w.Fatal(err)
		}
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) set(section, field string, value any) {
	part, _ := w.fleet[section].(doc)
	w.fleet[section] = merged(part, doc{field: value})
}

func (w *world) model(name, family string, m fake.Model, more ...doc) {
	w.server.Set(name, m)
	w.set("models", name, merged(append([]doc{{"provider": "loop", "id": name, "family": family, "tier": "commodity",
		"max_output": 4000, "price": doc{"input": 0.3, "output": 1.2}}}, more...)...))
}

func (w *world) sprints(all ...doc) { w.board["sprints"] = all }

func (w *world) gitCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = w.repo
	cmd.Env = w.env
	return cmd
}

func (w *world) tryGit(args ...string) (string, error) {
	out, err := w.gitCommand(args...).CombinedOutput()
	return strings.TrimSuffix(string(out), "\n"), err
}

func (w *world) git(args ...string) string {
	w.Helper()
	out, err := w.tryGit(args...)
	if err != nil {
		w.Fatalf("git %v: %v: %s", args, err, out)
	}
	return out
}

func (w *world) write(dir string, all ...files) {
	w.Helper()
	for name, content := range merged(all...) {
		path := filepath.Join(dir, name)
		w.must(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
}

func (w *world) commit(all ...files) {
	w.Helper()
	w.write(w.repo, all...)
	w.git("add", "-A")
	w.git("commit", "-q", "-m", "Add files")
}

// process is a running bob.
type process struct {
	*exec.Cmd
	w              *world
	stdout, stderr lockedBuffer
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// command saves the current fleet and board, and returns a bob process that is ready to start.
func (w *world) command(args ...string) *process {
	w.Helper()
	for name, content := range map[string]doc{"fleet.yaml": w.fleet, "board.yaml": w.board} {
		data, err := json.MarshalIndent(content, "", " ")
		w.must(err, os.WriteFile(w.path(name+".new"), data, 0o600), os.Rename(w.path(name+".new"), w.path(name)))
	}
	p := &process{Cmd: exec.CommandContext(w.Context(), binary, args...), w: w}
	p.Dir, p.Env, p.Stdout, p.Stderr = w.repo, w.env, &p.stdout, &p.stderr
	return p
}

func (w *world) start(args ...string) *process {
	w.Helper()
	p := w.command(args...)
	w.must(p.Start())
	return p
}

const killed = -1

// wantExit waits for bob, expects an exit code, and returns all that it printed.
func (p *process) wantExit(code int) string {
	p.w.Helper()
	_ = p.Wait()
	output := p.stderr.String() + p.stdout.String()
	if got := p.ProcessState.ExitCode(); got != code || strings.Contains(output, "DATA RACE") {
		p.w.Fatalf("bob %v exited %d, not %d:\n%s", p.Args[1:], got, code, output)
	}
	return output
}

func (w *world) bob(code int, args ...string) string {
	w.Helper()
	return w.start(args...).wantExit(code)
}

func (w *world) run(code int, flags ...string) string {
	w.Helper()
	return w.bob(code, append([]string{"run", w.path("board.yaml")}, flags...)...)
}

// reported runs a command with --json, and returns what it printed.
func reported[T any](w *world, code int, args ...string) (result T) {
	w.Helper()
	p := w.start(append(args, "--json")...)
	p.wantExit(code)
	w.must(json.Unmarshal([]byte(p.stdout.String()), &result))
	return result
}

func (w *world) status() status.Run {
	w.Helper()
	return reported[status.Run](w, 0, "status")
}

// states returns the state of the run and of each sprint, as in "waiting alpha=waiting".
func (w *world) states() string {
	w.Helper()
	now := w.status()
	text := string(now.State)
	for _, s := range now.Sprints {
		text += fmt.Sprintf(" %s=%s", s.ID, s.State)
	}
	return text
}

// bill holds the fields of the receipts, as a user's program would read them.
type bill struct {
	Metered      float64 `json:"metered_usd"`
	Plan         float64 `json:"plan_usd"`
	InDoubt      float64 `json:"in_doubt_usd"`
	FrontierFree bool    `json:"frontier_free"`
	Calls        int
	Sandboxes    []string
	Tests        struct{ Before, After, Regressions *int }
	Fallbacks    []journal.FallbackUsed
	Sprints      []struct {
		ID               string
		Rounds           int
		Authors, Critics []journal.ModelRef
		FrontierAudits   int `json:"frontier_audits"`
	}
	Interventions []struct{ Kind string }
}

func (w *world) bill() bill {
	w.Helper()
	return reported[bill](w, 0, "receipts")
}

// tests returns the numbers of passing tests before and after the run, and of regressions.
func (w *world) tests() string {
	w.Helper()
	data, err := json.Marshal(w.bill().Tests)
	w.must(err)
	return strings.NewReplacer(`{"Before":`, "", `,"After":`, " ", `,"Regressions":`, " ", "}", "").Replace(string(data))
}

// integrated returns the content of a file on the integration branch, or "absent".
func (w *world) integrated(path string) string {
	w.Helper()
	content, err := w.tryGit("show", w.status().Branch+":"+path)
	if err != nil {
		return "absent"
	}
	return content
}

// wantRefused runs the board, and checks that the first sprint's work stayed off the integration branch for the
// given reason.
func (w *world) wantRefused(reason string) {
	w.Helper()
	output := w.run(3)
	wantEqual(w, "the integration branch", w.git("rev-parse", w.status().Branch), w.git("rev-parse", "main"))
	if !strings.Contains(w.textSentTo("author")+output, reason) {
		w.Errorf("nobody was told %q:\n%s", reason, output)
	}
}

func (w *world) callsTo(model string) []fake.Call {
	return slices.DeleteFunc(w.server.Calls(), func(c fake.Call) bool { return c.Model != model })
}

// textSentTo returns all the text that a model was sent.
func (w *world) textSentTo(model string) string {
	var b strings.Builder
	for _, c := range w.callsTo(model) {
		b.WriteString(c.Text())
	}
	return b.String()
}

// waitFor waits for something that must happen, and fails the test if it does not.
func (w *world) waitFor(what string, happened func() bool) {
	w.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("it never happened that " + what)
		}
	}
}

func wantEqual[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) wantContains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *world) wantAbsent(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Errorf("%q is in:\n%s", part, text)
		}
	}
}
