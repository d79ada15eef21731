package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/document"
	"bob/internal/evidence/verify"
	"bob/internal/job/measure"
	"bob/internal/job/measure/claims"
	"bob/internal/job/scaffold"
	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// MeasureOptions say whom to measure, and on how much.
type MeasureOptions struct {
	Models []string // of the fleet; none is its critics
	Items  int      // 0 is the usual number
	Seed   uint64
	Bar    measure.Thresholds
	Spending

	Set  string   // for claims: a labelled file,
	Docs []string // or files and folders to plant into

	Setup     string // for bugs
	NoSandbox bool

	Scale float64 // for screen
}

const (
	usualClaims  = 200
	usualCommits = 20
)

// MeasureClaims measures how models verify claims.
func (a *App) MeasureClaims(ctx context.Context, o MeasureOptions) (measure.Report, error) {
	r := measure.Report{Subject: measure.Claims, Seed: o.Seed, Synthetic: o.Set == ""}
	f, err := a.loadFleet()
	if err != nil {
		return r, err
	}
	var set []measure.Labelled
	if set, r.Set, err = claimSet(ctx, o); err != nil {
		return r, err
	}
	if len(o.Docs) > 0 {
		r.Warnings = []string{"The true claims are your own sentences, word for word, so matching text is enough to do well here. The built-in set rewords them."}
	}
	var from []string
	for _, c := range set {
		from = append(from, c.Text, c.Source.Text)
	}
	return a.measure(ctx, f, o, r, from, func(ctx context.Context, m measure.Runner) ([]measure.Item, error) { return m.Claims(ctx, set) })
}

func claimSet(ctx context.Context, o MeasureOptions) (set []measure.Labelled, name string, err error) {
	most := cmp.Or(o.Items, usualClaims)
	switch {
	case o.Set != "":
		file, err := os.Open(o.Set)
		if err != nil {
			return nil, "", misuse("%v; name a JSON Lines or CSV file of labelled claims", err)
		}
		defer file.Close()
		rows, err := verify.ReadBatch(ctx, o.Set, file, measure.CheckLabel)
		if err != nil {
			return nil, "", err
		}
		set = measure.Shuffled(rows, o.Seed)
		name = filepath.Base(o.Set)
		most = cmp.Or(o.Items, len(rows))
	case len(o.Docs) > 0:
		docs, err := readDocs(ctx, o.Docs)
		if err != nil {
			return nil, "", Misuse(err.Error())
		}
		set = measure.Planted(claims.FromDocuments(docs, o.Seed))
		name = text.List(o.Docs, 3)
		if !slices.ContainsFunc(set, func(c measure.Labelled) bool { return !c.Sound }) {
			return nil, "", misuse("no claim could be planted in %s; give documents with whole English sentences that state facts", name)
		}
	default:
		set = measure.Planted(claims.BuiltIn(o.Seed))
		name = "the built-in set"
	}
	return set[:min(len(set), most)], name, nil
}

var prose = []string{".md", ".markdown", ".txt", ".rst", ".html", ".htm", ".pdf"}

// readDocs takes each file that is named, and from a folder the documents that can be read.
func readDocs(ctx context.Context, paths []string) (docs []claims.Document, err error) {
	size := 0
	for _, top := range paths {
		if top, err = filepath.EvalSymlinks(top); err != nil {
			return nil, err
		}
		err := filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error {
			switch named := path == top; {
			case err != nil:
				return err
			case e.IsDir() && !named && (e.Name()[0] == '.' || e.Name() == "node_modules"):
				return fs.SkipDir
			case e.IsDir() || !named && (!e.Type().IsRegular() || !slices.Contains(prose, strings.ToLower(filepath.Ext(path)))):
				return nil
			}
			d, err := document.Open(ctx, path)
			size += len(d.Text)
			if size > document.MaxBytes {
				return fmt.Errorf("the documents hold over %d MiB of text; name fewer", document.MaxBytes>>20)
			} else if err == nil {
				docs = append(docs, claims.Document{Name: path, Text: d.Text})
			} else if path == top {
				return err
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return docs, nil
}

// MeasureBugs measures how models review this repository's own commits.
func (a *App) MeasureBugs(ctx context.Context, o MeasureOptions) (measure.Report, error) {
	r := measure.Report{Subject: measure.Bugs, Seed: o.Seed, Synthetic: true}
	var k kit
	var err error
	if k.fleet, err = a.loadFleet(); err != nil {
		return r, err
	}
	if _, err := examinees(k.fleet, o.Models); err != nil { // before the long part
		return r, err
	}
	if k.user, k.sandbox, err = a.confine(ctx, a.Dir, sandbox.Options{Hide: []string{k.fleet.Path}, Keys: k.fleet.KeyEnvs(), Off: o.NoSandbox}); err != nil {
		return r, err
	}
	pool, done, err := a.scratch(ctx, "bugs-"+newID(), k, k.user.Head, k.fleet.Limits.Command)
	if err != nil {
		return r, err
	}
	defer done()
	history, err := pool.Clone.History(ctx)
	if err != nil {
		return r, err
	}
	b := board.Board{Setup: cmp.Or(o.Setup, scaffold.Commands(k.user.Root).Setup)}
	changes, err := measure.Changes(ctx, pool, b, history, cmp.Or(o.Items, usualCommits), o.Seed)
	if err != nil {
		return r, err
	}
	if len(changes) < 2 {
		return r, misuse("too few of the last %s take a bug that compiles. They must add logic in Go, Python, JavaScript, TypeScript or Rust; "+
			"if they do, give --setup, or in a shallow clone run `git fetch --unshallow`", text.Count(len(history), "commit"))
	}
	r.Set = fmt.Sprintf("the history of %s up to %.10s", filepath.Base(k.user.Root), k.user.Head)
	from := []string{fmt.Sprint(o.Seed)}
	for _, c := range changes {
		from = append(from, c.Of.ID)
	}
	return a.measure(ctx, k.fleet, o, r, from, func(ctx context.Context, m measure.Runner) ([]measure.Item, error) {
		return m.Bugs(ctx, pool, b, changes)
	})
}

func (a *App) measure(ctx context.Context, f *fleet.Fleet, o MeasureOptions, r measure.Report, from []string, take func(context.Context, measure.Runner) ([]measure.Item, error)) (measure.Report, error) {
	models, err := examinees(f, o.Models)
	if err != nil {
		return r, err
	}
	f.Limits.FrontierAudits = math.MaxInt // one that is named builds nothing here
	ctx, j, err := a.takeJob(ctx, f, o.Spending, journal.MeasureJob, append(from, names(models)...)...)
	if err != nil {
		return r, err
	}
	defer j.close()
	m, all := j.exam(llm.Critic, models, o.Done)
	items, interruption := take(ctx, m)
	bill, why, err := j.end(ctx, interruption)
	r.ID = j.log.Run
	r.Items = items
	r.Interrupted = why
	r.Summarize(all, bill, o.Bar)
	return r, errors.Join(err, keep(ctx, j, fmt.Sprintf("%s on %s from %s", text.List(names(models), 4), r.Subject, r.Set), r))
}

// exam has each model hold a role alone.
func (j *job) exam(role llm.Role, models []*fleet.Model, progress func(done, of int)) (m measure.Runner, all []journal.ModelRef) {
	m = measure.Runner{Log: j.log, Concurrency: j.fleet.Limits.Parallel, Progress: progress}
	for _, model := range models {
		who := journal.ModelRef{Model: model.Name, Family: model.Family, Tier: model.Tier}
		key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", model.Name, model.ID, model.Tools, model.Params))
		alone := j.routerOf(map[llm.Role][]*fleet.Model{role: {model}})
		all = append(all, who)
		m.Models = append(m.Models, measure.Candidate{ModelRef: who, Key: fmt.Sprintf("%x", key[:4]), Models: alone})
	}
	return m, all
}

func examinees(f *fleet.Fleet, named []string) (models []*fleet.Model, err error) {
	if len(named) == 0 {
		return slices.DeleteFunc(slices.Clone(f.Roles[llm.Critic]), func(m *fleet.Model) bool { return m.Tier == fleet.Frontier }), nil
	}
	for _, name := range named {
		switch m := f.Models[name]; {
		case m == nil:
			return nil, misuse("%s has no model %q; it has %s", f.Path, name, text.List(slices.Sorted(maps.Keys(f.Models)), 20))
		case m.Tier == fleet.Frontier && m.Provider.Plan == nil:
			return nil, misuse("%s is a frontier model, which may be a critic only on a subscription; name another", name)
		case m.Provider.KeyMissing():
			return nil, misuse("%s needs the key in %s; export it", name, m.Provider.KeyEnv)
		case !slices.Contains(models, m):
			models = append(models, m)
		}
	}
	return models, nil
}
