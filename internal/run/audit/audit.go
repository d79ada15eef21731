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
	Pool      *workspace.Pool
	Memory    *tool.Memory
	Screens   screen.Deps
	Board     board.Board
	BoardFile string // its path in the repository, if it lies there
	Sprint    state.Sprint
}

// Run reviews the submitted commit, and judges every claim. Conversations that
// are already in the journal cost nothing again.
func (a Audit) Run(ctx context.Context) (journal.CommitAudited, error) {
	s := a.Sprint
	h := a.hearing()
	patches, err := a.Pool.Clone.Diff(ctx, s.Workspace.Base, h.commit)
	if err != nil {
		return journal.CommitAudited{}, err
	}
	v, err := h.view(ctx, patches)
	if err != nil {
		return journal.CommitAudited{}, err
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
		return journal.CommitAudited{}, err
	}
	all = join(part{critics: v.builtOn, findings: suspicions(a.Board, s, patches)}, all)
	findings, err := h.reproduce(ctx, number(s.Verdicts.Findings, all.findings))
	return journal.CommitAudited{Commit: h.commit, Critics: all.critics, Findings: findings, Criteria: all.criteria}, err
}

// StaticFindings is the part of an audit that takes no model.
func (a Audit) StaticFindings(ctx context.Context) ([]journal.Finding, error) {
	patches, err := a.Pool.Clone.Diff(ctx, a.Sprint.Workspace.Base, a.Sprint.Verdicts.Submitted.Commit)
	return number(a.Sprint.Verdicts.Findings, suspicions(a.Board, a.Sprint, patches)), err
}

func (a Audit) hearing() hearing {
	s := a.Sprint
	return hearing{Audit: a, commit: s.Verdicts.Submitted.Commit, barred: s.AuthorFamilies(),
		caller: llm.Caller{Run: a.Log.Run, Sprint: s.ID, Role: llm.Critic, Task: fmt.Sprint(s.ID, "/audit/", s.Rounds.Current)}}
}

// view is what the critics of one audit are shown.
type view struct {
	diff    diff
	prompt  func(view, diff) string // for one slice
	builtOn []journal.ModelRef      // the critics of the last audit, if the diff is only what changed since
}

// smallChange is the size up to which a critic sees all of a change in every
// round, because that costs next to nothing and is easier to judge.
const smallChange = 4000

func (h hearing) view(ctx context.Context, patches []git.Patch) (view, error) {
	s := h.Sprint
	v := view{diff: numbered(patches), prompt: h.reviewPrompt}
	size := len(v.diff.String())
	// A critic whose family has since written here no longer counts.
	if p := s.Verdicts.Prior; p != nil && p.Base == s.Workspace.Base && size > smallChange &&
		!slices.ContainsFunc(p.Critics, func(c journal.ModelRef) bool { return slices.Contains(h.barred, c.Family) }) {
		recent, err := h.Pool.Clone.Diff(ctx, p.Commit, h.commit)
		if err != nil {
			return v, err
		}
		if d := numbered(recent); len(d.String()) < size {
			v.diff = d
			v.builtOn = p.Critics
		}
	}
	for _, f := range s.Verdicts.Findings {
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
	critics  []journal.ModelRef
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
