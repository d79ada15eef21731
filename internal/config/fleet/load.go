package fleet

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/yamlfile"
)

// Load reads and checks a fleet file, and takes from getenv the keys that it
// names. Its error is a [*yamlfile.Error].
func Load(path string, getenv func(string) string) (*Fleet, error) {
	return load(path, getenv, true)
}

// LoadWithoutKeys is [Load] for diagnosis: a key that is not set stays empty.
func LoadWithoutKeys(path string, getenv func(string) string) (*Fleet, error) {
	return load(path, getenv, false)
}

func load(path string, getenv func(string) string, needKeys bool) (*Fleet, error) {
	file, err := yamlfile.Read(path, "run `bob init` to write one, or see docs/fleet.md")
	if err != nil {
		return nil, withoutKeys(err)
	}
	f := &Fleet{Path: path, Providers: map[string]*Provider{}, Models: map[string]*Model{}}
	if abs, err := filepath.Abs(path); err == nil {
		f.Path = abs
	}
	refuseInlineKey(file)
	file.Only("providers", "models", "roles", "budget", "limits", "search", "notify")
	for _, v := range named(file.Get("providers"), "provider") {
		f.Providers[v.Key()] = readProvider(v, getenv)
	}
	providers := newCatalog("provider", f.Providers)
	for _, v := range named(file.Get("models"), "model") {
		f.Models[v.Key()] = readModel(v, providers)
	}
	f.Budget = readBudget(file.Get("budget"))
	f.Limits = readLimits(file.Get("limits"))
	f.Search = readSearch(file.Get("search"), getenv)
	f.Notify = readTargets(file.Get("notify"), getenv, needKeys)
	f.Roles = readRoles(file.Get("roles"), newCatalog("model", f.Models), f.Limits)
	if needKeys {
		f.checkKeys(file.Get("providers"))
	}
	if err := file.Err(); err != nil {
		return nil, withoutKeys(err)
	}
	return f, nil
}

func withoutKeys(err error) error {
	if e, ok := errors.AsType[*yamlfile.Error](err); ok {
		for i, p := range e.Problems {
			e.Problems[i].Message = hideKeys(p.Message)
		}
	}
	return err
}

// named is the entries of a section whose keys the user chooses.
func named(section *yamlfile.Value, sort string) []*yamlfile.Value {
	entries := section.Fields()
	if len(entries) == 0 {
		section.Missing("define at least one " + sort + ", as docs/fleet.md shows")
	}
	for _, v := range entries {
		v.Title(sort, v.Key())
		if !printable(v.Key()) {
			v.Failf("has a name that cannot be shown; use printable characters on one line")
		}
	}
	return entries
}

// printable says whether a name can go into terminals and commit trailers as it is.
func printable(name string) bool {
	return name != "" && name == text.Sanitize(name) && !strings.ContainsAny(name, "\n\t")
}

// catalog resolves references to providers or to models.
type catalog[T any] struct {
	sort   string
	byName map[string]*T
	names  []string
}

func newCatalog[T any](sort string, byName map[string]*T) catalog[T] {
	return catalog[T]{sort, byName, slices.Sorted(maps.Keys(byName))}
}

// find is nil when v names nothing in the catalog.
func (c catalog[T]) find(v *yamlfile.Value) *T {
	found := c.byName[v.RequireText("name one of the "+c.sort+"s")]
	if found == nil && len(c.names) > 0 { // an empty section has its own message
		v.Unknown(c.sort, c.names)
	}
	return found
}

func readBudget(v *yamlfile.Value) Budget {
	v.Only("run_usd", "sprint_usd", "day_usd")
	return Budget{
		RunUSD:    usd(v.Get("run_usd"), 5),
		SprintUSD: usd(v.Get("sprint_usd"), 0),
		DayUSD:    usd(v.Get("day_usd"), 0),
	}
}

func readLimits(v *yamlfile.Value) Limits {
	v.Only("parallel", "rounds", "stall", "outage", "command", "silence", "frontier_audits", "critic_families", "decisions", "canaries")
	canaries := v.Get("canaries").Number(0)
	if canaries > 1 {
		v.Get("canaries").Failf("is over 1; give the share of audits, such as 0.1")
	}
	return Limits{
		Parallel:       count(v.Get("parallel"), 4),
		Rounds:         count(v.Get("rounds"), 12),
		Stall:          timeout(v.Get("stall"), 3*time.Minute),
		Outage:         v.Get("outage").Duration(6 * time.Hour),
		Command:        timeout(v.Get("command"), DefaultCommandTimeout),
		Silence:        timeout(v.Get("silence"), 30*time.Minute),
		FrontierAudits: v.Get("frontier_audits").Int(0),
		Canaries:       canaries,
		Decisions:      v.Get("decisions").Int(20),
		CriticFamilies: count(v.Get("critic_families"), 1),
	}
}

func usd(v *yamlfile.Value, fallback float64) float64 { return notZero(v, v.Number(fallback)) }

func count(v *yamlfile.Value, fallback int) int { return notZero(v, v.Int(fallback)) }

func timeout(v *yamlfile.Value, fallback time.Duration) time.Duration {
	return notZero(v, v.Duration(fallback))
}

// notZero refuses a written 0, which some would mean as "none" and some as "no limit".
func notZero[T int | float64 | time.Duration](v *yamlfile.Value, n T) T {
	if v.Present() && n == 0 {
		v.Failf("is zero, which would allow nothing; give more than 0")
	}
	return n
}
