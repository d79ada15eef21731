package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/report/preview"
	"bob/internal/report/status"
)

func TestGraphGoesGreenAndTheCheckoutStays(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"AGENTS.md": "Indent with tabs.\n"})
	w.sprints(sprint("lone"), sprint("alpha"), sprint("beta", doc{"needs": "alpha"}))
	w.set("limits", "parallel", 1)
	w.write(w.repo, files{"stashed": "1"})
	w.git("stash", "-u")
	w.write(w.repo, files{"notes": "uncommitted", "base/lib.sh": "broken"})
	snapshot := func() string {
		return w.git("status", "--porcelain", "--branch") + w.git("rev-parse", "main", "stash")
	}
	before := snapshot()

	output := w.run(0)
	wantEqual(w, "the checkout", snapshot(), before)
	wantEqual(w, "states", w.states(), "green lone=green alpha=green beta=green")
	wantEqual(w, "tests", w.tests(), "1 4 0")
	wantEqual(w, "the longest path's sprint", w.callsTo("author")[0].Sprint, "alpha")
	branch := w.status().Branch
	w.wantContains(output, "git merge "+branch)
	w.wantContains(w.git("log", "-1", "--format=%(trailers)", branch), "Bob-Sprint: beta", "Bob-Author: author (ash)", "Bob-Critic: reviewer (birch)")
	w.wantContains(w.textSentTo("author"), "Indent with tabs.", "alpha: Done and tested. Files: alpha/lib.sh")
	for ref := range strings.Lines(w.git("for-each-ref", "--format=%(refname)")) {
		if !strings.HasPrefix(ref, "refs/heads/bob/") && !slices.Contains([]string{"refs/heads/main", "refs/stash"}, strings.TrimSpace(ref)) {
			t.Errorf("bob made %s", ref)
		}
	}
	w.git("fsck", "--strict")
	left, _ := filepath.Glob(w.path("state/runs/*"))
	wantEqual(w, "folders left", len(left), 0)

	calls := len(w.server.Calls())
	w.bob(0, "resume")
	wantEqual(w, "calls after resuming a green run", len(w.server.Calls()), calls)
}

func TestEmptyRepository(t *testing.T) {
	w := newWorld(t)
	w.use("go")
	w.board = doc{"setup": "go mod download", "test": "go test -json ./...", "sprints": []doc{sprint("alpha", doc{"paths": "**", "done": []doc{{"run": "go test ./..."}}})}}
	w.model("author", "ash", rounds(round(files{
		"go.mod":        "module example.com/fresh\n\ngo 1.22\n",
		"twice.go":      "package fresh\n\nfunc Twice(n int) int { return n * 2 }\n",
		"twice_test.go": "package fresh\n\nimport \"testing\"\n\nfunc TestTwice(t *testing.T) {\n\tif Twice(21) != 42 {\n\t\tt.Fail()\n\t}\n}\n",
	})))
	w.run(0)
	wantEqual(w, "tests", w.tests(), "0 1 0")
	w.git("merge", w.status().Branch)
	w.wantContains(w.git("ls-files"), "twice.go")
}

func TestOldFailureIsNobodysFault(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"base/old_test.sh": "false\n"})
	w.wantContains(w.run(0), "already failing", "old_test.sh")
	wantEqual(w, "tests", w.tests(), "1 2 0")
}

func TestOldFailureHidesNoNewOne(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"base/old_test.sh": "false\n"})
	w.model("author", "ash", rounds(round(merged(module("alpha"), files{"alpha/new_test.sh": "false\n"}))))
	w.wantRefused("failing: sh.alpha/new_test.sh")
}

func TestBrokenEnvironmentCostsNothing(t *testing.T) {
	for name, change := range map[string]doc{"setup": {"setup": "echo no such mirror; false"}, "suite": {"test": "no-such-runner", "test_report": nil}} {
		t.Run(name, func(t *testing.T) {
			w := shellWorld(t)
			good := w.board
			w.board = merged(good, change)
			w.wantContains(w.run(1), "environment", "such")
			wantEqual(w, "calls", len(w.server.Calls()), 0)

			w.board = good
			w.bob(0, "resume", "--board", w.path("board.yaml"))
		})
	}
}

func TestMisuseExits2BeforeAnyCall(t *testing.T) {
	for want, spoil := range map[string]func(*world){
		"cycle":          func(w *world) { w.sprints(sprint("alpha", doc{"needs": "alpha"})) },
		"board.yaml:":    func(w *world) { w.board["tset"] = "true" },
		"TEST_KEY":       func(w *world) { w.env = append(w.env, "TEST_KEY=") },
		"family":         func(w *world) { w.model("reviewer", "ASH", approves) },
		"git init":       func(w *world) { w.repo = w.path("home") },
		"BOB_DATABASE_U": func(w *world) { w.env = append(w.env, "BOB_DATABASE_URL=mysql://localhost/x") },
	} {
		t.Run(want, func(t *testing.T) {
			w := shellWorld(t)
			spoil(w)
			w.wantContains(w.run(2), want)
			wantEqual(w, "calls", len(w.server.Calls()), 0)
		})
	}
	t.Run("commands", func(t *testing.T) {
		w := shellWorld(t)
		for _, args := range []string{"frobnicate", "help frobnicate", "run --fast", "run a b", "run missing.yaml", "status", "status nothing", "resume --run-usd NaN", "answer alpha", "receipts --json --markdown"} {
			w.wantContains(w.bob(2, strings.Fields(args)...), "bob: ")
		}
	})
}

func TestDryRunRecordsNothing(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("beta", doc{"needs": "alpha"}), sprint("alpha"))
	plan := reported[preview.Run](w, 0, "run", w.path("board.yaml"), "--dry-run")
	wantEqual(w, "the last step", plan.Sprints[1].ID, "beta")
	wantEqual(w, "its wave", plan.Sprints[1].Wave, 2)
	w.wantContains(w.run(0, "--dry-run"), "author", "reviewer", "Sandbox: "+plan.Sandbox)
	wantEqual(w, "calls", len(w.server.Calls()), 0)
	w.bob(2, "status")
}

func TestUsersGitSetUpIsNeverRun(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{".gitattributes": "* diff=trap\nbase/** filter=trap\n"})
	trap := w.path("trap")
	w.must(os.WriteFile(trap, []byte("#!/bin/sh\ntouch \"$0.sprung\"\nexit 1\n"), 0o755))
	w.must(os.MkdirAll(filepath.Join(w.repo, ".git/hooks"), 0o755), os.Symlink(trap, filepath.Join(w.repo, ".git/hooks/reference-transaction")))
	for _, setting := range []string{"gpg.program", "core.fsmonitor", "filter.trap.clean", "filter.trap.smudge", "diff.trap.command"} {
		w.git("config", "--global", setting, "'"+trap+"'")
		w.git("config", setting, "'"+trap+"'")
	}
	w.git("config", "--global", "commit.gpgsign", "true")
	w.model("author", "ash", rounds(first(fake.Shell("mkdir -p .git/hooks; git config core.fsmonitor '"+trap+"'")), round(module("alpha"))))
	w.run(0)
	if _, err := os.Stat(trap + ".sprung"); err == nil {
		t.Error("a hook, filter or signer ran")
	}
}

func TestSuiteRunsOnceOnEachTree(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta"), sprint("gamma", doc{"needs": []string{"alpha", "beta"}}))
	w.run(0)
	seen := map[string]bool{}
	for _, e := range reported[[]struct {
		Kind string
		Data struct{ Thread string }
	}](w, 0, "log", "--full") {
		if e.Kind == "suite_ran" && seen[e.Data.Thread] {
			t.Errorf("%s ran twice", e.Data.Thread)
		}
		seen[e.Data.Thread] = true
	}
	if tree := w.git("rev-parse", w.status().Branch+"^{tree}"); !strings.Contains(w.bob(0, "log", "--full", "--json"), "suite/"+tree) {
		t.Error("the suite never ran on the final tree")
	}
}

func TestDemo(t *testing.T) {
	for _, project := range []string{"go", "shell"} {
		t.Run(project, func(t *testing.T) {
			w := newWorld(t)
			w.env = append(w.env, "TMPDIR="+w.root, "TEST_KEY=")
			if project == "shell" {
				w.env = append(w.env, "PATH="+w.pathWithout("go"))
			} else {
				w.use("go")
			}
			p := w.start("demo")
			w.wantContains(p.wantExit(0), "scripted", "All done, and every test passes.", "refused by the gates", "F1 fixed", "FALLBACK", string(status.Green))
		})
	}
}

// pathWithout is a PATH with the system's programs, but for one.
func (w *world) pathWithout(program string) string {
	dir := w.path("bin")
	w.must(os.Mkdir(dir, 0o755))
	for _, pattern := range []string{"/usr/bin/*", "/bin/*"} {
		programs, _ := filepath.Glob(pattern)
		for _, path := range programs {
			if name := filepath.Base(path); name != program {
				_ = os.Symlink(path, filepath.Join(dir, name)) // the first of a name stands
			}
		}
	}
	return dir
}

func TestUntrustedBaselineStopsBeforeAnyCall(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{".gitignore": ".env\nreport.xml\n", "base/a_test.sh": "test -e .env\n", "base/b_test.sh": "test -e .env\n"})
	w.write(w.repo, files{".env": "STORE=made-up-value\n"})
	output := w.run(1)
	w.wantContains(output, "most tests fail (2 of 3)", "sandbox: {files: [.env]}", "accept_baseline")
	w.wantAbsent(output, "made-up-value")
	wantEqual(w, "calls", len(w.callsTo("author")), 0)

	w.board["accept_baseline"] = true
	w.wantContains(w.run(0), "Not guarded", "accepted although most tests fail", "2 tests failed at the base")
}
