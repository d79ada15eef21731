package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/evidence/fetch"
	"bob/internal/job/research"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/receipts"
)

// ResearchOptions say what to find out, and where to look.
type ResearchOptions struct {
	Question        string
	Sources         []string // files and URLs
	Memory          []string // corpora; none is all
	NoMemory, NoWeb bool
	Allow           []string // private hosts
	FollowUps       int
	MaxSources      int
	Out             string
	Spending
}

// The usual bounds of research.
const (
	UsualFollowUps = 2
	UsualSources   = 24
)

const (
	longestQuestion = 2000 // bytes; it is in every prompt
	mostSources     = 200
	mostFollowUps   = 10
)

// Research answers a question in a cited report. Once a model has been called, how it went is in the report.
func (a *App) Research(ctx context.Context, o ResearchOptions) (research.Report, error) {
	f, err := a.loadFleet()
	if err != nil {
		return research.Report{}, err
	}
	q, err := a.inquiry(ctx, f, o)
	if err != nil {
		return research.Report{}, err
	}
	return a.research(ctx, f, q, o.Spending)
}

// ResumeResearch goes on with a piece of research, or returns its report if it is finished.
func (a *App) ResumeResearch(ctx context.Context, id string, s Spending) (rep research.Report, err error) {
	if a.Actor == journal.Agent { // a person may have let it reach private hosts
		return rep, misuse("%s is no run; ask its question again to go on with it", id)
	}
	log, err := a.find(ctx, id)
	if err != nil {
		return rep, err
	}
	r, err := state.Load(ctx, log)
	if err != nil {
		return rep, err
	} else if r.Ended != nil && !r.Ended.Stopped {
		return a.Report(ctx, id)
	}
	asked, err := journal.All[journal.ResearchStarted](ctx, log, "")
	if err != nil || len(asked) == 0 {
		return rep, errors.Join(err, misuse("%s had not begun; give its command again", id))
	}
	f, err := a.keyedFleet(cmp.Or(a.Fleet, r.Process.Fleet))
	if err != nil {
		return rep, err
	}
	return a.research(ctx, f, asked[len(asked)-1], s)
}

// Report is the latest report of a piece of research.
func (a *App) Report(ctx context.Context, id string) (rep research.Report, err error) {
	rep, err = reportOf[research.Report](ctx, a, journal.ResearchJob, id)
	rep.Folder = a.reportDir(id)
	return rep, err
}

func (a *App) reportDir(id string) string { return filepath.Join(a.Home, "research", id) }

// inquiry checks all that can be before anything is paid for.
func (a *App) inquiry(ctx context.Context, f *fleet.Fleet, o ResearchOptions) (q journal.ResearchStarted, err error) {
	q = journal.ResearchStarted{Question: strings.TrimSpace(text.Sanitize(o.Question)), Web: f.Search != nil && !o.NoWeb, Allow: o.Allow, FollowUps: o.FollowUps, Sources: o.MaxSources}
	switch {
	case q.Question == "":
		return q, Misuse(`the question is empty; ask one, as in: bob research "Which licences do our dependencies use?"`)
	case len(q.Question) > longestQuestion:
		return q, misuse("the question is longer than %d bytes; shorten it, and give its background with --source", longestQuestion)
	case q.Sources < 1 || q.Sources > mostSources || len(o.Sources) > mostSources:
		return q, misuse("--max-sources must be from 1 to %d, and --source may be given as often; add more files with `bob memory add`", mostSources)
	case q.FollowUps < 0 || q.FollowUps > mostFollowUps:
		return q, misuse("--follow-ups must be from 0 to %d", mostFollowUps)
	case o.NoMemory && len(o.Memory) > 0:
		return q, Misuse("give --memory or --no-memory, and not both")
	}
	for _, given := range o.Sources {
		if given, err = origin(given); err != nil {
			return q, err
		} else if !slices.Contains(q.Given, given) {
			q.Given = append(q.Given, given)
		}
	}
	if !o.NoMemory {
		if q.Corpora, err = a.folders(ctx, o.Memory); err != nil {
			return q, err
		}
	}
	if !q.Web && len(q.Given)+len(q.Corpora) == 0 {
		return q, Misuse("there is nowhere to look; give a file or a URL with --source, add a folder with `bob memory add`, or add `search` to the fleet file")
	}
	if o.Out != "" {
		q.Out, err = filepath.Abs(o.Out)
	}
	return q, err
}

// origin is the one name of a given file or URL.
func origin(given string) (string, error) {
	if strings.Contains(given, "://") {
		url, err := fetch.Canonical(given)
		if err != nil {
			err = misuse("--source: %v", err)
		}
		return url, err
	}
	if info, err := os.Stat(given); err != nil {
		return "", misuse("%v; give --source a file, or a URL that begins with http:// or https://", err)
	} else if !info.Mode().IsRegular() {
		return "", misuse("%s is no plain file; add a folder with `bob memory add`", given)
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// mayHoldReport refuses a folder in which a report would be a write to a corpus, or would replace the user's files.
func (a *App) mayHoldReport(ctx context.Context, dir string) error {
	if store, err := a.memoryIf(ctx, false); err != nil {
		return err
	} else if store != nil {
		for _, written := range []string{dir, filepath.Join(dir, research.SnapshotFolder)} {
			if c, inside, err := store.CorpusContaining(ctx, written); err != nil {
				return err
			} else if inside {
				return misuse("%s is in the corpus %s, which bob only reads; give --out another folder", written, c.Name)
			}
		}
	}
	var earlier research.Report
	data, _ := os.ReadFile(filepath.Join(dir, "report.json")) // if it is there, it must be ours
	switch entries, err := os.ReadDir(dir); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return misuse("%v; give --out a new or an empty folder", err)
	case len(entries) > 0 && (json.Unmarshal(data, &earlier) != nil || journal.JobKindOf(earlier.ID) != journal.ResearchJob):
		return misuse("%s holds other files; give --out a new or an empty folder", dir)
	}
	return nil
}

func (a *App) research(ctx context.Context, f *fleet.Fleet, q journal.ResearchStarted, s Spending) (rep research.Report, err error) {
	r := &research.Researcher{ResearchStarted: q, Parallel: f.Limits.Parallel, Families: f.Limits.CriticFamilies, Done: s.Done}
	if r.Fetcher, err = fetch.New(q.Allow); err != nil {
		return rep, misuse("--allow-private: %v", err)
	}
	if q.Web && f.Search != nil && f.Search.CheckKey() != nil {
		return rep, misuse("%v, or give --no-web", f.Search.CheckKey())
	}
	if q.Out != "" {
		if err := a.mayHoldReport(ctx, q.Out); err != nil {
			return rep, err
		}
	}
	ctx, j, err := a.takeJob(ctx, f, s, journal.ResearchJob, q.Question, fmt.Sprintf("%q %q %q", q.Given, q.Corpora, q.Allow), fmt.Sprint(q.Web, q.FollowUps, q.Sources))
	if err != nil {
		return rep, err
	}
	defer j.close()
	if err := j.log.Append(ctx, q, journal.ResearchProgressed{Text: "researching as " + j.log.Run}); err != nil {
		return rep, err
	}
	r.Log = j.log
	r.Models = j.router(f.Roles[llm.Critic])
	r.PromptBytes = route.PromptBytes(slices.MinFunc(f.Roles[llm.Worker], func(a, b *fleet.Model) int { return route.PromptBytes(a) - route.PromptBytes(b) }))
	r.Finders, err = a.finders(ctx, j, q)
	if err != nil && ctx.Err() == nil { // a stop ends in a report, whenever it comes
		return rep, err
	}
	rep, err = r.Run(ctx)
	_, spent := errors.AsType[*budget.CapError](err)
	rep.Paused = spent || err != nil && ctx.Err() != nil
	return a.keepReport(context.WithoutCancel(ctx), j, rep, q.Out, interrupted(ctx, err))
}

// keepReport ends the job only once its files are written, so that a failure to write them costs nothing.
func (a *App) keepReport(ctx context.Context, j *job, rep research.Report, out string, why string) (research.Report, error) {
	bill, err := receipts.Load(ctx, j.log, false)
	if err != nil {
		return rep, err
	}
	rep.Interrupted = why
	rep.Bill = bill.Bill()
	shown := rep
	shown.Folder = a.reportDir(rep.ID)
	err = rep.Save(shown.Folder)
	if err == nil && out != "" {
		shown, err = rep.Export(out)
	}
	if err != nil {
		return rep, fmt.Errorf("%w; the research is kept, and the same command writes its report at no cost", err)
	}
	return shown, keep(ctx, j, rep.Question, rep, journal.ProcessEnded{Stopped: why != ""})
}
