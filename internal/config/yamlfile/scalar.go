package yamlfile

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// Text is the value as written, without surrounding space: true and 1 are text too.
func (v *Value) Text() string {
	if !v.is(scalar, `put text in quotes if it holds ": " or starts with a bracket`) {
		return ""
	}
	return strings.TrimSpace(v.node.text)
}

// RequireText is [Value.Text] that must be there. mend says what to write.
func (v *Value) RequireText(mend string) string {
	text := v.Text()
	if text == "" {
		v.Missing(mend)
	}
	return text
}

// Number is a number from 0 up, or fallback when the value is absent.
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
		v.Failf("is too large; the most is %.0f", maxNumber)
	default:
		return n
	}
	return fallback
}

// Int is a [Value.Number] without a fraction.
func (v *Value) Int(fallback int) int {
	n := v.Number(float64(fallback))
	// In much of the world 128.000 is not 128.
	if n != math.Trunc(n) || strings.HasSuffix(v.Text(), ".000") {
		v.Failf("is not a whole number; write it without a point")
		return fallback
	}
	return int(n)
}

// Duration is a length of time from 0 up, or fallback when the value is absent.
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

// Choice is the one of options that the value names, or else fallback.
// With an empty fallback the value must be there.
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
		v.Unknown(cmp.Or(v.key, "choice"), names) // an item of a list has no key
	} else if fallback == "" {
		v.Missing(oneOf(names))
	}
	return fallback
}
