package detect

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// reason says why something is left out. It follows the words "Left out".
type reason string

const (
	deploys        reason = "for deploying or publishing"
	needsSecret    reason = "for needing a secret"
	hasExpression  reason = "for a ${{ }} expression"
	notLiteral     reason = "for a value that is secret or computed"
	mayFail        reason = "as allowed to fail"
	elsewhere      reason = "as defined outside the repository"
	unreadable     reason = "for a syntax error"
	unknownCommand reason = "as not known to work offline and to change nothing (add to checks what does)"
	unknownHook    reason = "as hooks that only pre-commit can run, with the network"
	notBuiltIn     reason = "as not built in (add to services, with start and ready, what the tests need)"
)

// skipped is what is left out for one reason.
type skipped struct {
	reason reason
	items  []string
}

// skip records something that is left out. Notes are shown at the start of each run, so there is one for each reason.
func (d *detector) skip(why reason, item string) {
	i := slices.IndexFunc(d.skipped, func(s skipped) bool { return s.reason == why })
	if i < 0 {
		d.skipped = append(d.skipped, skipped{why, []string{item}})
	} else if !slices.Contains(d.skipped[i].items, item) {
		d.skipped[i].items = append(d.skipped[i].items, item)
	}
}

func (d *detector) noteSkipped() {
	const maxItems = 12
	for _, s := range d.skipped {
		list := strings.Join(s.items[:min(len(s.items), maxItems)], ", ")
		if len(s.items) > maxItems {
			list += fmt.Sprintf(" and %d more", len(s.items)-maxItems)
		}
		d.note("Left out %s: %s.", s.reason, list)
	}
}

// note adds a note once. It is one line of clean text, whatever the repository's names contain.
func (d *detector) note(format string, args ...any) {
	note := strings.Join(strings.Fields(text.Sanitize(fmt.Sprintf(format, args...))), " ")
	if note != "" && !slices.Contains(d.result.Notes, note) {
		d.result.Notes = append(d.result.Notes, note)
	}
}
