package board

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/project"
	"bob/internal/config/yamlfile"
)

const maxSprints = 10_000

// Load reads and checks a board, which has only its own settings of the project and so may lack a test.
// Its error is a [*yamlfile.Error].
func Load(path string) (Board, error) {
	file, err := yamlfile.Read(path, "write a board as docs/board.md describes, or name another file")
	if err != nil {
		return Board{}, err
	}
	return read(file, filepath.Dir(path))
}

// read builds a board from a parsed file. Folders that it names are relative to dir, which contains the file.
func read(file *yamlfile.Value, dir string) (Board, error) {
	file.Only(slices.Concat(project.Fields, []string{"plan", "dir", "e2e", "app", "corpora", "memory", "sprints"})...)
	b := Board{
		Plan:    file.Get("plan").Text(),
		Project: project.Read(file),
		E2E:     file.Get("e2e").Command().Text(),
		Sprints: readSprints(file.Get("sprints"), dir),
	}
	for _, v := range file.Get("corpora").Texts() {
		folder := readFolder(v, dir)
		sameName := func(other string) bool { return strings.EqualFold(filepath.Base(other), filepath.Base(folder)) }
		if slices.ContainsFunc(b.Corpora, sameName) {
			v.Failf("has two folders named %s, which tests could not tell apart; keep one", yamlfile.Quote(filepath.Base(folder)))
		}
		b.Corpora = append(b.Corpora, folder)
	}
	for _, v := range file.Get("memory").Texts() {
		b.Memory = append(b.Memory, v.RequireText("name a corpus that `bob memory list` shows, or remove the entry"))
	}
	b.readApp(file.Get("app"))
	b.applyDir(readDir(file.Get("dir")))
	if err := file.Err(); err != nil {
		return Board{}, err
	}
	return b, nil
}

func readSprints(v *yamlfile.Value, dir string) []Sprint {
	items := v.List()
	if len(items) == 0 {
		v.Missing("list at least one sprint, with id, goal, paths and done")
	}
	if len(items) > maxSprints {
		v.Failf("has %d entries, and the limit is %d; split the board", len(items), maxSprints)
		return nil
	}
	sprints := make([]Sprint, len(items))
	for i, item := range items {
		sprints[i] = readSprint(item, dir)
	}
	checkDistinct(sprints, items)
	checkNeeds(sprints, items)
	return sprints
}

func readSprint(v *yamlfile.Value, dir string) Sprint {
	v.Only("id", "goal", "needs", "paths", "kind", "changes_tests", "done", "held_out", "exempt")
	s := Sprint{
		ID:   readID(v.Get("id")),
		Goal: v.Get("goal").Prose().RequireText("say what the sprint is to achieve"),
		Kind: yamlfile.Choice(v.Get("kind"), Feature, Feature, Refactor, Tests, Docs),
		Done: readDone(v.Get("done")),
	}
	if s.ID != "" {
		v.Title("sprint", s.ID)
	}
	for _, need := range v.Get("needs").Texts() {
		s.Needs = append(s.Needs, need.RequireText("name a sprint, or remove the entry"))
	}
	for _, glob := range v.Get("paths").Texts() {
		s.Paths = append(s.Paths, glob.Glob())
	}
	if len(s.Paths) == 0 {
		v.Get("paths").Missing(`list the files, folders or globs that it may change, or "**" for all`)
	}
	for _, test := range v.Get("changes_tests").Texts() {
		s.ChangesTests = append(s.ChangesTests, test.RequireText("name a test or a file, or remove the entry"))
	}
	for _, glob := range v.Get("exempt").Texts() {
		s.Exempt = append(s.Exempt, glob.Glob())
	}
	for _, item := range v.Get("held_out").List() {
		item.Only("run", "files")
		check := HeldOut{Run: item.Get("run").Command().RequireText("give the command of the held-out check")}
		if files := item.Get("files"); files.Present() {
			check.Files = readFolder(files, dir)
		}
		s.HeldOut = append(s.HeldOut, check)
	}
	return s
}

// safeID matches a valid sprint id. An id becomes part of a git ref, a folder name, an HTTP header and a
// command line, where a leading - would make it a flag.
var safeID = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$`)

func readID(v *yamlfile.Value) string {
	id := v.RequireText("give the sprint a short name, such as parser")
	if !safeID.MatchString(id) {
		v.Failf("cannot name a branch and a folder; use at most 64 ASCII letters, digits, - and _, and do not start with -")
	} else if strings.EqualFold(id, Integration) {
		v.Failf("is reserved for the integration branch; choose another")
	}
	return id
}

func readDone(v *yamlfile.Value) []Criterion {
	var done []Criterion
	verifiable := false
	for _, item := range v.List() {
		c := readCriterion(item)
		done = append(done, c)
		verifiable = verifiable || c.Means != Manual
	}
	if !verifiable {
		v.Failf(`has nothing that bob can verify; add "- run: COMMAND" or "- claim: STATEMENT"`)
	}
	return done
}

func readCriterion(v *yamlfile.Value) Criterion {
	if !v.IsMap() || len(v.Fields()) != 1 {
		v.Failf(`has a criterion without exactly one of run, claim, screen and manual; ` +
			`write each as its own item, such as "- run: COMMAND"`)
		return Criterion{}
	}
	v.Only(string(Run), string(Claim), string(Screen), string(Manual))
	field := v.Fields()[0].Command()
	if Means(field.Key()) != Run {
		field = field.Prose()
	}
	return Criterion{Means: Means(field.Key()), Text: field.RequireText("write the command or statement after the colon")}
}

// checkDistinct reports ids that are used twice. It ignores letter case, as some file systems do.
func checkDistinct(sprints []Sprint, items []*yamlfile.Value) {
	lines := map[string]int{}
	for i, s := range sprints {
		id := items[i].Get("id")
		folded := strings.ToLower(s.ID)
		if first, taken := lines[folded]; taken {
			id.Failf("is already used on line %d; give each sprint an id that differs in more than letter case", first)
		} else {
			lines[folded] = id.Line()
		}
	}
}

// checkNeeds reports needs that name no sprint, and the first cycle among them.
func checkNeeds(sprints []Sprint, items []*yamlfile.Value) {
	index := indexByID(sprints)
	var ids []string
	for _, s := range sprints {
		if safeID.MatchString(s.ID) {
			ids = append(ids, s.ID)
		}
	}
	for _, item := range items {
		for _, need := range item.Get("needs").Texts() {
			if _, known := index[need.Text()]; !known {
				need.Unknown("sprint", ids)
			}
		}
	}
	if _, cycle := sortByNeeds(sprints); cycle != nil {
		items[cycle[0]].Get("needs").Failf("makes a cycle, %s; remove one of these needs", formatCycle(sprints, cycle))
	}
}

func formatCycle(sprints []Sprint, cycle []int) string {
	const maxNames = 30
	var names []string
	for _, i := range cycle[:min(len(cycle), maxNames)] {
		names = append(names, yamlfile.Quote(sprints[i].ID))
	}
	if len(cycle) > maxNames {
		names = append(names, "…")
	}
	return strings.Join(append(names, names[0]), " -> ")
}
