// Package fleet reads and checks fleet.yaml, which says which models fill each role and how much they may
// spend. Start reading at [Fleet] and [Load].
package fleet

import (
	"encoding/json"
	"time"

	"bob/internal/base/llm"
)

// Fleet is a validated fleet file, with defaults filled in.
type Fleet struct {
	Path      string // absolute
	Providers map[string]*Provider
	Models    map[string]*Model
	Roles     map[llm.Role][]*Model // in order of preference
	Budget    Budget
	Limits    Limits
	Search    *Search // nil when the file has none
	Notify    []NotifyTarget
	Sandbox   Grants
}

// Kind is the protocol or program by which a provider is reached.
type Kind string

// These are the kinds of provider.
const (
	OpenAI          Kind = "openai"
	OpenAIResponses Kind = "openai-responses"
	Anthropic       Kind = "anthropic"
	ClaudeCLI       Kind = "claude-cli"
	CodexCLI        Kind = "codex-cli"
	KimiCLI         Kind = "kimi-cli"
	OpenCodeCLI     Kind = "opencode-cli"
)

// IsCLI reports whether the provider is a vendor's program and not an HTTP endpoint.
func (k Kind) IsCLI() bool {
	return k == ClaudeCLI || k == CodexCLI || k == KimiCLI || k == OpenCodeCLI
}

// Provider is one endpoint or subscription program.
type Provider struct {
	Name string
	Kind Kind
	// BaseURL is set only for the HTTP kinds.
	BaseURL string
	KeyEnv  string
	// Key is the value of the variable KeyEnv, or empty if none is named.
	Key Secret
	// Command is the program of a CLI kind, if it is not the usual name on PATH.
	Command string
	// Concurrency limits the calls in progress at once. Zero means no limit.
	Concurrency int
	// Plan is nil unless the provider is a subscription.
	Plan *Plan
}

// Plan is a subscription.
type Plan struct {
	USDPerMonth   float64 `json:"usd_per_month"`
	TokensPerWeek int64   `json:"tokens_per_week"`
}

// Tier says what a model may be used for.
type Tier string

// These are the tiers. A frontier model may not write code.
const (
	Commodity Tier = "commodity"
	Local     Tier = "local"
	Frontier  Tier = "frontier"
)

// ToolStyle says whether a model calls tools through its API's own feature, or by writing the calls in its
// text.
type ToolStyle string

// These are the tool styles.
const (
	NativeTools ToolStyle = "native"
	TextTools   ToolStyle = "text"
)

// Coordinates are how a vision model names a point of an image.
type Coordinates string

// Thousandths are fractions of the image's width and height. Both conventions count from the top left corner.
const (
	Thousandths Coordinates = "thousandths"
	Pixels      Coordinates = "pixels"
)

// Model is one model at one provider.
type Model struct {
	Name      string
	Provider  *Provider
	ID        string
	Family    string // in lower case
	Tier      Tier
	Context   int
	MaxOutput int
	// Price may be nil only for a model that is local or on a subscription.
	Price       *Price
	Tools       ToolStyle
	Coordinates Coordinates
	// Params are further fields for the body of each request.
	Params map[string]json.RawMessage
	// TokensPerRun caps the model's tokens in one run. Zero means no cap.
	TokensPerRun int64
}

// Rates are in USD for a million tokens.
type Rates struct {
	Input      float64 `json:"input"`
	Cached     float64 `json:"cached"`
	CacheWrite float64 `json:"cache_write"`
	Output     float64 `json:"output"`
}

// Price is what a model costs.
type Price struct {
	Rates

	// Long applies to the whole of a call whose prompt is over LongAbove tokens. LongAbove is 0 if there is
	// no such rate.
	LongAbove int64 `json:"long_above,omitempty"`
	Long      Rates `json:"long,omitzero"`
}

// Budget has the caps on metered spending. An optional cap is 0 when unset.
type Budget struct {
	RunUSD    float64
	SprintUSD float64
	DayUSD    float64
}

// DefaultCommandTimeout is how long a command may run where nothing says otherwise.
const DefaultCommandTimeout = 20 * time.Minute

// Limits bound a run in everything but money.
type Limits struct {
	// Parallel is how many sprints may run at once.
	Parallel int
	// Rounds is how many rounds a sprint gets before bob asks for help.
	Rounds int
	// Stall is how long a reply may bring no data before it counts as failed.
	Stall time.Duration
	// Outage is how long bob waits for a role's models to come back before it asks the user.
	Outage time.Duration
	// Command is the timeout for setup, the suite, a criterion or e2e.
	Command time.Duration
	// Silence is how long a run may make no progress before the user is notified.
	Silence time.Duration
	// FrontierAudits is how many audits a frontier model may do in a run.
	FrontierAudits int
	// Canaries is the fraction of audits that are repeated with a planted bug, to test the critic.
	Canaries float64
	// Decisions is how often the conductor may intervene in a run, and also how often it may choose the order
	// of sprints.
	Decisions int
	// CriticFamilies is how many families must each audit the whole of a change.
	CriticFamilies int
}
