// Package audit has a critic of another family attack a commit and judge the
// claims made about it. Whatever goes wrong, the result is an error and never
// an approval.
package audit

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"bob/internal/agent"
	"bob/internal/board"
	"bob/internal/checkout"
	"bob/internal/journal"
	"bob/internal/llm"
	"bob/internal/state"
	"bob/internal/tools"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Audit is the audit of the commit that a sprint has submitted.
type Audit struct {
	Models    llm.Model
	Room      int // bytes of prompt that the first choice of critic can take
	Log       journal.Log
	Yard      *checkout.Yard
	Board     board.Board
	BoardFile string // its path in the repository, if it lies there
	Sprint    state.Sprint
}

// part is what one conversation, or several, found.
type part struct {
	critics  []journal.Who
	findings []report
	criteria []journal.Evidence
}

func join(parts ...part) part {
	var all part
	for _, p := range parts {
		for _, c := range p.critics {
			if !slices.Contains(all.critics, c) {
				all.critics = append(all.critics, c)
			}
		}
		all.findings, all.criteria = append(all.findings, p.findings...), append(all.criteria, p.criteria...)
	}
	return all
}

const (
	sideBySide  = 4
	criticTurns = 30
)

// Run reviews every changed line and judges every claim. Conversations that
// are already in the journal cost nothing again.
func (a Audit) Run(ctx context.Context) (journal.Audited, error) {
	commit := a.Sprint.Submitted.Commit
	patch, err := a.Yard.Clone.Diff(ctx, a.Sprint.Base, commit)
	if err != nil {
		return journal.Audited{}, err
	}
	diff := parseDiff(patch)
	var jobs []func() (part, error)
	for _, s := range diff.slices(sliceBytes(a.Room)) {
		jobs = append(jobs, func() (part, error) { return a.review(ctx, diff, s) })
	}
	for i, c := range a.Sprint.Done {
		if c.Means == board.Claim {
			jobs = append(jobs, func() (part, error) { return a.judge(ctx, i) })
		}
	}

	// One failure does not cancel the rest, whose calls are being paid for.
	var group errgroup.Group
	group.SetLimit(sideBySide)
	parts := make([]part, len(jobs))
	for i, job := range jobs {
		group.Go(func() (err error) {
			parts[i], err = job()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return journal.Audited{}, err
	}
	all := join(parts...)
	return journal.Audited{Commit: commit, Critics: all.critics, Findings: number(a.Sprint.Findings, all.findings), Criteria: all.criteria}, nil
}

// converse holds one conversation with a critic, who has a throwaway copy.
func (a Audit) converse(ctx context.Context, system, prompt string, final agent.Tool, divisible bool) (agent.Outcome, error) {
	desk := &desk{audit: a}
	families := a.Sprint.Families()
	task := fmt.Sprint(a.Sprint.ID, "/audit/", a.Sprint.Round)
	// A conversation is its question, so a resume finds it again, and a verdict
	// cannot be shopped for by submitting the same commit twice.
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", a.Sprint.Submitted.Tree, families, system, prompt))
	size := tools.OutputCap(a.Room)
	outcome, err := agent.Agent{
		Models:      a.Models,
		Log:         a.Log,
		Caller:      llm.Caller{Run: a.Log.Run, Sprint: a.Sprint.ID, Role: llm.Critic, Task: task, Thread: fmt.Sprintf("%s/audit/%x", a.Sprint.ID, id[:6])},
		NotFamilies: families,
		Tools:       []agent.Tool{final.Final(), tools.Read(desk.files, size), tools.Shell(desk.ready, size)},
		Turns:       criticTurns,
		Divisible:   divisible,
	}.Run(ctx, agent.Note{Key: "system", System: true, Text: system}, agent.Note{Key: "task", Keep: true, Text: prompt})
	return outcome, errors.Join(err, desk.close())
}

// desk is a critic's copy of the commit. Many critics never use theirs, so it
// is made, and set up, only when a tool needs that.
type desk struct {
	audit Audit
	copy  *checkout.Copy
	setUp bool
}

func (d *desk) files(ctx context.Context) (c *checkout.Copy, err error) {
	if d.copy == nil {
		d.copy, err = d.audit.Yard.Fresh(ctx, d.audit.Sprint.Submitted.Commit)
	}
	return d.copy, err
}

func (d *desk) ready(ctx context.Context) (*checkout.Copy, error) {
	c, err := d.files(ctx)
	if err == nil && !d.setUp {
		d.setUp = true
		_, err = c.Setup(ctx, d.audit.Board.Setup)
	}
	return c, err
}

func (d *desk) close() error {
	if d.copy == nil {
		return nil
	}
	return d.copy.Close()
}
