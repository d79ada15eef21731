package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/evidence/document"
	"bob/internal/evidence/verify"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// checkClaim has a critic judge the claim criterion at an index of the sprint's done list.
// The claim is verified only with a quote that is really in the commit.
func (s session) checkClaim(ctx context.Context, index int) (result, error) {
	claim := s.Sprint.Done[index].Text
	sources, err := s.quoteSources(ctx, claim)
	if err != nil {
		return result{}, err
	}
	prompt, err := sources.claimPrompt(ctx, claim, s.Sprint.Goal, maxSliceBytes(s.promptBytes()))
	if err != nil {
		return result{}, err
	}
	verdict, outcome, err := s.askForVerdict(ctx, "claim_system.md", prompt, sources, verify.Supported)
	if err != nil {
		return result{}, err
	}
	judgement, err := verify.Confirm(ctx, claim, verdict, sources.find)
	if err != nil {
		return result{}, err
	}
	evidence := journal.Evidence{Index: index, State: journal.False, Reason: fmt.Sprint(judgement.Outcome, ": ", judgement.Reason)}
	if judgement.Outcome == verify.Supported {
		quote := judgement.Quotes[0]
		evidence.State = journal.Verified
		evidence.Reason = fmt.Sprintf("%s:%d: “%s”", quote.Source, quote.Line, text.Line(quote.Text, 300))
		evidence.File = quote.Source
		evidence.Quote = quote.Text
	}
	return result{critics: outcome.By, criteria: []journal.Evidence{evidence}}, nil
}

// askForVerdict runs a conversation that ends with a verdict. needsQuote is the outcome that would let the work pass.
// A model that gives it without a real quote is asked again.
func (s session) askForVerdict(ctx context.Context, systemFile, prompt string, sources quoteSources, needsQuote verify.Outcome) (
	verify.Verdict, agent.Outcome, error,
) {
	var verdict verify.Verdict
	answer := verify.Tool(sources.find, needsQuote, maxCriticTurns, true)
	outcome, err := s.ask(ctx, question{systemFile: systemFile, prompt: prompt, answer: answer})
	if err != nil {
		return verdict, outcome, err
	}
	err = json.Unmarshal([]byte(outcome.Call.Args), &verdict)
	return verdict, outcome, err
}

// QuoteInCommit reports whether the quote that verified a claim is in a commit.
func QuoteInCommit(ctx context.Context, repo Repository, commit string, e journal.Evidence) (bool, error) {
	content, err := readPath(ctx, repo, commit, path.Clean(e.File))
	return content != "" && text.QuoteLine(content, e.Quote) > 0, err
}

// quoteSources are the texts from which a model may quote.
type quoteSources struct {
	repo Repository
	// all lists the commit's regular files. A quote is looked for in one of these only if the model names the file.
	all []git.File
	// named lists the files that the claim mentions, and changed the other files that the sprint changed.
	named, changed []git.File
	// task is the text of the task, if that may be quoted too.
	task string
}

// quoteSources returns the files of the commit that could support a claim.
func (s session) quoteSources(ctx context.Context, claim string) (quoteSources, error) {
	repo := s.workspace()
	files, err := repo.Files(ctx, s.commit)
	if err != nil {
		return quoteSources{}, err
	}
	changes, err := repo.Changes(ctx, s.Sprint.Workspace.Base, s.commit)
	if err != nil {
		return quoteSources{}, err
	}
	changedPaths := git.Paths(changes)
	words := strings.FieldsFunc(claim, func(r rune) bool { return strings.ContainsRune(" \n\t`'\"(),;:", r) })
	for i, word := range words {
		words[i] = strings.TrimRight(word, ".")
	}
	sources := quoteSources{repo: repo}
	for _, f := range files {
		// The board contains the claim's own words, which prove nothing.
		if !f.Mode.Regular() || f.Path == s.BoardFile {
			continue
		}
		sources.all = append(sources.all, f)
		if slices.Contains(words, f.Path) || slices.Contains(words, strings.TrimSuffix(f.Path, path.Ext(f.Path))) {
			sources.named = append(sources.named, f)
		} else if slices.Contains(changedPaths, f.Path) {
			sources.changed = append(sources.changed, f)
		}
	}
	return sources, nil
}

// claimPrompt renders the prompt for a claim. It shows the files that the claim names, or the changed files if it names none,
// up to maxBytes in all. The rest of those files are only listed.
func (s quoteSources) claimPrompt(ctx context.Context, claim, goal string, maxBytes int) (string, error) {
	type shownFile struct{ Path, Text string }
	data := struct {
		Claim, Goal string
		Shown       []shownFile
		Others      []string
	}{Claim: claim, Goal: goal}
	for _, f := range slices.Concat(s.named, s.changed) {
		content, err := readText(ctx, s.repo, f)
		if err != nil {
			return "", err
		}
		wanted := len(s.named) == 0 || slices.Contains(s.named, f)
		if !wanted || content == "" || len(content) > maxBytes {
			data.Others = append(data.Others, f.Path)
			continue
		}
		maxBytes -= len(content)
		data.Shown = append(data.Shown, shownFile{Path: f.Path, Text: text.EscapeControls(content)})
	}
	return prompts.Render("claim.md", data), nil
}

// find is a verify.QuoteFinder. It searches the file that the model gave, then the named and changed files, and then the task.
func (s quoteSources) find(ctx context.Context, quote, file string) (verify.Quote, bool, error) {
	given := slices.DeleteFunc(slices.Clone(s.all), func(f git.File) bool { return f.Path != path.Clean(file) })
	for _, f := range slices.Concat(given, s.named, s.changed) {
		content, err := readText(ctx, s.repo, f)
		if err != nil {
			return verify.Quote{}, false, err
		}
		if found, ok := verify.FindQuote(document.Document{Name: f.Path, Text: content}, 0, len(content), quote); ok {
			return found, true, nil
		}
	}
	found, ok := verify.FindQuote(document.Document{Name: "the task", Text: s.task}, 0, len(s.task), quote)
	return found, ok, nil
}
