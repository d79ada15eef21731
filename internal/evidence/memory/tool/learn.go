package tool

import (
	"context"

	"bob/internal/base/text"
	"bob/internal/evidence/document"
	"bob/internal/evidence/memory"
	"bob/internal/evidence/verify"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

const (
	longestLesson = 400
	perSprint     = 5
)

// Learn stores the lessons of a merged sprint that another family finds borne out, and returns the fate of each.
//
// A lesson's source is the critic's finding, and nothing that a worker wrote:
// a comment in the fix could bear out whatever its author liked.
func (s *Memory) Learn(ctx context.Context, models *route.Router, sprint state.Sprint) (events []journal.Event) {
	v := verify.Verifier{Models: models, Log: s.Log.For(sprint.ID), Optional: true}
	for _, f := range sprint.Verdicts.Findings {
		if f.Response.Lesson == "" || f.Status() != state.Fixed || !f.Severity.Serious() || f.Harness || len(events) == perSprint {
			continue
		}
		e := journal.LessonJudged{Finding: f.ID, Text: text.Line(f.Response.Lesson, longestLesson)}
		claim := verify.Claim{Text: e.Text, Source: document.FromText("", prompts.Render("evidence.md", f)), Authors: sprint.AuthorFamilies()}
		result, _ := v.Check(ctx, sprint.ID+"/lesson/"+f.ID, claim) // its reason has the error
		if result.Outcome != verify.Supported {
			e.Refused = string(result.Outcome) + ": " + result.Reason
			events = append(events, e)
			continue
		}
		lesson := &memory.Lesson{Repo: s.Repo, Run: s.Log.Run, Sprint: sprint.ID, Commit: sprint.Verdicts.Merged.Commit, Finding: f.ID, Problem: f.Problem,
			Quote: result.Quotes[0].Text, Authors: claim.Authors}
		for _, who := range result.Critics {
			lesson.Verifiers = append(lesson.Verifiers, who.Family)
		}
		store, err := s.Open(ctx, true)
		var entry memory.Entry
		if err == nil {
			entry, err = store.Remember(ctx, e.Text, lesson)
		}
		e.Entry = entry.ID
		if err != nil {
			e.Refused = err.Error()
		}
		events = append(events, e)
	}
	return events
}
