package driver

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Chord is a key with its modifiers. The key is one of Keys, or one character.
type Chord struct {
	Key              string
	Ctrl, Alt, Shift bool
}

// Keys lists the keys that have a name.
var Keys = []string{"Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Up", "Down", "Left", "Right", "Home", "End",
	"PageUp", "PageDown"}

// ParseChord parses a key such as "Enter" or "ctrl+a". It accepts common variants, such as "ArrowUp" and "Return".
func ParseChord(text string) (c Chord, err error) {
	c.Key = strings.TrimSpace(text)
	for {
		name, rest, _ := strings.Cut(c.Key, "+")
		modifiers := map[string]*bool{"ctrl": &c.Ctrl, "control": &c.Ctrl, "alt": &c.Alt, "shift": &c.Shift}
		modifier := modifiers[strings.ToLower(name)]
		if modifier == nil || rest == "" {
			break
		}
		*modifier = true
		c.Key = rest
	}
	name := strings.NewReplacer("arrow", "", "return", "enter", "_", "").Replace(strings.ToLower(c.Key))
	if i := slices.IndexFunc(Keys, func(key string) bool { return strings.EqualFold(key, name) }); i >= 0 {
		c.Key = Keys[i]
	} else if r, size := utf8.DecodeRuneInString(c.Key); size == 0 || size < len(c.Key) || !unicode.IsGraphic(r) {
		return c, fmt.Errorf("there is no key %q; give one character or one of %s, perhaps after ctrl+, alt+ or shift+",
			text, strings.Join(Keys, ", "))
	} else if c.Ctrl || c.Alt {
		c.Key = name
	}
	return c, nil
}

func (c Chord) String() string {
	if c.Shift {
		c.Key = "shift+" + c.Key
	}
	if c.Alt {
		c.Key = "alt+" + c.Key
	}
	if c.Ctrl {
		c.Key = "ctrl+" + c.Key
	}
	return c.Key
}
