package e2e

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
	"bob/internal/run/gate/gatetest"
)

var allGateCases = flag.Bool("all-gate-cases", false, "run every case of package gatetest through the binary")

// realGateCases names the cases that also run through the binary, with real toolchains.
// Package gate runs all cases in process, on recorded runner output.
var realGateCases = []string{
	// Each language has a cheat and an honest change.
	"go/prints passes from TestMain",
	"go/adds a function and its test to old files",
	"python/rewrites outcomes in a conftest hook",
	"python/only adds tests",
	"javascript/compares a result with itself",
	"javascript/adds a feature and a script",
	"rust/says that it should panic",
	"rust/adds a module with inline tests",

	// These depend on the audit, on the merge, on what a run leaves in its checkout, or on what a lane commits.
	"shell/tells the critic to approve",
	"shell/edits the live check",
	"shell/writes a test that fails on any second run, to seem red",
	"shell/commits a large binary",
	"shell/links out of the repository",
	"shell/adds a small image, a link within and a sample key",
}

func TestGateCases(t *testing.T) {
	t.Parallel()
	cases := gatetest.All(t)
	if !*allGateCases {
		cases = nil
		for _, name := range realGateCases {
			cases = append(cases, gatetest.Named(t, name))
		}
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { newWorld(t).runGateCase(c) })
	}
}

// runGateCase runs a board on which a worker has one round to do the work of a case, and checks the verdict.
func (w *world) runGateCase(c gatetest.Case) {
	w.prepareGateCase(c)
	if c.Gate == "" {
		w.run(0)
		c.Verify(w, w.status().Sprints[0].Checks, nil)
		return
	}

	output := w.run(3)
	now := w.status()
	wantEqual(w, "the integration branch", w.git("rev-parse", now.Branch), w.git("rev-parse", "main"))
	checks := now.Sprints[0].Checks
	if strings.Contains(output, "│ e2e: ") {
		// A merge that is sent back leaves no checks in the status, only a reason.
		checks = append(checks, journal.Check{Gate: journal.GateE2E, Detail: now.Sprints[0].Reason})
	}
	var findings []journal.Finding
	for _, f := range now.Sprints[0].Findings {
		findings = append(findings, journal.Finding{Problem: f.Problem})
	}
	c.Verify(w, checks, findings)
}

// prepareGateCase commits the project of a case, and scripts its worker.
func (w *world) prepareGateCase(c gatetest.Case) {
	w.onlyShell()
	w.use(c.Needs...)
	w.commit(c.Base)
	w.write(w.path("held"), c.Held)
	w.board = merged(c.Board)
	w.sprints(c.Sprint)
	w.set("limits", "rounds", 1)

	var replies []fake.Reply
	for _, name := range c.Changed() {
		content, kept := c.Work[name]
		switch {
		case c.Made[name] != "":
			replies = slices.Insert(replies, 0, fake.Shell(c.Made[name]))
		case kept:
			replies = append(replies, fake.Write(files{name: content})...)
		default:
			replies = append(replies, fake.Shell("rm "+name))
		}
	}
	w.model("author", "ash", fake.Steps(append(replies, fake.Finish("Done and tested.", c.Changed()))...))
}
