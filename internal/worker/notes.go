package worker

import (
	"context"
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/board"
	"bob/internal/codemap"
	"bob/internal/edit"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/repo"
	"bob/internal/state"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

type contract struct {
	Board     board.Board
	Sprint    state.Sprint
	Failing   []string
	Delivered []delivery
	Guide     string
	Map       string
}

type delivery struct {
	ID, Summary string
	Files       []string
}

// notes is all that the worker should have been told by now.
func (w Worker) notes(ctx context.Context) ([]agent.Note, error) {
	c, err := w.contract(ctx)
	if err != nil {
		return nil, err
	}
	s := w.Sprint
	notes := []agent.Note{
		{Key: "system", System: true, Text: prompts.Render("system.md", nil)},
		{Key: "contract", Keep: true, Text: prompts.Render("contract.md", c)},
	}
	if s.Round > 1 || s.Final {
		notes = append(notes, agent.Note{Key: fmt.Sprint("round ", s.Round), Text: prompts.Render("round.md", feedbackFor(s))})
	}
	if s.Amended > 0 {
		notes = append(notes, agent.Note{Key: fmt.Sprint("amendment ", s.Amended), Keep: true, Text: prompts.Render("amended.md", c)})
	}
	for i, a := range s.Answers {
		notes = append(notes, agent.Note{Key: fmt.Sprint("answer ", i+1), Keep: true, Text: "The person who set the task answers:\n\n" + a.Answer})
	}
	return notes, nil
}

const (
	mapBytes   = 3000
	guideBytes = 16_000
	mostNeeds  = 20
)

func (w Worker) contract(ctx context.Context) (contract, error) {
	c := contract{Board: w.Board, Sprint: w.Sprint, Failing: w.Failing}
	clone := w.Yard.Clone
	for _, need := range w.Needs[:min(len(w.Needs), mostNeeds)] {
		changes, err := clone.Changes(ctx, need.Base, need.Submitted.Commit)
		if err != nil {
			return c, err
		}
		c.Delivered = append(c.Delivered, delivery{need.ID, need.Summary, repo.Paths(changes)})
	}

	tracked, err := clone.Files(ctx, w.Sprint.Base)
	if err != nil {
		return c, err
	}
	root, err := os.OpenRoot(w.Lane.Dir)
	if err != nil {
		return c, err
	}
	defer root.Close()
	var paths []string
	for _, f := range tracked {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	c.Map = codemap.Build(root.FS(), paths, w.Sprint.Allows, min(mapBytes, w.Room/10))

	if i := slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(p, "AGENTS.md") }); i >= 0 {
		if info, err := root.Stat(paths[i]); err == nil && info.Mode().IsRegular() {
			content, err := root.ReadFile(paths[i])
			if err != nil {
				return c, err
			}
			text, _ := edit.View(content)
			c.Guide = plain.Clip(text, min(guideBytes, w.Room/6))
		}
	}
	return c, nil
}

type feedback struct {
	First    bool // of the last repairs, which begin with findings
	Problems []journal.Check
	Refuted  []string
	Findings []state.Finding
}

func feedbackFor(s state.Sprint) feedback {
	return feedback{
		First:    s.Round == 1,
		Problems: s.Problems,
		Refuted:  s.Refuted(),
		Findings: slices.DeleteFunc(slices.Clone(s.Findings), func(f state.Finding) bool { return !f.Unanswered() }),
	}
}
