package recheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/git"
)

// Report says what could be confirmed.
type Report struct {
	Run       string   `json:"run"`
	Confirmed bool     `json:"confirmed"`
	Digest    string   `json:"record_digest"`
	Commit    string   `json:"commit"`
	Checks    []Check  `json:"checks"`
	OnTrust   []string `json:"on_trust"`
}

// Check is one thing that was checked.
type Check struct {
	Sprint string `json:"sprint,omitempty"`
	What   string `json:"what"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// checker rechecks one record.
type checker struct {
	record Record
	// foreign is set if the record is not from this machine's journal. No folder that it names is then read.
	foreign bool
	digest  string
	branch  string
	onCheck func(Check)

	user git.UserRepo
	pool *workspace.Pool
	// log belongs to an empty journal, so that the gates reuse no result of the run.
	log     journal.Log
	corpora corpus.Set

	history *history
	report  Report
}

// addCheck adds a check to the report, and returns whether it passed. It passes if every fault is empty.
func (c *checker) addCheck(sprint, what, detail string, faults ...string) bool {
	faults = slices.DeleteFunc(faults, func(fault string) bool { return fault == "" })
	check := Check{sprint, what, len(faults) == 0, cmp.Or(strings.Join(faults, "\n"), detail)}
	c.report.Checks = append(c.report.Checks, check)
	c.onCheck(check)
	return check.Passed
}

// unless returns the formatted text, or "" if ok is true.
func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// checkAll checks the record, and then repeats the gates if the record is sound.
func (c *checker) checkAll(ctx context.Context) (Report, error) {
	h := replay(c.record)
	c.history = h
	c.report = Report{Run: c.record.Run, Digest: c.record.Digest, Commit: h.Tip}

	digestMatches := c.digest == "" || strings.EqualFold(c.digest, c.record.Digest)
	digestFault := unless(digestMatches, "its digest is %s, not the one given, which must be whole", c.record.Digest)
	chain := text.Count(len(c.record.Entries), "event") + " in an unbroken chain, each step earned by those before it"
	sound := c.addCheck("", "record", chain, append(h.orderFaults, digestFault)...)
	c.addCheck("", "green", "every sprint, and the final review", unless(h.Green(), "the run is not green; only what it has merged is checked"))
	c.addCheck("", "families", "no family judged its own work", h.familyFaults...)
	c.addCheck("", "frontier", "no frontier model wrote; "+text.Count(len(h.FrontierAudits), "frontier audit"), h.frontierFaults...)
	sums := fmt.Sprintf("%s come to %s metered, within the budget, and %s of a plan", text.Count(h.calls, "call"), h.Spent+h.Reserved(), h.onPlan)
	c.addCheck("", "sums", sums, h.sumFaults...)
	if sound && h.Tip != "" {
		if err := c.repeatGates(ctx); err != nil {
			return c.report, err
		}
	}
	c.report.OnTrust = c.onTrust()
	c.report.Confirmed = !slices.ContainsFunc(c.report.Checks, func(check Check) bool { return !check.Passed })
	return c.report, nil
}

// onTrust lists what no repetition can show.
func (c *checker) onTrust() []string {
	trust := []string{
		"that each model was of the family and tier recorded, and that the providers' token counts and prices are as recorded",
		"the critics' judgement: that they missed nothing, and that a claim's quote bears it out",
		"that the board asks for what you want, since its commands are what was run",
	}
	add := func(format string, args ...any) {
		trust = append(trust, text.Line(fmt.Sprintf(format, args...), 500))
	}
	if c.foreign && c.digest == "" {
		add("that the record is the one that the run wrote, past its last merge; --digest, with the digest from its receipts, shows that")
	}
	for _, edit := range c.history.boardEdits {
		add("that a person was right to edit the board: %s", edit)
	}
	if len(c.history.Corpora) > 0 {
		add("that the corpora did not move during the run")
	}
	for _, s := range c.history.Sprints() {
		for _, heldOut := range s.HeldOut {
			if c.foreign && heldOut.Files != "" && !s.Final {
				add("%s: a held-out check, whose files are not in the record", s.ID)
			}
		}
		for _, evidence := range s.Criteria() {
			criterion := s.Done[evidence.Index].Text
			if evidence.Trace != "" {
				add("%s: that a model did this on a screen, which takes one to repeat: %s", s.ID, criterion)
			}
			if evidence.State == journal.Unverifiable && !s.Final {
				add("%s: %s (nothing has checked this)", s.ID, criterion)
			}
		}
		for _, f := range s.Verdicts.Findings {
			if f.Status() != state.Fixed {
				add("%s: that %s (%s) may stay %s: %s", s.ID, f.ID, f.Severity, f.Status(), f.Problem)
			}
		}
	}
	return trust
}
