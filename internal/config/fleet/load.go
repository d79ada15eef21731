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

// Load reads and checks a fleet file, and looks up the keys that it names with getenv. Its error is a
// [*yamlfile.Error].
func Load(path string, getenv func(string) string) (*Fleet, error) {
	return load(path, getenv, true)
}

// LoadWithoutKeys is like [Load], but leaves a key that is not set empty. It is for commands that diagnose
// the fleet.
func LoadWithoutKeys(path string, getenv func(string) string) (*Fleet, error) {
	return load(path, getenv, false)
}

func load(path string, getenv func(string) string, needKeys bool) (*Fleet, error) {
	file, err := yamlfile.Read(path, "run `bob init` to write one, or see docs/fleet.md")
	if err != nil {
		return nil, redactError(err)
	}
	f := &Fleet{Path: path, Providers: map[string]*Provider{}, Models: map[string]*Model{}}
	if abs, err := filepath.Abs(path); err == nil {
		f.Path = abs
	}
	refuseInlineKey(file)
	file.Only("providers", "models", "roles", "budget", "limits", "search", "notify", "sandbox")
	for _, v := range namedEntries(file.Get("providers"), "provider") {
		f.Providers[v.Key()] = readProvider(v, getenv)
	}
	providers := newCatalog("provider", f.Providers)
	for _, v := range namedEntries(file.Get("models"), "model") {
		f.Models[v.Key()] = readModel(v, providers)
	}
	f.Budget = readBudget(file.Get("budget"))
	f.Limits = readLimits(file.Get("limits"))
	f.Search = readSearch(file.Get("search"), getenv)
	f.Notify = readTargets(file.Get("notify"), getenv, needKeys)
	f.Sandbox = readGrants(file.Get("sandbox"), f.KeyEnvs())
	f.Roles = readRoles(file.Get("roles"), newCatalog("model", f.Models), f.Limits)
	if needKeys {
		f.checkKeys(file.Get("providers"))
	}
	if err := file.Err(); err != nil {
		return nil, redactError(err)
	}
	return f, nil
}

// redactError removes anything that looks like a key from the messages of err.
func redactError(err error) error {
	if e, ok := errors.AsType[*yamlfile.Error](err); ok {
		for i, p := range e.Problems {
			e.Problems[i].Message = redactKeys(p.Message)
		}
	}
	return err
}

// namedEntries returns the entries of a section whose names the user chooses. The noun says what each entry is.
func namedEntries(section *yamlfile.Value, noun string) []*yamlfile.Value {
	entries := section.Fields()
	if len(entries) == 0 {
		section.Missing("define at least one " + noun + ", as docs/fleet.md shows")
	}
	for _, v := range entries {
		v.Title(noun, v.Key())
		if !isPrintable(v.Key()) {
			v.Failf("has a name that cannot be shown; use printable characters on one line")
		}
	}
	return entries
}

// isPrintable reports whether a name can go into terminals and commit trailers as it is.
func isPrintable(name string) bool {
	return name != "" && name == text.Sanitize(name) && !strings.ContainsAny(name, "\n\t")
}

// catalog resolves references to providers or to models.
type catalog[T any] struct {
	noun   string
	byName map[string]*T
	names  []string
}

func newCatalog[T any](noun string, byName map[string]*T) catalog[T] {
	return catalog[T]{noun, byName, slices.Sorted(maps.Keys(byName))}
}

// find returns the entry that v names. If there is none, it reports that and returns nil.
func (c catalog[T]) find(v *yamlfile.Value) *T {
	found := c.byName[v.RequireText("name one of the "+c.noun+"s")]
	if found == nil && len(c.names) > 0 { // An empty section has its own message.
		v.Unknown(c.noun, c.names)
	}
	return found
}

func readBudget(v *yamlfile.Value) Budget {
	v.Only("run_usd", "sprint_usd", "day_usd")
	return Budget{
		RunUSD:    readUSD(v.Get("run_usd"), 5),
		SprintUSD: readUSD(v.Get("sprint_usd"), 0),
		DayUSD:    readUSD(v.Get("day_usd"), 0),
	}
}

func readLimits(v *yamlfile.Value) Limits {
	v.Only("parallel", "rounds", "stall", "outage", "command", "silence", "frontier_audits", "critic_families", "decisions", "canaries")
	canaries := v.Get("canaries").Number(0)
	if canaries > 1 {
		v.Get("canaries").Failf("is over 1; give the fraction of audits, such as 0.1")
	}
	return Limits{
		Parallel:       readCount(v.Get("parallel"), 4),
		Rounds:         readCount(v.Get("rounds"), 12),
		Stall:          readTimeout(v.Get("stall"), 3*time.Minute),
		Outage:         v.Get("outage").Duration(6 * time.Hour),
		Command:        readTimeout(v.Get("command"), DefaultCommandTimeout),
		Silence:        readTimeout(v.Get("silence"), 30*time.Minute),
		FrontierAudits: v.Get("frontier_audits").Int(0),
		Canaries:       canaries,
		Decisions:      v.Get("decisions").Int(20),
		CriticFamilies: readCount(v.Get("critic_families"), 1),
	}
}

func readUSD(v *yamlfile.Value, fallback float64) float64 { return notZero(v, v.Number(fallback)) }

func readCount(v *yamlfile.Value, fallback int) int { return notZero(v, v.Int(fallback)) }

func readTimeout(v *yamlfile.Value, fallback time.Duration) time.Duration {
	return notZero(v, v.Duration(fallback))
}

// notZero returns n, and refuses a 0 that is written in the file, because some users would mean "none" by it
// and others "no limit".
func notZero[T int | float64 | time.Duration](v *yamlfile.Value, n T) T {
	if v.Present() && n == 0 {
		v.Failf("is zero, which would allow nothing; give more than 0")
	}
	return n
}
