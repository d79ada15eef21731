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

// rule asks for a verdict. The one that would let work pass needs a quote that is really there.
func (h hearing) rule(ctx context.Context, system, prompt string, s sources, passing verify.Outcome) (v verify.Verdict, outcome agent.Outcome, err error) {
	if outcome, err = h.converse(ctx, question{system: system, prompt: prompt, answer: verify.Tool(s.find, passing, criticTurns, true)}); err != nil {
		return v, outcome, err
	}
	err = json.Unmarshal([]byte(outcome.Call.Args), &v)
	return v, outcome, err
}

// judge has a critic settle one claim.
func (h hearing) judge(ctx context.Context, index int) (part, error) {
	claim := h.Sprint.Done[index].Text
	sources, err := h.sources(ctx, claim)
	if err != nil {
		return part{}, err
	}
	prompt, err := sources.prompt(ctx, claim, h.Sprint.Goal, sliceBytes(h.room()))
	if err != nil {
		return part{}, err
	}
	v, outcome, err := h.rule(ctx, "claim_system.md", prompt, sources, verify.Supported)
	if err != nil {
		return part{}, err
	}
	j, err := verify.Confirm(ctx, claim, v, sources.find)
	evidence := journal.Evidence{Index: index, State: journal.False, Reason: fmt.Sprint(j.Outcome, ": ", j.Reason)}
	if j.Outcome == verify.Supported {
		q := j.Quotes[0]
		evidence.State = journal.Verified
		evidence.Reason = fmt.Sprintf("%s:%d: “%s”", q.Source, q.Line, text.Line(q.Text, 300))
		evidence.File = q.Source
		evidence.Quote = q.Text
	}
	return part{critics: outcome.By, criteria: []journal.Evidence{evidence}}, err
}

// QuoteInCommit reports whether the quote that verified a claim is in a commit.
func QuoteInCommit(ctx context.Context, clone *git.Clone, commit string, e journal.Evidence) (bool, error) {
	all, err := clone.Files(ctx, commit)
	i := slices.IndexFunc(all, func(f git.File) bool { return f.Path == path.Clean(e.File) })
	if i < 0 {
		return false, err
	}
	content, err := textOf(ctx, clone, all[i])
	return text.QuoteLine(content, e.Quote) > 0, err
}

// sources are the files that can bear out a claim.
type sources struct {
	clone *git.Clone
	all   []git.File
	near  []git.File // named in the claim, then changed by the sprint
	named int        // how many of those are named
	task  string     // text that may be quoted too
}

func (h hearing) sources(ctx context.Context, claim string) (sources, error) {
	clone := h.Pool.Clone
	commit := h.commit
	all, err := clone.Files(ctx, commit)
	if err != nil {
		return sources{}, err
	}
	changes, err := clone.Changes(ctx, h.Sprint.Workspace.Base, commit)
	if err != nil {
		return sources{}, err
	}
	// The board holds the claim's own words, which prove nothing.
	s := sources{clone: clone, all: slices.DeleteFunc(all, func(f git.File) bool { return !f.Mode.Regular() || f.Path == h.BoardFile })}
	words := strings.FieldsFunc(claim, func(r rune) bool { return strings.ContainsRune(" \n\t`'\"(),;:", r) })
	for i, w := range words {
		words[i] = strings.TrimRight(w, ".")
	}
	var changed []git.File
	paths := git.Paths(changes)
	for _, f := range s.all {
		if slices.Contains(words, f.Path) || slices.Contains(words, strings.TrimSuffix(f.Path, path.Ext(f.Path))) {
			s.near = append(s.near, f)
		} else if slices.Contains(paths, f.Path) {
			changed = append(changed, f)
		}
	}
	s.near, s.named = append(s.near, changed...), len(s.near)
	return s, nil
}

func (s sources) prompt(ctx context.Context, claim, goal string, size int) (string, error) {
	type shown struct{ Path, Text string }
	data := struct {
		Claim, Goal string
		Shown       []shown
		Others      []string
	}{Claim: claim, Goal: goal}
	for i, f := range s.near {
		content, err := textOf(ctx, s.clone, f)
		if err != nil {
			return "", err
		}
		if content == "" || len(content) > size || s.named > 0 && i >= s.named {
			data.Others = append(data.Others, f.Path)
			continue
		}
		size -= len(content)
		data.Shown = append(data.Shown, shown{f.Path, text.EscapeControls(content)})
	}
	return prompts.Render("claim.md", data), nil
}

// find is a verify.Finder.
func (s sources) find(ctx context.Context, quote, file string) (verify.Quote, bool, error) {
	named := slices.DeleteFunc(slices.Clone(s.all), func(f git.File) bool { return f.Path != path.Clean(file) })
	for _, f := range slices.Concat(named, s.near) {
		text, err := textOf(ctx, s.clone, f)
		if q, ok := verify.FindQuote(document.Document{Name: f.Path, Text: text}, 0, len(text), quote); ok || err != nil {
			return q, ok, err
		}
	}
	q, ok := verify.FindQuote(document.Document{Name: "the task", Text: s.task}, 0, len(s.task), quote)
	return q, ok, nil
}
