// Package hometest gives a test a home of its own, with a fleet file, a repository and recorded runs. Start with [Open].
package hometest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

// Board has two sprints, of which beta needs alpha.
const Board = `test: "true"
sprints:
  - {id: alpha, goal: Add alpha., paths: [alpha], done: [{run: test -d alpha}]}
  - {id: beta, goal: Add beta., needs: [alpha], paths: [beta], done: [{run: test -d beta}]}
`

// NoProvider is the address of the provider in a test that calls no model.
const NoProvider = "http://127.0.0.1:1"

const fleetFile = `providers:
  fake: {kind: openai, base_url: %q}
models:
  author:   {provider: fake, id: author, family: ash, tier: commodity, price: {input: 0.30, output: 1.20}}
  reviewer: {provider: fake, id: reviewer, family: birch, tier: commodity, price: {input: 0.30, output: 1.20}}
roles:
  worker: [author]
  critic: [reviewer]
budget: {run_usd: 1}
`

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Open returns a new home with a journal of its own. Its working directory is empty, and it has no fleet file yet.
func Open(t testing.TB) *home.Home {
	t.Helper()
	return OpenShared(t, "")
}

// OpenShared is [Open] with a Postgres journal. Two homes with the same database are like two machines.
func OpenShared(t testing.TB, database string) *home.Home {
	t.Helper()
	workDir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	config := home.Config{WorkDir: workDir, Root: t.TempDir(), Fleet: filepath.Join(t.TempDir(), "fleet.yaml"), Database: database}
	h, err := home.Open(t.Context(), config)
	Check(t, err)
	t.Cleanup(func() { Check(t, h.Close()) })
	return h
}

// WriteFleet writes the home's fleet file, with the worker "author" of the family ash and the critic "reviewer" of the
// family birch, both served at url. It returns that fleet.
func WriteFleet(t testing.TB, h *home.Home, url string) *fleet.Fleet {
	t.Helper()
	Check(t, os.WriteFile(h.Fleet, fmt.Appendf(nil, fleetFile, url), 0o600))
	f, err := h.LoadFleet()
	Check(t, err)
	return f
}

// WriteFiles writes files, given by their paths under dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Check(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

// CreateRepo makes the home's working directory a repository, with one commit that has the files.
func CreateRepo(t testing.TB, h *home.Home, files map[string]string) {
	t.Helper()
	WriteFiles(t, h.WorkDir, files)
	Check(t, git.Create(t.Context(), h.WorkDir))
}

// ParseBoard parses a board that must be valid.
func ParseBoard(t testing.TB, yaml string) board.Board {
	t.Helper()
	b, err := board.Parse([]byte(yaml))
	Check(t, err)
	return b
}

// BeginRun records the start of a run of [Board] in the home's working directory, and then some events.
func BeginRun(t testing.TB, h *home.Home, id string, events ...journal.Event) journal.Log {
	t.Helper()
	log, err := h.Journal.Begin(t.Context(), id, journal.RunStarted{Repo: h.WorkDir, Board: ParseBoard(t, Board)}, nil, events...)
	Check(t, err)
	return log
}

// MakeLive has the lock of a run or a job until the test ends, as its process would.
func MakeLive(t testing.TB, h *home.Home, id string) {
	t.Helper()
	unlock, err := h.Lock(t.Context(), id)
	Check(t, err)
	t.Cleanup(unlock)
}
