package scaffold

import (
	"cmp"
	"slices"

	"bob/internal/config/fleet"
)

// roster is what a fleet file says.
type roster struct {
	Date      string
	Providers []provider
	Workers   []string
	Critics   []string
	Families  []string
	Wanted    []string // while there are too few families: the keys that would bring another
}

func (p presets) roster(found []provider) roster {
	r := roster{Date: p.Date, Providers: found, Workers: []string{}, Critics: []string{}, Families: []string{}}
	var models []model
	for _, vendor := range found {
		models = append(models, vendor.used()...)
	}
	slices.SortStableFunc(models, func(a, b model) int { return cmp.Or(last(a.local(), b.local()), cmp.Compare(a.cost(), b.cost())) })
	for _, m := range models {
		r.Workers = append(r.Workers, m.Name)
		if !slices.Contains(r.Families, m.Family) {
			r.Families = append(r.Families, m.Family)
		}
	}
	// Every worker is a critic too, so that two families are enough to check each other.
	slices.SortStableFunc(models, func(a, b model) int {
		return cmp.Or(last(a.local(), b.local()), last(a.Family == r.Families[0], b.Family == r.Families[0]))
	})
	for _, m := range models {
		r.Critics = append(r.Critics, m.Name)
	}
	for _, vendor := range p.Providers {
		if r.Short() && slices.ContainsFunc(vendor.used(), func(m model) bool { return !slices.Contains(r.Families, m.Family) }) {
			r.Wanted = append(r.Wanted, vendor.Keys[0])
			vendor.Unsure = "export " + vendor.Keys[0]
			r.Providers = append(r.Providers, vendor)
		}
	}
	return r
}

// Short reports whether there are too few families for one to check another.
func (r roster) Short() bool { return len(r.Families) < 2 }

func (p provider) used() []model {
	return slices.DeleteFunc(slices.Clone(p.Models), func(m model) bool { return !p.Uses(m) })
}

func (m model) local() bool { return m.Tier == fleet.Local }

func (m model) cost() float64 {
	if m.Price == nil {
		return 0
	}
	return m.Price.Input + m.Price.Output
}

// last sorts true after false.
func last(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
