package edit

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// encoding converts one character at a time, so that a place in the text can be
// traced to its bytes.
type encoding interface {
	// decode reads the first character of b. A size of 0 means b is not text.
	decode(b []byte) (r rune, size int)
	// encode appends r to b, if it can be written.
	encode(b []byte, r rune) (out []byte, ok bool)
}

// detect finds the encoding of content, and the length of its byte order mark.
func detect(content []byte) (enc encoding, bom int) {
	switch {
	case bytes.HasPrefix(content, []byte("\uFEFF")):
		return narrow{}, 3
	case bytes.HasPrefix(content, []byte{0xFF, 0xFE}):
		return wide{binary.LittleEndian}, 2
	case bytes.HasPrefix(content, []byte{0xFE, 0xFF}):
		return wide{binary.BigEndian}, 2
	}
	stray := 0
	multibyte := 0
	for len(content) > 0 {
		r, size := utf8.DecodeRune(content)
		if size > 1 {
			multibyte++
		} else if r == utf8.RuneError {
			stray++
		}
		content = content[size:]
	}
	return narrow{legacy: stray > multibyte}, 0
}

// narrow reads UTF-8, and any other byte as Windows-1252, since old files mix
// the two. It writes Windows-1252 if legacy, and otherwise UTF-8.
type narrow struct{ legacy bool }

func (narrow) decode(b []byte) (rune, int) {
	r, size := utf8.DecodeRune(b)
	if r == utf8.RuneError && size == 1 {
		r = fromWindows1252(b[0])
	}
	return r, size
}

func (n narrow) encode(b []byte, r rune) ([]byte, bool) {
	if !n.legacy {
		return utf8.AppendRune(b, r), true
	}
	if fromWindows1252(byte(r)) == r {
		return append(b, byte(r)), true
	}
	c, ok := charmap.Windows1252.EncodeRune(r)
	return append(b, c), ok && r != utf8.RuneError
}

// fromWindows1252 lets the five unassigned bytes stand for themselves, so that
// they survive being written back.
func fromWindows1252(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

// wide is UTF-16.
type wide struct {
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

func (w wide) decode(b []byte) (rune, int) {
	if len(b) < 2 {
		return 0, 0
	}
	r := rune(w.order.Uint16(b))
	if !utf16.IsSurrogate(r) {
		return r, 2
	}
	if len(b) >= 4 {
		r = utf16.DecodeRune(r, rune(w.order.Uint16(b[2:])))
		if r != utf8.RuneError {
			return r, 4
		}
	}
	return 0, 0
}

func (w wide) encode(b []byte, r rune) ([]byte, bool) {
	for _, unit := range utf16.AppendRune(nil, r) {
		b = w.order.AppendUint16(b, unit)
	}
	return b, true
}
