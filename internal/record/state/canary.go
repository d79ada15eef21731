package state

import (
	"slices"

	"bob/internal/record/journal"
)

// Watch is how one critic has done on canaries.
type Watch struct {
	journal.Who
	Planted int  `json:"planted"`
	Caught  int  `json:"caught"`
	Demoted bool `json:"demoted"`
}

// missesToDemote must also be more than the critic has caught.
const missesToDemote = 3

// After is the watch with one more canary. A demotion lasts for the run.
func (w Watch) After(e journal.Canary) Watch {
	w.Who = e.Critic
	w.Planted = w.Planted + 1
	if e.Caught {
		w.Caught++
	}
	missed := w.Planted - w.Caught
	w.Demoted = w.Demoted || missed >= missesToDemote && missed > w.Caught
	return w
}

// Watched is how a critic has done so far.
func (r *Run) Watched(critic journal.Who) Watch {
	if i := slices.IndexFunc(r.Watches, func(w Watch) bool { return w.Who == critic }); i >= 0 {
		return r.Watches[i]
	}
	return Watch{}
}

func (r *Run) watch(e journal.Canary) {
	if e.Critic.Model == "" {
		return
	}
	was := r.Watched(e.Critic)
	is := was.After(e)
	if i := slices.Index(r.Watches, was); i >= 0 {
		r.Watches[i] = is
	} else {
		r.Watches = append(r.Watches, is)
	}
	if is.Demoted && !was.Demoted {
		r.DemotedCritics = append(slices.Clip(r.DemotedCritics), is.Model)
	}
}
