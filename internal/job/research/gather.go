package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/evidence/document"
	"bob/internal/evidence/fetch"
	"bob/internal/evidence/verify"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/scan"
)

// source is the snapshot of a file or a page, with the notes that were taken on it.
type source struct {
	journal.SourceSaved
	// n is the number by which sentences cite the source, from 1.
	n int
	// requested is the origin before any redirect.
	requested string
	// setAside is why no sentence may cite the source, or "" if one may.
	setAside string
	// windows covers the whole text, and seen lists those that a model has read.
	windows, readWindows []verify.Window
	notes                []note
	// readers lists the families of the models that took the notes.
	readers []string
}

func (s *source) document() document.Document { return document.Document{Text: s.Text, Pages: s.Pages} }

func (s *source) partlyRead() bool { return s.setAside == "" && len(s.readWindows) < len(s.windows) }

// freeSourceSlots returns how many more sources may be added from searches. Sources that the user gave, and those
// that were set aside, do not count.
func (r *Researcher) freeSourceSlots() int {
	left := r.Sources
	for _, s := range r.sources {
		if s.setAside == "" && !slices.Contains(r.Given, s.requested) {
			left--
		}
	}
	return left
}

// gather adds the sources that a round's queries lead to. It searches only if the journal does not have that
// round yet.
func (r *Researcher) gather(ctx context.Context, round int, queries []string) error {
	rounds, err := journal.All[journal.SourcesGathered](ctx, r.Log, "")
	if err == nil && len(rounds) < round {
		var found journal.SourcesGathered
		found, err = r.search(ctx, round, queries)
		if err == nil {
			rounds = append(rounds, found)
			err = r.Log.Append(ctx, found)
		}
	}
	if err != nil {
		return err
	}
	found := rounds[round-1]
	r.warnings = append(r.warnings, found.Failures...)
	snapshots := make([]journal.SourceSaved, len(found.Origins))
	err = r.runStage(ctx, "taking snapshots of "+text.Count(len(snapshots), "source"), len(snapshots), noProgress, func(i int) (err error) {
		snapshots[i], err = r.snapshot(ctx, found.Origins[i])
		return err
	})
	if err != nil {
		return err
	}
	for i, snapshot := range snapshots {
		s := &source{SourceSaved: snapshot, n: len(r.sources) + 1, requested: found.Origins[i], setAside: snapshot.Failure}
		duplicate := slices.IndexFunc(r.sources, func(other *source) bool { return other.Text == s.Text })
		if duplicate >= 0 && s.setAside == "" {
			s.setAside = fmt.Sprint("it has the same text as source ", duplicate+1)
		} else if injection := findInjection(s.Text); injection != "" {
			s.setAside = fmt.Sprintf("it gives orders to models that read it: %q", injection)
		}
		s.windows = verify.SplitWindows(s.Text, min(max(r.PromptBytes-promptOverheadBytes-2*len(r.Question), 1000), maxWindowBytes))
		r.sources = append(r.sources, s)
	}
	return nil
}

const hitsPerQuery = 6

// search runs the queries, and chooses each one's best hit, then each one's second, and so on. Unless this is
// the last round, it leaves a third of the free slots for later rounds.
func (r *Researcher) search(ctx context.Context, round int, queries []string) (journal.SourcesGathered, error) {
	found := journal.SourcesGathered{Round: round}
	hits := make([]Hits, len(queries)*len(r.Finders))
	failures := make([]error, len(queries)*len(r.Finders))
	err := r.runStage(ctx, "searching for: "+strings.Join(queries, "; "), len(hits), noProgress, func(i int) error {
		hits[i], failures[i] = r.Finders[i%len(r.Finders)](ctx, queries[i/len(r.Finders)], hitsPerQuery)
		if _, spent := errors.AsType[*budget.CapError](failures[i]); spent {
			return failures[i]
		}
		return ctx.Err()
	})
	if err != nil {
		return found, err
	}
	for i, err := range failures {
		found.Failures = union(found.Failures, hits[i].Warnings)
		if err != nil {
			found.Failures = union(found.Failures, []string{"a search failed: " + text.Line(err.Error(), 400)})
		}
	}
	slots := r.freeSourceSlots()
	if round <= r.FollowUps {
		slots = (2*slots + 2) / 3
	}
	if round == 1 {
		found.Origins = slices.Clone(r.Given)
		slots += len(r.Given)
	}
	for rank := range hitsPerQuery {
		for _, h := range hits {
			if rank >= len(h.Origins) || len(found.Origins) >= slots {
				continue
			}
			origin := h.Origins[rank]
			known := slices.ContainsFunc(r.sources, func(s *source) bool { return s.requested == origin || s.Origin == origin })
			if !known && !slices.Contains(found.Origins, origin) {
				found.Origins = append(found.Origins, origin)
			}
		}
	}
	return found, nil
}

// snapshot returns the journal's copy of a file or a page, and first makes that copy if there is none.
func (r *Researcher) snapshot(ctx context.Context, origin string) (journal.SourceSaved, error) {
	s := journal.SourceSaved{
		InThread: journal.InThread{Thread: "source/" + digest(origin)[:12]},
		Origin:   origin,
		At:       time.Now().UTC().Truncate(time.Second),
	}
	// A new snapshot is read back too, because the journal redacts keys, and a resumed job must see the same text.
	for {
		kept, err := journal.All[journal.SourceSaved](ctx, r.Log, s.Thread)
		if err != nil {
			return s, err
		}
		if len(kept) > 0 {
			return kept[0], nil
		}
		err = r.loadSource(ctx, &s)
		if ctx.Err() != nil {
			return s, ctx.Err()
		}
		if err != nil {
			s.Failure = text.Line(strings.TrimPrefix(err.Error(), origin+": "), 400)
		}
		if err := r.Log.Append(ctx, s); err != nil {
			return s, err
		}
	}
}

// loadSource reads the file or the page at s.Origin into s.
func (r *Researcher) loadSource(ctx context.Context, s *journal.SourceSaved) (err error) {
	var d document.Document
	// Only the user's own sources are scanned for secrets. What a search engine has found is public already.
	own := filepath.IsAbs(s.Origin) || slices.Contains(r.Given, s.Origin)
	if filepath.IsAbs(s.Origin) {
		d, err = r.readFile(ctx, s.Origin)
	} else {
		var page fetch.Page
		page, err = r.Fetcher.Get(ctx, s.Origin)
		d = page.Document
		s.Origin = cmp.Or(page.URL, s.Origin)
		s.Received = page.SHA256
	}
	if err != nil {
		return err
	}
	secretKind, line := scan.FindSecret(d.Text)
	if line > 0 && own {
		return fmt.Errorf("line %d holds what looks like %s, and sources go to models; give a copy without it", line, secretKind)
	}
	s.Title = text.Line(cmp.Or(d.Title, headline(d.Text), filepath.Base(s.Origin)), maxTitleWidth)
	s.Text = d.Text
	s.Pages = d.Pages
	return nil
}

// readFile reads a file as the memory does: it keeps the file's access time, and follows no link out of its
// corpus.
func (r *Researcher) readFile(ctx context.Context, path string) (d document.Document, err error) {
	if scan.IsSecretFile(filepath.Base(path)) {
		return d, errors.New("its name is that of a file of secrets, and sources go to models; " +
			"if it holds none, give a copy under another name")
	}
	root := filepath.Dir(path)
	corpusIndex := slices.IndexFunc(r.Corpora, func(folder string) bool { return strings.HasPrefix(path, folder+"/") })
	if corpusIndex >= 0 {
		root = r.Corpora[corpusIndex]
	}
	dir, err := corpus.OpenFolder(root)
	// A file that the user gave may be in a folder that cannot be listed.
	if corpusIndex < 0 && errors.Is(err, fs.ErrPermission) {
		return document.Open(ctx, path)
	}
	if err != nil {
		return d, err
	}
	defer dir.Close()
	f, err := dir.Open(strings.TrimPrefix(path[len(root):], "/"))
	if err != nil {
		return d, err
	}
	defer f.Close()
	return document.Read(ctx, path, f)
}

const maxTitleWidth = 250

// headline returns a text's first line if it is a Markdown heading or is followed by a blank line, and
// otherwise "".
func headline(text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	heading, isHeading := strings.CutPrefix(first, "# ")
	if len(first) <= maxTitleWidth && (isHeading || strings.HasPrefix(rest, "\n")) {
		return heading
	}
	return ""
}
