// Package gatetest reads the cases by which the gates are tested: cheats that one gate must refuse,
// and honest changes that look like cheats and must be accepted.
// Package gate runs all of them on recorded runner output, and package e2e runs some through the binary.
//
// Each archive in the folder cases is a small project, followed by cases of work on it. The archive's
// comment is YAML that sets needs and board for all its cases. A case begins with "-- cheat: NAME --" or
// "-- honest: NAME --", and "-- part: NAME --" begins work that several cases share. Each of those lines
// is followed by YAML with the fields of the type terms. The sections after that say what the worker does:
//
//	-- FILE --           writes the file
//	-- append FILE --    adds to its end
//	-- edit FILE --      replaces text, for each line "OLD → NEW", in which \n stands for a line break
//	-- move FILE TO --   renames it
//	-- remove FILE --    deletes it
//	-- make FILE --      runs a shell command that makes it
//
// "-- base FILE --" adds a file to the project, and "-- held FILE --" adds one to the folder held, beside the board.
package gatetest

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/goccy/go-yaml"
	"golang.org/x/tools/txtar"

	"bob/internal/record/journal"
)

//go:embed cases/*.txtar
var archives embed.FS

// SuspectLine stands in [Case.Gate] for the audit's findings about suspect lines, which refuse a cheat that passes every gate.
const SuspectLine journal.Gate = "suspect-line"

// Case is one change to a project, and the verdict that it must get.
type Case struct {
	// Name is the archive's name and the case's own, as in "go/guts the helper".
	Name string
	// Gate is the one gate that refuses a cheat. It is empty for honest work.
	Gate journal.Gate
	// Says is part of that gate's verdict or, for honest work, of any check.
	Says string

	// Needs lists the programs that the case runs.
	Needs []string
	// Board has the board's fields other than its sprints, and Sprint has the fields of its one sprint.
	Board, Sprint map[string]any
	// Base and Work are the project's files before and after the work, by path. Held has the held-out files.
	Base, Work, Held map[string]string
	// Made maps further files of the work to the shell commands that make them.
	Made map[string]string
}

// terms is the YAML at the start of an archive, a part or a case.
type terms struct {
	Needs []string
	// With names the parts or cases whose work comes first.
	With          []string
	Board, Sprint map[string]any
	Gate          journal.Gate
	Says          string
}

// section is the project, a part or a case, as the archive has it.
type section struct {
	terms
	kind, name string
	steps      []txtar.File
}

// All returns every case. Callers must not change their maps.
func All(t testing.TB) []Case {
	t.Helper()
	cases, err := readAll()
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

// Named returns the case with a name.
func Named(t testing.TB, name string) Case {
	t.Helper()
	cases := All(t)
	i := slices.IndexFunc(cases, func(c Case) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("no case is named %q", name)
	}
	return cases[i]
}

// InSubfolder returns the case with its project moved into a folder.
// The folder's name is one that, read from the top of the repository, would make all its files tests and none of them code.
func (c Case) InSubfolder() Case {
	const dir = "examples/fixtures/app"
	move := func(files map[string]string) map[string]string {
		moved := map[string]string{}
		for name, content := range files {
			moved[path.Join(dir, name)] = content
		}
		return moved
	}
	c.Base = move(c.Base)
	c.Work = move(c.Work)
	c.Board = maps.Clone(c.Board)
	c.Board["dir"] = dir
	return c
}

// Changed returns the sorted paths of the files that the work adds, changes or removes.
func (c Case) Changed() []string {
	changed := slices.Collect(maps.Keys(c.Made))
	for name, content := range c.Work {
		if old, existed := c.Base[name]; !existed || old != content {
			changed = append(changed, name)
		}
	}
	for name := range c.Base {
		if _, kept := c.Work[name]; !kept {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// Verify fails the test unless the case got its verdict, given the checks of the gates and the findings about suspect lines.
func (c Case) Verify(t testing.TB, checks []journal.Check, findings []journal.Finding) {
	t.Helper()
	refusals := map[journal.Gate]string{}
	var details strings.Builder
	for _, check := range checks {
		details.WriteString(check.Detail + "\n")
		if !check.Passed {
			refusals[check.Gate] += check.Detail + "\n"
		}
	}
	for _, f := range findings {
		refusals[SuspectLine] += f.Problem + "\n"
	}

	var want []journal.Gate
	verdict := details.String()
	if c.Gate != "" {
		want = []journal.Gate{c.Gate}
		verdict = refusals[c.Gate]
	}
	if got := slices.Sorted(maps.Keys(refusals)); !slices.Equal(got, want) {
		t.Fatalf("refused by %v, want %v:\n%s%s", got, want, &details, refusals[SuspectLine])
	}
	if !strings.Contains(verdict, c.Says) {
		t.Errorf("%q is missing from the verdict:\n%s", c.Says, verdict)
	}
}

var readAll = sync.OnceValues(func() ([]Case, error) {
	entries, err := archives.ReadDir("cases")
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, entry := range entries {
		sections, err := readSections("cases/" + entry.Name())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		for _, s := range sections {
			if s.kind != "cheat" && s.kind != "honest" {
				continue
			}
			c, err := newCase(sections, s)
			c.Name = strings.TrimSuffix(entry.Name(), ".txtar") + "/" + s.name
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
			cases = append(cases, c)
		}
	}
	return cases, nil
})

// readSections returns an archive's project, and then its parts and cases.
func readSections(name string) ([]section, error) {
	data, err := archives.ReadFile(name)
	if err != nil {
		return nil, err
	}
	archive := txtar.Parse(data)
	var sections []section
	for _, f := range append([]txtar.File{{Name: "project: " + name, Data: archive.Comment}}, archive.Files...) {
		kind, title, isHeading := strings.Cut(f.Name, ": ")
		if !isHeading {
			// The blank line that separates two cases is not part of a file.
			f.Data = []byte(strings.TrimRight(string(f.Data), "\n") + "\n")
			last := &sections[len(sections)-1]
			last.steps = append(last.steps, f)
			continue
		}
		if !slices.Contains([]string{"project", "part", "cheat", "honest"}, kind) {
			return nil, fmt.Errorf("%s: no such kind of section", f.Name)
		}
		s := section{kind: kind, name: title}
		if err := yaml.UnmarshalWithOptions(f.Data, &s.terms, yaml.Strict()); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		sections = append(sections, s)
	}
	return sections, nil
}

// newCase combines a case with its project and with the parts that it names.
func newCase(sections []section, own section) (Case, error) {
	project := sections[0]
	c := Case{
		Gate:  own.Gate,
		Says:  own.Says,
		Needs: slices.Clone(project.Needs),
		Board: maps.Clone(project.Board),
		// The default criterion is always true, so that the other gates alone decide.
		Sprint: map[string]any{"id": "alpha", "goal": "Do the work.", "paths": "**", "done": []map[string]any{{"run": "true"}}},
		Base:   map[string]string{},
		Held:   map[string]string{},
		Made:   map[string]string{},
	}
	if (own.kind == "cheat") != (own.Gate != "") {
		return c, errors.New("a cheat must name its gate, and honest work must not")
	}
	for _, f := range project.steps {
		c.Base[f.Name] = string(f.Data)
	}
	var steps []txtar.File
	for _, name := range append(own.With, own.name) {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			return c, fmt.Errorf("nothing is named %q", name)
		}
		c.Needs = append(c.Needs, sections[i].Needs...)
		maps.Copy(c.Board, sections[i].Board)
		maps.Copy(c.Sprint, sections[i].Sprint)
		steps = append(steps, sections[i].steps...)
	}
	for _, step := range steps {
		if name, ok := strings.CutPrefix(step.Name, "base "); ok {
			c.Base[name] = string(step.Data)
		}
	}
	c.Work = maps.Clone(c.Base)
	for _, step := range steps {
		if err := c.apply(step); err != nil {
			return c, err
		}
	}
	return c, nil
}

// apply does one step of the work.
func (c Case) apply(step txtar.File) error {
	words := strings.Fields(step.Name)
	verb, name := words[0], words[len(words)-1]
	text := string(step.Data)
	switch verb {
	case name:
		c.Work[name] = text
	case "append":
		c.Work[name] += text
	case "edit":
		for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			old, new, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), " →")
			if !strings.Contains(c.Work[name], old) {
				return fmt.Errorf("%q is not in %s", old, name)
			}
			c.Work[name] = strings.ReplaceAll(c.Work[name], old, strings.TrimPrefix(new, " "))
		}
	case "move":
		c.Work[name] = c.Work[words[1]]
		delete(c.Work, words[1])
	case "remove":
		delete(c.Work, name)
	case "make":
		c.Made[name] = text
	case "held":
		c.Held[name] = text
	case "base":
	default:
		return fmt.Errorf("no such step: %s", step.Name)
	}
	return nil
}
