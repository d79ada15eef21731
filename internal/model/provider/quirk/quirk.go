// Package quirk knows the ways in which a server needs its requests to differ.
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
	CompletionLimit Set = 1 << iota // the limit is max_completion_tokens, which Ollama would ignore
	NeedsReasoning                  // each assistant message has reasoning
	NeedsSignature                  // each turn of calls has a thought signature
	OwnIDs                          // the model relies on ids such as functions.read:0
	NoReasoning                     // the server will not take back the reasoning that it sent
	NoStreamOptions                 // the server rejects stream_options
	Alternating                     // the chat template rejects two user messages in a row
)

// Has reports whether s holds q.
func (s Set) Has(q Set) bool { return s&q != 0 }

var re = regexp.MustCompile

// signs tell of each quirk beforehand, from the model's lineage, or afterwards,
// from the server's complaint. The second catches a model under an alias.
var signs = []struct {
	quirk              Set
	lineage, complaint *regexp.Regexp
}{
	{CompletionLimit, re(`api\.openai\.com|openai\.azure\.com|api\.moonshot\.|api\.kimi\.|[ /](gpt-[5-9]|o[134]\b)`),
		re(`(?i)use .?max_completion_tokens.? instead`)},
	{NeedsReasoning, re(`deepseek|kimi|moonshot`), re(`thinking mode must be passed back|reasoning_content is missing`)},
	{NeedsSignature, re(`gemini|generativelanguage`), re(`missing a thought_signature`)},
	{OwnIDs, re(`kimi|moonshot`), nil},
	{NoReasoning, nil, re(`(?i)\breasoning(_content)?['":].{0,30}(unsupported|not permitted)|` +
		`invalid .?signature.? in .?thinking|bound to a different conversation|invalid_encrypted_content|its required following item`)},
	{NoStreamOptions, nil, re(`^HTTP 4\d\d.*stream_options`)},
	{Alternating, nil, re(`(?i)roles must alternate|successive user or assistant`)},
}

// Expected is the quirks that m's lineage is known for.
func Expected(m *fleet.Model) (s Set) {
	lineage := fault.Lineage(m)
	for _, sign := range signs {
		if sign.lineage != nil && sign.lineage.MatchString(lineage) {
			s |= sign.quirk
		}
	}
	return s
}

// FromFailure is the quirks that the message of a failure gives away.
func FromFailure(complaint string) (s Set) {
	for _, sign := range signs {
		if sign.complaint != nil && sign.complaint.MatchString(complaint) {
			s |= sign.quirk
		}
	}
	return s
}
