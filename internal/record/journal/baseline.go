package journal

import (
	"fmt"

	"bob/internal/base/text"
)

// FailureCause is an error with which some tests failed at the base.
type FailureCause struct {
	// Error is the line of the tests' output that says most.
	Error string `json:"error"`
	// Count is how many tests failed with it, and Example is the id of the first.
	Count   int    `json:"count"`
	Example string `json:"example"`
	// Cure is what usually helps, if bob knows the error.
	Cure string `json:"cure,omitempty"`
}

func (c FailureCause) String() string {
	who := c.Example
	if c.Count > 1 {
		who += fmt.Sprintf(" and %d more", c.Count-1)
	}
	return fmt.Sprintf("%s: %s", text.Line(who, 200), c.Error)
}

// Gap is a kind of fault that the project's commands could not have caught.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Text is one line for the user, and Details gives causes and cures.
	Text    string   `json:"text"`
	Details []string `json:"details,omitempty"`
}

// GapKind says why there is a gap.
type GapKind string

// These are the kinds of gap.
const (
	GapAccepted     GapKind = "accepted"
	GapFailingTests GapKind = "failing_tests"
	GapSkippedTests GapKind = "skipped_tests"
	GapUncollected  GapKind = "uncollected"
	GapExitCodeOnly GapKind = "exit_code_only"
	GapFailingCheck GapKind = "failing_check"
)

// Unguarded returns what the suite and the checks cannot guard, given their results on the base.
func (b BaselineRecorded) Unguarded() []Gap {
	var gaps []Gap
	add := func(kind GapKind, line string, details ...string) {
		gaps = append(gaps, Gap{Kind: kind, Text: text.Line(line, 600), Details: details})
	}
	if b.Accepted != "" {
		add(GapAccepted, "The baseline was accepted although "+b.Accepted)
	}
	if len(b.Failing) > 0 {
		add(GapFailingTests, fmt.Sprintf("%s failed at the base: %s", text.Count(len(b.Failing), "test"), text.List(b.Failing, 5)),
			b.Explanations()...)
	}
	if len(b.Skipped) > 0 {
		add(GapSkippedTests, fmt.Sprintf("The suite skipped %s at the base: %s", text.Count(len(b.Skipped), "test"), text.List(b.Skipped, 5)))
	}
	if len(b.Uncollected) > 0 {
		add(GapUncollected, fmt.Sprintf("The suite reported no test from %s: %s",
			text.Count(len(b.Uncollected), "test file"), text.List(b.Uncollected, 5)))
	}
	if !b.Suite.PerTest {
		add(GapExitCodeOnly, "The suite gives only an exit code, so bob cannot tell whether it ran any test, "+
			"and a test that is lost or skipped goes unseen")
	}
	for _, check := range b.FailingChecks {
		add(GapFailingCheck, fmt.Sprintf("The check %s failed at the base, so it blocks nothing", check.Name),
			append([]string{text.Line(check.Output, 300)}, check.Withheld...)...)
	}
	return gaps
}

// Explanations returns, for the user, the errors of the failing tests with their cures, and what bob withheld from them.
func (b BaselineRecorded) Explanations() []string {
	var lines []string
	for i, cause := range b.Causes {
		lines = append(lines, cause.String())
		if cause.Cure != "" && (i == 0 || cause.Cure != b.Causes[i-1].Cure) {
			lines = append(lines, cause.Cure)
		}
	}
	return append(lines, b.Withheld...)
}
