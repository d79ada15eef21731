// Package demo sets up a small project, and scripted models to work on it.
// Everything but the models' replies is real.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/tools/txtar"

	"bob/internal/model/fake"
	"bob/internal/workspace/git"
)

//go:embed *.txtar
var archives embed.FS

// files returns the files of an embedded archive that lie under a prefix.
func files(archive, prefix string) map[string]string {
	data, err := fs.ReadFile(archives, archive)
	if err != nil {
		panic(err)
	}
	found := map[string]string{}
	for _, f := range txtar.Parse(data).Files {
		if name, ok := strings.CutPrefix(f.Name, prefix); ok {
			found[name] = string(f.Data)
		}
	}
	return found
}

// Demo is a demo that is ready to run.
type Demo struct {
	Repo, Board, Fleet, Home string
	server                   *fake.Server
}

// Prepare writes the demo into an empty folder, and starts its provider.
func Prepare(ctx context.Context, dir string) (*Demo, error) {
	project := "go.txtar"
	if _, err := exec.LookPath("go"); err != nil {
		project = "sh.txtar"
	}
	server, err := fake.Serve(cast(project))
	if err != nil {
		return nil, err
	}
	s := &Demo{Repo: filepath.Join(dir, "project"), Fleet: filepath.Join(dir, "fleet.yaml"), Home: filepath.Join(dir, "state"), server: server}
	s.Board = filepath.Join(s.Repo, "board.yaml")
	errs := []error{os.WriteFile(s.Fleet, fmt.Appendf(nil, fleetFile, server.URL), 0o600)}
	for name, content := range files(project, "base/") {
		path := filepath.Join(s.Repo, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	if err := errors.Join(append(errs, git.Create(ctx, s.Repo))...); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the provider.
func (s *Demo) Close() error { return s.server.Close() }

const fleetFile = `# The demo's models are scripts, served on loopback while it runs. The prices are made up.
providers:
  script: {kind: openai, base_url: %q}
models:
  scripted-worker: {provider: script, id: worker, family: ash, tier: commodity, price: {input: 0.30, output: 1.20}}
  scripted-spare:  {provider: script, id: spare, family: birch, tier: local}
  scripted-critic: {provider: script, id: critic, family: cedar, tier: commodity, price: {input: 0.15, output: 0.50}}
roles:
  worker: [scripted-worker, scripted-spare]
  critic: [scripted-critic]
budget: {run_usd: 1}
`
