package e2e

import (
	"testing"

	"bob/internal/model/fake"
)

func TestDoctorTriesTheProjectFile(t *testing.T) {
	w := shellWorld(t)
	const suite = "test: sh suite.sh > report.xml\ntest_report: report.xml\n"
	w.write(w.repo, files{"bob.yaml": suite + "setup: 'true'\nformat: 'true'\nchecks: {good: 'true', bad: no-such-linter}\n"})
	w.wantContains(w.bob(1, "doctor", "project"), "ok   setup", "ok   test: 1 test passing", "ok   check good", "FAIL check bad", "ok   format")
	w.write(w.repo, files{"bob.yaml": suite + "setup: no-such-installer\n"})
	w.wantContains(w.bob(1, "doctor", "project"), "FAIL setup", "no-such-installer")
	wantEqual(w, "calls", len(w.server.Calls()), 0)
}

func TestDoctorTriesTheProjectBeforeTheFleetHasModels(t *testing.T) {
	w := shellWorld(t)
	w.write(w.repo, files{"bob.yaml": "test: sh suite.sh > report.xml\ntest_report: report.xml\n"})
	w.write(w.root, files{"empty.yaml": "providers:\n", "granting.yaml": "providers:\nsandbox: {env: [FLAG]}\n"})
	w.wantContains(w.bob(0, "doctor", "project", "--fleet", w.path("empty.yaml")), "ok   test: 1 test passing")
	w.wantContains(w.bob(1, "doctor", "project", "--fleet", w.path("granting.yaml")), "providers is empty")
}

func TestModelSearchesForCommands(t *testing.T) {
	w := shellWorld(t)
	const mine = "test: no-such-runner\n"
	w.write(w.repo, files{"bob.yaml": mine})
	w.model("author", "ash", fake.Steps(
		fake.Use("shell", doc{"command": "rm suite.sh; echo seen-$((6 * 7))"}),
		fake.Use("commands", doc{"test": "true"}),
		fake.Use("commands", doc{"test": "sh suite.sh > report.xml", "test_report": "report.xml"})))
	w.wantContains(w.bob(0, "init", "project", "--search"), "which is paid for", "1 test passing", "bob.proposed.yaml")
	w.wantContains(w.textSentTo("author"), "no-such-runner", "seen-42", "every file is removed")
	wantEqual(w, "the user's file", w.file("bob.yaml"), mine)

	w.write(w.repo, files{"bob.yaml": w.file("bob.proposed.yaml")})
	w.wantContains(w.bob(0, "init", "project", "--search"), "no model was called")
	w.plans(fake.Steps(draft(doc{"test": "guessed-again"})), fake.Steps(attack("alpha")))
	w.bob(0, "plan", "Double numbers.")
	w.wantAbsent(w.file("board.yaml"), "guessed-again")
	w.wantContains(w.bob(0, "run", "--dry-run"), "Commands, from bob.yaml")
}
