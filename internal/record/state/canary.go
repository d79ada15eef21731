package state

import (
	"slices"

	"bob/internal/record/journal"
)

// CanaryScore counts the planted bugs that one critic was shown, and those that it caught.
type CanaryScore struct {
	journal.ModelRef
	Planted int  `json:"planted"`
	Caught  int  `json:"caught"`
	Demoted bool `json:"demoted"`
}

// missesToDemote is how many bugs a critic must miss to be demoted. It must also have missed more than it caught.
const missesToDemote = 3

// After returns the score with one more canary. A demotion lasts for the rest of the run.
func (s CanaryScore) After(e journal.Canary) CanaryScore {
	s.ModelRef = e.Critic
	s.Planted++
	if e.Caught {
		s.Caught++
	}
	missed := s.Planted - s.Caught
	if missed >= missesToDemote && missed > s.Caught {
		s.Demoted = true
	}
	return s
}

// CanaryScore returns a critic's score so far.
func (r *Run) CanaryScore(critic journal.ModelRef) CanaryScore {
	if i := slices.IndexFunc(r.CanaryScores, func(s CanaryScore) bool { return s.ModelRef == critic }); i >= 0 {
		return r.CanaryScores[i]
	}
	return CanaryScore{}
}

func (r *Run) scoreCanary(e journal.Canary) {
	if e.Critic.Model == "" {
		return
	}
	before := r.CanaryScore(e.Critic)
	after := before.After(e)
	if i := slices.Index(r.CanaryScores, before); i >= 0 {
		r.CanaryScores[i] = after
	} else {
		r.CanaryScores = append(r.CanaryScores, after)
	}
	if after.Demoted && !before.Demoted {
		r.DemotedCritics = append(slices.Clip(r.DemotedCritics), after.Model)
	}
}
