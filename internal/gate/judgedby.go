package gate

import (
	"context"
	"slices"

	"bob/internal/board"
	"bob/internal/repo"
	"bob/internal/source"
)

// Judges lists the scripts, recipes and tests that a board's criteria name. The gates
// guard each against its own sprint, and not against one with other criteria.
func Judges(ctx context.Context, clone *repo.Clone, files []repo.File, b board.Board) ([]string, error) {
	var commands, judges []string
	for _, s := range b.Sprints {
		for _, c := range s.Done {
			if c.Means == board.Run {
				commands = append(commands, c.Text)
			}
		}
	}
	for _, f := range files {
		if !source.HoldsRecipes(f.Path) {
			continue
		}
		content, err := clone.Read(ctx, f)
		if err != nil {
			return nil, err
		}
		for _, command := range commands {
			if recipes := source.Recipes(command, f.Path, content); recipes != "" {
				commands, judges = append(commands, recipes), append(judges, f.Path)
			}
		}
	}
	for _, f := range files {
		if slices.ContainsFunc(commands, func(c string) bool {
			return source.IsCheckOf(c, f.Path) || source.IsTest(f.Path) && source.Names(c, f.Path)
		}) {
			judges = append(judges, f.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(judges))), nil
}
