package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/model/fake"
	"bob/internal/report/preview"
	"bob/internal/workspace/sandbox"
)

// setup gives the board a setup that first calls a registry on loopback. It returns the count of those calls.
func (w *world) setup(script string) *atomic.Int64 {
	var runs atomic.Int64
	registry := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { runs.Add(1) }))
	w.Cleanup(registry.Close)
	address := strings.Replace(registry.Listener.Addr().String(), ":", "/", 1)
	w.board["setup"] = "exec 3<>/dev/tcp/" + address + `; printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3 >/dev/null; ` + script
	return &runs
}

// withDependency returns a world with a test that needs what setup installs, both in the checkout and in the
// home folder.
func withDependency(t *testing.T) (*world, *atomic.Int64) {
	w := shellWorld(t)
	w.commit(files{
		".gitignore":        "/deps/\n",
		"wanted":            "half() { echo $(($1 / 2)); }\n",
		"base/install.sh":   "mkdir -p deps && cp wanted deps/real.sh && ln -sf \"$PWD/deps/real.sh\" deps/half.sh && touch ~/installed\n",
		"base/deps_test.sh": ". deps/half.sh && [ \"$(half 4)\" = 2 ] && [ -f ~/installed ]\n",
	})
	return w, w.setup("sh base/install.sh")
}

// needMounts skips the test where the sandbox cannot mount, as inside bob's own sandbox, since no setup is
// reused there.
func (w *world) needMounts() {
	if reported[preview.Run](w, 0, "run", "--dry-run", w.path("board.yaml")).Sandbox != string(sandbox.Bubblewrap) {
		testkit.Skip(w, "bubblewrap does not work here")
	}
}

func TestSetupRunsOnce(t *testing.T) {
	w, runs := withDependency(t)
	w.needMounts()
	w.sprints(sprint("alpha"), sprint("beta"), sprint("gamma", doc{"needs": []string{"alpha", "beta"}}))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(
		first(fake.Shell("sh base/deps_test.sh && echo lane=$((6 * 7))")),
		round(merged(module("alpha"), files{"alpha/lib.sh": "twice() { echo 0; }\n"})),
		round(files{"alpha/lib.sh": module("alpha")["alpha/lib.sh"]}))}))
	w.model("reviewer", "birch", fake.Steps(fake.Shell("sh base/deps_test.sh && echo critic=$((6 * 7))"), fake.Review()))
	w.run(0)
	w.wantContains(w.textSentTo("author")+w.textSentTo("reviewer"), "lane=42", "critic=42")
	wantEqual(w, "the rounds of alpha", w.bill().Sprints[0].Rounds, 2)
	wantEqual(w, "the tests", w.tests(), "2 5 0")
	wantEqual(w, "the runs of setup", runs.Load(), 1)
}

func TestSetupRunsAgainForWhatItRead(t *testing.T) {
	w, runs := withDependency(t)
	w.needMounts()
	w.sprints(
		sprint("alpha", doc{"paths": "**", "kind": "refactor", "done": []doc{{"run": ". deps/half.sh; third 9"}}}),
		sprint("beta", doc{"needs": "alpha"}))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(first(
		fake.Shell("echo 'third() { echo $(($1 / 3)); }' >> wanted"),
		fake.Use("setup", fake.Args{}),
		fake.Finish("Done.", []string{"wanted"})))}))
	w.run(0)
	wantEqual(w, "the runs of setup: at the base, by the tool, and for the gates", runs.Load(), 3)
}

func TestTamperedInstallStaysInItsLane(t *testing.T) {
	w, _ := withDependency(t)
	w.set("limits", "rounds", 1)
	w.sprints(sprint("alpha", doc{"done": []doc{{"run": "grep -q forged deps/half.sh || [ -f deps/forged ] || [ -f ~/forged ]"}}}))
	w.model("author", "ash", rounds(first(
		fake.Shell("touch deps/forged ~/forged"), fake.Use("setup", fake.Args{}), fake.Shell("echo '# forged' >> deps/half.sh")),
		round(module("alpha"))))
	w.wantRefused("the check `grep -q forged")
}
