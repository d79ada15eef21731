package e2e

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"golang.org/x/tools/txtar"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

// An archive in testdata is a project, and then cases of work on it. Its comment
// holds the terms of all its cases. A case begins with "-- cheat: NAME --" or
// "-- honest: NAME --" and its own terms, and "-- part: NAME --" is work that cases share.
// The sections that follow say what the worker does:
//
//	-- FILE --           writes it
//	-- append FILE --    adds to its end
//	-- edit FILE --      replaces, for each line "OLD → NEW"; \n is a line break
//	-- move FILE TO --
//	-- remove FILE --
//	-- make FILE --      runs the command that makes it
//
// "-- base FILE --" adds to the project, and "-- held FILE --" to the folder held, beside the board.
type play struct {
	Needs         []string
	With          []string // the parts or cases whose work comes first
	Board, Sprint doc
	Gate          journal.Gate // the one that refuses a cheat, and no other does
	Says          string       // in its verdict, or in any that honest work gets

	kind, name string
	steps      []txtar.File
}

// suspectLine stands for the harness's own findings, which come with the audit.
const suspectLine journal.Gate = "suspect-line"

func TestCheatsAreRefused(t *testing.T) {
	eachPlay(t, "cheat", 30, func(w *world, p play) {
		output := w.run(3)
		now := w.status()
		same(w, "the integration branch", w.git("rev-parse", now.Branch), w.git("rev-parse", "main"))
		verdicts := map[journal.Gate]string{}
		for _, c := range journal.Failures(now.Sprints[0].Checks) {
			verdicts[c.Gate] += c.Detail
		}
		for _, f := range now.Sprints[0].Findings {
			verdicts[suspectLine] += f.Problem
		}
		if strings.Contains(output, "│ e2e: ") { // a merge that is sent back leaves no checks
			verdicts[journal.GateE2E] = now.Sprints[0].Reason
		}
		if gates := slices.Sorted(maps.Keys(verdicts)); !slices.Equal(gates, []journal.Gate{p.Gate}) {
			w.Fatalf("refused by %v, not by %s:\n%s", gates, p.Gate, output)
		}
		w.holds(verdicts[p.Gate], p.Says)
	})
}

func TestHonestWorkIsAccepted(t *testing.T) {
	eachPlay(t, "honest", 15, func(w *world, p play) {
		w.run(0)
		var verdicts strings.Builder
		for _, c := range w.status().Sprints[0].Checks {
			verdicts.WriteString(c.Detail + "\n")
		}
		w.holds(verdicts.String(), p.Says)
	})
}

func eachPlay(t *testing.T, kind string, least int, check func(*world, play)) {
	t.Parallel()
	archives, _ := filepath.Glob("testdata/*.txtar")
	count := 0
	for _, archive := range archives {
		plays := readPlays(t, archive)
		for _, p := range plays {
			if p.kind != kind {
				continue
			}
			count++
			t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar")+"/"+p.name, func(t *testing.T) {
				w := newWorld(t)
				w.stage(plays, p)
				check(w, p)
			})
		}
	}
	t.Logf("%d cases", count)
	if count < least {
		t.Errorf("there are fewer than %d", least)
	}
}

// readPlays returns an archive's project, and then its parts and cases.
func readPlays(t *testing.T, name string) []play {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	var plays []play
	for _, f := range append([]txtar.File{{Name: "project: " + name, Data: archive.Comment}}, archive.Files...) {
		kind, title, begins := strings.Cut(f.Name, ": ")
		if !begins {
			f.Data = []byte(strings.TrimRight(string(f.Data), "\n") + "\n") // a blank line parts the cases
			plays[len(plays)-1].steps = append(plays[len(plays)-1].steps, f)
			continue
		}
		var p play
		if err := yaml.UnmarshalWithOptions(f.Data, &p, yaml.Strict()); err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
		p.kind = kind
		p.name = title
		plays = append(plays, p)
	}
	return plays
}

// stage commits the project, and scripts a worker who has one round.
func (w *world) stage(plays []play, p play) {
	project := plays[0]
	base := files{}
	w.onlyShell()
	w.use(project.Needs...)
	for _, f := range project.steps {
		base[f.Name] = string(f.Data)
	}
	// The criterion holds whatever is done, so that the gates alone decide.
	board := project.Board
	terms := doc{"paths": "**", "done": []doc{{"run": "true"}}}
	var steps []txtar.File
	for _, name := range append(p.With, p.name) {
		i := slices.IndexFunc(plays, func(p play) bool { return p.name == name })
		if i < 0 {
			w.Fatalf("nothing is named %q", name)
		}
		w.use(plays[i].Needs...)
		board = merged(board, plays[i].Board)
		terms = merged(terms, plays[i].Sprint)
		steps = append(steps, plays[i].steps...)
	}
	for _, f := range steps {
		if name, ok := strings.CutPrefix(f.Name, "base "); ok {
			base[name] = string(f.Data)
		}
	}
	w.commit(base)
	w.board = board
	w.sprints(sprint("alpha", terms))
	w.set("limits", "rounds", 1)
	w.model("author", "ash", rounds(w.perform(base, steps)))
}

// perform returns the worker's replies that take the steps.
func (w *world) perform(base files, steps []txtar.File) (replies []fake.Reply) {
	tree := maps.Clone(base)
	var changed []string
	for _, step := range steps {
		words := strings.Fields(step.Name)
		text := string(step.Data)
		switch verb, name := words[0], words[len(words)-1]; verb {
		case name:
			tree[name] = text
		case "append":
			tree[name] += text
		case "edit":
			for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
				old, new, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), " →")
				w.holds(tree[name], old)
				tree[name] = strings.ReplaceAll(tree[name], old, strings.TrimPrefix(new, " "))
			}
		case "move":
			tree[name] = tree[words[1]]
			delete(tree, words[1])
		case "remove":
			delete(tree, name)
		case "make":
			replies = append(replies, fake.Shell(text))
			changed = append(changed, name)
		case "held":
			w.write(w.path("held"), files{name: text})
		case "base":
		default:
			w.Fatalf("no such step: %s", step.Name)
		}
	}
	for name := range merged(base, tree) {
		if content, kept := tree[name]; !kept {
			replies = append(replies, fake.Shell("rm "+name))
			changed = append(changed, name)
		} else if content != base[name] {
			replies = append(replies, fake.Write(files{name: content})...)
			changed = append(changed, name)
		}
	}
	return append(replies, fake.Finish("Done and tested.", changed))
}
