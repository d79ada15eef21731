package journal

import "time"

// This file holds the events of a run that other machines, its nodes, help with. The owner is the process that runs the run itself.

// SharingStarted opens a run to nodes, until a [SharingEnded] or the end of the owner's process.
type SharingStarted struct {
	// Format is the hash by which the run's repository names git objects.
	Format string `json:"format"`
	// Crew describes the owner's fleet, whose critics make the final review.
	Crew Families `json:"crew"`
	// Zone is the owner's time zone, in seconds east of UTC. It makes all machines agree on when a day's budget begins.
	Zone int `json:"zone"`

	// Rounds, CriticFamilies, Canaries and Command repeat the limits of those names in the owner's fleet file.
	// A node uses them in place of its own.
	Rounds         int           `json:"rounds"`
	CriticFamilies int           `json:"critic_families"`
	Canaries       float64       `json:"canaries,omitempty"`
	Command        time.Duration `json:"command_ns"`
}

// Families describes a fleet by the families of its models.
type Families struct {
	// Worker is the family of the first worker model.
	Worker string `json:"worker"`
	// Critics lists the families of the critic models.
	Critics []string `json:"critics"`
}

// SharingEnded closes a run to nodes.
type SharingEnded struct{}

// NodeJoined records that a node is ready for sprints.
type NodeJoined struct {
	// Node is the node's id: its name, and a suffix that is new each time it joins.
	Node string `json:"node"`
	// Lanes is the number of sprints that the node can run at once.
	Lanes int `json:"lanes"`
	// Crew describes the node's fleet.
	Crew Families `json:"crew"`
	// Sandbox names the backend of the node's sandbox.
	Sandbox string `json:"sandbox"`
}

// NodeLeft records that a node can no longer write to the journal, and that its sprints are free.
type NodeLeft struct {
	// Node is the node's id.
	Node string `json:"node"`
	// Lost is set if the node missed its heartbeat.
	Lost bool `json:"lost,omitempty"`
}

// SprintPlaced gives a sprint to a node.
type SprintPlaced struct {
	// Node is the node's id.
	Node string `json:"node"`
}

// SprintReleased records that a node has given a sprint back.
type SprintReleased struct {
	// Node is the node's id.
	Node string `json:"node"`
	// Trouble describes a problem of the node, which another machine may not have. It is empty if the node did its part.
	Trouble string `json:"trouble,omitempty"`
}

// WorkSent stores unfinished work, so that any machine can go on with it.
type WorkSent struct {
	InThread
	// Pack is a git pack of the work.
	Pack []byte `json:"pack"`

	// Lane, Round and Tree are set if the pack is a snapshot of a lane after a tool call.
	// They are the lane's name, the sprint's round and the git tree of the snapshot.
	Lane  string `json:"lane,omitempty"`
	Round int    `json:"round,omitempty"`
	Tree  string `json:"tree,omitempty"`
}

// WorkSentThread returns the thread of a sprint's [WorkSent] events.
// No sprint id contains a colon, so the name cannot be that of a conversation.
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
