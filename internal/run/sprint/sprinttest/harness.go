// Package sprinttest lets tests run the sprint loop and the scheduler in process, with no git, sandbox or network.
//
// A [Harness] has a real journal, router and budget. It fakes the rest: git is a [Repo] in memory, the worker and
// the critic are functions that the test sets, the gates know a few commands, and the advisors follow a script.
// By default the board has the sprint alpha, the worker builds any sprint in one round, and the critic finds nothing.
package sprinttest

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/config/project"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
	"bob/internal/run/sprint"
)

// Harness is one test's run. Set its fields, and then call Start.
type Harness struct {
	testing.TB
	Board board.Board
	Fleet *fleet.Fleet
	Caps  journal.Caps
	Repo  *Repo

	// Worker does one round's work. It is called concurrently for different sprints.
	Worker func(*Turn)
	// Critic returns the findings of an audit or of the final review. It is called concurrently too.
	Critic func(sprint.Input) []journal.Finding
	// Suite is the project's test suite. By default it fails on a file that contains Broken or a conflict marker.
	Suite func(Files) error
	// Division is the coordinator's answer, if the fleet has a coordinator.
	Division journal.SprintDivided
	// CatchesBugs is whether critics find a planted bug.
	CatchesBugs bool

	Log   journal.Log
	State *state.Tracker
	// Router is set by Start.
	Router *route.Router

	journal *journal.Journal
	started bool

	mu       sync.Mutex
	lanes    map[string]Files
	scripts  map[string]Script
	requests map[string][]llm.Request
}

// New returns a harness for a test, which it marks as parallel.
func New(t *testing.T) *Harness {
	t.Helper()
	t.Parallel()
	h := &Harness{
		TB:    t,
		Board: board.Board{Project: project.Project{Test: "true"}, Sprints: []board.Sprint{Sprint("alpha")}},
		Fleet: &fleet.Fleet{
			Models: map[string]*fleet.Model{},
			Roles:  map[llm.Role][]*fleet.Model{},
			Limits: fleet.Limits{Parallel: 4, Rounds: 3, CriticFamilies: 1, Decisions: 20, Stall: time.Minute},
		},
		Repo:     newRepo(Files{"base/lib.sh": "twice\n", "suite.sh": "true\n", "STYLE.md": "# Style\n\nAll rounding is\ntowards zero.\n"}),
		Worker:   (*Turn).Build,
		Critic:   func(sprint.Input) []journal.Finding { return nil },
		Suite:    defaultSuite,
		lanes:    map[string]Files{},
		scripts:  map[string]Script{},
		requests: map[string][]llm.Request{},
	}
	h.AddModel(llm.Worker, "author", "ash")
	h.AddModel(llm.Critic, "reviewer", "birch")

	var err error
	h.journal, err = journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	h.Must(err)
	t.Cleanup(func() { h.Must(h.journal.Close()) })
	h.Log = h.journal.Log("test")
	h.State = state.Track(h.Log)
	return h
}

// Sprint returns a sprint that may change the folder of its own name, and is done when that has the file lib.sh.
func Sprint(id string, needs ...string) board.Sprint {
	return board.Sprint{ID: id, Goal: "Add " + id + ".", Kind: board.Feature, Needs: needs, Paths: []string{id}, Done: Exists(id + "/lib.sh")}
}

// Exists returns one criterion for each path, which is true when the file exists.
func Exists(paths ...string) []board.Criterion {
	var criteria []board.Criterion
	for _, path := range paths {
		criteria = append(criteria, board.Criterion{Means: board.Run, Text: "test -e " + path})
	}
	return criteria
}

// SetSprints replaces the sprints of h.Board.
func (h *Harness) SetSprints(sprints ...board.Sprint) { h.Board.Sprints = sprints }

// Start records the start of the run, or on later calls its resumption. It returns a sprint loop that uses the fakes.
func (h *Harness) Start() sprint.Loop {
	h.Helper()
	process := journal.ProcessStarted{Caps: h.Caps, Decisions: h.Fleet.Limits.Decisions}
	if h.started {
		h.Record("", journal.RunResumed{}, process)
	} else {
		_, err := h.journal.Begin(h.Context(), h.Log.Run, journal.RunStarted{Board: h.Board}, nil, process)
		h.Must(err)
		h.started = true
	}
	h.Router = h.newRouter()
	return sprint.Loop{
		Log:      h.Log,
		Limits:   h.Fleet.Limits,
		Models:   h.Router,
		Git:      h.Repo,
		Lanes:    lanes{h},
		Worker:   fakeWorker{h},
		Gates:    h.Gates(),
		Auditor:  auditor{h},
		Advisors: advisors{h},
	}
}

// Record writes events to the journal, as another process would. The sprint's id is empty for an event of the whole run.
// A fake may call it to steer the run in the middle of a step.
func (h *Harness) Record(sprintID string, events ...journal.Event) {
	if err := h.Log.For(sprintID).Append(h.Context(), events...); err != nil {
		h.Error(err)
	}
}

// Amend records that the user has changed the board to these sprints, and to the commands of h.Board.
func (h *Harness) Amend(sprints ...board.Sprint) {
	amended := h.Board
	amended.Sprints = sprints
	h.Record("", journal.BoardChanged{Board: amended})
}

// Answer records the user's answer to a halted sprint.
func (h *Harness) Answer(sprintID, text string) {
	h.Record(sprintID, journal.AnswerGiven{Text: text, By: journal.Person})
}

// Load returns the run's present state.
func (h *Harness) Load() *state.Run {
	h.Helper()
	r, err := state.Load(h.Context(), h.Log)
	h.Must(err)
	return r
}

// Sprint returns a sprint's present state.
func (h *Harness) Sprint(id string) state.Sprint {
	h.Helper()
	s, ok := h.Load().Sprint(id)
	if !ok {
		h.Fatalf("the run has no sprint %s", id)
	}
	return s
}

// Halted checks that a sprint has halted for the given reason, and returns what the user is told.
func (h *Harness) Halted(id string, why journal.HaltReason) string {
	h.Helper()
	halt := h.Sprint(id).Halt
	if halt == nil || halt.Why != why {
		h.Fatalf("%s should have halted for %q, but its halt is %+v", id, why, halt)
	}
	return halt.Text
}

// States returns the state of the run and of each sprint as `bob status` has them, as in "waiting alpha=waiting".
func (h *Harness) States() string {
	h.Helper()
	now := status.Of(h.Load(), false)
	states := string(now.State)
	for _, s := range now.Sprints {
		states += fmt.Sprintf(" %s=%s", s.ID, s.State)
	}
	return states
}

// Receipts returns the run's receipts.
func (h *Harness) Receipts() receipts.Receipts {
	h.Helper()
	r, err := receipts.Load(h.Context(), h.Log, false)
	h.Must(err)
	return r
}

// Branch returns the files on one of the run's branches, such as [state.Integration], or nil if it does not exist.
func (h *Harness) Branch(name string) Files { return h.Repo.Branch(state.Branch(h.Log.Run, name)) }

// Events returns the run's events of one type, in order. It leaves out those of conversations.
func Events[E journal.Event](h *Harness) []E {
	h.Helper()
	entries, err := h.Log.Events(h.Context(), 0)
	h.Must(err)
	var events []E
	for _, entry := range entries {
		if e, ok := entry.Event.(E); ok {
			events = append(events, e)
		}
	}
	return events
}

// Must ends the test if err is not nil.
func (h *Harness) Must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// Equal checks that got prints as want does.
func (h *Harness) Equal(what string, got, want any) {
	h.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		h.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Contains checks that text contains each of the parts.
func (h *Harness) Contains(text string, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
