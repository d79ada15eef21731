package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/edit"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/repo"
)

type verdict struct{ Verdict, Quote, Reason, File string }

func (v verdict) word() string { return strings.ToLower(strings.TrimSpace(v.Verdict)) }

const supported = "supported"

// judge has a critic settle one claim. Only a quote that is really in the
// commit makes it verified.
func (a Audit) judge(ctx context.Context, index int) (part, error) {
	claim := a.Sprint.Done[index].Text
	sources, err := a.sources(ctx, claim)
	if err != nil {
		return part{}, err
	}
	prompt, err := sources.prompt(ctx, claim, a.Sprint.Goal, sliceBytes(a.Room))
	if err != nil {
		return part{}, err
	}
	tool := agent.NewTool("verdict", "Give your verdict, and end the check. file: where the quote is, if that file was not shown to you.",
		`{"type": "object", "properties": {"verdict": {"type": "string", "enum": ["supported", "contradicted", "insufficient"]},
		"quote": {"type": "string"}, "reason": {"type": "string"}, "file": {"type": "string"}}, "required": ["verdict", "reason"]}`,
		func(ctx context.Context, v verdict) (string, error) {
			if !slices.Contains([]string{supported, "contradicted", "insufficient"}, v.word()) {
				return "", agent.Advice(`verdict must be "supported", "contradicted" or "insufficient". Call verdict again.`)
			}
			if place, err := sources.find(ctx, v); err != nil {
				return "", err
			} else if v.word() == supported && place == "" {
				return "", agent.Advice("That quote is not in the files. Copy one passage exactly, with nothing left out or added, and give its file. If there is none, the verdict is insufficient.")
			}
			return "Recorded.", nil
		})
	outcome, err := a.converse(ctx, prompts.Render("claim_system.md", nil), prompt, tool, false)
	if err != nil {
		return part{}, err
	}

	var v verdict
	if err := json.Unmarshal([]byte(outcome.Call.Args), &v); err != nil {
		return part{}, err
	}
	place, err := sources.find(ctx, v)
	evidence := journal.Evidence{Index: index, State: journal.False, Reason: v.word() + ": " + plain.Line(v.Reason, 1000)}
	if v.word() == supported && place != "" {
		evidence.State, evidence.Reason = journal.Verified, fmt.Sprintf("%s: “%s”", place, plain.Line(v.Quote, 300))
	}
	return part{critics: outcome.By, criteria: []journal.Evidence{evidence}}, err
}

// sources are the files that can bear out a claim.
type sources struct {
	clone *repo.Clone
	all   []repo.File
	near  []repo.File // named in the claim, then changed by the sprint
}

func (a Audit) sources(ctx context.Context, claim string) (sources, error) {
	clone, commit := a.Yard.Clone, a.Sprint.Submitted.Commit
	all, err := clone.Files(ctx, commit)
	if err != nil {
		return sources{}, err
	}
	changes, err := clone.Changes(ctx, a.Sprint.Base, commit)
	if err != nil {
		return sources{}, err
	}
	// The board holds the claim's own words, which prove nothing.
	s := sources{clone: clone, all: slices.DeleteFunc(all, func(f repo.File) bool { return !f.Mode.Regular() || f.Path == a.BoardFile })}
	words := strings.FieldsFunc(claim, func(r rune) bool { return strings.ContainsRune(" \n\t`'\"(),;:", r) })
	for i, w := range words {
		words[i] = strings.TrimRight(w, ".")
	}
	var changed []repo.File
	paths := repo.Paths(changes)
	for _, f := range s.all {
		if slices.Contains(words, f.Path) || slices.Contains(words, strings.TrimSuffix(f.Path, path.Ext(f.Path))) {
			s.near = append(s.near, f)
		} else if slices.Contains(paths, f.Path) {
			changed = append(changed, f)
		}
	}
	s.near = append(s.near, changed...)
	return s, nil
}

func (s sources) text(ctx context.Context, f repo.File) (string, error) {
	content, err := s.clone.Read(ctx, f)
	text, _ := edit.View([]byte(content)) // a binary file has no text to quote
	return text, err
}

func (s sources) prompt(ctx context.Context, claim, goal string, size int) (string, error) {
	type shown struct{ Path, Text string }
	data := struct {
		Claim, Goal string
		Shown       []shown
		Others      []string
	}{Claim: claim, Goal: goal}
	for _, f := range s.near {
		text, err := s.text(ctx, f)
		if err != nil {
			return "", err
		}
		if text == "" || len(text) > size {
			data.Others = append(data.Others, f.Path)
			continue
		}
		size -= len(text)
		data.Shown = append(data.Shown, shown{f.Path, plain.Visible(text)})
	}
	return prompts.Render("claim.md", data), nil
}

// find returns where a verdict's quote stands, as FILE:LINE, or "".
func (s sources) find(ctx context.Context, v verdict) (string, error) {
	named := slices.DeleteFunc(slices.Clone(s.all), func(f repo.File) bool { return f.Path != path.Clean(v.File) })
	for _, f := range slices.Concat(named, s.near) {
		text, err := s.text(ctx, f)
		if err != nil {
			return "", err
		}
		if line := locate(text, v.Quote); line > 0 {
			return fmt.Sprint(f.Path, ":", line), nil
		}
	}
	return "", nil
}

const shortestQuote = 4

// locate returns the line on which a quote begins, or 0. Only white space may differ.
func locate(text, quote string) int {
	quote = strings.Join(strings.Fields(quote), " ")
	if len(quote) < shortestQuote {
		return 0
	}
	var flat strings.Builder
	var starts []int // of each line in flat
	for line := range strings.Lines(text) {
		starts = append(starts, flat.Len())
		for word := range strings.FieldsSeq(line) {
			flat.WriteString(word + " ")
		}
	}
	at := strings.Index(flat.String(), quote)
	if at < 0 {
		return 0
	}
	line, _ := slices.BinarySearch(starts, at+1)
	return line
}
