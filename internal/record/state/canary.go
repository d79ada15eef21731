package state

import (
	"slices"

	"bob/internal/record/journal"
)

// CanaryScore is how one critic has done on canaries.
type CanaryScore struct {
	journal.ModelRef
	Planted int  `json:"planted"`
	Caught  int  `json:"caught"`
	Demoted bool `json:"demoted"`
}

// missesToDemote must also be more than the critic has caught.
const missesToDemote = 3

// After is the watch with one more canary. A demotion lasts for the run.
func (w CanaryScore) After(e journal.Canary) CanaryScore {
	w.ModelRef = e.Critic
	w.Planted = w.Planted + 1
	if e.Caught {
		w.Caught++
	}
	missed := w.Planted - w.Caught
	w.Demoted = w.Demoted || missed >= missesToDemote && missed > w.Caught
	return w
}

// CanaryScore is how a critic has done so far.
func (r *Run) CanaryScore(critic journal.ModelRef) CanaryScore {
	if i := slices.IndexFunc(r.CanaryScores, func(w CanaryScore) bool { return w.ModelRef == critic }); i >= 0 {
		return r.CanaryScores[i]
	}
	return CanaryScore{}
}

func (r *Run) watch(e journal.Canary) {
	if e.Critic.Model == "" {
		return
	}
	was := r.CanaryScore(e.Critic)
	is := was.After(e)
	if i := slices.Index(r.CanaryScores, was); i >= 0 {
		r.CanaryScores[i] = is
	} else {
		r.CanaryScores = append(r.CanaryScores, is)
	}
	if is.Demoted && !was.Demoted {
		r.DemotedCritics = append(slices.Clip(r.DemotedCritics), is.Model)
	}
}
