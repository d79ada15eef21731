package journal

// Canary is a review of a throwaway copy with a planted bug. With no critic, none could be had.
type Canary struct {
	Round  int      `json:"round"`
	Critic ModelRef `json:"critic,omitzero"`
	Bug    Mutant   `json:"bug,omitzero"`
	Caught bool     `json:"caught"`
}

// ReplyUnreadable says that a model gave nothing readable for one item of a measurement, or one step of research.
type ReplyUnreadable struct {
	Task string `json:"task"`
}

// Kind implements Event.
func (Canary) Kind() Kind          { return "canary" }
func (ReplyUnreadable) Kind() Kind { return "unanswered" }

func init() {
	register[Canary]()
	register[ReplyUnreadable]()
}
