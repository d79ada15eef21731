// Package scaffold implements `bob init`. It writes a first fleet file, bob.yaml and board, from what
// it finds on the machine and in the repository. It never sees the value of a key.
//
// Start reading at [WriteFleet], [WriteProject] and [WriteBoard]. Package lang/detect finds the project's commands.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"io/fs"
	"strconv"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"quote": strconv.Quote, "join": strings.Join}).ParseFS(templateFiles, "*.tmpl"))

// Options say where to look for models.
type Options struct {
	IsSet  func(variable string) bool
	OnPath func(program string) bool
	// Local asks for the usual loopback ports to be probed. If LocalURLs names servers, those are probed instead.
	Local     bool
	LocalURLs []string
}

// Fleet is what was found, and the fleet file that was made of it.
type Fleet struct {
	File
	// Presets is the date of the presets.
	Presets  string        `json:"presets"`
	Found    []ModelSource `json:"found"`
	Families []string      `json:"families"`
	Workers  []string      `json:"workers"`
	Critics  []string      `json:"critics"`
	// Wanted lists the keys that would add a family, if there are fewer than two.
	Wanted []string `json:"wanted,omitempty"`
}

// WriteFleet looks for models, and writes a fleet file of them.
func WriteFleet(ctx context.Context, path string, force bool, o Options) (*Fleet, error) {
	known, err := loadPresets()
	if err != nil {
		return nil, err
	}
	servers, err := namedServers(o.LocalURLs)
	if err != nil {
		return nil, err
	}
	if o.Local && len(servers) == 0 {
		servers = known.Servers
	}
	providers, found := known.findSources(ctx, o, servers)
	// A probe that was interrupted must not count as a server without models.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := known.assignRoles(providers)
	file, err := render("fleet.tmpl", r, path, 0o600, force)
	if err != nil {
		return nil, err
	}
	return &Fleet{
		File: file, Presets: r.Date, Found: found,
		Families: r.Families, Workers: r.Workers, Critics: r.Critics, Wanted: r.Wanted,
	}, nil
}

// render executes a template, and saves the result.
func render(name string, data any, path string, mode fs.FileMode, force bool) (File, error) {
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		return File{}, err
	}
	return save(path, text.Bytes(), mode, force)
}
