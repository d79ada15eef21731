package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/llm"
)

// session holds what the conversations about one commit have in common.
type session struct {
	Audit
	// commit is what is judged, and base what it was built on.
	base, commit string
	// excludedFamilies lists the families that may not answer. It always includes those of the authors.
	excludedFamilies []string
	caller           llm.Caller
}

// newSession returns the session in which critics judge the sprint's submitted commit.
func (a Audit) newSession() session {
	return session{
		Audit:            a,
		base:             a.Sprint.Workspace.Base,
		commit:           a.Sprint.Verdicts.Submitted.Commit,
		excludedFamilies: a.Sprint.AuthorFamilies(),
		caller: llm.Caller{
			Run:    a.Log.Run,
			Sprint: a.Sprint.ID,
			Role:   llm.Critic,
			Task:   fmt.Sprint(a.Sprint.ID, "/audit/", a.Sprint.Rounds.Current),
		},
	}
}

// excluding returns a copy of the session in which more families may not answer.
func (s session) excluding(families ...string) session {
	all := slices.Concat(s.excludedFamilies, families)
	slices.Sort(all)
	s.excludedFamilies = slices.Compact(all)
	return s
}

// promptBytes returns how many bytes of prompt the session's first choice of model can take, or 0 if it has no model.
func (s session) promptBytes() int { return s.Models.PromptBytes(s.caller.Role, s.excludedFamilies) }

func (s session) newCheckout() *lazyCheckout {
	return &lazyCheckout{workspace: s.workspace(), commit: s.commit, project: s.Board.Project}
}

// question opens a conversation.
type question struct {
	// systemFile names the template of the system prompt.
	systemFile string
	prompt     string
	// answer is the tool whose call ends the conversation.
	answer agent.Tool
	// useMemory offers the lessons of earlier runs. A claim or a dispute does without, because the commit alone must settle it.
	useMemory bool
	// background goes before the prompt. It is not part of the conversation's name, so a recorded one is found without it.
	background string
	// canSplit and failOnStall are passed on to agent.Agent.
	canSplit, failOnStall bool
}

const maxCriticTurns = 30

// ask runs one conversation. The model can read files and run commands in a throwaway checkout.
func (s session) ask(ctx context.Context, q question) (agent.Outcome, error) {
	tree, err := s.workspace().Tree(ctx, s.commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	// The thread is named after the files and the question. A resumed run therefore finds the conversation again,
	// and a worker cannot get a second opinion by submitting the same files twice.
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", tree, s.caller.Role, s.excludedFamilies, q.systemFile, q.prompt))
	caller := s.caller
	caller.Thread = fmt.Sprintf("%s/audit/%x", s.Sprint.ID, hash[:6])

	checkout := s.newCheckout()
	outputLimit := tools.OutputLimit(s.promptBytes())
	critic := agent.Agent{
		Models:          s.Models,
		Log:             s.Log,
		Caller:          caller,
		ExcludeFamilies: s.excludedFamilies,
		Tools:           []agent.Tool{q.answer.Final(), tools.Read(checkout.open, outputLimit), tools.Shell(checkout.openWithSetup, outputLimit)},
		MaxTurns:        maxCriticTurns,
		// If the manager cannot rule on a dispute, a critic can, so no outage of the manager is waited out.
		Optional:    caller.Role == llm.Manager,
		CanSplit:    q.canSplit,
		FailOnStall: q.failOnStall,
	}
	if caller.Role == llm.Critic {
		critic.Demoted = s.Demoted
	}
	notes := []agent.Note{
		{Key: "system", System: true, Text: prompts.Render(q.systemFile, nil)},
		{Key: "task", Keep: true, Text: strings.TrimLeft(q.background+"\n\n"+q.prompt, "\n")},
	}
	if q.useMemory {
		critic.Tools = append(critic.Tools, s.Memory.Tools(outputLimit)...)
		notes = append(notes, s.Memory.Lessons(ctx, s.Sprint.Goal+" "+strings.Join(s.Sprint.Paths, " "))...)
	}
	outcome, err := critic.Run(ctx, notes...)
	return outcome, errors.Join(err, checkout.close())
}
