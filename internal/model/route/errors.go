package route

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/llm"
)

// NoModelError says that nobody is left to answer for a role.
type NoModelError struct {
	role        llm.Role
	notFamilies []string
	over        []passed
}

func (e *NoModelError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "no %s is left", e.role)
	if len(e.notFamilies) > 0 {
		fmt.Fprintf(&b, " outside the family of the authors (%s)", strings.Join(e.notFamilies, ", "))
	}
	b.WriteString(".")
	for _, p := range e.over {
		fmt.Fprintf(&b, "\n- %s: %s", p.model.Name, p.cause)
	}
	return b.String()
}

// AllStuck reports whether every model is there, and has got nowhere with this one conversation.
func (e *NoModelError) AllStuck() bool {
	return len(e.over) > 0 && !slices.ContainsFunc(e.over, func(p passed) bool { return !p.local })
}

// NoIndependentFamily reports whether the fleet has no model at all outside the authors' families.
func (e *NoModelError) NoIndependentFamily() bool { return len(e.over) == 0 }

// TooLongError says that the request does not fit the model whose turn it is.
type TooLongError struct {
	Model       string
	PromptBytes int // bytes that it may take
	Cause       string

	Stalled bool // it fitted, but the model stalled on an impatient request
}

func (e *TooLongError) Error() string { return e.Model + ": " + e.Cause }
