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

// pathLike matches a word of a command that may be a path.
var pathLike = regexp.MustCompile(`[\pL\pN_-]*[./][\pL\pN_./-]+`)

// CheckScripts returns the paths of the files by which a board's commands judge work.
// A sprint that is added to help a stuck one must not change them, because the gates guard a criterion only against its own sprint.
// They include any file, existing or not, that a command names and that the stuck sprint may not write.
func CheckScripts(ctx context.Context, clone *git.Clone, files []git.File, b board.Board, stuck board.Sprint) ([]string, error) {
	return judgingFiles(ctx, clone, files, b, stuck)
}

func judgingFiles(ctx context.Context, repo repository, files []git.File, b board.Board, stuck board.Sprint) ([]string, error) {
	commands := []string{b.Test, b.E2E}
	for _, s := range b.Sprints {
		for _, criterion := range s.Done {
			if criterion.Means == board.Run {
				commands = append(commands, criterion.Text)
			}
		}
	}

	// A file of recipes judges if a command runs one of them. That recipe is then a command too.
	var paths []string
	for _, f := range files {
		if !lang.HoldsRecipes(f.Path) {
			continue
		}
		content, err := repo.Read(ctx, f)
		if err != nil {
			return nil, err
		}
		for _, command := range commands {
			if recipes := lang.Recipes(command, f.Path, content); recipes != "" {
				commands = append(commands, recipes)
				paths = append(paths, f.Path)
			}
		}
	}

	for _, f := range files {
		judgesBy := func(command string) bool {
			return lang.IsCheckOf(command, f.Path) || lang.IsTest(f.Path) && lang.Names(command, f.Path)
		}
		if slices.ContainsFunc(commands, judgesBy) {
			paths = append(paths, f.Path)
		}
	}

	for _, word := range pathLike.FindAllString(strings.Join(commands, "\n"), -1) {
		name := path.Join(b.Dir, strings.TrimSuffix(word, "..."))
		isFolder := name == "." || slices.ContainsFunc(files, func(f git.File) bool { return strings.HasPrefix(f.Path, name+"/") })
		// A name that does not exist yet may become a file or a folder.
		writable := stuck.Allows(name) || stuck.Allows(name+"/any")
		if !isFolder && !writable {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
