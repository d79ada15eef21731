package memory

import (
	"context"
	"errors"
	"io/fs"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory"
	"bob/internal/job"
	"bob/internal/record/journal"
	"bob/internal/run/recall"
	"bob/internal/workspace/home"
)

// JobKind returns the kind of the job in which a memory command calls the embedding model.
func JobKind() job.Kind { return job.Kind{Name: journal.MemoryJob} }

// Cost is what a command's calls to the embedder cost.
type Cost struct {
	// Job is the id to give `bob receipts`. It is empty if the fleet has no embedder.
	Job     string          `json:"job,omitempty"`
	Metered journal.Dollars `json:"metered_usd"`
	InDoubt journal.Dollars `json:"in_doubt_usd"`
}

// withEmbedder calls work with the fleet's embedders, as a job. If there are none, it passes nil and starts no job.
// Searching by words needs no fleet, so a fleet file that does not load is only a warning.
func withEmbedder(ctx context.Context, h *home.Home, s job.Settings,
	work func(context.Context, memory.Embedder) (warnings []string, err error),
) (cost Cost, warnings []string, err error) {
	f, fleetWarnings := loadEmbedders(h)
	if f == nil {
		warnings, err = work(ctx, nil)
		return Cost{}, memory.Distinct(fleetWarnings, warnings), err
	}
	s.OnEvent = onlyWarnings(s.OnEvent)
	// The key is new each time, because it is the index and not the journal that keeps what has been paid for.
	spec := job.Spec{Kind: JobKind(), Key: []string{home.NewID()}, Fleet: f, Settings: s}
	cost, err = job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (Cost, error) {
		defer h.RemoveLockFile(env.ID)
		for name, m := range f.Models {
			if m.Provider.KeyMissing() {
				env.Models.Embedders[name] = missingKey(m.Provider.KeyEnv)
			}
		}
		embedder := recall.Embedder(f, env.Models, env.ID)
		embedder[0].Done = env.Progress
		var err error
		warnings, err = work(ctx, embedder)
		err = errors.Join(err, env.Log.Append(ctx, embedder.Fallbacks()...))
		bill, endErr := env.End(context.WithoutCancel(ctx), err)
		return Cost{env.ID, bill.Metered, bill.InDoubt}, errors.Join(err, endErr)
	})
	return cost, memory.Distinct(warnings), err
}

// onlyWarnings passes only warnings on to show. A failed call needs no line of its own, since the memory either falls
// back to another embedder or warns of it.
func onlyWarnings(show func(journal.Entry)) func(journal.Entry) {
	return func(entry journal.Entry) {
		if _, warning := entry.Event.(journal.Warned); warning && show != nil {
			show(entry)
		}
	}
}

// loadEmbedders returns the fleet with its embedders alone, so that no other key is needed. It returns nil if there are none.
func loadEmbedders(h *home.Home) (f *fleet.Fleet, warnings []string) {
	path, err := h.FleetPath()
	if err != nil {
		return nil, nil
	}
	f, err = h.LoadFleetWithoutKeys(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && h.Fleet == "":
		return nil, nil
	case err != nil:
		return nil, []string{"no embedder is used, as the fleet file does not load: " + err.Error()}
	case len(f.Roles[llm.Embedder]) == 0:
		return nil, nil
	}
	f.Models = map[string]*fleet.Model{}
	for _, m := range f.Roles[llm.Embedder] {
		f.Models[m.Name] = m
	}
	return f, nil
}

// missingKey replaces an embedder whose key is not set. Its value is the name of the key's variable.
type missingKey string

func (variable missingKey) Embed(context.Context, llm.EmbedRequest) (llm.Embeddings, error) {
	return llm.Embeddings{}, errors.New(string(variable) + " is not set; export its key under that name")
}
