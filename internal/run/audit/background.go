package audit

import (
	"context"
	"slices"

	"bob/internal/agent/tools"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// background returns what a reviewer is told before its task: the project's instructions, and what failed at the base.
// The instructions are the base's, because the commit under review must not instruct its own critic.
// The text is the same for all slices of a change.
func (s session) background(ctx context.Context) (string, error) {
	changes, err := s.workspace().Changes(ctx, s.base, s.commit)
	if err != nil {
		return "", err
	}
	scope := tools.InstructionScope{Commit: s.base, Paths: append(git.Paths(changes), s.Board.Dir)}
	if s.Pool != nil {
		scope.User = s.Pool.UserInstructions
	}
	data := struct {
		Instructions string
		// Base is set if the change touches a file that could be among the instructions or skills.
		Base     string
		Baseline journal.BaselineRecorded
		Services []project.Service
	}{Baseline: s.Baseline, Services: s.Board.Services}
	if slices.ContainsFunc(scope.Paths, tools.IsInstructionFile) {
		data.Base = s.base
	}
	data.Instructions, err = tools.Instructions(ctx, s.workspace(), scope, s.promptBytes())
	return prompts.Render("background.md", data), err
}
