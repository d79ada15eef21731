package audit

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// reviewArgs are the arguments of the review tool.
type reviewArgs struct{ Findings []findingArgs }

// findingArgs is a finding as a critic wrote it.
type findingArgs struct {
	File     string
	Line     int
	Severity journal.Severity
	Problem  string
	Repro    string
	Again    string
}

// normalize returns the finding in its stored form: trimmed, in the usual letter case, and of a bounded size.
func (f findingArgs) normalize() newFinding {
	return newFinding{
		Finding: journal.Finding{
			File:     text.Line(path.Clean(f.File), 300),
			Line:     max(f.Line, 0),
			Severity: f.severity(),
			Problem:  text.Clip(text.Sanitize(strings.TrimSpace(f.Problem)), 3000),
			Repro:    text.Clip(strings.TrimSpace(f.Repro), 3000),
		},
		repeats: strings.ToUpper(strings.TrimSpace(f.Again)),
	}
}

func (f findingArgs) severity() journal.Severity {
	return journal.Severity(strings.ToLower(strings.TrimSpace(string(f.Severity))))
}

var reviewTool = agent.NewTool("review",
	"Give your findings, and end the review. problem: the input, what happens and what should. "+
		"repro: a shell script that exits non-zero because of the fault; the harness runs it at the top of a fresh copy. "+
		"again: the id of the earlier finding that this repeats.",
	`{"type": "object", "properties": {"findings": {"type": "array", "items": {"type": "object", "properties": {
	"file": {"type": "string"}, "line": {"type": "integer"}, "severity": {"type": "string", "enum": ["blocker", "major", "minor"]},
	"problem": {"type": "string"}, "repro": {"type": "string"}, "again": {"type": "string"}},
	"required": ["file", "line", "severity", "problem"]}}}, "required": ["findings"]}`,
	checkReview)

func checkReview(_ context.Context, review reviewArgs) (string, error) {
	severities := []journal.Severity{journal.Blocker, journal.Major, journal.Minor}
	for i, f := range review.Findings {
		if !slices.Contains(severities, f.severity()) || strings.TrimSpace(f.Problem) == "" {
			return "", agent.ToolErrorf(`Finding %d needs a problem, and a severity of "blocker", "major" or "minor". `+
				`Call review again, with all of your findings.`, i+1)
		}
	}
	return "Recorded.", nil
}

// reviewInput is what the critics of one audit are shown.
type reviewInput struct {
	diff diff
	// prompt renders the prompt for one slice of diff.
	prompt func(input reviewInput, slice diff) string
	// priorCritics lists the critics of the last audit, if diff contains only what has changed since then.
	priorCritics []journal.ModelRef
}

// maxSmallChangeBytes is the size up to which a critic sees the whole change in every round.
// That costs next to nothing, and is easier to judge than the difference from the last round.
const maxSmallChangeBytes = 4000

// reviewInput chooses what to show of a sprint's change: all of it, or only what has changed since the last audit.
// It adds the code around each finding that the worker has responded to.
func (s session) reviewInput(ctx context.Context, patches []git.Patch) (reviewInput, error) {
	input := reviewInput{diff: formatPatches(patches), prompt: s.reviewPrompt}
	fullSize := len(input.diff.String())
	if prior := s.usablePriorAudit(); prior != nil && fullSize > maxSmallChangeBytes {
		recentPatches, err := s.workspace().Diff(ctx, prior.Commit, s.commit)
		if err != nil {
			return input, err
		}
		if recent := formatPatches(recentPatches); len(recent.String()) < fullSize {
			input.diff = recent
			input.priorCritics = prior.Critics
		}
	}
	for _, f := range s.Sprint.Verdicts.Findings {
		if f.Closed || f.Unanswered() {
			continue
		}
		content, err := readPath(ctx, s.workspace(), s.commit, f.File)
		if err != nil {
			return input, err
		}
		input.diff = input.diff.withExcerpt(f.File, f.Line, content)
	}
	return input, nil
}

// usablePriorAudit returns the last audit if this one may build on it, and otherwise nil.
// It may not if the lane has a new base, or if the family of one of its critics has since become an author.
func (s session) usablePriorAudit() *state.PriorAudit {
	prior := s.Sprint.Verdicts.Prior
	if prior == nil || prior.Base != s.Sprint.Workspace.Base {
		return nil
	}
	if slices.ContainsFunc(prior.Critics, func(c journal.ModelRef) bool { return slices.Contains(s.excludedFamilies, c.Family) }) {
		return nil
	}
	return prior
}

// reviewSteps returns a step for each slice of the diff, which has that slice reviewed by enough families.
func (s session) reviewSteps(ctx context.Context, input reviewInput) []step {
	parts := input.diff.split(maxSliceBytes(s.promptBytes()))
	// Every audit needs a critic, even if the change is empty.
	if len(parts) == 0 && input.priorCritics == nil {
		parts = []diff{nil}
	}
	var steps []step
	for _, slice := range parts {
		steps = append(steps, func() (result, error) { return s.reviewByEachFamily(ctx, input, slice) })
	}
	return steps
}

func (s session) reviewByEachFamily(ctx context.Context, input reviewInput, slice diff) (result, error) {
	var found result
	for range max(s.Families, 1) {
		next, err := s.excluding(found.decidingFamilies...).reviewSlice(ctx, input, slice)
		if err != nil {
			return result{}, err
		}
		found = mergeResults(found, next)
	}
	return found, nil
}

const (
	// minSplitOnOverflowBytes is the size above which a slice that overflows a critic's context is halved, and not passed to the next model.
	minSplitOnOverflowBytes = 2000
	// minSplitOnStallBytes is the size above which a slice on which a critic stalls is halved, and not retried.
	minSplitOnStallBytes = 8000
)

// reviewSlice has one critic review one slice. If the slice is too much for the critic, each half is reviewed in the same way.
func (s session) reviewSlice(ctx context.Context, input reviewInput, slice diff) (result, error) {
	size := len(slice.String())
	canSplit := len(slice) > 1
	background, err := s.background(ctx)
	if err != nil {
		return result{}, err
	}
	outcome, err := s.ask(ctx, question{
		background:  background,
		systemFile:  "review_system.md",
		prompt:      input.prompt(input, slice),
		answer:      reviewTool,
		useMemory:   true,
		canSplit:    canSplit && size > minSplitOnOverflowBytes,
		failOnStall: canSplit && size > minSplitOnStallBytes,
	})
	if _, tooLong := errors.AsType[*route.TooLongError](err); tooLong && canSplit {
		first, err := s.reviewSlice(ctx, input, slice[:len(slice)/2])
		if err != nil {
			return result{}, err
		}
		second, err := s.reviewSlice(ctx, input, slice[len(slice)/2:])
		return mergeResults(first, second), err
	}
	if err != nil {
		return result{}, err
	}
	var review reviewArgs
	err = json.Unmarshal([]byte(outcome.Call.Args), &review)
	found := result{critics: outcome.By, decidingFamilies: []string{outcome.Last.Family}}
	for _, f := range review.Findings {
		found.findings = append(found.findings, f.normalize())
	}
	return found, err
}

// changeData is the data of change.md.
type changeData struct {
	// Partial is set if other critics are shown other slices.
	Partial bool
	// Recent is set if Diff contains only what has changed since the last audit.
	Recent bool
	// Files lists the files of all slices.
	Files []string
	Diff  string
}

func (in reviewInput) changeData(slice diff) changeData {
	return changeData{Partial: len(slice) < len(in.diff), Recent: in.priorCritics != nil, Files: in.diff.files(), Diff: slice.String()}
}

// reviewPrompt renders the prompt for one slice of a sprint's change, with the earlier findings and the surviving mutants in its files.
func (s session) reviewPrompt(input reviewInput, slice diff) string {
	files := slice.files()
	data := struct {
		Sprint    state.Sprint
		Earlier   []state.Finding
		Survivors []journal.Mutant
		Change    changeData
	}{Sprint: s.Sprint, Change: input.changeData(slice)}
	for _, f := range s.Sprint.Verdicts.Findings {
		if f.Status() != state.Fixed && slices.Contains(files, f.File) {
			data.Earlier = append(data.Earlier, f)
		}
	}
	for _, m := range s.Sprint.Verdicts.Gated.Survivors {
		if slices.Contains(files, m.File) {
			data.Survivors = append(data.Survivors, m)
		}
	}
	return prompts.Render("review.md", data)
}

// ReviewOnce has one family review another commit on the sprint's base, as in a first round. It serves to measure
// critics: no repro is run, no claim is judged, and the findings do not count for the sprint.
func (a Audit) ReviewOnce(ctx context.Context, commit string) (findings []journal.Finding, critics []journal.ModelRef, err error) {
	a.Families = 1
	a.Sprint.Verdicts.Findings = nil
	a.Sprint.Verdicts.Prior = nil
	a.Sprint.Verdicts.Submitted = &journal.WorkSubmitted{Commit: commit}
	a.Sprint.Verdicts.Gated = &journal.GatesRan{}
	patches, err := a.workspace().Diff(ctx, a.Sprint.Workspace.Base, commit)
	if err != nil {
		return nil, nil, err
	}
	s := a.newSession()
	found, err := runSteps(s.reviewSteps(ctx, reviewInput{diff: formatPatches(patches), prompt: s.reviewPrompt}))
	return assignIDs(nil, found.findings), found.critics, err
}
