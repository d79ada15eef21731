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
	maxLessonWidth      = 400
	maxLessonsPerSprint = 5
)

// Learn stores those lessons of a merged sprint that another family verifies. It returns an event for each
// lesson, which says whether it was stored.
//
// A lesson is checked against the critic's finding, and against nothing that a worker wrote, because a
// comment in the fix could support whatever its author liked.
func (m *Memory) Learn(ctx context.Context, models *route.Router, sprint state.Sprint) (events []journal.Event) {
	v := verify.Verifier{Models: models, Log: m.Log.For(sprint.ID), Optional: true}
	for _, f := range sprint.Verdicts.Findings {
		eligible := f.Response.Lesson != "" && f.Status() == state.Fixed && f.Severity.Serious() && !f.Harness
		if !eligible || len(events) == maxLessonsPerSprint {
			continue
		}
		e := journal.LessonJudged{Finding: f.ID, Text: text.Line(f.Response.Lesson, maxLessonWidth)}
		source := document.FromText("", prompts.Render("evidence.md", f))
		claim := verify.Claim{Text: e.Text, Source: source, Authors: sprint.AuthorFamilies()}
		// After an error, the result is not supported, and its reason says why.
		result, _ := v.Check(ctx, sprint.ID+"/lesson/"+f.ID, claim)
		if result.Outcome != verify.Supported {
			e.Refused = string(result.Outcome) + ": " + result.Reason
			events = append(events, e)
			continue
		}
		lesson := &memory.Lesson{
			Repo:    m.Repo,
			Run:     m.Log.Run,
			Sprint:  sprint.ID,
			Commit:  sprint.Verdicts.Merged.Commit,
			Finding: f.ID,
			Problem: f.Problem,
			Quote:   result.Quotes[0].Text,
			Authors: claim.Authors,
		}
		for _, critic := range result.Critics {
			lesson.Verifiers = append(lesson.Verifiers, critic.Family)
		}
		store, err := m.Open(ctx, true)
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
