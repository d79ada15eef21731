package gate

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/board"
	"bob/internal/source"
	"bob/internal/testreport"
)

// leave is what changes_tests allows.
type leave struct {
	patterns []string
	files    []part // that it names, and that the sprint has changed
}

func (t *trial) readLeave(ctx context.Context) error {
	parts, err := t.sorted(ctx)
	t.leave = leave{t.sprint.ChangesTests, slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !board.Match(t.sprint.ChangesTests, p.Path) })}
	return err
}

func (l leave) coversFile(name string) bool { return board.Match(l.patterns, name) }

// covers reports whether a test may change: by its name, or by a file that held it.
func (l leave) covers(test testreport.Test) bool {
	return board.Match(l.patterns, test.ID()) || board.Match(l.patterns, test.Name) || board.Match(l.patterns, test.Func()) ||
		slices.ContainsFunc(l.files, func(p part) bool { return names(p.Path, p.old, test) })
}

// names reports whether a file looks like the home of a test.
func names(file, content string, test testreport.Test) bool {
	if dir := path.Dir(file); path.Ext(file) == ".go" && dir != "." && !strings.HasSuffix(test.Suite, "/"+path.Base(dir)) {
		return false
	}
	if test.Name == file {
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

// renamed returns those of the lost tests that live on, word for word, as a new
// test that passes. Their old versions are still run, by oldTestsHold.
func renamed(parts []part, lost, added []testreport.Test) map[string]bool {
	type definition struct{ file, name string }
	bodies := func(content func(part) string) map[definition][]string {
		found := map[definition][]string{}
		for _, p := range slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !p.changesTests() }) {
			lines := strings.SplitAfter(content(p), "\n")
			for _, f := range source.Functions(p.Path, content(p)) {
				text := strings.Replace(strings.Join(lines[f.Start-1:f.End], ""), f.Name, "_", 1)
				d := definition{p.Path, f.Name}
				found[d] = append(found[d], strings.Join(strings.Fields(strings.Join(source.Tokens(p.Path, text), " ")), " "))
			}
		}
		return found
	}
	lookUp := func(all map[definition][]string, test testreport.Test) (found []string) {
		for d, texts := range all {
			if d.name == test.Func() || strings.HasSuffix(test.Name, " "+d.name) {
				found = append(found, texts...)
			}
		}
		return found
	}
	old, new := bodies(func(p part) string { return p.old }), bodies(func(p part) string { return p.new })
	alive := map[string]bool{}
	for _, test := range added {
		for _, body := range lookUp(new, test) {
			alive[body] = true
		}
	}
	kept := map[string]bool{}
	for _, test := range lost {
		was := lookUp(old, test)
		kept[test.ID()] = test.Outcome != testreport.Skipped && len(was) > 0 && !slices.ContainsFunc(was, func(body string) bool { return !alive[body] })
	}
	return kept
}
