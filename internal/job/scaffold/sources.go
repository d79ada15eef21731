package scaffold

import (
	"context"
	"slices"
	"sync"
)

// ModelSource is a key, program or local server that could supply models.
type ModelSource struct {
	Sort Sort `json:"sort"`
	// Name is that of the variable or program, or the server's address.
	Name string `json:"name"`
	// Models are those that were given roles, and Note says why any others were not.
	Models []string `json:"models"`
	Note   string   `json:"note,omitempty"`
}

// Sort is the kind of a model source.
type Sort string

// The kinds of model source.
const (
	Key     Sort = "key"
	Program Sort = "program"
	Server  Sort = "server"
)

// findSources returns the providers that the machine has, and a report of each source that was found or probed.
func (p presets) findSources(ctx context.Context, o Options, servers []server) ([]provider, []ModelSource) {
	var providers []provider
	sources := []ModelSource{}
	add := func(sort Sort, name string, vendor provider) {
		providers = append(providers, vendor)
		sources = append(sources, vendor.describe(sort, name))
	}
	for _, vendor := range p.Providers {
		if i := slices.IndexFunc(vendor.Keys, o.IsSet); i >= 0 {
			vendor.Keys = vendor.Keys[i:]
			add(Key, vendor.Keys[0], vendor)
		} else if vendor.Program != "" && o.OnPath(vendor.Program) {
			add(Program, vendor.Program, vendor)
		}
	}
	locals := make([]provider, len(servers))
	errs := make([]error, len(servers))
	var probes sync.WaitGroup
	for i, s := range servers {
		probes.Go(func() { locals[i], errs[i] = p.probe(ctx, s) })
	}
	probes.Wait()
	for i, s := range servers {
		if errs[i] != nil {
			sources = append(sources, ModelSource{Sort: Server, Name: s.URL, Models: []string{}, Note: errs[i].Error()})
		} else {
			add(Server, s.URL, locals[i])
		}
	}
	return providers, sources
}

func (p provider) describe(sort Sort, name string) ModelSource {
	source := ModelSource{Sort: sort, Name: name, Models: []string{}}
	for _, m := range p.Models {
		switch {
		case p.Uses(m):
			source.Models = append(source.Models, m.Name)
		case p.Unsure != "":
			source.Note = "commented out: " + p.Unsure
		case m.Family == "":
			source.Note = "models of unknown lineage are commented out: state their family"
		}
	}
	return source
}
