// Package audit has a critic of another family attack a commit and judge the
// claims made about it. Whatever goes wrong, the result is an error and never
// an approval.
package audit

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/memory/tool"
	"bob/internal/evidence/screen"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Audit is the audit of one sprint.
type Audit struct {
	Models    *route.Router
	Families  int      // of critics, that must each see all of a change
	Demoted   []string // critics that answer only after the others
	Log       journal.Log
	Yard      *workspace.Yard
	Shelf     *tool.Shelf
	Screens   screen.Kit
	Board     board.Board
	BoardFile string // its path in the repository, if it lies there
	Sprint    state.Sprint
}

// Run reviews the submitted commit, and judges every claim. Conversations that
// are already in the journal cost nothing again.
func (a Audit) Run(ctx context.Context) (journal.Audited, error) {
	s := a.Sprint
	h := a.hearing()
	patches, err := a.Yard.Clone.Diff(ctx, s.Base, h.commit)
	if err != nil {
		return journal.Audited{}, err
	}
	v, err := h.view(ctx, patches)
	if err != nil {
		return journal.Audited{}, err
	}
	jobs := h.reviews(ctx, v)
	for i, c := range s.Done {
		switch c.Means {
		case board.Claim:
			jobs = append(jobs, func() (part, error) { return h.judge(ctx, i) })
		case board.Screen:
			jobs = append(jobs, func() (part, error) { return h.try(ctx, i) })
		default:
		}
	}
	all, err := together(jobs)
	if err != nil {
		return journal.Audited{}, err
	}
	all = join(part{critics: v.builtOn, findings: suspicions(a.Board, s, patches)}, all)
	findings, err := h.reproduce(ctx, number(s.Findings, all.findings))
	return journal.Audited{Commit: h.commit, Critics: all.critics, Findings: findings, Criteria: all.criteria}, err
}

// Suspicions is the part of an audit that takes no model.
func (a Audit) Suspicions(ctx context.Context) ([]journal.Finding, error) {
	patches, err := a.Yard.Clone.Diff(ctx, a.Sprint.Base, a.Sprint.Submitted.Commit)
	return number(a.Sprint.Findings, suspicions(a.Board, a.Sprint, patches)), err
}

func (a Audit) hearing() hearing {
	s := a.Sprint
	return hearing{Audit: a, commit: s.Submitted.Commit, barred: s.Families(),
		caller: llm.Caller{Run: a.Log.Run, Sprint: s.ID, Role: llm.Critic, Task: fmt.Sprint(s.ID, "/audit/", s.Round)}}
}

// view is what the critics of one audit are shown.
type view struct {
	diff    diff
	prompt  func(view, diff) string // for one slice
	builtOn []journal.Who           // the critics of the last audit, if the diff is only what changed since
}

// smallChange is the size up to which a critic sees all of a change in every
// round, because that costs next to nothing and is easier to judge.
const smallChange = 4000

func (h hearing) view(ctx context.Context, patches []git.Patch) (view, error) {
	s := h.Sprint
	v := view{diff: numbered(patches), prompt: h.reviewPrompt}
	size := len(v.diff.String())
	// A critic whose family has since written here no longer counts.
	if p := s.Prior; p != nil && p.Base == s.Base && size > smallChange &&
		!slices.ContainsFunc(p.Critics, func(c journal.Who) bool { return slices.Contains(h.barred, c.Family) }) {
		recent, err := h.Yard.Clone.Diff(ctx, p.Commit, h.commit)
		if err != nil {
			return v, err
		}
		if d := numbered(recent); len(d.String()) < size {
			v.diff = d
			v.builtOn = p.Critics
		}
	}
	for _, f := range s.Findings {
		if f.Closed || f.Unanswered() {
			continue
		}
		text, err := h.text(ctx, f.File)
		if err != nil {
			return v, err
		}
		v.diff = v.diff.withExcerpt(f.File, f.Line, text)
	}
	return v, nil
}

// part is what one conversation, or several, found.
type part struct {
	critics  []journal.Who
	deciders []string // the families that gave the verdicts
	findings []raised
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
		all.deciders = append(all.deciders, p.deciders...)
		all.findings = append(all.findings, p.findings...)
		all.criteria = append(all.criteria, p.criteria...)
	}
	return all
}

type job func() (part, error)

const sideBySide = 4

// together does jobs side by side. One failure does not cancel the rest, whose
// calls are being paid for.
func together(jobs []job) (part, error) {
	var group errgroup.Group
	group.SetLimit(sideBySide)
	parts := make([]part, len(jobs))
	for i, job := range jobs {
		group.Go(func() (err error) {
			parts[i], err = job()
			return err
		})
	}
	err := group.Wait()
	return join(parts...), err
}
