package research

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/evidence/fetch"
	"bob/internal/evidence/memory"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/run/recall"
)

// Options say what to find out, and where to look.
type Options struct {
	Question string
	// Sources lists files and URLs to read.
	Sources []string
	// Memory names the corpora to search. If it is empty, all are searched.
	Memory          []string
	NoMemory, NoWeb bool
	// Allow lists the private hosts from which pages may be fetched.
	Allow      []string
	FollowUps  int
	MaxSources int
	// Out is the folder for a copy of the report that can be shared.
	Out string
	job.Settings
}

// The defaults of [Options].
const (
	DefaultFollowUps  = 2
	DefaultMaxSources = 24
)

// The limits of [Options]. The question is short because it is in every prompt.
const (
	maxQuestionBytes = 2000
	sourcesLimit     = 200
	followUpsLimit   = 10
)

// request checks the options before anything is paid for, and returns them in the form that the journal records.
func (o Options) request(ctx context.Context, f *fleet.Fleet, store *recall.Store) (r journal.ResearchStarted, err error) {
	r = journal.ResearchStarted{
		Question:  strings.TrimSpace(text.Sanitize(o.Question)),
		Web:       f.Search != nil && !o.NoWeb,
		Allow:     o.Allow,
		FollowUps: o.FollowUps,
		Sources:   o.MaxSources,
	}
	switch {
	case r.Question == "":
		return r, usage.Error(`the question is empty; ask one, as in: bob research "Which licences do our dependencies use?"`)
	case len(r.Question) > maxQuestionBytes:
		return r, usage.Errorf("the question is longer than %d bytes; shorten it, and give its background with --source", maxQuestionBytes)
	case r.Sources < 1 || r.Sources > sourcesLimit || len(o.Sources) > sourcesLimit:
		return r, usage.Errorf("--max-sources must be from 1 to %d, and --source may be given as often; "+
			"add more files with `bob memory add`", sourcesLimit)
	case r.FollowUps < 0 || r.FollowUps > followUpsLimit:
		return r, usage.Errorf("--follow-ups must be from 0 to %d", followUpsLimit)
	case o.NoMemory && len(o.Memory) > 0:
		return r, usage.Error("give --memory or --no-memory, and not both")
	}
	for _, given := range o.Sources {
		origin, err := canonicalOrigin(given)
		if err != nil {
			return r, err
		}
		if !slices.Contains(r.Given, origin) {
			r.Given = append(r.Given, origin)
		}
	}
	if !o.NoMemory {
		r.Corpora, err = corpusFolders(ctx, store, o.Memory)
		if err != nil {
			return r, err
		}
	}
	if !r.Web && len(r.Given)+len(r.Corpora) == 0 {
		return r, usage.Error("there is nowhere to look; give a file or a URL with --source, add a folder with `bob memory add`, " +
			"or add `search` to the fleet file")
	}
	if o.Out != "" {
		r.Out, err = filepath.Abs(o.Out)
	}
	return r, err
}

// canonicalOrigin returns the one name by which a file or a URL is known, however the user wrote it.
func canonicalOrigin(given string) (string, error) {
	if strings.Contains(given, "://") {
		url, err := fetch.Canonical(given)
		if err != nil {
			return "", usage.Errorf("--source: %v", err)
		}
		return url, nil
	}
	info, err := os.Stat(given)
	if err != nil {
		return "", usage.Errorf("%v; give --source a file, or a URL that begins with http:// or https://", err)
	}
	if !info.Mode().IsRegular() {
		return "", usage.Errorf("%s is no plain file; add a folder with `bob memory add`", given)
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// corpusFolders returns the folders of the named corpora, or of all corpora if none is named.
func corpusFolders(ctx context.Context, lazy *recall.Store, names []string) (folders []string, err error) {
	store, err := lazy.Open(ctx, len(names) > 0)
	if store == nil {
		return nil, err
	}
	var corpora []memory.Corpus
	var notes bool
	if len(names) == 0 {
		corpora, err = store.Corpora(ctx)
	} else {
		corpora, notes, err = recall.FindCorpora(ctx, store, names)
	}
	if notes {
		return nil, usage.Error("research cites files and pages, and not remembered notes; " +
			"save them with `bob memory export > notes.md`, and give --source notes.md")
	}
	for _, corpus := range corpora {
		folders = append(folders, corpus.Path)
	}
	return folders, err
}

// checkOutFolder refuses a folder in which the report would be written into a corpus, or would replace the user's files.
func checkOutFolder(ctx context.Context, lazy *recall.Store, dir string) error {
	store, err := lazy.Open(ctx, false)
	if err != nil {
		return err
	}
	if store != nil {
		for _, written := range []string{dir, filepath.Join(dir, SnapshotFolder)} {
			corpus, inside, err := store.CorpusContaining(ctx, written)
			if err != nil {
				return err
			}
			if inside {
				return usage.Errorf("%s is in the corpus %s, which bob only reads; give --out another folder", written, corpus.Name)
			}
		}
	}
	entries, err := os.ReadDir(dir)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return usage.Errorf("%v; give --out a new or an empty folder", err)
	case len(entries) > 0 && !hasEarlierReport(dir):
		return usage.Errorf("%s holds other files; give --out a new or an empty folder", dir)
	}
	return nil
}

// hasEarlierReport reports whether bob has written a report into a folder before.
func hasEarlierReport(dir string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, "report.json"))
	var earlier Report
	err := json.Unmarshal(data, &earlier)
	return err == nil && journal.JobKindOf(earlier.ID) == journal.ResearchJob
}
