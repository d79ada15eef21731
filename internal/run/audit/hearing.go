package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/edit"
	"bob/internal/agent/tools"
	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// hearing is conversations about one commit, with models outside some families.
type hearing struct {
	Audit
	commit string
	barred []string
	caller llm.Caller
}

// room is how many bytes of prompt the first choice of model can take; 0 if there is none.
func (h hearing) room() int { return h.Models.PromptBytes(h.caller.Role, h.barred) }

func (h hearing) without(families ...string) hearing {
	h.barred = slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.barred, families))))
	return h
}

// question opens a conversation, which the answer tool ends.
type question struct {
	system, prompt       string
	answer               agent.Tool
	divisible, impatient bool // as in agent.Agent
}

const criticTurns = 30

// converse holds one conversation with a model, who has a throwaway copy.
func (h hearing) converse(ctx context.Context, q question) (agent.Outcome, error) {
	tree, err := h.Pool.Clone.Tree(ctx, h.commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	// A conversation is its question, so a resume finds it again, and a verdict
	// cannot be shopped for by submitting the same commit twice.
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", tree, h.caller.Role, h.barred, q.system, q.prompt))
	h.caller.Thread = fmt.Sprintf("%s/audit/%x", h.Sprint.ID, id[:6])
	desk := &desk{hearing: h}
	size := tools.OutputLimit(h.room())
	offered := []agent.Tool{q.answer.Final(), tools.Read(desk.files, size), tools.Shell(desk.ready, size)}
	notes := []agent.Note{{Key: "system", System: true, Text: prompts.Render(q.system, nil)}, {Key: "task", Keep: true, Text: q.prompt}}
	if q.answer.Name == reviewTool.Name { // a claim or a dispute is settled by the commit alone
		offered = append(offered, h.Memory.Tools(size)...)
		notes = append(notes, h.Memory.Lessons(ctx, h.Sprint.Goal+" "+strings.Join(h.Sprint.Paths, " "))...)
	}
	outcome, err := agent.Agent{
		Models:          h.Models,
		Log:             h.Log,
		Caller:          h.caller,
		ExcludeFamilies: h.barred,
		Demoted:         map[llm.Role][]string{llm.Critic: h.Demoted}[h.caller.Role],
		Tools:           offered,
		MaxTurns:        criticTurns,
		Optional:        h.caller.Role == llm.Manager,
		CanSplit:        q.divisible,
		FailOnStall:     q.impatient,
	}.Run(ctx, notes...)
	return outcome, errors.Join(err, desk.close())
}

// text returns a file of the commit, or "" if it is absent or binary.
func (h hearing) text(ctx context.Context, name string) (string, error) {
	all, err := h.Pool.Clone.Files(ctx, h.commit)
	i := slices.IndexFunc(all, func(f git.File) bool { return f.Path == name })
	if i < 0 {
		return "", err
	}
	return textOf(ctx, h.Pool.Clone, all[i])
}

func textOf(ctx context.Context, clone *git.Clone, f git.File) (string, error) {
	content, err := clone.Read(ctx, f)
	text, _ := edit.View([]byte(content)) // a binary file has no text
	return text, err
}

// desk is a copy of the commit. Many critics never use theirs, so it is made,
// and set up, only when a tool needs that.
type desk struct {
	hearing hearing
	copy    *workspace.Checkout
	setUp   bool
}

func (d *desk) files(ctx context.Context) (c *workspace.Checkout, err error) {
	if d.copy == nil {
		d.copy, err = d.hearing.Pool.Checkout(ctx, d.hearing.commit)
	}
	return d.copy, err
}

func (d *desk) ready(ctx context.Context) (*workspace.Checkout, error) {
	c, err := d.files(ctx)
	if err == nil && !d.setUp {
		d.setUp = true
		_, err = c.Setup(ctx, d.hearing.Board.Setup)
	}
	return c, err
}

func (d *desk) close() error {
	if d.copy == nil {
		return nil
	}
	return d.copy.Close()
}

const mostRepros = 10 // in one audit

// reproduce runs the findings' repros, and notes what came of each. Each has a
// copy of its own, so that none fails for what another left.
func (h hearing) reproduce(ctx context.Context, findings []journal.Finding) ([]journal.Finding, error) {
	tried := 0
	for i := range findings {
		f := &findings[i]
		if f.Repro == "" || f.Reproduced != "" || !f.Severity.Serious() || tried == mostRepros {
			continue
		}
		tried++
		desk := &desk{hearing: h}
		c, err := desk.ready(ctx)
		if err == nil {
			f.Reproduced, f.Output, err = c.Reproduce(ctx, f.Repro)
		}
		if err = errors.Join(err, desk.close()); err != nil {
			return nil, err
		}
	}
	return findings, nil
}
