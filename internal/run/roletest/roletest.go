// Package roletest helps to test the model roles in process. It provides checkouts of a small real repository,
// scripts for in-memory models, and a check that a test renders every branch of a package's prompts.
// The models themselves come from package verifytest.
package roletest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// NewPool returns the pool of a new repository, and the repository's only commit, which contains the files.
// Commands in its checkouts are not confined.
func NewPool(t testing.TB, files map[string]string) (pool *workspace.Pool, commit string) {
	t.Helper()
	ctx := t.Context()
	dir := t.TempDir()
	repoDir := filepath.Join(dir, "repo")
	for name, content := range files {
		path := filepath.Join(repoDir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	Must(t, git.Create(ctx, repoDir))
	repo, err := git.Find(ctx, repoDir)
	Must(t, err)
	clone, err := git.Open(ctx, filepath.Join(dir, "clone"), repo, repo.Head)
	Must(t, err)
	box, err := sandbox.Open(ctx, sandbox.Options{Off: true})
	Must(t, err)
	return &workspace.Pool{Dir: filepath.Join(dir, "pool"), Clone: clone, Sandbox: box, Timeout: time.Minute}, repo.Head
}

// Turns returns a model that takes its first turn of each conversation with the first script, its second with the second,
// and so on. It repeats the last script.
func Turns(scripts ...verifytest.Script) verifytest.Script {
	return func(req llm.Request) (llm.Reply, error) {
		turn := 0
		for _, m := range req.Messages {
			if m.From == llm.Assistant {
				turn++
			}
		}
		return scripts[min(turn, len(scripts)-1)](req)
	}
}

// Text returns the text of all messages of a request.
func Text(req llm.Request) string {
	var b strings.Builder
	for _, m := range req.Messages {
		b.WriteString(m.Text + "\n")
	}
	return b.String()
}

var branchAction = regexp.MustCompile(`\{\{-? ?(?:if|else|with|range)\b[^}]*\}\}`)

// RequireEveryBranch fails the test unless render takes every branch of every template in files.
// A template that names a missing field fails only when its branch is taken, so the compiler cannot replace this check.
//
// render must return all the text that it renders with *prompts. For the time of the call,
// that variable is replaced by templates that print a marker in each branch.
func RequireEveryBranch(t *testing.T, files fs.FS, prompts *agent.Prompts, render func() string) {
	t.Helper()
	names, err := fs.Glob(files, "*.md")
	Must(t, err)
	marked := fstest.MapFS{}
	var markers, branches []string
	mark := func(branch string) string {
		markers = append(markers, fmt.Sprintf("«%d»", len(markers)))
		branches = append(branches, branch)
		return markers[len(markers)-1]
	}
	for _, name := range names {
		source, err := fs.ReadFile(files, name)
		Must(t, err)
		body := branchAction.ReplaceAllStringFunc(string(source), func(action string) string { return action + mark(name+": "+action) })
		marked[name] = &fstest.MapFile{Data: []byte(mark(name) + body)}
	}

	original := *prompts
	defer func() { *prompts = original }()
	*prompts = agent.LoadPrompts(marked)
	rendered := render()
	for i, marker := range markers {
		if !strings.Contains(rendered, marker) {
			t.Errorf("no case renders %s", branches[i])
		}
	}
}
