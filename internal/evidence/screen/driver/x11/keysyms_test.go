package x11

import (
	"slices"
	"testing"

	"github.com/jezek/xgb/xproto"

	"bob/internal/evidence/screen/driver"
)

func TestStrokeOfChord(t *testing.T) {
	for chord, want := range map[driver.Chord]stroke{
		{Key: "Enter"}:                    {sym: 0xff0d},
		{Key: "é"}:                        {sym: 0xe9},
		{Key: "ж"}:                        {sym: 0x1000436},
		{Key: "x", Shift: true}:           {'X', xproto.ModMaskShift},
		{Key: "a", Ctrl: true, Alt: true}: {'a', xproto.ModMaskControl | xproto.ModMask1},
	} {
		if got, err := strokeOf(chord); got != want || err != nil {
			t.Errorf("%v: got %v, %v; want %v", chord, got, err, want)
		}
	}
	for _, key := range driver.Keys {
		if namedKeysyms[key] == 0 {
			t.Errorf("the key %s has no symbol", key)
		}
	}
}

func TestScrollDistanceBecomesWheelClicks(t *testing.T) {
	for pixels, want := range map[int][]button{
		0:       nil,
		-10:     {wheelUp},
		101:     {wheelDown, wheelDown, wheelDown},
		1 << 30: slices.Repeat([]button{wheelDown}, maxNotches),
	} {
		if got := notches(pixels, wheelUp, wheelDown); !slices.Equal(got, want) {
			t.Errorf("%d pixels: got %v, want %v", pixels, got, want)
		}
	}
}
