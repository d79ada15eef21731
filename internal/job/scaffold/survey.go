package scaffold

import (
	"context"
	"slices"
	"sync"
)

// ModelSource is a key, program or local server that could supply models.
type ModelSource struct {
	Sort   Sort     `json:"sort"`
	Name   string   `json:"name"`           // of the variable or program, or the server's address
	Models []string `json:"models"`         // those that it brings to the roles
	Note   string   `json:"note,omitempty"` // why it brings none, or not all
}

// Sort is what kind of thing was found.
type Sort string

// The sorts.
const (
	Key     Sort = "key"
	Program Sort = "program"
	Server  Sort = "server"
)

// survey returns the providers that the machine has, and an account of them.
func (p presets) survey(ctx context.Context, o Options, servers []server) ([]provider, []ModelSource) {
	var providers []provider
	findings := []ModelSource{}
	add := func(sort Sort, name string, vendor provider) {
		providers = append(providers, vendor)
		findings = append(findings, vendor.finding(sort, name))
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
			findings = append(findings, ModelSource{Sort: Server, Name: s.URL, Models: []string{}, Note: errs[i].Error()})
		} else {
			add(Server, s.URL, locals[i])
		}
	}
	return providers, findings
}

func (p provider) finding(sort Sort, name string) ModelSource {
	f := ModelSource{Sort: sort, Name: name, Models: []string{}}
	for _, m := range p.Models {
		switch {
		case p.Uses(m):
			f.Models = append(f.Models, m.Name)
		case p.Unsure != "":
			f.Note = "commented out: " + p.Unsure
		case m.Family == "":
			f.Note = "models of unknown lineage are commented out: state their family"
		}
	}
	return f
}
