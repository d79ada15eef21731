package journal

import "time"

// SharingStarted opens a run to nodes, until it is recalled or its process ends.
type SharingStarted struct {
	Format string   `json:"format"` // of git's object names
	Crew   Families `json:"crew"`   // the holder's, which makes the final review
	Zone   int      `json:"zone"`   // seconds east of UTC, so that all agree when a day's budget begins

	// The run's limits, which count on a node too.
	Rounds         int           `json:"rounds"`
	CriticFamilies int           `json:"critic_families"`
	Canaries       float64       `json:"canaries,omitempty"`
	Command        time.Duration `json:"command_ns"`
}

// Families is a fleet by its families.
type Families struct {
	Worker  string   `json:"worker"` // the first choice
	Critics []string `json:"critics"`
}

// SharingEnded closes a run to nodes.
type SharingEnded struct{}

// NodeJoined says that a node is ready for sprints.
type NodeJoined struct {
	Node    string   `json:"node"` // its name, and a part that is new each time
	Lanes   int      `json:"lanes"`
	Crew    Families `json:"crew"`
	Sandbox string   `json:"sandbox"`
}

// NodeLeft says that a node can write no more, and that its sprints are free.
type NodeLeft struct {
	Node string `json:"node"`
	Lost bool   `json:"lost,omitempty"` // it missed its heartbeat
}

// SprintPlaced gives a sprint to a node.
type SprintPlaced struct {
	Node string `json:"node"`
}

// SprintReleased says that a node has no more to do for a sprint.
type SprintReleased struct {
	Node    string `json:"node"`
	Trouble string `json:"trouble,omitempty"` // of the node's, which another may not have
}

// WorkSent holds unfinished work as a git pack, so that any machine can go on with it.
type WorkSent struct {
	InThread
	Pack []byte `json:"pack"`

	// If it is all that a lane held after a tool call.
	Lane  string `json:"lane,omitempty"`
	Round int    `json:"round,omitempty"`
	Tree  string `json:"tree,omitempty"`
}

// WorkSentThread is the thread of a sprint's Shipped events. No id holds a colon.
func WorkSentThread(sprint string) InThread { return InThread{Thread: "shipped:" + sprint} }

// Kind implements Event.
func (SharingStarted) Kind() Kind { return "shared" }
func (SharingEnded) Kind() Kind   { return "recalled" }
func (NodeJoined) Kind() Kind     { return "node_joined" }
func (NodeLeft) Kind() Kind       { return "node_left" }
func (SprintPlaced) Kind() Kind   { return "placed" }
func (SprintReleased) Kind() Kind { return "handed_back" }
func (WorkSent) Kind() Kind       { return "shipped" }

func init() {
	register[SharingStarted]()
	register[SharingEnded]()
	register[NodeJoined]()
	register[NodeLeft]()
	register[SprintPlaced]()
	register[SprintReleased]()
	register[WorkSent]()
}
