package text

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReaderAs returns r as UTF-8, without a byte-order mark. If r starts with a mark, that names its encoding.
// Otherwise it is in the declared one, such as the charset of an HTTP response.
//
// All of bob's decoding goes through this function, and it never guesses.
func NewReaderAs(r io.Reader, declared encoding.Encoding) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(declared.NewDecoder()))
}

// NewReader is [NewReaderAs] for input that declares no encoding.
// Bytes that are not UTF-8 stay as they are, so that the caller can find them with [IsText].
func NewReader(r io.Reader) io.Reader { return NewReaderAs(r, encoding.Nop) }

// Decode is [NewReader] for input that is already in memory. Line endings are kept.
func Decode(data []byte) string {
	decoded, _ := io.ReadAll(NewReader(bytes.NewReader(data))) // neither the reader nor the decoder can fail
	return string(decoded)
}

// ErrTooLong is returned by [Read] for input that is over its limit.
var ErrTooLong = errors.New("it is too long")

// Read decodes all of r as [NewReader] does, and converts its line endings to LF.
// The limit applies before that conversion, which could otherwise hide that input was cut short.
func Read(r io.Reader, maxBytes int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(NewReader(r), int64(maxBytes)+1))
	if len(data) > maxBytes {
		err = ErrTooLong
	}
	return LF(string(data)), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// LF converts CRLF and CR line endings to LF.
func LF(s string) string { return lineEnds.Replace(s) }

// IsText reports whether s is valid UTF-8 and holds no NUL byte.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }
