package route

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
)

// NoModelError says that no model is left to answer for a role.
type NoModelError struct {
	role             llm.Role
	excludedFamilies []string
	skipped          []skippedModel
}

func (e *NoModelError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "no %s is left", e.role)
	if len(e.excludedFamilies) > 0 {
		fmt.Fprintf(&b, " outside the family of the authors (%s)", strings.Join(e.excludedFamilies, ", "))
	}
	b.WriteString(".")
	for _, s := range e.skipped {
		fmt.Fprintf(&b, "\n- %s: %s", s.model.Name, s.cause)
	}
	return b.String()
}

// AllStuck reports whether every model is available, but was excluded from this one conversation.
func (e *NoModelError) AllStuck() bool {
	return len(e.skipped) > 0 && !slices.ContainsFunc(e.skipped, func(s skippedModel) bool { return !s.threadOnly })
}

// NoIndependentFamily reports whether the fleet has no model at all outside the authors' families.
func (e *NoModelError) NoIndependentFamily() bool { return len(e.skipped) == 0 }

// TooLongError says that the request does not fit the model that was chosen for it.
type TooLongError struct {
	Model string
	// PromptBytes is the size to which the request should be shortened.
	PromptBytes int
	Cause       string

	// Stalled is set if the request fitted, but the model stalled and the request had FailOnStall set.
	Stalled bool
}

func (e *TooLongError) Error() string { return e.Model + ": " + e.Cause }
