package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/route"
	"bob/internal/state"
)

// report is a finding as a critic words it.
type report struct {
	File     string
	Line     int
	Severity journal.Severity
	Problem  string
	Repro    string
	Again    string
}

type review struct{ Findings []report }

func (r report) severity() journal.Severity {
	return journal.Severity(strings.ToLower(strings.TrimSpace(string(r.Severity))))
}

var reviewTool = agent.NewTool("review", "Give your findings, and end the review. problem: the input, what happens and what should. "+
	"repro: a shell command that fails because of the fault. again: the id of the earlier finding that this repeats.",
	`{"type": "object", "properties": {"findings": {"type": "array", "items": {"type": "object", "properties": {
	"file": {"type": "string"}, "line": {"type": "integer"}, "severity": {"type": "string", "enum": ["blocker", "major", "minor"]},
	"problem": {"type": "string"}, "repro": {"type": "string"}, "again": {"type": "string"}},
	"required": ["file", "line", "severity", "problem"]}}}, "required": ["findings"]}`,
	func(_ context.Context, r review) (string, error) {
		for i, f := range r.Findings {
			if !slices.Contains([]journal.Severity{journal.Blocker, journal.Major, journal.Minor}, f.severity()) || strings.TrimSpace(f.Problem) == "" {
				return "", agent.Advise(`Finding %d needs a problem, and a severity of "blocker", "major" or "minor". Call review again, with all of your findings.`, i+1)
			}
		}
		return "Recorded.", nil
	})

// smallestSlice is the size under which splitting will not help a critic.
const smallestSlice = 2000

// review has one slice reviewed, in halves if it is too long for the critic.
func (a Audit) review(ctx context.Context, whole, slice diff) (part, error) {
	here, all, text := slice.files(), whole.files(), slice.String()
	prompt := prompts.Render("review.md", struct {
		Sprint  state.Sprint
		Earlier []state.Finding
		Partial bool
		Files   []string
		Diff    string
	}{
		a.Sprint,
		slices.DeleteFunc(slices.Clone(a.Sprint.Findings), func(f state.Finding) bool {
			return f.Closed && f.Response.Action == journal.Fixed || slices.Contains(all, f.File) && !slices.Contains(here, f.File)
		}),
		len(slice) < len(whole), all, text,
	})
	outcome, err := a.converse(ctx, prompts.Render("review_system.md", nil), prompt, reviewTool, len(slice) > 1 && len(text) > smallestSlice)
	if _, tooLong := errors.AsType[*route.TooLong](err); tooLong {
		first, err := a.review(ctx, whole, slice[:len(slice)/2])
		if err != nil {
			return part{}, err
		}
		second, err := a.review(ctx, whole, slice[len(slice)/2:])
		return join(first, second), err
	} else if err != nil {
		return part{}, err
	}
	var r review
	err = json.Unmarshal([]byte(outcome.Call.Args), &r)
	return part{critics: outcome.By, findings: r.Findings}, err
}

// number gives each report its finding's id: an earlier one's if it is raised
// again, and otherwise the next.
func number(earlier []state.Finding, reports []report) []journal.Finding {
	var findings []journal.Finding
	next := len(earlier) + 1
	for _, r := range reports {
		f := journal.Finding{File: plain.Line(path.Clean(r.File), 300), Line: r.Line, Severity: r.severity(),
			Problem: plain.Clip(plain.Text(strings.TrimSpace(r.Problem)), 3000), Repro: plain.Clip(r.Repro, 3000)}
		same := func(g journal.Finding) bool {
			return strings.EqualFold(g.ID, strings.TrimSpace(r.Again)) || g.File == f.File && g.Problem == f.Problem
		}
		if i := slices.IndexFunc(findings, same); i >= 0 && (findings[i].Severity.Serious() || !f.Severity.Serious()) && findings[i].Problem == f.Problem {
			continue
		} else if j := slices.IndexFunc(earlier, func(e state.Finding) bool { return same(e.Finding) }); i < 0 && j >= 0 {
			f.ID = earlier[j].ID
		} else {
			f.ID = fmt.Sprint("F", next)
			next++
		}
		findings = append(findings, f)
	}
	return findings
}
