package yamlfile

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/token"
)

// Text returns the value as it is written, without surrounding space. Values such as true and 1 count as text
// too.
func (v *Value) Text() string {
	if !v.expect(scalar, `put text in quotes if it contains ": " or starts with a bracket`) {
		return ""
	}
	return strings.TrimSpace(v.node.text)
}

// ExactText is like [Value.Text], but keeps the space that quotes enclose.
func (v *Value) ExactText() string {
	if text := v.Text(); v.node.form != token.SingleQuoteType && v.node.form != token.DoubleQuoteType {
		return text
	}
	return v.node.text
}

// RequireText is like [Value.Text], but records a problem if there is no text. The hint says what to write.
func (v *Value) RequireText(hint string) string {
	text := v.Text()
	if text == "" {
		v.Missing(hint)
	}
	return text
}

// Number returns a number that is not negative, or fallback if the value is absent or invalid.
func (v *Value) Number(fallback float64) float64 {
	if !v.Present() {
		return fallback
	}
	n, err := strconv.ParseFloat(v.Text(), 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		v.Failf("is not a finite number; write digits such as 32000 or 0.25, with no unit or comma")
	case n < 0:
		v.Failf("is negative; remove the minus sign")
	case n > maxNumber:
		v.Failf("is too large; the limit is %.0f", maxNumber)
	default:
		return n
	}
	return fallback
}

// Int is like [Value.Number], but refuses a fraction.
func (v *Value) Int(fallback int) int {
	n := v.Number(float64(fallback))
	// In much of the world 128.000 means 128000, so it must not be read as 128.
	if n != math.Trunc(n) || strings.HasSuffix(v.Text(), ".000") {
		v.Failf("is not a whole number; write it without a point")
		return fallback
	}
	return int(n)
}

// Duration returns a duration that is not negative, or fallback if the value is absent or invalid.
func (v *Value) Duration(fallback time.Duration) time.Duration {
	if !v.Present() {
		return fallback
	}
	d, err := time.ParseDuration(v.Text())
	switch {
	case err != nil:
		v.Failf("is not a duration; give it a unit of s, m or h, as in 90s or 1h30m")
	case d < 0:
		v.Failf("is negative; remove the minus sign")
	default:
		return d
	}
	return fallback
}

// Choice returns the option that the value names, or else fallback. If fallback is empty, the value is
// required.
func Choice[T ~string](v *Value, fallback T, options ...T) T {
	text := v.Text()
	names := make([]string, len(options))
	for i, option := range options {
		if string(option) == text {
			return option
		}
		names[i] = string(option)
	}
	if text != "" {
		v.Unknown(cmp.Or(v.key, "choice"), names) // An item of a list has no key.
	} else if fallback == "" {
		v.Missing(oneOf(names))
	}
	return fallback
}
