package scaffold

import (
	"cmp"
	"slices"

	"bob/internal/config/fleet"
)

// fleetFile is the data of fleet.tmpl.
type fleetFile struct {
	Date      string
	Providers []provider
	Workers   []string
	Critics   []string
	Families  []string
	// Wanted lists the keys that would add a family, if there are too few.
	Wanted []string
}

// assignRoles orders the usable models of the providers that were found, as workers and as critics.
func (p presets) assignRoles(found []provider) fleetFile {
	r := fleetFile{Date: p.Date, Providers: found, Workers: []string{}, Critics: []string{}, Families: []string{}}
	var models []model
	for _, vendor := range found {
		models = append(models, vendor.usableModels()...)
	}
	slices.SortStableFunc(models, func(a, b model) int {
		return cmp.Or(trueLast(a.isLocal(), b.isLocal()), cmp.Compare(a.cost(), b.cost()))
	})
	for _, m := range models {
		r.Workers = append(r.Workers, m.Name)
		if !slices.Contains(r.Families, m.Family) {
			r.Families = append(r.Families, m.Family)
		}
	}
	// Every worker is a critic too, so that two families are enough to check each other.
	slices.SortStableFunc(models, func(a, b model) int {
		return cmp.Or(trueLast(a.isLocal(), b.isLocal()), trueLast(a.Family == r.Families[0], b.Family == r.Families[0]))
	})
	for _, m := range models {
		r.Critics = append(r.Critics, m.Name)
	}
	for _, vendor := range p.Providers {
		if r.TooFewFamilies() && slices.ContainsFunc(vendor.usableModels(), func(m model) bool { return !slices.Contains(r.Families, m.Family) }) {
			r.Wanted = append(r.Wanted, vendor.Keys[0])
			vendor.Unsure = "export " + vendor.Keys[0]
			r.Providers = append(r.Providers, vendor)
		}
	}
	return r
}

// TooFewFamilies reports whether there are too few families for one to check another.
func (r fleetFile) TooFewFamilies() bool { return len(r.Families) < 2 }

func (p provider) usableModels() []model {
	return slices.DeleteFunc(slices.Clone(p.Models), func(m model) bool { return !p.Uses(m) })
}

func (m model) isLocal() bool { return m.Tier == fleet.Local }

func (m model) cost() float64 {
	if m.Price == nil {
		return 0
	}
	return m.Price.Input + m.Price.Output
}

// trueLast compares two booleans so that true sorts after false.
func trueLast(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
