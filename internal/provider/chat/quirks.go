package chat

import (
	"regexp"

	"bob/internal/fleet"
	"bob/internal/provider/fault"
)

// quirks are the ways in which a server needs its requests to differ.
type quirks uint32

const (
	completionLimit quirks = 1 << iota // the limit is max_completion_tokens, which Ollama would ignore
	needsReasoning                     // each assistant message has reasoning_content
	needsSignature                     // each turn of calls has a thought signature
	ownIDs                             // the model relies on ids such as functions.read:0
	noReasoning                        // the server sends reasoning, but will not take it back
	noStreamOptions                    // the server rejects stream_options
	alternating                        // the chat template rejects two user messages in a row
)

func (q quirks) has(one quirks) bool { return q&one != 0 }

var re = regexp.MustCompile

// signs tell of each quirk beforehand, from the model's lineage, or afterwards,
// from the server's complaint. The second catches a model under an alias.
var signs = []struct {
	quirk              quirks
	lineage, complaint *regexp.Regexp
}{
	{completionLimit, re(`api\.openai\.com|openai\.azure\.com|api\.moonshot\.|api\.kimi\.|[ /](gpt-[5-9]|o[134]\b)`),
		re(`(?i)use .?max_completion_tokens.? instead`)},
	{needsReasoning, re(`deepseek|kimi|moonshot`), re(`reasoning_content.* (must be passed back|is missing)`)},
	{needsSignature, re(`gemini|generativelanguage`), re(`missing a thought_signature`)},
	{ownIDs, re(`kimi|moonshot`), nil},
	{noReasoning, nil, re(`(?i)\breasoning(_content)?['":].{0,30}(unsupported|not permitted)`)},
	{noStreamOptions, nil, re(`^HTTP 4\d\d.*stream_options`)},
	{alternating, nil, re(`(?i)roles must alternate|successive user or assistant`)},
}

func expected(m *fleet.Model) (q quirks) {
	lineage := fault.Lineage(m)
	for _, s := range signs {
		if s.lineage != nil && s.lineage.MatchString(lineage) {
			q |= s.quirk
		}
	}
	return q
}

func lesson(complaint string) (q quirks) {
	for _, s := range signs {
		if s.complaint != nil && s.complaint.MatchString(complaint) {
			q |= s.quirk
		}
	}
	return q
}
