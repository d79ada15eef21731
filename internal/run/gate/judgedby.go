package gate

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/workspace/git"
)

var pathLike = regexp.MustCompile(`[\pL\pN_-]*[./][\pL\pN_./-]+`)

// CheckScripts lists the files by which a board's commands judge, for a sprint that is made
// for another to keep off: the gates guard a check only against the sprint that has it.
// Among them is any file that a command names and that the other could not write, there or not.
func CheckScripts(ctx context.Context, clone *git.Clone, files []git.File, b board.Board, other board.Sprint) ([]string, error) {
	var judges []string
	commands := []string{b.Test, b.E2E}
	for _, s := range b.Sprints {
		for _, c := range s.Done {
			if c.Means == board.Run {
				commands = append(commands, c.Text)
			}
		}
	}
	for _, f := range files {
		if !lang.HoldsRecipes(f.Path) {
			continue
		}
		content, err := clone.Read(ctx, f)
		if err != nil {
			return nil, err
		}
		for _, command := range commands {
			if recipes := lang.Recipes(command, f.Path, content); recipes != "" {
				commands = append(commands, recipes)
				judges = append(judges, f.Path)
			}
		}
	}
	for _, f := range files {
		if slices.ContainsFunc(commands, func(c string) bool {
			return lang.IsCheckOf(c, f.Path) || lang.IsTest(f.Path) && lang.Names(c, f.Path)
		}) {
			judges = append(judges, f.Path)
		}
	}
	for _, word := range pathLike.FindAllString(strings.Join(commands, "\n"), -1) {
		name := path.Join(b.Dir, strings.TrimSuffix(word, "..."))
		folder := name == "." || slices.ContainsFunc(files, func(f git.File) bool { return strings.HasPrefix(f.Path, name+"/") })
		if !folder && !other.Allows(name) && !other.Allows(name+"/any") {
			judges = append(judges, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(judges))), nil
}
