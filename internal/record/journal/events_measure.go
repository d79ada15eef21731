package journal

// Canary is a review of a throwaway copy with a planted bug. With no critic, none could be had.
type Canary struct {
	Round  int    `json:"round"`
	Critic Who    `json:"critic,omitzero"`
	Bug    Mutant `json:"bug,omitzero"`
	Caught bool   `json:"caught"`
}

// Unanswered says that a model gave nothing readable for one item of a measurement, or one step of research.
type Unanswered struct {
	Task string `json:"task"`
}

// Kind implements Event.
func (Canary) Kind() Kind     { return "canary" }
func (Unanswered) Kind() Kind { return "unanswered" }

func init() {
	register[Canary]()
	register[Unanswered]()
}
