// Package demo sets up a small project, and scripted models to work on it. Everything but the models' replies
// is real. Start with [Prepare]; script.go has the replies.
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

// files returns the files of an embedded archive whose names begin with a prefix, by their names without it.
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

// Demo has the paths of a demo that is ready to run.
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
	server, err := fake.Serve(script(project))
	if err != nil {
		return nil, err
	}
	d := &Demo{
		Repo:   filepath.Join(dir, "project"),
		Board:  filepath.Join(dir, "project", "board.yaml"),
		Fleet:  filepath.Join(dir, "fleet.yaml"),
		Home:   filepath.Join(dir, "state"),
		server: server,
	}
	errs := []error{os.WriteFile(d.Fleet, fmt.Appendf(nil, fleetFile, server.URL), 0o600)}
	for name, content := range files(project, "base/") {
		path := filepath.Join(d.Repo, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	errs = append(errs, git.Create(ctx, d.Repo))
	if err := errors.Join(errs...); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close stops the provider.
func (d *Demo) Close() error { return d.server.Close() }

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
