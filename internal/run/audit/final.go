package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// Branch is a finished integration branch.
type Branch struct {
	Base, Tip string
	// Sprints lists the sprints that were merged into the branch.
	Sprints []state.Sprint
	// BrokenCriteria holds a finding for each criterion that no longer passes on Tip.
	BrokenCriteria []journal.Finding
}

// Final reviews a finished branch, for the faults that no single sprint's gates and audit could see.
// Each file goes to a critic outside the families that wrote in it.
func (a Audit) Final(ctx context.Context, b Branch) (journal.BranchReviewed, error) {
	history, err := loadHistory(ctx, a.workspace(), b)
	if err != nil {
		return journal.BranchReviewed{}, err
	}
	// One family is enough, because the sprints' audits have already given each line the full number.
	a.Families = 1
	s := session{Audit: a, base: b.Base, commit: b.Tip, caller: llm.Caller{Run: a.Log.Run, Role: llm.Critic, Task: "review/" + b.Tip}}
	found, err := runSteps(s.finalSteps(ctx, history))
	if err != nil {
		return journal.BranchReviewed{}, err
	}
	for _, f := range b.BrokenCriteria {
		found.findings = append(found.findings, newFinding{Finding: f})
	}
	findings, err := s.runRepros(ctx, assignIDs(a.Sprint.Verdicts.Findings, found.findings))
	var faultyFiles []string
	for _, f := range findings {
		faultyFiles = append(faultyFiles, f.File)
	}
	return journal.BranchReviewed{
		CommitAudited: journal.CommitAudited{Commit: b.Tip, Critics: found.critics, Findings: findings},
		Authors:       history.authorFamilies(faultyFiles...),
	}, err
}

// finalSteps groups the branch's files by the families that wrote them, and returns the steps that review each group.
func (s session) finalSteps(ctx context.Context, history branchHistory) []step {
	// If the sprints have undone each other, a critic outside all of their families reviews the empty change.
	if len(history.patches) == 0 {
		authors := history.authorFamilies(history.files()...)
		return s.excluding(authors...).reviewSteps(ctx, reviewInput{prompt: history.prompt})
	}
	byAuthors := map[string][]git.Patch{}
	for _, p := range history.patches {
		key := strings.Join(history.authorFamilies(p.Path()), "\n")
		byAuthors[key] = append(byAuthors[key], p)
	}
	var steps []step
	for _, key := range slices.Sorted(maps.Keys(byAuthors)) {
		input := reviewInput{diff: formatPatches(byAuthors[key]), prompt: history.prompt}
		steps = append(steps, s.excluding(strings.Split(key, "\n")...).reviewSteps(ctx, input)...)
	}
	return steps
}

// branchHistory says what a branch changes, and which sprints made the changes.
type branchHistory struct {
	// idea is the user's idea, if the board was planned from one.
	idea    string
	patches []git.Patch
	// changedBy holds the sprints that changed each file.
	changedBy map[string][]state.Sprint
}

func loadHistory(ctx context.Context, repo Repository, b Branch) (branchHistory, error) {
	patches, err := repo.Diff(ctx, b.Base, b.Tip)
	if err != nil {
		return branchHistory{}, err
	}
	history := branchHistory{patches: patches, changedBy: map[string][]state.Sprint{}}
	for _, s := range b.Sprints {
		from, to := s.CommitRange()
		changes, err := repo.Changes(ctx, from, to)
		if err != nil {
			return branchHistory{}, err
		}
		history.idea = cmp.Or(history.idea, s.Idea())
		for _, c := range changes {
			history.changedBy[c.Path] = append(history.changedBy[c.Path], s)
		}
	}
	return history, nil
}

// files returns every file that a sprint changed, sorted.
func (h branchHistory) files() []string { return slices.Sorted(maps.Keys(h.changedBy)) }

// sprints returns the sprints that changed any of the files, each once.
func (h branchHistory) sprints(files ...string) []state.Sprint {
	var all []state.Sprint
	for _, file := range files {
		for _, s := range h.changedBy[file] {
			if !slices.ContainsFunc(all, func(seen state.Sprint) bool { return seen.ID == s.ID }) {
				all = append(all, s)
			}
		}
	}
	return all
}

// authorFamilies returns the families that wrote in any of the files, sorted.
func (h branchHistory) authorFamilies(files ...string) []string {
	var families []string
	for _, s := range h.sprints(files...) {
		families = append(families, s.AuthorFamilies()...)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

// These limit what one prompt of the final review lists.
const (
	maxLeads        = 30
	maxSprintsShown = 20
)

// prompt renders the prompt for one slice of the branch.
func (h branchHistory) prompt(input reviewInput, slice diff) string {
	files := slice.files()
	sprints := h.sprints(files...)
	leads := h.leads(files)
	change := input.changeData(slice)
	change.Files = h.files()
	change.Partial = change.Partial || len(files) < len(h.patches)
	return prompts.Render("final.md", struct {
		Sprints []state.Sprint
		// GoalWidth is the length at which each sprint's goal is cut.
		GoalWidth int
		Idea      string
		Leads     []string
		Change    changeData
	}{
		Sprints:   sprints[:min(len(sprints), maxSprintsShown)],
		GoalWidth: max(1000, 10_000/max(len(sprints), 1)),
		Idea:      text.Clip(h.idea, 4000),
		Leads:     leads[:min(len(leads), maxLeads)],
		Change:    change,
	})
}

// leads returns hints for the critic: the places in some files where a fault could have got past the gates.
func (h branchHistory) leads(files []string) []string {
	var leads []string
	for _, s := range h.sprints(files...) {
		leads = append(leads, sprintLeads(s, files)...)
	}
	for _, p := range h.patches {
		if slices.Contains(files, p.Path()) {
			leads = append(leads, h.fileLeads(p)...)
		}
	}
	for i, lead := range leads {
		leads[i] = text.Line(lead, 900)
	}
	return leads
}

// sprintLeads describes a sprint's declined findings and unverifiable criteria, and its surviving mutants in some files.
func sprintLeads(s state.Sprint, files []string) []string {
	var leads []string
	for _, f := range s.Verdicts.Findings {
		if f.Status() != state.Declined {
			continue
		}
		details := fmt.Sprintf("%s:%d: %s Reason: %s", f.File, f.Line, text.Line(f.Problem, 400), f.Response.Reason)
		format := "%s of %s is settled, so do not report it: %s"
		if f.Severity.Serious() && f.Ruling.Verdict == "" {
			format = "A critic let the author decline %s of %s. Report it only if the reason is wrong. %s"
		}
		leads = append(leads, fmt.Sprintf(format, f.ID, s.ID, details))
	}
	for _, e := range s.Criteria() {
		if e.State == journal.Unverifiable {
			leads = append(leads, fmt.Sprintf("Nothing has checked this condition of %s: %s", s.ID, s.Done[e.Index].Text))
		}
	}
	for _, m := range s.Verdicts.Gated.Survivors {
		if slices.Contains(files, m.File) {
			leads = append(leads, fmt.Sprintf("The sprint's tests did not notice this planted fault: %s", m))
		}
	}
	return leads
}

// sensitiveCode matches a line that runs commands, or uses files, the network or secrets.
var sensitiveCode = lang.SensitiveCodePattern()

// fileLeads says if several sprints changed a file, and which of its added lines are sensitive.
func (h branchHistory) fileLeads(p git.Patch) []string {
	var leads, sprintIDs, lines []string
	for _, s := range h.changedBy[p.Path()] {
		sprintIDs = append(sprintIDs, s.ID)
	}
	if len(sprintIDs) > 1 {
		leads = append(leads, fmt.Sprintf("%s was changed by more than one task: %s", p.Path(), text.List(sprintIDs, 5)))
	}
	if !isProductCode(p.Path()) {
		return leads
	}
	for number, line := range p.Added() {
		if sensitiveCode.MatchString(line) {
			lines = append(lines, fmt.Sprint(number))
		}
	}
	if len(lines) > 0 {
		leads = append(leads, fmt.Sprintf("%s runs commands, or touches files, network or secrets, at line %s", p.Path(), text.List(lines, 10)))
	}
	return leads
}
