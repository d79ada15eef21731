package x11

import (
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
)

const (
	// settle is how long a spare key keeps its symbol. A program reads the keymap only when it gets round to the key.
	settle = 500 * time.Millisecond

	heldMask   = xproto.ModMaskShift | xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMask4 | xproto.ModMask5
	layoutMask = 3 << 13 // which of several layouts is in use
)

// keyboard is the keys for a run of strokes. Spare keys are lent the symbols that the layout lacks.
type keyboard struct {
	*server
	layout    uint16
	modifiers [8]xproto.Keycode // by their bit in a mask
	keys      []key             // one for each stroke
	lent      []xproto.Keycode
}

// key is a key, with the modifiers to hold for it.
type key struct {
	code xproto.Keycode
	mask uint16
}

// prepare finds keys for as many of the strokes as the spare keys allow.
// It lends them all at once: Xlib loses a change to the keymap that comes while it reads the one before.
func (k *keyboard) prepare(strokes []stroke) error {
	known, spare, err := k.read()
	if err != nil {
		return err
	}
	for _, s := range strokes {
		if _, ok := known[s.sym]; !ok {
			if len(k.lent) == len(spare) {
				break
			}
			code := spare[len(k.lent)]
			known[s.sym] = key{code: code}
			k.lent = append(k.lent, code)
			if err := k.bind(code, s.sym); err != nil {
				return err
			}
		}
		k.keys = append(k.keys, key{known[s.sym].code, known[s.sym].mask | s.mask})
	}
	if len(k.keys) == 0 {
		return refusal("the keyboard has no key for a character, and none to spare")
	}
	return nil
}

func (k *keyboard) read() (known map[xproto.Keysym]key, spare []xproto.Keycode, err error) {
	first := k.setup.MinKeycode
	// The keymap is that of the device last used. Releasing a key that is up makes it ours, and reaches no program.
	if err := k.fake(xproto.KeyRelease, byte(first)); err != nil {
		return nil, nil, err
	}
	state, err := xproto.QueryPointer(k.conn, k.root).Reply()
	if err != nil {
		return nil, nil, err
	}
	k.layout = state.Mask & layoutMask
	modifiers, err := xproto.GetModifierMapping(k.conn).Reply()
	if err != nil {
		return nil, nil, err
	}
	for i, code := range modifiers.Keycodes {
		if bit := i / int(modifiers.KeycodesPerModifier); k.modifiers[bit] == 0 {
			k.modifiers[bit] = code
		}
	}
	keymap, err := xproto.GetKeyboardMapping(k.conn, first, byte(k.setup.MaxKeycode-first+1)).Reply()
	if err != nil {
		return nil, nil, err
	}
	known = map[xproto.Keysym]key{}
	// Downwards, so that the main keys win over rare ones with the same symbol.
	for i, syms := range slices.Backward(slices.Collect(slices.Chunk(keymap.Keysyms, int(keymap.KeysymsPerKeycode)))) {
		switch code := first + xproto.Keycode(i); {
		case code == first: // some programs take it for no key
		case slices.Max(syms) == 0:
			spare = append(spare, code)
		case k.layout == 0 && len(syms) > 1: // only the first layout can be read with certainty
			known[syms[1]] = key{code, xproto.ModMaskShift}
			known[syms[0]] = key{code, 0}
		}
	}
	return known, spare, nil
}

// bind gives both levels the symbol: given a letter alone, the server would put its small form first.
func (k *keyboard) bind(code xproto.Keycode, sym xproto.Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(k.conn, 1, code, 2, []xproto.Keysym{sym, sym}).Check()
}

// restore makes the lent keys spare again.
func (k *keyboard) restore() {
	if len(k.lent) > 0 {
		time.Sleep(settle)
	}
	for _, code := range k.lent {
		_ = k.bind(code, 0) // fails only when the server has gone
	}
}

// strike gives one stroke, with Caps Lock off meanwhile.
func (k *keyboard) strike(key key) error {
	state, err := xproto.QueryPointer(k.conn, k.root).Reply()
	if err != nil {
		return err
	}
	if state.Mask&heldMask != 0 || state.Mask&layoutMask != k.layout {
		return refusal("someone is holding a modifier key, or has switched the layout")
	}
	if taken, err := k.shortcut(key.code, key.mask); err != nil {
		return err
	} else if taken {
		return refusal("the key is a shortcut of the desktop, and would not reach the window")
	}
	var codes []xproto.Keycode
	for bit, code := range k.modifiers {
		if key.mask&(1<<bit) != 0 {
			codes = append(codes, code)
		}
	}
	if slices.Contains(codes, 0) {
		return refusal("the keyboard has no key for that modifier")
	}
	codes = append(codes, key.code)
	if state.Mask&xproto.ModMaskLock == 0 {
		return k.tap(codes...)
	}
	capsLock := k.modifiers[xproto.MapIndexLock]
	return errors.Join(k.tap(capsLock), k.tap(codes...), k.tap(capsLock))
}

// tap presses the keys in order, and releases them in reverse.
func (s *server) tap(codes ...xproto.Keycode) (err error) {
	for _, code := range codes {
		err = errors.Join(err, s.fake(xproto.KeyPress, byte(code)))
	}
	for _, code := range slices.Backward(codes) {
		err = errors.Join(err, s.fake(xproto.KeyRelease, byte(code)))
	}
	return err
}
