package testreport

import (
	"bytes"
	"regexp"
)

// colourCode matches an escape sequence that sets a colour or clears a line. In XML its first character may be written as
// a character reference, or in pytest's way.
var colourCode = regexp.MustCompile(`(?:\x1b|&#0*27;|&#x0*1[bB];|#x1B)(?:\[[0-9;:]*[mKG]|\(B)`)

// withoutColour removes the colours from a runner's output. The sandbox does not turn them off, because tests would see that.
func withoutColour(output []byte) []byte {
	if !bytes.ContainsAny(output, "\x1b#") {
		return output
	}
	return colourCode.ReplaceAll(output, nil)
}
