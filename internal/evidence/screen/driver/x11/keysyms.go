package x11

import (
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"

	"bob/internal/evidence/screen/driver"
)

// stroke is a symbol, with the modifiers to hold for it.
type stroke struct {
	sym  xproto.Keysym
	mask uint16
}

var namedKeysyms = map[string]xproto.Keysym{
	"Enter": 0xff0d, "Tab": 0xff09, "Escape": 0xff1b, "Space": ' ', "Backspace": 0xff08, "Delete": 0xffff,
	"Home": 0xff50, "Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54, "PageUp": 0xff55, "PageDown": 0xff56,
	"End": 0xff57,
}

func keysymOf(r rune) xproto.Keysym {
	switch {
	case r == '\n':
		return namedKeysyms["Enter"]
	case r == '\t':
		return namedKeysyms["Tab"]
	case r <= unicode.MaxLatin1:
		return xproto.Keysym(r)
	default:
		return 0x1000000 | xproto.Keysym(r)
	}
}

func strokeOf(c driver.Chord) (s stroke, err error) {
	key, err := driver.ParseChord(c.Key)
	if err != nil {
		return s, err
	}
	r, _ := utf8.DecodeRuneInString(key.Key)
	if c.Shift {
		s.mask = xproto.ModMaskShift
		r = unicode.ToUpper(r)
	}
	if c.Ctrl {
		s.mask |= xproto.ModMaskControl
	}
	if c.Alt {
		s.mask |= xproto.ModMask1
	}
	s.sym = namedKeysyms[key.Key]
	if s.sym == 0 {
		s.sym = keysymOf(r)
	}
	return s, nil
}
