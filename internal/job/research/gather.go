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

// source is a snapshot, with what was made of it.
type source struct {
	journal.SourceSaved
	n       int
	asked   string // the origin before any redirect
	unused  string // why nothing may rest on it
	windows []verify.Window
	seen    []verify.Window
	notes   []note
	readers []string // families
}

func (s *source) document() document.Document { return document.Document{Text: s.Text, Pages: s.Pages} }

func (s *source) partlyRead() bool { return s.unused == "" && len(s.seen) < len(s.windows) }

// vacancies is how many more sources may be searched for. Given ones, and those of no use, take no place.
func (r *Researcher) vacancies() int {
	left := r.Sources
	for _, s := range r.sources {
		if s.unused == "" && !slices.Contains(r.Given, s.asked) {
			left--
		}
	}
	return left
}

// gather adds the sources that a round's queries lead to.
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
	taken := make([]journal.SourceSaved, len(found.Origins))
	if err := r.each(ctx, "taking snapshots of "+text.Count(len(taken), "source"), len(taken), unshown, func(i int) (err error) {
		taken[i], err = r.snapshot(ctx, found.Origins[i])
		return err
	}); err != nil {
		return err
	}
	for i, snapshot := range taken {
		s := &source{SourceSaved: snapshot, n: len(r.sources) + 1, asked: found.Origins[i], unused: snapshot.Failure}
		if twin := slices.IndexFunc(r.sources, func(other *source) bool { return other.Text == s.Text }); twin >= 0 && s.unused == "" {
			s.unused = fmt.Sprint("it has the same text as source ", twin+1)
		} else if order := Orders(s.Text); order != "" {
			s.unused = fmt.Sprintf("it gives orders to models that read it: %q", order)
		}
		s.windows = verify.Windows(s.Text, min(max(r.PromptBytes-promptBytes-2*len(r.Question), 1000), largestWindow))
		r.sources = append(r.sources, s)
	}
	return nil
}

const hitsPerQuery = 6

// search takes each query's best hit, then each one's next, and leaves places for later rounds.
func (r *Researcher) search(ctx context.Context, round int, queries []string) (journal.SourcesGathered, error) {
	found := journal.SourcesGathered{Round: round}
	hits := make([]Hits, len(queries)*len(r.Finders))
	failures := make([]error, len(queries)*len(r.Finders))
	if err := r.each(ctx, "searching for: "+strings.Join(queries, "; "), len(hits), unshown, func(i int) error {
		hits[i], failures[i] = r.Finders[i%len(r.Finders)](ctx, queries[i/len(r.Finders)], hitsPerQuery)
		if _, spent := errors.AsType[*budget.CapError](failures[i]); spent {
			return failures[i]
		}
		return ctx.Err()
	}); err != nil {
		return found, err
	}
	for i, err := range failures {
		found.Failures = union(found.Failures, hits[i].Warnings)
		if err != nil {
			found.Failures = union(found.Failures, []string{"a search failed: " + text.Line(err.Error(), 400)})
		}
	}
	places := r.vacancies()
	if round <= r.FollowUps {
		places = (2*places + 2) / 3
	}
	if round == 1 {
		found.Origins = slices.Clone(r.Given)
		places = places + len(r.Given)
	}
	for rank := range hitsPerQuery {
		for _, h := range hits {
			if list := h.Origins; rank < len(list) && len(found.Origins) < places && !slices.Contains(found.Origins, list[rank]) &&
				!slices.ContainsFunc(r.sources, func(s *source) bool { return s.asked == list[rank] || s.Origin == list[rank] }) {
				found.Origins = append(found.Origins, list[rank])
			}
		}
	}
	return found, nil
}

// snapshot reads a file or a page once. From then on, the journal's copy is the source.
func (r *Researcher) snapshot(ctx context.Context, origin string) (journal.SourceSaved, error) {
	s := journal.SourceSaved{InThread: journal.InThread{Thread: "source/" + digest(origin)[:12]}, Origin: origin, At: time.Now().UTC().Truncate(time.Second)}
	for {
		if kept, err := journal.All[journal.SourceSaved](ctx, r.Log, s.Thread); err != nil {
			return s, err
		} else if len(kept) > 0 {
			return kept[0], nil
		}
		if err := r.take(ctx, &s); ctx.Err() != nil {
			return s, ctx.Err()
		} else if err != nil {
			s.Failure = text.Line(strings.TrimPrefix(err.Error(), origin+": "), 400)
		}
		if err := r.Log.Append(ctx, s); err != nil {
			return s, err
		}
	}
}

func (r *Researcher) take(ctx context.Context, s *journal.SourceSaved) (err error) {
	var d document.Document
	own := filepath.IsAbs(s.Origin) || slices.Contains(r.Given, s.Origin) // what a search engine has found is no secret
	if filepath.IsAbs(s.Origin) {
		d, err = r.open(ctx, s.Origin)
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
	if sort, line := scan.FindSecret(d.Text); line > 0 && own {
		return fmt.Errorf("line %d holds what looks like %s, and sources go to models; give a copy without it", line, sort)
	}
	s.Title = text.Line(cmp.Or(d.Title, headline(d.Text), filepath.Base(s.Origin)), longestTitle)
	s.Text = d.Text
	s.Pages = d.Pages
	return nil
}

// open reads a file as memory does: its access time stays, and no link leads out of its corpus.
func (r *Researcher) open(ctx context.Context, path string) (d document.Document, err error) {
	if scan.IsSecretFile(filepath.Base(path)) {
		return d, errors.New("its name is that of a file of secrets, and sources go to models; if it holds none, give a copy under another name")
	}
	root := filepath.Dir(path)
	in := slices.IndexFunc(r.Corpora, func(folder string) bool { return strings.HasPrefix(path, folder+"/") })
	if in >= 0 {
		root = r.Corpora[in]
	}
	dir, err := corpus.OpenFolder(root)
	if in < 0 && errors.Is(err, fs.ErrPermission) { // a given file may lie in a folder that cannot be listed
		return document.Open(ctx, path)
	} else if err != nil {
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

const longestTitle = 250

// headline is a text's first line, if that is a heading or stands apart like one.
func headline(text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if heading, is := strings.CutPrefix(first, "# "); len(first) <= longestTitle && (is || strings.HasPrefix(rest, "\n")) {
		return heading
	}
	return ""
}
