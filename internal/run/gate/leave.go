package gate

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/lang/testreport"
)

// leave is what changes_tests allows.
type leave struct {
	patterns []string
	files    []part // that it names, and that the sprint has changed
}

func (t *trial) readLeave(ctx context.Context) error {
	parts, err := t.sorted(ctx)
	t.leave = leave{t.sprint.ChangesTests, slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !board.Match(t.sprint.ChangesTests, p.name) })}
	return err
}

func (l leave) coversFile(name string) bool { return board.Match(l.patterns, name) }

// covers reports whether a test may change: by its name, or by a file that held it.
func (l leave) covers(test testreport.Test) bool {
	return board.Match(l.patterns, test.ID()) || board.Match(l.patterns, test.Name) || board.Match(l.patterns, test.Func()) ||
		slices.ContainsFunc(l.files, func(p part) bool { return names(p.name, p.old, test) })
}

// names reports whether a file, named within the project, looks like the home of a test.
func names(file, content string, test testreport.Test) bool {
	if dir := path.Dir(file); path.Ext(file) == ".go" && dir != "." && !strings.HasSuffix(test.Suite, "/"+path.Base(dir)) {
		return false
	}
	if test.Name == file || strings.HasPrefix(test.Name, file+" - ") { // the second is a doctest
		return true
	}
	if wholeSuite(test) || strings.HasSuffix(test.Suite, file) && path.Ext(file) != ".py" {
		return path.Ext(file) == ".go" || strings.Contains(test.Suite, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	return mentions(content, test.Func())
}

func mentions(text, word string) bool {
	return word != "" && strings.Contains(text, word) && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(word)+`(\W|$)`).MatchString(text)
}
