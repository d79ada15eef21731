package agent

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

const (
	mostStrikes = 4 // replies in a row with nothing usable
	warnStale   = 2 // so the third time that a call is made
	mostStale   = 5
	turnsNotice = 5 // before the last
)

// progress measures from outside whether a model is getting anywhere.
type progress struct {
	turns   int
	strikes int
	stale   int // calls in a row that it had made before, with the same result
	seen    map[string]bool
}

func (p *progress) replied() {
	p.turns++
	p.strikes++
}

func (p *progress) used(result journal.MessageAdded) {
	if !result.Unusable {
		p.strikes = 0
	}
	p.stale++
	if !p.seen[result.Fingerprint] {
		p.stale = 0
	}
	p.seen[result.Fingerprint] = true
}

// stuck says what the model did, if it is time for another.
func (p *progress) stuck(turns int) string {
	switch {
	case p.strikes >= mostStrikes:
		return fmt.Sprintf("gave %d replies in a row without a usable tool call", p.strikes)
	case p.stale >= mostStale:
		return "kept repeating the same calls, with the same results"
	case p.turns >= turns:
		return fmt.Sprintf("took %d turns without finishing", p.turns)
	}
	return ""
}

// warning is what to add to a result that is about to be recorded.
func (p *progress) warning(print string, turns int) string {
	switch {
	case p.seen[print] && p.stale+1 >= warnStale:
		return "\n\nWarning: you have made this call before, with the same result. Repeating it will get you stopped. Do something different."
	case turns-p.turns <= turnsNotice:
		return fmt.Sprintf("\n\nWarning: %d turns are left. Wrap up now.", turns-p.turns)
	}
	return ""
}

// timing differs between two runs of the same command.
var timing = regexp.MustCompile(`\d+(\.\d+)? ?(ms|s|seconds)\b|\(cached\)`)

func fingerprint(call llm.ToolCall, result string) string {
	sum := sha256.Sum256([]byte(call.Name + "\x00" + call.Args + "\x00" + timing.ReplaceAllString(result, "")))
	return fmt.Sprintf("%x", sum[:8])
}
