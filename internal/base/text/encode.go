package text

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// byteOrderMarks holds the marks that [Decode] recognises, and the encoding that each one names.
var byteOrderMarks = map[string]encoding.Encoding{
	"\xEF\xBB\xBF": encoding.Nop,
	"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// EncodeLike is the inverse of [Decode]: it returns s with the byte-order mark of original, in the encoding that the
// mark names. If original has no mark, it returns the bytes of s. In UTF-16, bytes of s that are not UTF-8 become U+FFFD.
func EncodeLike(original []byte, s string) []byte {
	for mark, named := range byteOrderMarks {
		if bytes.HasPrefix(original, []byte(mark)) {
			encoded, _ := named.NewEncoder().String(s) // these encoders cannot fail
			return []byte(mark + encoded)
		}
	}
	return []byte(s)
}
