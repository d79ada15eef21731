package sprint_test

import (
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/run/sprint/sprinttest"
)

type args = sprinttest.Args

func TestManagerBriefs(t *testing.T) {
	h := newHarness(t)
	h.AddAdvisor(llm.Manager, sprinttest.Replies(
		sprinttest.Use("brief", args{"instructions": " "}),
		sprinttest.Use("brief", args{"instructions": "Change the suite.", "change": []string{"suite.sh"}}),
		sprinttest.Use("brief", args{"instructions": "Copy this.", "read": []string{"base/none.sh"}}),
		sprinttest.Use("brief", args{
			"instructions": "Define `twice()`, as base does.", "read": []string{"base/lib.sh"}, "change": []string{"alpha/lib.sh"},
		})))
	h.Worker = failUntil(2)
	s := h.converge()
	h.Contains(h.Told("manager"), "Give instructions", "may not change suite.sh", "no files of the repository: base/none.sh")
	h.Equal("the brief", s.Advice.Briefed.Text, "Define `twice()`, as base does.\n\nRead first: base/lib.sh\n\nAdd or change: alpha/lib.sh")
	h.Equal("briefs in two rounds", len(sprinttest.Events[journal.BriefWritten](h.Harness)), 1)
	h.Equal("frontier-free", h.Receipts().FrontierFree, true)
}

func TestSprintGoesOnWhenTheManagerIsGone(t *testing.T) {
	h := newHarness(t)
	h.AddAdvisor(llm.Manager, func(llm.Request) (llm.ToolCall, error) {
		return llm.ToolCall{}, &llm.Failure{Class: llm.Permanent, Message: "withdrawn"}
	})
	h.Equal("stages", h.run(), "brief brief work gates audit")
	h.Equal("the brief", *h.converge().Advice.Briefed, journal.BriefWritten{})
}

func TestFrontierCodeInABriefBreaksFrontierFree(t *testing.T) {
	h := newHarness(t)
	h.AddAdvisor(llm.Manager, sprinttest.Replies(sprinttest.Use("brief", args{"instructions": "Write just this:\n" + dictatedCode})))
	h.Worker = func(t *sprinttest.Turn) { t.Files["alpha/lib.sh"] = dictatedCode }
	h.Equal("the authors' families", h.converge().AuthorFamilies(), "[ash cedar]")
	h.Equal("frontier-free", h.Receipts().FrontierFree, false)
}

func answer(quote, file string) llm.ToolCall {
	return sprinttest.Use("answer", args{"answer": "Round down.", "quote": quote, "file": file})
}

// newAskingHarness returns a harness whose worker has written a file and asked a question.
func newAskingHarness(t *testing.T, manager ...llm.ToolCall) *harness {
	h := newHarness(t)
	h.SetSprints(sprinttest.Sprint("alpha"), sprinttest.Sprint("the-other-sprint"))
	h.AddAdvisor(llm.Manager, func(req llm.Request) (llm.ToolCall, error) {
		if req.Tools[0].Name == "brief" {
			return sprinttest.Use("brief", args{"instructions": "Keep it short."}), nil
		}
		return sprinttest.Replies(manager...)(req)
	})
	h.Worker = func(t *sprinttest.Turn) {
		t.Files["alpha/lib.sh"] = "The worker may do as it likes."
		t.Question = "Round up or down?"
	}
	h.run()
	return h
}

func (h *harness) answerWorker() journal.Event {
	h.Helper()
	in := h.input()
	event, err := h.loop.AnswerWorker(h.Context(), in, *in.Sprint.Halt)
	h.Must(err)
	return event
}

func TestManagerAnswersFromWhatIsWritten(t *testing.T) {
	for source, call := range map[string]llm.ToolCall{
		"STYLE.md:3": answer("All rounding is towards zero.", "./STYLE.md"),
		"the board":  answer("Add the-other-sprint.", ""),
	} {
		t.Run(source, func(t *testing.T) {
			h := newAskingHarness(t, call)
			reply, _ := h.answerWorker().(journal.ManagerReplied)
			h.Equal("the source", reply.Source, source)
			h.Equal("the question", reply.Question, "Round up or down?")
			h.Equal("the answer", reply.Text, "Round down.")
		})
	}
}

func TestManagerCannotAnswerWithoutARealQuote(t *testing.T) {
	for name, call := range map[string]llm.ToolCall{
		"an invented quote":     answer("We always round down.", "STYLE.md"),
		"the worker's own file": answer("The worker may do as it likes.", "alpha/lib.sh"),
		"the question itself":   answer("Round up or down?", ""),
		"a short quote":         answer("rounding", "STYLE.md"),
	} {
		t.Run(name, func(t *testing.T) {
			h := newAskingHarness(t, call, sprinttest.Use("escalate", args{"question": "Should 2.5 be 2 or 3?"}))
			halt, _ := h.answerWorker().(journal.SprintHalted)
			h.Equal("the halt", halt.Text, "Round up or down?\n\nThe manager adds: Should 2.5 be 2 or 3?")
			h.Contains(h.Told("manager"), "That quote is too short, or is not there.")
		})
	}
}

func TestManagersAnswersAreBounded(t *testing.T) {
	h := newAskingHarness(t, answer("All rounding is towards zero.", "STYLE.md"))
	for range 3 {
		h.Record("alpha", h.answerWorker())
	}
	halt, _ := h.answerWorker().(journal.SprintHalted)
	if !strings.HasSuffix(halt.Text, "The manager was not asked: it has given this sprint its 3 answers.") {
		t.Errorf("the fourth question ended in %+v", halt)
	}
}
