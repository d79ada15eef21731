package audit

import (
	"context"
	"errors"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/verify"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Settle rules on each finding that the worker declined and a critic raised again.
// A dispute that neither a repro nor a model can settle is ruled undecided, which leaves it to the user.
func (a Audit) Settle(ctx context.Context) (journal.DisputesSettled, error) {
	var settled journal.DisputesSettled
	for _, f := range a.Sprint.Verdicts.Findings {
		if !f.Disputed() {
			continue
		}
		ruling, err := a.settleFinding(ctx, f)
		if err != nil {
			return settled, err
		}
		ruling.ID = f.ID
		settled.Rulings = append(settled.Rulings, ruling)
	}
	return settled, nil
}

// settleFinding returns the first decisive ruling among those of the finding's repro, the manager, and a critic of a third family.
func (a Audit) settleFinding(ctx context.Context, f state.Finding) (journal.Ruling, error) {
	switch {
	case f.Appealed():
		// The repro has already ruled, so a model judges the worker's latest reason.
		f.Declined = f.Response.Reason
	case f.Reproduced == journal.ReproFails:
		return journal.Ruling{Verdict: journal.Upheld, By: journal.ByRepro, Reason: "it fails on this commit"}, nil
	case f.Reproduced == journal.ReproPasses && strings.TrimSpace(f.Output) == "":
		// A repro that exits 0 counts only if it is silent. One that prints may be showing the fault, and not testing for it.
		return journal.Ruling{Verdict: journal.Overruled, By: journal.ByRepro, Reason: "it passes on this commit"}, nil
	}

	manager := a.newSession()
	manager.caller.Role = llm.Manager
	thirdFamily := a.newSession()
	if prior := a.Sprint.Verdicts.Prior; prior != nil {
		for _, critic := range prior.Critics {
			thirdFamily = thirdFamily.excluding(critic.Family)
		}
	}
	undecided := journal.Ruling{Verdict: journal.Undecided, Reason: "the fleet has no manager or third family of critics that could rule"}
	for _, judge := range []session{manager, thirdFamily} {
		if judge.promptBytes() == 0 {
			continue
		}
		ruling, err := judge.askForRuling(ctx, f)
		if _, noModel := errors.AsType[*route.NoModelError](err); noModel {
			continue
		}
		if err != nil || ruling.Verdict != journal.Undecided {
			return ruling, err
		}
		undecided = ruling
	}
	return undecided, nil
}

// verdictOfOutcome translates a model's opinion of a finding into the verdict of the dispute.
var verdictOfOutcome = map[verify.Outcome]journal.Verdict{
	verify.Supported:    journal.Upheld,
	verify.Contradicted: journal.Overruled,
	verify.Insufficient: journal.Undecided,
}

// askForRuling has a model rule on a disputed finding. To overrule it, the model must quote the code or the task.
func (s session) askForRuling(ctx context.Context, f state.Finding) (journal.Ruling, error) {
	sources, err := s.quoteSources(ctx, f.File)
	if err != nil {
		return journal.Ruling{}, err
	}
	content, err := readPath(ctx, s.workspace(), s.commit, f.File)
	if err != nil {
		return journal.Ruling{}, err
	}
	data := struct {
		Sprint  state.Sprint
		Finding state.Finding
		Code    string
	}{Sprint: s.Sprint, Finding: f, Code: diff{}.withExcerpt(f.File, f.Line, content).String()}
	prompt := prompts.Render("settle.md", data)
	// The model is shown an agent's answers, but may not quote them to overrule a finding.
	data.Sprint.Steering.Answers = s.Sprint.UserAnswers()
	sources.task = prompts.Render("task.md", data)

	verdict, outcome, err := s.askForVerdict(ctx, "settle_system.md", prompt, sources, verify.Contradicted)
	if err != nil {
		return journal.Ruling{}, err
	}
	ruling := journal.Ruling{
		Verdict: verdictOfOutcome[verdict.Outcome()],
		By:      outcome.Last.Model,
		Judge:   outcome.Last,
		Reason:  text.Line(verdict.Reason, 600),
	}
	_, quoted, err := sources.find(ctx, verdict.Quote, verdict.File)
	if ruling.Verdict == journal.Overruled && !quoted {
		ruling.Verdict = journal.Undecided
	}
	return ruling, err
}
