package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/repo"
)

type verdict struct{ Verdict, Quote, Reason, File string }

func (v verdict) word() string { return strings.ToLower(strings.TrimSpace(v.Verdict)) }

// The verdicts.
const (
	supported    = "supported"
	contradicted = "contradicted"
	insufficient = "insufficient"
)

// place is where a quote stands. Its line is 0 if it stands nowhere.
type place struct {
	file string
	line int
}

// ruling is a verdict, and who gave it.
type ruling struct {
	verdict
	place
	agent.Outcome
}

// rule asks for a verdict. The one that would let work pass needs a quote that is really there.
func (h hearing) rule(ctx context.Context, system, prompt string, s sources, lenient string) (r ruling, err error) {
	tool := agent.NewTool("verdict", "Give your verdict, and end the check. quote: one unbroken passage; name any others in reason. file: where the quote is, if that file was not shown to you.",
		`{"type": "object", "properties": {"verdict": {"type": "string", "enum": ["supported", "contradicted", "insufficient"]},
		"quote": {"type": "string"}, "reason": {"type": "string"}, "file": {"type": "string"}}, "required": ["verdict", "reason"]}`,
		func(ctx context.Context, v verdict) (string, error) {
			if !slices.Contains([]string{supported, contradicted, insufficient}, v.word()) {
				return "", agent.Advice(`verdict must be "supported", "contradicted" or "insufficient". Call verdict again.`)
			}
			if at, err := s.find(ctx, v); err != nil {
				return "", err
			} else if v.word() == lenient && at.line == 0 {
				return "", agent.Advice("That quote is not in the files. Copy one passage exactly, with nothing left out or added, and give its file. If there is none, the verdict is insufficient.")
			}
			return "Recorded.", nil
		})
	if r.Outcome, err = h.converse(ctx, question{system: system, prompt: prompt, answer: tool}); err != nil {
		return r, err
	}
	if err := json.Unmarshal([]byte(r.Call.Args), &r.verdict); err != nil {
		return r, err
	}
	if r.place, err = s.find(ctx, r.verdict); r.word() == lenient && r.line == 0 {
		r.Verdict = insufficient
	}
	return r, err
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
	r, err := h.rule(ctx, "claim_system.md", prompt, sources, supported)
	evidence := journal.Evidence{Index: index, State: journal.False, Reason: r.word() + ": " + plain.Line(r.Reason, 1000)}
	if r.word() == supported {
		evidence.State, evidence.Reason = journal.Verified, fmt.Sprintf("%s:%d: “%s”", r.file, r.line, plain.Line(r.Quote, 300))
		evidence.File, evidence.Quote = r.file, r.Quote
	}
	return part{critics: r.By, criteria: []journal.Evidence{evidence}}, err
}

// Quoted reports whether the quote that verified a claim is in a commit.
func Quoted(ctx context.Context, clone *repo.Clone, commit string, e journal.Evidence) (bool, error) {
	all, err := clone.Files(ctx, commit)
	if err != nil {
		return false, err
	}
	at, err := sources{clone: clone, all: all}.find(ctx, verdict{File: e.File, Quote: e.Quote})
	return at.line > 0, err
}

// sources are the files that can bear out a claim.
type sources struct {
	clone *repo.Clone
	all   []repo.File
	near  []repo.File // named in the claim, then changed by the sprint
	named int         // how many of those are named
	task  string      // text that may be quoted too
}

func (h hearing) sources(ctx context.Context, claim string) (sources, error) {
	clone, commit := h.Yard.Clone, h.commit
	all, err := clone.Files(ctx, commit)
	if err != nil {
		return sources{}, err
	}
	changes, err := clone.Changes(ctx, h.Sprint.Base, commit)
	if err != nil {
		return sources{}, err
	}
	// The board holds the claim's own words, which prove nothing.
	s := sources{clone: clone, all: slices.DeleteFunc(all, func(f repo.File) bool { return !f.Mode.Regular() || f.Path == h.BoardFile })}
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
		text, err := textOf(ctx, s.clone, f)
		if err != nil {
			return "", err
		}
		if text == "" || len(text) > size || s.named > 0 && i >= s.named {
			data.Others = append(data.Others, f.Path)
			continue
		}
		size -= len(text)
		data.Shown = append(data.Shown, shown{f.Path, plain.Visible(text)})
	}
	return prompts.Render("claim.md", data), nil
}

// find returns where a verdict's quote stands.
func (s sources) find(ctx context.Context, v verdict) (place, error) {
	named := slices.DeleteFunc(slices.Clone(s.all), func(f repo.File) bool { return f.Path != path.Clean(v.File) })
	for _, f := range slices.Concat(named, s.near) {
		text, err := textOf(ctx, s.clone, f)
		if err != nil {
			return place{}, err
		}
		if line := plain.Locate(text, v.Quote); line > 0 {
			return place{f.Path, line}, nil
		}
	}
	return place{"the task", plain.Locate(s.task, v.Quote)}, nil
}
