// Package llm defines the requests, replies and errors with which bob talks to models. Start reading at
// [Model], the interface that routing, retries, the budget and every provider implement.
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

// Role is a kind of work for which the fleet lists models.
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

	// Driver operates a screen. It uses the worker's models, but does not make them authors of the code.
	Driver Role = "driver"
	// Search is the role under which the queries of a search engine are metered.
	Search Role = "search"
)

// Caller says on whose behalf a call is made. Parts that do not apply are empty.
type Caller struct {
	Run    string
	Sprint string
	Role   Role
	// Task names the piece of work, such as one audit, which may span several threads.
	Task string
	// Thread names the conversation in which the reply is stored.
	Thread string
}

// Header returns the value of the X-Bob-Call header, by which a gateway can attribute spending.
func (c Caller) Header() string { return c.Run + "/" + c.Sprint + "/" + string(c.Role) }

// Request is one call to a model.
type Request struct {
	Caller   Caller
	Messages []Message
	Tools    []Tool

	// ExcludeFamilies lists the families that may not answer.
	ExcludeFamilies []string
	// ExcludeModels maps each model that may not answer to the reason.
	ExcludeModels map[string]string
	// Demoted lists the models that are tried only after all others, in this order.
	Demoted []string

	// Optional is set if the run can go on without a reply, so the router does not wait for an outage to end.
	Optional bool

	// FailOnStall returns a stall to the caller, who can then ask for less. The call is not retried, does not
	// fall back, and does not count against the model.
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
	// CallID is the ID of the call that a tool result answers.
	CallID string `json:"call_id,omitempty"`
	Echo   *Echo  `json:"echo,omitempty"`
}

// Echo holds the reasoning or signatures that a vendor wants sent back in later requests. Only the provider
// that created it can read it, and it is sent only to the model that produced it.
type Echo struct {
	// Model is the model's name in the fleet.
	Model string          `json:"model"`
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
	Message Message
	// Usage is nil if the provider did not count tokens.
	Usage *Usage
	// CutOff is set if the output limit ended the reply, so its last tool call is incomplete.
	CutOff bool
	// ServedBy is the id of the model that the provider says answered.
	ServedBy string
}

// Usage counts tokens. The four parts do not overlap.
type Usage struct {
	Input      int64 `json:"input"`
	Cached     int64 `json:"cached"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"` // includes reasoning
}

// Prompt returns the number of input tokens, cached or not.
func (u Usage) Prompt() int64 { return u.Input + u.Cached + u.CacheWrite }

// Total returns the number of input and output tokens.
func (u Usage) Total() int64 { return u.Prompt() + u.Output }
