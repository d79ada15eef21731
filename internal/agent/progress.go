package agent

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

const (
	// maxUnusableReplies is how many replies in a row may have no usable tool call.
	maxUnusableReplies = 4
	// warnAtRepeats makes the third identical call the first that gets a warning.
	warnAtRepeats = 2
	// maxRepeats is how many repeated calls in a row make another model take over.
	maxRepeats = 5
	// warnAtTurnsLeft is how many turns before its last a model is told to finish.
	warnAtTurnsLeft = 5
)

// progress tracks whether a model is getting anywhere, from its calls and their results alone.
type progress struct {
	turns int
	// unusable counts the replies in a row that had no usable tool call.
	unusable int
	// repeats counts the calls in a row that the model had made before, with the same result.
	repeats int
	// seen holds the fingerprints of all calls so far.
	seen map[string]bool
}

func (p *progress) addReply() {
	p.turns++
	p.unusable++
}

func (p *progress) addResult(result journal.MessageAdded) {
	if !result.Unusable {
		p.unusable = 0
	}
	p.repeats++
	if !p.seen[result.Fingerprint] {
		p.repeats = 0
	}
	p.seen[result.Fingerprint] = true
}

// stuck returns what the model did if another model should take over, and otherwise "".
func (p *progress) stuck(maxTurns int) string {
	switch {
	case p.unusable >= maxUnusableReplies:
		return fmt.Sprintf("gave %d replies in a row without a usable tool call", p.unusable)
	case p.repeats >= maxRepeats:
		return "kept repeating the same calls, with the same results"
	case p.turns >= maxTurns:
		return fmt.Sprintf("took %d turns without finishing", p.turns)
	}
	return ""
}

// warning returns the text to add to a result that is about to be recorded, or "".
func (p *progress) warning(fingerprint string, maxTurns int) string {
	switch {
	case p.seen[fingerprint] && p.repeats+1 >= warnAtRepeats:
		return "\n\nWarning: you have made this call before, with the same result. " +
			"Repeating it will get you stopped. Do something different."
	case maxTurns-p.turns <= warnAtTurnsLeft:
		return fmt.Sprintf("\n\nWarning: %d turns are left. Wrap up now.", maxTurns-p.turns)
	}
	return ""
}

// timing matches the parts of a command's output that differ between two runs of it.
var timing = regexp.MustCompile(`\d+(\.\d+)? ?(ms|s|seconds)\b|\(cached\)`)

// fingerprint returns a hash of a call and its result, by which a repeat is recognised.
func fingerprint(call llm.ToolCall, result string) string {
	sum := sha256.Sum256([]byte(call.Name + "\x00" + call.Args + "\x00" + timing.ReplaceAllString(result, "")))
	return fmt.Sprintf("%x", sum[:8])
}
