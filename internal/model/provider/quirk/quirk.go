// Package quirk lists the ways in which some servers need their requests to differ, and detects them. Start
// reading at [Expected] and [FromFailure].
package quirk

import (
	"regexp"

	"bob/internal/config/fleet"
	"bob/internal/model/provider/fault"
)

// Set is any number of quirks.
type Set uint32

// The quirks.
const (
	// CompletionLimit means that the output limit is called max_completion_tokens. That is not the default,
	// because Ollama would ignore it.
	CompletionLimit Set = 1 << iota
	// NeedsReasoning means that each assistant message must have reasoning.
	NeedsReasoning
	// NeedsSignature means that each message with tool calls must have a thought signature.
	NeedsSignature
	// OwnIDs means that the model relies on its own ids for calls, such as functions.read:0.
	OwnIDs
	// NoReasoning means that the server rejects the reasoning that it sent earlier.
	NoReasoning
	// NoStreamOptions means that the server rejects stream_options.
	NoStreamOptions
	// Alternating means that the chat template rejects two user messages in a row.
	Alternating
)

// Has reports whether s holds q.
func (s Set) Has(q Set) bool { return s&q != 0 }

var re = regexp.MustCompile

// detectors recognise each quirk either in advance, from the model's lineage, or afterwards, from the
// server's error message. The second way catches a model that is served under an alias.
var detectors = []struct {
	quirk            Set
	lineage, message *regexp.Regexp
}{
	{CompletionLimit, re(`api\.openai\.com|openai\.azure\.com|api\.moonshot\.|api\.kimi\.|[ /](gpt-[5-9]|o[134]\b)`),
		re(`(?i)use .?max_completion_tokens.? instead`)},
	{NeedsReasoning, re(`deepseek|kimi|moonshot`), re(`thinking mode must be passed back|reasoning_content is missing`)},
	{NeedsSignature, re(`gemini|generativelanguage`), re(`missing a thought_signature`)},
	{OwnIDs, re(`kimi|moonshot`), nil},
	{NoReasoning, nil, re(`(?i)\breasoning(_content)?['":].{0,30}(unsupported|not permitted)|` +
		`invalid .?signature.? in .?thinking|bound to a different conversation|` +
		`invalid_encrypted_content|its required following item`)},
	{NoStreamOptions, nil, re(`^HTTP 4\d\d.*stream_options`)},
	{Alternating, nil, re(`(?i)roles must alternate|successive user or assistant`)},
}

// Expected returns the quirks that m's lineage is known for.
func Expected(m *fleet.Model) (s Set) {
	lineage := fault.Lineage(m)
	for _, detector := range detectors {
		if detector.lineage != nil && detector.lineage.MatchString(lineage) {
			s |= detector.quirk
		}
	}
	return s
}

// FromFailure returns the quirks that the message of a failure reveals.
func FromFailure(message string) (s Set) {
	for _, detector := range detectors {
		if detector.message != nil && detector.message.MatchString(message) {
			s |= detector.quirk
		}
	}
	return s
}
