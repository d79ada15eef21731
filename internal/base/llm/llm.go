// Package llm is bob's own vocabulary for talking to models. Routing, retries,
// the budget and every provider implement the one interface, [Model].
package llm

import (
	"context"
	"encoding/json"
)

// Model answers a request. Its error is a [*Failure] when the model or its
// provider is at fault; any other error comes from this machine or the context.
type Model interface {
	Complete(ctx context.Context, req Request) (Reply, error)
}

// Role is a job that a class of models does.
type Role string

// The roles that a fleet can fill.
const (
	Worker      Role = "worker"
	Critic      Role = "critic"
	Conductor   Role = "conductor"
	Manager     Role = "manager"
	Coordinator Role = "coordinator"
	Vision      Role = "vision"
	Embedder    Role = "embedder"

	Driver Role = "driver" // of a screen: the workers' models, in a part that makes no author of them
	Search Role = "search" // of the engine, which is metered like a model
)

// Caller says on whose behalf a call is made. Parts that do not apply are empty.
type Caller struct {
	Run    string
	Sprint string
	Role   Role
	Task   string // the piece of work, such as one audit, which may take several threads
	Thread string // the conversation that the reply belongs to
}

// Header is the value of X-Bob-Call, by which a gateway can attribute spending.
func (c Caller) Header() string { return c.Run + "/" + c.Sprint + "/" + string(c.Role) }

// Request is one call to a model.
type Request struct {
	Caller   Caller
	Messages []Message
	Tools    []Tool

	ExcludeFamilies []string          // families that may not answer
	ExcludeModels   map[string]string // models that may not answer, each with the cause
	Demoted         []string          // models that answer only after all others, in this order

	// Optional says that the run can go on without a reply, so no outage is waited out.
	Optional bool

	// FailOnStall hands a stall back to the caller, who can ask for less. The call
	// is not retried, no fallback takes it, and the model stays in.
	FailOnStall bool
}

// Speaker is who a message is from.
type Speaker string

// The speakers of a conversation.
const (
	System     Speaker = "system"
	User       Speaker = "user"
	Assistant  Speaker = "assistant"
	ToolResult Speaker = "tool"
)

// Message is one entry of a conversation. It is stored in the journal, without its images.
type Message struct {
	From   Speaker    `json:"from"`
	Text   string     `json:"text,omitempty"`
	Images []Image    `json:"-"`
	Calls  []ToolCall `json:"calls,omitempty"`
	CallID string     `json:"call_id,omitempty"` // of the call that a tool result answers
	Echo   *Echo      `json:"echo,omitempty"`
}

// Echo is reasoning or signatures that a vendor wants back. Only the provider
// that made it can read it, and only the model that made it may be sent it.
type Echo struct {
	Model string          `json:"model"` // the fleet's name
	Data  json.RawMessage `json:"data"`
}

// ToolCall is a model's request to use a tool. Args is what the model sent,
// which need not be valid JSON.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Args string `json:"args"`
}

// Tool describes a tool to a model.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Reply is a complete answer.
type Reply struct {
	Message  Message
	Usage    *Usage // nil when the provider did not count
	CutOff   bool   // the output limit ended it, so its last call is not whole
	ServedBy string // the model id that the provider says answered
}

// Usage counts tokens. The four parts do not overlap.
type Usage struct {
	Input      int64 `json:"input"`
	Cached     int64 `json:"cached"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"` // reasoning included
}

// Prompt is all the tokens that went in.
func (u Usage) Prompt() int64 { return u.Input + u.Cached + u.CacheWrite }

// Total is all tokens, in and out.
func (u Usage) Total() int64 { return u.Prompt() + u.Output }
