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
	"bob/internal/base/text"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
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

// raised is a finding that has no id yet.
type raised struct {
	journal.Finding
	again string
}

func (r report) raised() raised {
	return raised{journal.Finding{File: text.Line(path.Clean(r.File), 300), Line: max(r.Line, 0), Severity: r.severity(),
		Problem: text.Clip(text.Sanitize(strings.TrimSpace(r.Problem)), 3000), Repro: text.Clip(strings.TrimSpace(r.Repro), 3000)}, strings.ToUpper(strings.TrimSpace(r.Again))}
}

var reviewTool = agent.NewTool("review", "Give your findings, and end the review. problem: the input, what happens and what should. "+
	"repro: a shell script that exits non-zero because of the fault; the harness runs it at the top of a fresh copy. again: the id of the earlier finding that this repeats.",
	`{"type": "object", "properties": {"findings": {"type": "array", "items": {"type": "object", "properties": {
	"file": {"type": "string"}, "line": {"type": "integer"}, "severity": {"type": "string", "enum": ["blocker", "major", "minor"]},
	"problem": {"type": "string"}, "repro": {"type": "string"}, "again": {"type": "string"}},
	"required": ["file", "line", "severity", "problem"]}}}, "required": ["findings"]}`,
	func(_ context.Context, r review) (string, error) {
		for i, f := range r.Findings {
			if !slices.Contains([]journal.Severity{journal.Blocker, journal.Major, journal.Minor}, f.severity()) || strings.TrimSpace(f.Problem) == "" {
				return "", agent.ToolErrorf(`Finding %d needs a problem, and a severity of "blocker", "major" or "minor". Call review again, with all of your findings.`, i+1)
			}
		}
		return "Recorded.", nil
	})

// A slice is split no further than this where it overflows, and where it stalls.
const (
	smallestSlice = 2000
	quickSlice    = 8000
)

// reviews returns the jobs that have each slice reviewed by enough families.
func (h hearing) reviews(ctx context.Context, v view) []job {
	all := v.diff.slices(sliceBytes(h.room()))
	if len(all) == 0 && v.builtOn == nil {
		all = []diff{nil} // an audit has a critic, even of nothing
	}
	var jobs []job
	for _, slice := range all {
		jobs = append(jobs, func() (found part, _ error) {
			for range max(h.Families, 1) {
				p, err := h.without(found.deciders...).review(ctx, v, slice)
				if err != nil {
					return part{}, err
				}
				found = join(found, p)
			}
			return found, nil
		})
	}
	return jobs
}

// review has one slice reviewed, in halves if it is too much for the critic.
func (h hearing) review(ctx context.Context, v view, slice diff) (part, error) {
	size := len(slice.String())
	divisible := len(slice) > 1
	outcome, err := h.converse(ctx, question{"review_system.md", v.prompt(v, slice), reviewTool, divisible && size > smallestSlice, divisible && size > quickSlice})
	if _, tooLong := errors.AsType[*route.TooLongError](err); tooLong && divisible {
		first, err := h.review(ctx, v, slice[:len(slice)/2])
		if err != nil {
			return part{}, err
		}
		second, err := h.review(ctx, v, slice[len(slice)/2:])
		return join(first, second), err
	} else if err != nil {
		return part{}, err
	}
	var r review
	err = json.Unmarshal([]byte(outcome.Call.Args), &r)
	p := part{critics: outcome.By, deciders: []string{outcome.Last.Family}}
	for _, f := range r.Findings {
		p.findings = append(p.findings, f.raised())
	}
	return p, err
}

// change is a slice as change.md shows it.
type change struct {
	Partial, Recent bool
	Files           []string
	Diff            string
}

func (v view) change(slice diff) change {
	return change{len(slice) < len(v.diff), v.builtOn != nil, v.diff.files(), slice.String()}
}

func (h hearing) reviewPrompt(v view, slice diff) string {
	s := h.Sprint
	here := slice.files()
	return prompts.Render("review.md", struct {
		Sprint    state.Sprint
		Earlier   []state.Finding
		Survivors []journal.Mutant
		Change    change
	}{
		s,
		slices.DeleteFunc(slices.Clone(s.Verdicts.Findings), func(f state.Finding) bool { return f.Status() == state.Fixed || !slices.Contains(here, f.File) }),
		slices.DeleteFunc(slices.Clone(s.Verdicts.Gated.Survivors), func(m journal.Mutant) bool { return !slices.Contains(here, m.File) }),
		v.change(slice),
	})
}

// number gives each finding its id: an earlier one's if it is raised again, and
// otherwise the next. Of the same finding from two critics, the graver stays.
func number(earlier []state.Finding, all []raised) []journal.Finding {
	var findings []journal.Finding
	next := len(earlier) + 1
	for _, r := range all {
		same := func(f journal.Finding) bool { return f.File == r.File && f.Problem == r.Problem }
		if i := slices.IndexFunc(findings, same); i >= 0 {
			if !findings[i].Severity.Serious() {
				findings[i].Severity = r.Severity
			}
			continue
		}
		i := slices.IndexFunc(earlier, func(e state.Finding) bool { return e.ID == r.again || same(e.Finding) })
		if i >= 0 && !slices.ContainsFunc(findings, func(f journal.Finding) bool { return f.ID == earlier[i].ID }) {
			r.ID = earlier[i].ID
		} else {
			r.ID = fmt.Sprint("F", next)
			next++
		}
		findings = append(findings, r.Finding)
	}
	return findings
}
