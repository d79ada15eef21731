// Package recheck confirms a run from its record and its branch, with no model
// and no key. It takes no recorded result on trust that it can make again.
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

// Recheck is the check of one record.
type Recheck struct {
	Record  Record
	Foreign bool   // it is not from this machine's journal, so no folder that it names is read
	Digest  string // that it must have, if known from elsewhere
	Branch  string // if not the run's own

	User     git.UserRepo
	Pool     *workspace.Pool
	Log      journal.Log // an empty one, so that no result is taken from the run's
	Corpora  corpus.Set
	Progress func(Check)
}

// Report is what could be confirmed.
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

// inquiry is a recheck under way.
type inquiry struct {
	Recheck
	run    *history
	report Report
}

// hold records a check, which passes if there are no faults.
func (q *inquiry) hold(sprint, what, detail string, faults ...string) bool {
	faults = slices.DeleteFunc(faults, func(f string) bool { return f == "" })
	c := Check{sprint, what, len(faults) == 0, cmp.Or(strings.Join(faults, "\n"), detail)}
	q.report.Checks = append(q.report.Checks, c)
	q.Progress(c)
	return c.Passed
}

func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Run checks all that can be checked.
func (r Recheck) Run(ctx context.Context) (Report, error) {
	h := walk(r.Record)
	q := &inquiry{r, h, Report{Run: r.Record.Run, Digest: r.Record.Digest, Commit: h.Tip}}
	sound := q.hold("", "record", fmt.Sprintf("%s in an unbroken chain, each step earned by those before it", text.Count(len(r.Record.Entries), "event")),
		append(h.order, unless(r.Digest == "" || strings.EqualFold(r.Digest, r.Record.Digest), "its digest is %s, not the one given, which must be whole", r.Record.Digest))...)
	q.hold("", "green", "every sprint, and the final review", unless(h.Green(), "the run is not green; only what it has merged is checked"))
	q.hold("", "families", "no family judged its own work", h.family...)
	q.hold("", "frontier", fmt.Sprintf("no frontier model wrote; %s", text.Count(len(h.FrontierAudits), "frontier audit")), h.frontier...)
	q.hold("", "sums", fmt.Sprintf("%s come to %s metered, within the budget, and %s of a plan", text.Count(h.calls, "call"), h.Spent+h.Reserved(), h.plan), h.sums...)
	if sound && h.Tip != "" {
		if err := q.repeat(ctx); err != nil {
			return q.report, err
		}
	}
	q.report.OnTrust = q.onTrust()
	q.report.Confirmed = !slices.ContainsFunc(q.report.Checks, func(c Check) bool { return !c.Passed })
	return q.report, nil
}

// onTrust names what no repetition can show.
func (q *inquiry) onTrust() []string {
	trust := []string{
		"that each model was of the family and tier recorded, and that the providers' token counts and prices are as recorded",
		"the critics' judgement: that they missed nothing, and that a claim's quote bears it out",
		"that the board asks for what you want, since its commands are what was run",
	}
	add := func(when bool, format string, args ...any) {
		if when {
			trust = append(trust, text.Line(fmt.Sprintf(format, args...), 500))
		}
	}
	add(q.Foreign && q.Digest == "", "that the record is the one that the run wrote, past its last merge; --digest, with the digest from its receipts, shows that")
	for _, edit := range q.run.edits {
		add(true, "that a person was right to edit the board: %s", edit)
	}
	add(len(q.run.Corpora) > 0, "that the corpora did not move during the run")
	for _, s := range q.run.Sprints() {
		for _, h := range s.HeldOut {
			add(q.Foreign && h.Files != "" && !s.Final, "%s: a held-out check, whose files are not in the record", s.ID)
		}
		for _, e := range s.Criteria() {
			add(e.Trace != "", "%s: that a model did this on a screen, which takes one to repeat: %s", s.ID, s.Done[e.Index].Text)
			add(e.State == journal.Unverifiable && !s.Final, "%s: %s (nothing has checked this)", s.ID, s.Done[e.Index].Text)
		}
		for _, f := range s.Verdicts.Findings {
			add(f.Status() != state.Fixed, "%s: that %s (%s) may stay %s: %s", s.ID, f.ID, f.Severity, f.Status(), f.Problem)
		}
	}
	return trust
}
