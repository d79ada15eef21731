package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// Branch is an integration branch with all of its sprints.
type Branch struct {
	Base, Tip      string
	Sprints        []state.Sprint
	BrokenCriteria []journal.Finding // criteria that no longer hold
}

// Final reviews a finished branch for what no one sprint's gates and audit
// could see. Each file goes to a critic outside the families that wrote in it.
func (a Audit) Final(ctx context.Context, b Branch) (journal.BranchReviewed, error) {
	patches, err := a.Pool.Clone.Diff(ctx, b.Base, b.Tip)
	if err != nil {
		return journal.BranchReviewed{}, err
	}
	t := trail{patches: patches, by: map[string][]state.Sprint{}}
	for _, s := range b.Sprints {
		from, to := s.CommitRange()
		changes, err := a.Pool.Clone.Changes(ctx, from, to)
		if err != nil {
			return journal.BranchReviewed{}, err
		}
		t.idea = cmp.Or(t.idea, s.Idea())
		for _, c := range changes {
			t.by[c.Path] = append(t.by[c.Path], s)
		}
	}

	a.Families = 1 // each line has had its full count of critics
	whole := hearing{Audit: a, commit: b.Tip, caller: llm.Caller{Run: a.Log.Run, Role: llm.Critic, Task: "review/" + b.Tip}}
	groups := map[string][]git.Patch{}
	for _, p := range patches {
		key := strings.Join(t.families(p.Path()), "\n")
		groups[key] = append(groups[key], p)
	}
	var jobs []job
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		jobs = append(jobs, whole.without(strings.Split(key, "\n")...).reviews(ctx, view{diff: numbered(groups[key]), prompt: t.prompt})...)
	}
	if len(jobs) == 0 { // the sprints have undone each other
		jobs = whole.without(t.families(slices.Collect(maps.Keys(t.by))...)...).reviews(ctx, view{prompt: t.prompt})
	}
	all, err := together(jobs)
	if err != nil {
		return journal.BranchReviewed{}, err
	}
	for _, f := range b.BrokenCriteria {
		all.findings = append(all.findings, raised{Finding: f})
	}
	findings, err := whole.reproduce(ctx, number(a.Sprint.Verdicts.Findings, all.findings))
	var faulted []string
	for _, f := range findings {
		faulted = append(faulted, f.File)
	}
	return journal.BranchReviewed{CommitAudited: journal.CommitAudited{Commit: b.Tip, Critics: all.critics, Findings: findings}, Authors: t.families(faulted...)}, err
}

// trail is how a branch came to be.
type trail struct {
	idea    string // if the board was planned
	patches []git.Patch
	by      map[string][]state.Sprint // that changed each file
}

func (t trail) sprints(files ...string) []state.Sprint {
	var all []state.Sprint
	for _, file := range files {
		for _, s := range t.by[file] {
			if !slices.ContainsFunc(all, func(seen state.Sprint) bool { return seen.ID == s.ID }) {
				all = append(all, s)
			}
		}
	}
	return all
}

func (t trail) families(files ...string) []string {
	var families []string
	for _, s := range t.sprints(files...) {
		families = append(families, s.AuthorFamilies()...)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

const (
	mostLeads = 30
	mostTasks = 20
)

func (t trail) prompt(v view, slice diff) string {
	here := slice.files()
	sprints := t.sprints(here...)
	leads := t.leads(here)
	shown := v.change(slice)
	shown.Files = slices.Sorted(maps.Keys(t.by))
	shown.Partial = shown.Partial || len(here) < len(t.patches)
	return prompts.Render("final.md", struct {
		Sprints []state.Sprint
		Leads   []string
		Change  change
		Width   int
		Idea    string
	}{sprints[:min(len(sprints), mostTasks)], leads[:min(len(leads), mostLeads)], shown, max(1000, 10_000/max(len(sprints), 1)), text.Clip(t.idea, 4000)})
}

var reachesOut = regexp.MustCompile(`\b(?:exec\.Command|subprocess|os\.system|child_process|Command::new|eval\(|exec\(|` +
	`os\.(?:Remove|Rename|WriteFile|Create|OpenFile|remove|unlink|Getenv|getenv|environ)|shutil\.|open\(|fs(?:\.|::)\w|File::|` +
	`http\.\w|net\.(?:Dial|Listen)|requests\.(?:get|post|put|delete|request|Session)|urllib|socket\.|fetch\(|reqwest|Tcp(?:Stream|Listener)|process\.env|env::var|` +
	`(?i:password|secret|api_?key))`)

// leads say where in some files a fault would have got past the gates.
func (t trail) leads(files []string) []string {
	var leads []string
	lead := func(format string, args ...any) { leads = append(leads, text.Line(fmt.Sprintf(format, args...), 900)) }
	for _, s := range t.sprints(files...) {
		for _, f := range s.Verdicts.Findings {
			if f.Status() == state.Declined && f.Severity.Serious() && f.Ruling.Verdict == "" {
				lead("A critic let the author decline %s of %s. Report it only if the reason is wrong. %s:%d: %s Reason: %s", f.ID, s.ID, f.File, f.Line, text.Line(f.Problem, 400), f.Response.Reason)
			} else if f.Status() == state.Declined {
				lead("%s of %s is settled, so do not report it: %s:%d: %s Reason: %s", f.ID, s.ID, f.File, f.Line, text.Line(f.Problem, 400), f.Response.Reason)
			}
		}
		for _, e := range s.Criteria() {
			if e.State == journal.Unverifiable {
				lead("Nothing has checked this condition of %s: %s", s.ID, s.Done[e.Index].Text)
			}
		}
		for _, m := range s.Verdicts.Gated.Survivors {
			if slices.Contains(files, m.File) {
				lead("No test noticed this planted fault: %s", m)
			}
		}
	}
	for _, p := range t.patches {
		if !slices.Contains(files, p.Path()) {
			continue
		}
		var ids, lines []string
		for _, s := range t.by[p.Path()] {
			ids = append(ids, s.ID)
		}
		if len(ids) > 1 {
			lead("%s was changed by more than one task: %s", p.Path(), text.List(ids, 5))
		}
		if !isProduct(p.Path()) {
			continue
		}
		for n, text := range p.Added() {
			if reachesOut.MatchString(text) {
				lines = append(lines, fmt.Sprint(n))
			}
		}
		if len(lines) > 0 {
			lead("%s runs commands, or touches files, network or secrets, at line %s", p.Path(), text.List(lines, 10))
		}
	}
	return leads
}
