package x11

import (
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
)

const (
	// rebindDelay is how long a spare key keeps its symbol after use. A program reads the keymap only when it handles
	// the key, which may be later.
	rebindDelay = 500 * time.Millisecond

	modifierMask = xproto.ModMaskShift | xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMask4 | xproto.ModMask5
	// layoutMask selects the bits that say which of several layouts is active.
	layoutMask = 3 << 13
)

// keyboard maps a sequence of strokes to keys. It binds the symbols that the layout lacks to spare keys, until restore
// is called.
type keyboard struct {
	*server
	layout uint16
	// modifiers holds the key of each modifier, indexed by its bit in a mask.
	modifiers [8]xproto.Keycode
	// keys has one entry for each stroke.
	keys []key
	// rebound lists the spare keys that were given a symbol.
	rebound []xproto.Keycode
}

// key is a key, with the modifiers to hold for it.
type key struct {
	code xproto.Keycode
	mask uint16
}

// prepare finds keys for as many of the strokes as the spare keys allow. It binds them all at once, because Xlib loses
// a change to the keymap that arrives while it reads the previous one.
func (k *keyboard) prepare(strokes []stroke) error {
	known, spare, err := k.readKeymap()
	if err != nil {
		return err
	}
	for _, s := range strokes {
		if _, ok := known[s.sym]; !ok {
			if len(k.rebound) == len(spare) {
				break
			}
			code := spare[len(k.rebound)]
			known[s.sym] = key{code: code}
			k.rebound = append(k.rebound, code)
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

// readKeymap returns the key for each symbol of the layout, and the keys that have no symbol.
func (k *keyboard) readKeymap() (known map[xproto.Keysym]key, spare []xproto.Keycode, err error) {
	first := k.setup.MinKeycode
	// The server reports the keymap of the device last used. Releasing a key that is not pressed selects our device,
	// and reaches no program.
	if err := k.fakeInput(xproto.KeyRelease, byte(first)); err != nil {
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
	// Go from high codes to low, so that the main keys override rare ones with the same symbol.
	for i, syms := range slices.Backward(slices.Collect(slices.Chunk(keymap.Keysyms, int(keymap.KeysymsPerKeycode)))) {
		switch code := first + xproto.Keycode(i); {
		case code == first:
			// Some programs treat the lowest code as no key.
		case slices.Max(syms) == 0:
			spare = append(spare, code)
		case k.layout == 0 && len(syms) > 1:
			// Only the first layout can be read reliably.
			known[syms[1]] = key{code, xproto.ModMaskShift}
			known[syms[0]] = key{code, 0}
		}
	}
	return known, spare, nil
}

// bind gives a key the symbol on both shift levels. Given a letter on one level alone, the server would put its lower
// case first.
func (k *keyboard) bind(code xproto.Keycode, sym xproto.Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(k.conn, 1, code, 2, []xproto.Keysym{sym, sym}).Check()
}

// restore makes the rebound keys spare again.
func (k *keyboard) restore() {
	if len(k.rebound) > 0 {
		time.Sleep(rebindDelay)
	}
	for _, code := range k.rebound {
		// Binding fails only if the server has gone.
		_ = k.bind(code, 0)
	}
}

// sendKey presses and releases one key with its modifiers. It turns Caps Lock off meanwhile.
func (k *keyboard) sendKey(key key) error {
	state, err := xproto.QueryPointer(k.conn, k.root).Reply()
	if err != nil {
		return err
	}
	if state.Mask&modifierMask != 0 || state.Mask&layoutMask != k.layout {
		return refusal("someone is holding a modifier key, or has switched the layout")
	}
	taken, err := k.isGlobalShortcut(key.code, key.mask)
	if err != nil {
		return err
	}
	if taken {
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
		err = errors.Join(err, s.fakeInput(xproto.KeyPress, byte(code)))
	}
	for _, code := range slices.Backward(codes) {
		err = errors.Join(err, s.fakeInput(xproto.KeyRelease, byte(code)))
	}
	return err
}
