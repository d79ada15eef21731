// Package fleet reads fleet.yaml: who works, and for how much.
package fleet

import (
	"encoding/json"
	"time"

	"bob/internal/base/llm"
)

// Fleet is a checked fleet file, with defaults filled in.
type Fleet struct {
	Path      string // absolute
	Providers map[string]*Provider
	Models    map[string]*Model
	Roles     map[llm.Role][]*Model // in order of preference
	Budget    Budget
	Limits    Limits
	Search    *Search // nil when the file has none
	Notify    []NotifyTarget
}

// Kind is the protocol or program by which a provider is reached.
type Kind string

// The kinds of provider.
const (
	OpenAI          Kind = "openai"
	OpenAIResponses Kind = "openai-responses"
	Anthropic       Kind = "anthropic"
	ClaudeCLI       Kind = "claude-cli"
	CodexCLI        Kind = "codex-cli"
	KimiCLI         Kind = "kimi-cli"
	OpenCodeCLI     Kind = "opencode-cli"
)

// IsCLI says whether the provider is a vendor's program, not an HTTP endpoint.
func (k Kind) IsCLI() bool {
	return k == ClaudeCLI || k == CodexCLI || k == KimiCLI || k == OpenCodeCLI
}

// Provider is one endpoint or subscription program.
type Provider struct {
	Name        string
	Kind        Kind
	BaseURL     string // HTTP kinds only
	KeyEnv      string
	Key         Secret // the value of KeyEnv; empty when none is named
	Command     string // CLI kinds only: the program, when not the usual name on PATH
	Concurrency int    // calls at once; 0 is no limit
	Plan        *Plan  // nil when metered or local
}

// Plan is a subscription.
type Plan struct {
	USDPerMonth   float64 `json:"usd_per_month"`
	TokensPerWeek int64   `json:"tokens_per_week"`
}

// Tier says what a model may be used for.
type Tier string

// The tiers.
const (
	Commodity Tier = "commodity"
	Local     Tier = "local"
	Frontier  Tier = "frontier"
)

// ToolStyle is how tool calls travel.
type ToolStyle string

// The tool styles.
const (
	NativeTools ToolStyle = "native"
	TextTools   ToolStyle = "text"
)

// Coordinates are how a vision model names a point of an image.
type Coordinates string

// The conventions. Both count from the top left corner.
const (
	Thousandths Coordinates = "thousandths" // of the width and the height
	Pixels      Coordinates = "pixels"
)

// Model is one model at one provider.
type Model struct {
	Name         string
	Provider     *Provider
	ID           string
	Family       string // in lower case
	Tier         Tier
	Context      int
	MaxOutput    int
	Price        *Price // nil when local or on a plan, and no price is given
	Tools        ToolStyle
	Coordinates  Coordinates
	Params       map[string]json.RawMessage // more fields for the request body
	TokensPerRun int64                      // 0 is no cap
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

	// Long holds for the whole of a call whose prompt is over LongAbove tokens.
	// LongAbove is 0 when there is no such rate.
	LongAbove int64 `json:"long_above,omitempty"`
	Long      Rates `json:"long,omitzero"`
}

// Budget holds the caps on metered spending. An optional cap is 0 when unset.
type Budget struct {
	RunUSD    float64
	SprintUSD float64
	DayUSD    float64
}

// DefaultCommandTimeout is how long a command may run where nothing says otherwise.
const DefaultCommandTimeout = 20 * time.Minute

// Limits bound a run in everything but money.
type Limits struct {
	Parallel       int
	Rounds         int
	Stall          time.Duration
	Outage         time.Duration
	Command        time.Duration // for setup, the suite, a criterion or e2e
	Silence        time.Duration // without progress, before a person is notified
	FrontierAudits int
	Canaries       float64 // the share of audits that are also tried with a planted bug
	Decisions      int     // the conductor's moves in a run, and as many choices of order
	CriticFamilies int     // that must each audit all of a change
}
