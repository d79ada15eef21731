// Package board reads and checks board.yaml, which says what to build. Start reading at [Board] and [Load].
package board

import (
	"slices"

	"bob/internal/config/project"
)

// Board is a validated board. It is stored in the journal as JSON.
// Its commands and paths are relative to the top of the repository, whatever Dir is.
type Board struct {
	// Dir is the project's folder, or empty for the top of the repository.
	Dir string `json:"dir,omitempty"`
	// Plan names the plan that wrote the board, if one did.
	Plan string `json:"plan,omitempty"`
	project.Project
	E2E string `json:"e2e,omitempty"`
	// Corpora lists the absolute paths of the user's live folders that tests may read.
	Corpora []string `json:"corpora,omitempty"`
	// Memory names the indexed corpora that models may search.
	Memory  []string `json:"memory,omitempty"`
	Sprints []Sprint `json:"sprints"`
}

// NotesCorpus is the name, in Board.Memory, of the notes that the user has asked bob to remember.
const NotesCorpus = "remembered"

// Kind says what sort of change a sprint makes.
type Kind string

// These are the kinds of sprint.
const (
	Feature  Kind = "feature"
	Refactor Kind = "refactor"
	Tests    Kind = "tests"
	Docs     Kind = "docs"
)

// Integration is the name of the branch that a run builds, so no sprint may use it as its id.
const Integration = "integration"

// Sprint is one piece of work, with its own lane and verdict.
type Sprint struct {
	ID    string   `json:"id"`
	Goal  string   `json:"goal"`
	Needs []string `json:"needs,omitempty"`
	Paths []string `json:"paths"`
	Kind  Kind     `json:"kind"`
	// ChangesTests lists the existing tests that the sprint may change, by name or by path relative to the
	// board's Dir.
	ChangesTests []string    `json:"changes_tests,omitempty"`
	Done         []Criterion `json:"done"`
	HeldOut      []HeldOut   `json:"held_out,omitempty"`
	// Exempt lists the files that may be large or look like secrets.
	Exempt []string `json:"exempt,omitempty"`

	// Within and Except further limit the paths of a sprint that the conductor added. A board file cannot set them.

	// Within lists the paths of the sprint that this one is a part of.
	Within []string `json:"within,omitempty"`
	// Except lists the files that criteria rely on, which this sprint must not change.
	Except []string `json:"except,omitempty"`
}

// HeldOut is a check that no model is shown.
type HeldOut struct {
	Run string `json:"run"`
	// Files is the absolute path of a folder whose files are copied over the checkout before Run.
	Files string `json:"files,omitempty"`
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

// These are the ways to check a criterion.
const (
	// Run is met when a command exits with 0.
	Run Means = "run"
	// Claim is met when a model of another family finds a quote that supports it.
	Claim Means = "claim"
	// Screen is met when a model reaches the goal in the app, and a model of another family confirms it.
	Screen Means = "screen"
	// Manual is left to the user who merges.
	Manual Means = "manual"
)

// Criterion is one condition of being done.
type Criterion struct {
	Means Means  `json:"means"`
	Text  string `json:"text"`
	// App is set only for a screen criterion.
	App App `json:"app,omitzero"`
}

// App says how to serve the product for a screen criterion.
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
