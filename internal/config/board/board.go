// Package board reads board.yaml: what to build.
package board

import "slices"

// Board is a checked board. It is stored in the journal as JSON.
// Its commands and paths start at the top of the repository, whatever Dir is.
type Board struct {
	Dir        string   `json:"dir,omitempty"`  // the project's folder; empty for the top
	Plan       string   `json:"plan,omitempty"` // that wrote it
	Setup      string   `json:"setup,omitempty"`
	Test       string   `json:"test"`
	TestReport string   `json:"test_report,omitempty"` // a path or glob of JUnit XML files
	E2E        string   `json:"e2e,omitempty"`
	Corpora    []string `json:"corpora,omitempty"` // absolute
	Memory     []string `json:"memory,omitempty"`  // corpora that models may recall from, by name
	Sprints    []Sprint `json:"sprints"`
}

// NotesCorpus stands in Memory for the notes that the user has had bob remember.
const NotesCorpus = "remembered"

// Kind says what sort of change a sprint makes.
type Kind string

// The kinds of sprint.
const (
	Feature  Kind = "feature"
	Refactor Kind = "refactor"
	Tests    Kind = "tests"
	Docs     Kind = "docs"
)

// Integration is the name of the branch that a run builds, so no sprint may have it.
const Integration = "integration"

// Sprint is one piece of work, with its own lane and verdict.
type Sprint struct {
	ID           string      `json:"id"`
	Goal         string      `json:"goal"`
	Needs        []string    `json:"needs,omitempty"`
	Paths        []string    `json:"paths"`
	Kind         Kind        `json:"kind"`
	ChangesTests []string    `json:"changes_tests,omitempty"` // names of tests, and paths from the board's Dir
	Done         []Criterion `json:"done"`
	HeldOut      []HeldOut   `json:"held_out,omitempty"`
	Exempt       []string    `json:"exempt,omitempty"` // files that may be large, or look like secrets

	// The bounds on the paths of a sprint that the conductor made. No file sets them.
	Within []string `json:"within,omitempty"` // the paths of the sprint that it is a part of
	Except []string `json:"except,omitempty"` // files by which criteria judge
}

// HeldOut is a check that no model is shown.
type HeldOut struct {
	Run   string `json:"run"`
	Files string `json:"files,omitempty"` // an absolute folder, whose files are laid over the checkout first
}

// ExternalFolders lists the folders outside the commit that the board names.
func (b Board) ExternalFolders() []string {
	folders := slices.Clone(b.Corpora)
	for _, s := range b.Sprints {
		for _, h := range s.HeldOut {
			if h.Files != "" {
				folders = append(folders, h.Files)
			}
		}
	}
	return folders
}

// Means is how a criterion is checked.
type Means string

// The means of checking.
const (
	Run    Means = "run"    // a command exits 0
	Claim  Means = "claim"  // another family finds a quote that supports it
	Screen Means = "screen" // a model reaches the goal in the app, and another family judges that
	Manual Means = "manual" // left to the person who merges
)

// Criterion is one condition of being done.
type Criterion struct {
	Means Means  `json:"means"`
	Text  string `json:"text"`
	App   App    `json:"app,omitzero"` // of a screen
}

// App is how to serve the product for a look at it.
type App struct {
	Start string `json:"start"`
	URL   string `json:"url"`
}

// NeedsBrowser reports whether any criterion needs a browser.
func (b Board) NeedsBrowser() bool {
	return slices.ContainsFunc(b.Sprints, func(s Sprint) bool {
		return slices.ContainsFunc(s.Done, func(c Criterion) bool { return c.Means == Screen })
	})
}
